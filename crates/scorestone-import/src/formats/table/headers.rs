//! What a header suggests of a column that holds no field.

use crate::field::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Topic {
    Task,
    Benchmark,
    /// How the candidate was set up.
    Variant,
    /// An id that does not say of what.
    Id,
    Unknown,
    /// Something that differs from run to run.
    Run,
}

/// Words that end a header and leave its topic to the word before.
const GENERIC: &str = "id idx index key label name no num number sample type uid";

const TASK: &str =
    "case doc example input instance instruction item problem qid query question scenario task test";

const BENCHMARK: &str = "bench benchmark category dataset domain lang language split subject subset suite";

const VARIANT: &str = "ablation agent arm checkpoint condition config configuration effort grader harness llm method \
    metric model prompt provider quantization scaffold scorer setting settings setup shot shots strategy system temp \
    temperature template treatment variant version";

const RUN: &str = "answer at attempt comment completion correct cost created date datetime duration elapsed end ended \
    episode epoch error exit explanation failure finish finished generation host iter iteration job latency log logs \
    ms note notes output outputs pass pid pred prediction reason reasoning rep repeat repetition replicate request \
    response result retries retry reward rollout run score seconds seed session start started status stderr stdout \
    steps time timestamp tokens trace traj trajectory transcript trial try turns unnamed updated usage uuid worker";

/// Headers that can only mean a variant, once the table shows each task under each of their values.
const SURELY_VARIANT: &str = "prompt template variant";

const VERDICT: &str = "acc accuracy correctness decision failed grade graded judge judgement judgment mark match ok \
    outcome passed points rating resolved solved success verdict";

const REMARK: &str = "by comment comments created date description evidence issue link memo note notes owner remark \
    remarks reviewer status ticket time timestamp updated url";

fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|other| other == word)
}

/// The last word that is not generic, as in `prompt_name` and `test_output`, and all the words.
fn subject(header: &str) -> (Option<String>, Vec<String>) {
    let words = words(header);
    (words.iter().rfind(|word| !is_among(word, GENERIC)).cloned(), words)
}

pub(super) fn topic(header: &str) -> Topic {
    let (subject, words) = subject(header);
    let has_any = |list| words.iter().any(|word| is_among(word, list));
    match subject {
        None => Topic::Id,
        Some(word) if is_among(&word, TASK) => Topic::Task,
        Some(word) if is_among(&word, BENCHMARK) => Topic::Benchmark,
        Some(word) if is_among(&word, VARIANT) => Topic::Variant,
        // `max_tokens` may be a setting.
        Some(_) if has_any(RUN) && !has_any("budget limit max") => Topic::Run,
        Some(_) => Topic::Unknown,
    }
}

pub(super) fn is_surely_variant(header: &str) -> bool {
    let (subject, words) = subject(header);
    let is_of_task = words.iter().any(|word| is_among(word, TASK) || word == "id");
    subject.is_some_and(|word| is_among(&word, SURELY_VARIANT)) && !is_of_task
}

pub(super) fn is_model_or_prompt(header: &str) -> bool {
    subject(header)
        .0
        .is_some_and(|word| is_among(&word, "agent llm model") || is_among(&word, SURELY_VARIANT))
}

/// Whether it could be the score in other words. `grade` could also be a school year.
pub(super) fn is_like_verdict(header: &str) -> bool {
    subject(header).0.is_some_and(|word| is_among(&word, VERDICT))
}

/// Whether it is plainly what people note beside a row, and names nothing on a board.
pub(super) fn is_remark(header: &str) -> bool {
    words(header).last().is_some_and(|word| is_among(word, REMARK))
}
