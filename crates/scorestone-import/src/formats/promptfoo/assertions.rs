//! A row's assertions: its checks, their reasons, and those that no grader judged.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::{Json, excerpt};

/// How the types of the assertions start that ask a model.
const MODEL_GRADED: &[&str] = &[
    "answer-relevance",
    "classifier",
    "context-",
    "conversation-relevance",
    "factuality",
    "g-eval",
    "llm-rubric",
    "model-graded-",
    "moderation",
    "select-best",
    "similar",
];

/// How the reason of such an assertion starts if its model gave no judgment. Only some of them set `graderError`,
/// and only in recent releases.
const OUTAGES: &[&str] = &[
    "API call error:",
    "API error:",
    "API response error:",
    "Could not extract JSON from",
    "Could not perform remote grading:",
    "Moderation API error:",
];

#[derive(Default)]
pub(super) struct Assertions {
    pub(super) checks: BTreeMap<String, bool>,
    pub(super) reasons: String,
    /// Whether a person has rated the row in promptfoo's viewer.
    pub(super) is_rated: bool,
    /// What the first grader said that gave no judgment.
    pub(super) outage: Option<String>,
    /// The named scores that count such a grader as 0.
    pub(super) unjudged_scores: BTreeSet<String>,
    uses: foldhash::HashMap<String, u32>,
}

impl Assertions {
    pub(super) fn of(grading: Json<'_>) -> Self {
        let mut assertions = Self::default();
        assertions.add(grading, "");
        assertions
    }

    /// Adds the components of a result, and returns whether all of it was judged. A check is named by its metric
    /// or type: its value can be any text.
    fn add(&mut self, result: Json<'_>, within: &str) -> bool {
        let mut is_judged = !is_outage(result);
        if !is_judged {
            self.outage.get_or_insert_with(|| result.get("reason").text().into_owned());
        }
        let gist = |result: Json<'_>| ["pass", "score", "reason"].map(|key| result.get(key).canonical());
        let mut components = result.get("componentResults").items().peekable();
        while let Some(component) = components.next() {
            let assertion = component.get("assertion").or(component.get("metadata").get("assertionSet"));
            let kind = assertion.get("metric").or(assertion.get("type")).name();
            self.is_rated |= assertion.get("type").text() == "human";
            let mut name = format!("{within}{}", excerpt(kind.as_deref().unwrap_or("assertion"), 100));
            let uses = self.uses.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1);
            if *uses > 1 {
                name = format!("{name} #{uses}");
            }
            if let Some(reason) = component.get("reason").name() {
                self.reasons.push_str(&format!("{name}: {reason}\n"));
            }
            if self.add(component, &format!("{name}/")) {
                self.checks.extend(component.get("pass").flag().map(|passed| (name, passed)));
            } else {
                self.unjudged_scores.extend(assertion.get("metric").name());
                is_judged = false;
            }
            // promptfoo lists a set's members again, right after the set.
            for member in component.get("componentResults").items() {
                components.next_if(|next| gist(*next) == gist(member));
            }
        }
        is_judged
    }
}

fn is_outage(result: Json<'_>) -> bool {
    let starts_with = |text: &str, starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
    let kind = result.get("assertion").get("type").text();
    let is_model_graded = starts_with(kind.trim_start_matches("not-"), MODEL_GRADED);
    result.get("metadata").get("graderError").flag() == Some(true)
        || (is_model_graded && starts_with(&result.get("reason").text(), OUTAGES))
}
