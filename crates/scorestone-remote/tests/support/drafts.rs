//! Made-up Attempts.

use scorestone::record::{
    Candidate, Environment, Facts, Message, Outcome, Position, Provenance, Spend, Usage,
};
use scorestone::{Digest, Draft};

/// The same arguments always give the same Attempt, with a transcript of `words` words of its own.
pub(crate) fn draft(candidate: usize, environment: usize, words: usize) -> Draft {
    let mut random = fastrand::Rng::with_seed((candidate as u64) << 32 | environment as u64);
    let (candidate, environment) = (format!("agent-{candidate:02}"), format!("task-{environment:05}"));
    let mut facts = Facts::new(
        Candidate::named(&candidate),
        Environment::named(&environment),
        Outcome::passed(random.bool()),
    );
    let (origin, position) = (Digest::of([&candidate, &environment]), Position { series: 0, ordinal: 0 });
    facts.provenance = Provenance { origin, revision: 0, position };
    facts.checks = [("builds".into(), true), ("tests".into(), random.bool())].into_iter().collect();
    let (nanodollars, input, output) =
        (Some(random.u64(..1 << 30)), Some(random.u64(..9999)), Some(random.u64(..999)));
    facts.spend = Spend::of(Some("model"), Usage { nanodollars, input, output, ..Usage::default() });
    let answer: String = (0..words).map(|_| format!("w{} ", random.u16(..1000))).collect();
    Draft {
        messages: vec![Message::new("user", environment), Message::new("assistant", answer)],
        ..Draft::new(facts)
    }
}

pub(crate) fn matrix(candidates: usize, environments: usize, words: usize) -> Vec<Draft> {
    (0..candidates * environments)
        .map(|cell| draft(cell / environments, cell % environments, words))
        .collect()
}
