//! Whether an agent's error is its own, and so graded, or a fault. `run` and the importers both ask here.

use super::{Ending, Fault};

/// Whose failure an error is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    /// The candidate's. Its work is graded.
    Candidate(Ending),
    /// That of its provider or its set-up.
    Elsewhere(Fault),
}

/// What is known of an agent's work before its error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Work {
    /// Its model had answered.
    Begun,
    /// It had not.
    NotBegun,
    /// Only the error's words can tell.
    #[default]
    Unknown,
}

/// An error that an agent stopped with, or was still trying to get past.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AgentError {
    /// The names that programs have given it, such as `max_turns` or `OutputTokenExceededError`.
    pub kinds: Vec<String>,
    /// What the agent said of it, without the output of its tools.
    pub words: String,
    /// The HTTP status of the provider's answer.
    pub status: Option<u64>,
    /// Whether it is known to come from a request to the provider.
    pub from_provider: bool,
}

/// A way in which a model fails by itself, though its agent may call that an error of the provider.
struct OwnFailure {
    ending: Ending,
    kinds: &'static str,
    /// In lower case.
    phrases: &'static [&'static str],
}

const OWN_FAILURES: [OwnFailure; 3] = [
    // Limits of output, context, turns and cost.
    OwnFailure {
        ending: Ending::Limit,
        kinds: "max_output_tokens prompt_too_long blocking_limit rapid_refill_breaker max_turns error_max_turns
            budget_exhausted error_max_budget_usd FatalTurnLimitedError OutputTokenExceededError
            OutputLengthExceededError ContextWindowExceededError ContextLengthExceededError",
        phrases: &[
            "output token maximum",
            "reason: max_output_tokens",
            "truncated because it exceeded the token limit",
            "prompt is too long",
            "context window",
            "context_length_exceeded",
            "maximum context length",
            "input token count",
            "maximum session turns",
        ],
    },
    // Refusals.
    OwnFailure {
        ending: Ending::Finished,
        kinds: "refusal AgentSafetyRefusalError ContentPolicyViolationError",
        phrases: &[
            "usage policy",
            "anthropic.com/legal/aup",
            "cybersecurity risk",
            "cyber verification program",
            "trusted access for cyber",
            "safety measures that flagged",
            "blocked by our safety systems",
            "content filter",
            "content_filter",
            "model response was blocked",
        ],
    },
    // Answers that cannot be used.
    OwnFailure {
        ending: Ending::Crashed,
        kinds: "malformed_tool_use_exhausted structured_output_retry_exhausted error_max_structured_output_retries
            image_error INVALID_STREAM FatalToolExecutionError",
        phrases: &["malformed tool call", "malformed function call", "tool call could not be parsed"],
    },
];

/// Statuses that are about the account, whatever the words: "a 1M context window needs extra usage".
const ABOUT_THE_ACCOUNT: [u64; 3] = [401, 402, 429];

/// How agents report an error of their provider, in lower case.
const PROVIDER_SIGNS: [&str; 2] = ["api error", "\"turn.failed\""];

/// How agents refuse to start, in lower case.
const STARTUP_SIGNS: [&str; 11] = [
    "a trusted directory",
    "error: unknown option",
    "error: unexpected argument",
    "error: invalid value",
    "unknown argument",
    "cannot be used with root",
    "startup_failure_reason",
    "sign-in has ended",
    "not logged in",
    "auth method",
    "requires --verbose",
];

impl AgentError {
    /// The error of an agent that has left only this text: the line in which it refuses to start, or else the
    /// last that is no part of a stack trace.
    pub fn in_output(output: &str) -> Self {
        let is_telling = |line: &&str| line.contains(char::is_alphabetic) && !line.starts_with("at ");
        let lines = || output.lines().map(str::trim).filter(is_telling);
        let line = lines().find(|line| says(line, &STARTUP_SIGNS)).or_else(|| lines().next_back());
        Self { words: line.unwrap_or_default().into(), ..Self::default() }
    }

    /// The rule. A model's own failures are graded. The provider's are faults, and so is any error of an agent
    /// that never started. What is left is a crash, which is graded.
    pub fn blame(&self, work: Work) -> Blame {
        if let Some(ending) = self.own_failure() {
            return Blame::Candidate(ending);
        }
        let fault =
            Fault::of_provider_error(self.status, &format!("{} {}", self.kinds.join(" "), self.words));
        if self.from_provider || says(&self.words, &PROVIDER_SIGNS) {
            return Blame::Elsewhere(fault);
        }
        let has_started = match work {
            Work::Begun => true,
            Work::NotBegun => false,
            Work::Unknown => !says(&self.words, &STARTUP_SIGNS),
        };
        match fault {
            _ if has_started => Blame::Candidate(Ending::Crashed),
            Fault::Authentication => Blame::Elsewhere(fault),
            _ => Blame::Elsewhere(Fault::Setup),
        }
    }

    fn own_failure(&self) -> Option<Ending> {
        if self.status.is_some_and(|status| ABOUT_THE_ACCOUNT.contains(&status)) {
            return None;
        }
        let by_kind = |failure: &&OwnFailure| {
            failure.kinds.split_whitespace().any(|known| self.kinds.iter().any(|kind| kind == known))
        };
        let by_words = OWN_FAILURES.iter().find(|failure| says(&self.words, failure.phrases));
        by_words.or_else(|| OWN_FAILURES.iter().find(by_kind)).map(|failure| failure.ending)
    }
}

fn says(text: &str, phrases: &[&str]) -> bool {
    let text = text.to_ascii_lowercase();
    phrases.iter().any(|phrase| text.contains(phrase))
}

#[cfg(test)]
mod tests {
    use super::Blame::{Candidate, Elsewhere};
    use super::*;

    #[test]
    fn a_models_own_failure_is_graded_though_its_provider_reports_it() {
        for (status, words, blame) in [
            (
                None,
                "API Error: the response exceeded the 32000 output token maximum",
                Candidate(Ending::Limit),
            ),
            (Some(400), "Prompt is too long", Candidate(Ending::Limit)),
            (None, "This was flagged for possible cybersecurity risk.", Candidate(Ending::Finished)),
            (None, "An empty response or malformed tool call.", Candidate(Ending::Crashed)),
            (Some(429), "A 1M context window needs extra usage", Elsewhere(Fault::RateLimit)),
            (Some(400), "Unsupported parameter: max_output_tokens", Elsewhere(Fault::Api)),
            (None, "Connection refused", Elsewhere(Fault::Api)),
        ] {
            let error = AgentError { words: words.into(), status, from_provider: true, kinds: Vec::new() };
            for work in [Work::Begun, Work::NotBegun, Work::Unknown] {
                assert_eq!(error.blame(work), blame, "{words}");
            }
        }
    }

    #[test]
    fn any_other_error_is_a_fault_only_before_the_work_begins() {
        let crashed = Candidate(Ending::Crashed);
        let blames = |output| {
            [Work::Begun, Work::NotBegun, Work::Unknown].map(|work| AgentError::in_output(output).blame(work))
        };
        let setup = Elsewhere(Fault::Setup);
        assert_eq!(blames("TypeError: x\n    at main (a.js)\n}"), [crashed, setup, crashed]);
        assert_eq!(blames("error: unexpected argument '-x'\n\nUsage: agent"), [crashed, setup, setup]);
        assert_eq!(blames("Your sign-in has ended.")[1..], [Elsewhere(Fault::Authentication); 2]);
    }
}
