//! Candidates: each column of promptfoo's table is one provider with one prompt.

use foldhash::HashMap;
use itertools::Itertools;
use scorestone::Digest;

use crate::base::{Json, Object, Profile, Setup, Stated, excerpt};

pub(super) const TOOL: &str = "promptfoo";

/// A provider's settings that change no answer.
const BOOKKEEPING: &[&str] = &["maxRetries", "apiKeyEnvar", "cost", "inputCost", "outputCost", "basePath"];

/// One provider with one prompt.
pub(super) struct Pairing {
    /// Names the column within its run.
    pub(super) key: Digest,
    pub(super) profile: Profile,
    /// The provider's id, as the name of a model.
    pub(super) model: String,
    pass_rate: Option<f64>,
}

impl Pairing {
    pub(super) fn headline(&self) -> Option<Stated> {
        Some(Stated {
            candidate: self.profile.candidate.clone(),
            benchmark: None,
            metric: "pass rate".into(),
            value: self.pass_rate?,
            of_passes: true,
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
    pub(super) fn finish(mut self, outline: &Object<'_>) -> Vec<Pairing> {
        let heads: Vec<_> = outline.get("prompts").items().collect();
        let titles: Vec<_> = heads.iter().map(|head| (head.get("provider").text(), label(*head))).collect();
        if self.named.iter().all(|named| named.index.is_some()) {
            let listed =
                (0..heads.len() as u64).map(|index| Named { index: Some(index), ..Named::default() });
            self.named.extend(listed.filter(|named| !self.known.contains_key(named)));
        }
        let providers: Vec<_> = outline.get("config").get("providers").items().map(Provider::of).collect();
        let column = |named: &Named| {
            let same_title =
                |(provider, prompt): &(_, String)| *provider == named.provider && *prompt == named.prompt;
            let index =
                named.index.map(|index| index as usize).or_else(|| titles.iter().position(same_title));
            let Some((index, head)) = index.and_then(|index| Some((index, *heads.get(index)?))) else {
                return column(named, &named.provider, &named.prompt, Json::NULL, None);
            };
            let (title, prompt) = &titles[index];
            let title = if title.is_empty() { &named.provider } else { &**title };
            // One provider can be listed several times with other settings. Its columns come in that order.
            let raw = |index: usize| heads[index].get("raw").bytes();
            let twins =
                (0..index).filter(|&other| titles[other] == titles[index] && raw(other) == raw(index));
            let mut namesakes = providers.iter().filter(|provider| provider.title == title);
            column(named, title, prompt, head, namesakes.nth(twins.count()))
        };
        self.named.iter().map(column).collect()
    }
}

fn column(
    named: &Named,
    title: &str,
    prompt: &str,
    head: Json<'_>,
    provider: Option<&Provider<'_>>,
) -> Pairing {
    let own_id = Some(&*named.id).filter(|_| named.provider == title);
    let id = without_query(own_id.or(provider.map(|provider| &*provider.id)).unwrap_or(title));
    let mut setup = Setup::default();
    if let Some(provider) = provider {
        setup.set_all("", provider.options.get("config"), BOOKKEEPING);
        setup.set("transform", provider.options.get("transform"));
    }
    setup.set_all("", head.get("config"), &[]);
    setup.set_unnamed_text("provider", &id);
    setup.set_unnamed_text("prompt", head.get("raw").string().as_deref().unwrap_or(prompt));
    let subject = [excerpt(&without_query(title), 100), excerpt(prompt, 48)];
    let subject = subject.iter().filter(|part| !part.is_empty()).join(" + ");
    let subject = if subject.is_empty() { "unnamed".into() } else { subject };
    let [passed, failed, errors] = ["testPassCount", "testFailCount", "testErrorCount"]
        .map(|key| head.get("metrics").get(key).count().unwrap_or(0));
    let place = named.index.map_or_else(|| [&*id, &subject, prompt].join("\0"), |index| index.to_string());
    Pairing {
        key: Digest::of([place]),
        profile: setup.profile(TOOL, &subject),
        model: excerpt(&id, 200),
        pass_rate: Some(passed as f64 / (passed + failed + errors) as f64).filter(|rate| rate.is_finite()),
    }
}

/// A provider's id can be a URL, with a password or a key in it.
fn without_query(id: &str) -> String {
    let Some((scheme, rest)) = id.split_once("://") else { return id.into() };
    let rest = rest.split('?').next().unwrap_or(rest);
    let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    format!("{scheme}://{}{path}", host.rsplit('@').next().unwrap_or(host))
}

/// An entry of `config.providers`: an id, options with an id, or an id that maps to options.
struct Provider<'j> {
    id: String,
    title: String,
    options: Json<'j>,
}

impl<'j> Provider<'j> {
    fn of(json: Json<'j>) -> Self {
        let fields = json.object();
        let mapped = fields.iter().next().filter(|_| fields.get("id").is_null());
        let (key, options) = mapped.map_or((None, json), |(id, options)| (Some(id.to_owned()), options));
        let id = options.get("id").name().or(key).unwrap_or_else(|| json.text().into_owned());
        Self { title: options.get("label").name().unwrap_or_else(|| id.clone()), id, options }
    }
}
