//! What an experiment made of an Attempt.

use scorestone::explain::{AttemptReview, Treatment};

use super::outcome::outcome;
use crate::numbers::{count, figure};
use crate::style::{CAUTION, Styled};
use crate::text::{first_few, quoted};

/// How many scores and tags are listed.
const MOST_LISTED: usize = 20;

/// The line that says what became of it.
pub(super) fn headline(review: &AttemptReview) -> Styled {
    let became = match &review.treatment {
        None => Styled::new(CAUTION, format!("unknown: {}", review.error.as_deref().unwrap_or_default())),
        Some(Treatment { outcome: None, .. }) => Styled::new(CAUTION, "excluded"),
        Some(Treatment { outcome: Some(now), decided_by, .. }) => {
            let how = match *decided_by {
                Some("overrule") => "overruled",
                Some(_) => "by an adopted score",
                None => "as certified",
            };
            let now = outcome(*now);
            Styled::new(now.style, format!("{} ({how})", now.text))
        }
    };
    Styled::new(became.style, format!("In {}: {}", quoted(review.experiment.as_str()), became.text))
}

/// The labelled lines below it. Names are given where they are not the `certified` ones.
pub(crate) fn fields(treatment: &Treatment, certified: [&str; 2]) -> Vec<(&'static str, String)> {
    let mut fields = Vec::new();
    if treatment.candidate != certified[0] {
        fields.push(("candidate", treatment.candidate.clone()));
    }
    if treatment.environment != certified[1] {
        fields.push(("environment", treatment.environment.clone()));
    }
    if treatment.revised {
        fields.push(("look again", "its source revised it after it was assessed".into()));
    }
    if treatment.unscored {
        fields.push(("unscored", "it lacks the adopted score, and keeps its verdict".into()));
    }
    if !treatment.scores.is_empty() {
        let scores = treatment.scores.iter().map(|(name, value)| format!("{name} {}", figure(*value)));
        fields.push(("scores", first_few(scores, MOST_LISTED)));
    }
    if !treatment.tags.is_empty() {
        let tags = treatment.tags.iter().map(|(key, value)| format!("{key}={value}"));
        fields.push(("tags", first_few(tags, MOST_LISTED)));
    }
    if treatment.earlier_assessments > 0 {
        fields.push(("left out", count(treatment.earlier_assessments as u64, "earlier Assessment")));
    }
    fields
}
