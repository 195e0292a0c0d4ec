//! Records a few made-up Attempts, publishes them, and reads them back through both bounded readers.

use scorestone::record::{Candidate, Environment, Facts, Message, Outcome, Spend, Usage};
use scorestone::{AttemptLimits, Draft, Error, Ledger, OnConflict, ScorebookLimits};

type Agent = fn(u64) -> u64;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let room = Ledger::open(folder.path().join("scorestone.db"))?.room("default")?;
    let experiment = room.experiment("doubling")?;

    let agents: [(&str, Agent); 2] = [("doubles", |n| n * 2), ("squares", |n| n * n)];
    let mut drafts = Vec::new();
    for (name, agent) in agents {
        for n in 0..10 {
            let (task, answer) = (format!("double {n}"), agent(n));
            let mut facts = Facts::new(
                Candidate::named(name),
                Environment::named(&task),
                Outcome::passed(answer == n + n),
            );
            facts.spend =
                Spend::of(Some("toy"), Usage { input: Some(2), output: Some(1), ..Usage::default() });
            let messages = vec![Message::new("user", task), Message::new("assistant", answer.to_string())];
            drafts.push(Draft { messages, ..Draft::new(facts) });
        }
    }
    let ids = experiment.record(drafts)?;
    experiment.publish(OnConflict::Refuse)?;

    let limits = ScorebookLimits::default().max_bytes(1 << 20)?.max_cells(1024)?;
    let book = room.scorebook_bounded(experiment.current(), &limits)?.ok_or(Error::NotFound)?;
    println!("Scorebook {}", book.id());
    for row in &book.summary().candidates {
        println!(
            "{}: {} of {} passed, interval {:.2?}",
            row.name, row.passed, row.verdicts, row.pass_interval
        );
    }

    let attempt = room.attempt_bounded(ids[3], &AttemptLimits::default())?.ok_or(Error::NotFound)?;
    for message in room.transcript(&attempt)? {
        let message = message?;
        println!("{}: {}", message.role, message.text);
    }
    println!("sound: {}", room.verify(book.id())?.is_sound());
    Ok(())
}
