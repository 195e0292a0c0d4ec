//! Candidates: each column of promptfoo's table is one provider with one prompt.

use foldhash::HashMap;
use itertools::Itertools;
use scorestone::Digest;

use super::providers::{Providers, Resolved, Twin, without_query};
use crate::base::{Json, Object, Profile, Stated, excerpt, is_score};

pub(super) const TOOL: &str = "promptfoo";

/// The name of a row's own score, as against its named ones.
pub(super) const OVERALL: &str = "score";

/// One provider with one prompt.
pub(super) struct Pairing {
    /// Names the column within its run.
    pub(super) key: Digest,
    /// What it shares with the other columns of its provider and its prompt.
    pub(super) title: Digest,
    pub(super) profile: Profile,
    /// The provider's id, as the name of a model.
    pub(super) model: String,
    pub(super) is_opaque: bool,
    /// promptfoo's own figure for the scorer.
    figure: Option<f64>,
}

impl Pairing {
    pub(super) fn headline(&self, scorer: &str) -> Option<Stated> {
        let of_passes = scorer == OVERALL;
        Some(Stated {
            candidate: self.profile.candidate.clone(),
            benchmark: None,
            metric: if of_passes { "pass rate" } else { scorer }.into(),
            value: self.figure?,
            of_passes,
            reason: None,
        })
    }
}

/// A column as a row names it.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Named {
    /// Its place in `prompts`. Version 2 rows have none.
    index: Option<u64>,
    id: String,
    /// The provider's label, or else its id.
    provider: String,
    prompt: String,
}

/// The columns of the rows so far.
#[derive(Default)]
pub(super) struct Pairings {
    named: Vec<Named>,
    known: HashMap<Named, usize>,
}

fn label(prompt: Json<'_>) -> String {
    prompt.get("label").or(prompt.get("display")).text().into_owned()
}

impl Pairings {
    pub(super) fn of_row(&mut self, row: &Object<'_>) -> usize {
        let provider = row.get("provider");
        let index = row.get("promptIdx").count();
        let id = provider.string().unwrap_or_else(|| provider.get("id").text()).into_owned();
        let provider = provider.get("label").name().unwrap_or_else(|| id.clone());
        let named = Named { index, id, provider, prompt: label(row.get("prompt")) };
        // A test can bring a provider of its own, and its rows still belong to their columns.
        let key = if index.is_some() { Named { index, ..Named::default() } } else { named.clone() };
        *self.known.entry(key).or_insert_with(|| {
            self.named.push(named);
            self.named.len() - 1
        })
    }

    /// The columns of the rows in their order, and then those that have no row.
    pub(super) fn finish(mut self, outline: &Object<'_>, scorer: &str) -> Vec<Pairing> {
        let heads: Vec<_> = outline.get("prompts").items().collect();
        let titles: Vec<_> = heads.iter().map(|head| (head.get("provider").text(), label(*head))).collect();
        if self.named.iter().all(|named| named.index.is_some()) {
            let listed =
                (0..heads.len() as u64).map(|index| Named { index: Some(index), ..Named::default() });
            self.named.extend(listed.filter(|named| !self.known.contains_key(named)));
        }
        let providers = Providers::of(outline.get("config"));
        let column = |named: &Named| {
            let same_title =
                |(provider, prompt): &(_, String)| *provider == named.provider && *prompt == named.prompt;
            let index =
                named.index.map(|index| index as usize).or_else(|| titles.iter().position(same_title));
            let Some((index, head)) = index.and_then(|index| Some((index, *heads.get(index)?))) else {
                let provider =
                    Providers::of(Json::NULL).resolve(&named.provider, Some(&named.id), Twin::ONLY);
                return column(named, [&named.provider, &named.prompt], Json::NULL, provider, scorer);
            };
            let (title, prompt) = &titles[index];
            let title = if title.is_empty() { &named.provider } else { &**title };
            let raw = |index: usize| heads[index].get("raw").bytes();
            let is_twin = |other: &usize| titles[*other] == titles[index] && raw(*other) == raw(index);
            let twin = Twin {
                place: (0..index).filter(is_twin).count(),
                of: (0..heads.len()).filter(is_twin).count(),
            };
            let own_id = Some(&*named.id).filter(|_| named.provider == title);
            column(named, [title, prompt], head, providers.resolve(title, own_id, twin), scorer)
        };
        let mut pairings: Vec<Pairing> = self.named.iter().map(column).collect();
        for pairing in &mut pairings {
            if let Some(id) = providers.with_host(&pairing.model) {
                pairing.model = excerpt(id, 200);
            }
        }
        pairings
    }
}

fn column(
    named: &Named,
    [title, prompt]: [&str; 2],
    head: Json<'_>,
    provider: Resolved,
    scorer: &str,
) -> Pairing {
    let Resolved { id, mut setup, is_opaque } = provider;
    let template = head.get("raw").string().unwrap_or(prompt.into());
    setup.set_all("", head.get("config"), &[]);
    setup.set_unnamed_text("provider", &id);
    setup.set_unnamed_text("prompt", &template);
    let subject = [excerpt(&without_query(title), 100), excerpt(prompt, 48)];
    let subject = subject.iter().filter(|part| !part.is_empty()).join(" + ");
    let subject = if subject.is_empty() { "unnamed".into() } else { subject };
    let place = named.index.map_or_else(|| [&*id, &subject, prompt].join("\0"), |index| index.to_string());
    Pairing {
        key: Digest::of([place]),
        title: Digest::of([title, prompt, &template]),
        profile: setup.profile(TOOL, &subject),
        model: excerpt(&id, 200),
        is_opaque,
        figure: figure(head.get("metrics"), scorer).filter(is_score),
    }
}

/// The pass rate, or the mean of a named score. promptfoo states sums.
fn figure(metrics: Json<'_>, scorer: &str) -> Option<f64> {
    if scorer != OVERALL {
        let [sum, weight, count] =
            ["namedScores", "namedScoreWeights", "namedScoresCount"].map(|key| metrics.get(key).get(scorer));
        return Some(sum.number()? / weight.or(count).number()?);
    }
    let [passed, failed, errors] = ["testPassCount", "testFailCount", "testErrorCount"]
        .map(|key| metrics.get(key).count().unwrap_or(0) as f64);
    Some(passed / (passed + failed + errors))
}
