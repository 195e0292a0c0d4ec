//! The providers that a run's configuration lists, and which of them a column has.

use std::collections::BTreeMap;

use itertools::Itertools;
use scorestone::secrets::is_credential_name;

use crate::base::{Json, Object, Setup};

/// A provider's settings that change no answer.
const BOOKKEEPING: &[&str] = &["maxRetries", "apiKeyEnvar", "cost", "inputCost", "outputCost", "basePath"];

/// How the ids of providers start that are the user's own code.
const SCRIPTS: &[&str] = &["exec:", "file://", "golang:", "python:", "ruby:"];

/// How the names of the environment variables end that choose a server.
const OF_SERVERS: &[&str] = &["_ENDPOINT", "_HOST", "_REGION", "_URL"];

/// An entry of `config.providers`: an id, options with an id, an id that maps to options, or a file of entries.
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

    /// The file's name, if the entry only points to one.
    fn file(&self) -> Option<&str> {
        let path = self.id.strip_prefix("file://")?;
        [".json", ".yaml", ".yml"]
            .iter()
            .any(|end| path.ends_with(end))
            .then(|| path.trim_start_matches("./"))
    }
}

/// Which of the columns with one title and one prompt a column is.
#[derive(Clone, Copy)]
pub(super) struct Twin {
    pub(super) place: usize,
    pub(super) of: usize,
}

impl Twin {
    pub(super) const ONLY: Self = Self { place: 0, of: 1 };
}

/// What is known of a column's provider.
pub(super) struct Resolved {
    pub(super) id: String,
    pub(super) setup: Setup,
    /// Whether the output leaves open what answered, so that another run's namesake may be anything.
    pub(super) is_opaque: bool,
}

pub(super) struct Providers<'j> {
    listed: Vec<Provider<'j>>,
    env: Object<'j>,
}

impl<'j> Providers<'j> {
    pub(super) fn of(config: Json<'j>) -> Self {
        let listed = config.get("providers");
        let entries = if listed.string().is_some() { vec![listed] } else { listed.items().collect() };
        Self { listed: entries.into_iter().map(Provider::of).collect(), env: config.get("env").object() }
    }

    /// Some hosts, such as Together, leave only the model in a row's id. Its price depends on the host.
    pub(super) fn with_host(&self, model: &str) -> Option<&str> {
        let ids = self.listed.iter().map(|provider| provider.id.as_str());
        let mut hosted = ids.filter(|id| id.strip_suffix(model).is_some_and(|host| host.ends_with(':')));
        hosted.all_equal_value().ok().filter(|id| !id.starts_with("openai:"))
    }

    /// `own_id` is the provider's id, if the column's rows state it.
    pub(super) fn resolve(&self, title: &str, own_id: Option<&str>, twin: Twin) -> Resolved {
        let provider = self.entry(title, twin);
        let id = own_id.or(provider.map(|provider| &*provider.id)).unwrap_or(title);
        let is_labelled = title != id;
        let options = provider.map_or(Json::NULL, |provider| provider.options);
        let config = options.get("config");
        let mut setup = Setup::default();
        setup.set_all("", config, BOOKKEEPING);
        if !config.is_object() {
            setup.set("config", config);
        }
        setup.set("transform", options.get("transform"));
        self.add_server(id, options, &mut setup);

        let files: Vec<_> = self.listed.iter().filter_map(Provider::file).collect();
        let is_in_file = provider.is_none() && !files.is_empty() && !is_labelled;
        if is_in_file {
            setup.set_text("providers", &files.join(","));
        }
        if provider.is_none() && twin.of > 1 {
            setup.set_text("entry", &(twin.place + 1).to_string());
        }
        let is_script = SCRIPTS.iter().any(|start| id.starts_with(start));
        let is_opaque = is_in_file || (is_script && !is_labelled && config.get("model").is_null());
        Resolved { id: without_query(id), setup, is_opaque }
    }

    /// One provider can be listed several times with other settings. Its columns come in that order, with those
    /// from a file in the file's place.
    fn entry(&self, title: &str, twin: Twin) -> Option<&Provider<'j>> {
        let is_file = |provider: &Provider<'_>| provider.file().is_some();
        let namesakes = |listed| Self::titled(listed, title);
        let Some(first_file) = self.listed.iter().position(is_file) else {
            return namesakes(&self.listed).nth(twin.place);
        };
        if namesakes(&self.listed).count() >= twin.of {
            return namesakes(&self.listed).nth(twin.place);
        }
        let last_file = self.listed.iter().rposition(is_file)?;
        let from_start = namesakes(&self.listed[..first_file]).nth(twin.place);
        from_start.or_else(|| namesakes(&self.listed[last_file..]).nth_back(twin.of - 1 - twin.place))
    }

    fn titled<'a>(
        listed: &'a [Provider<'j>],
        title: &str,
    ) -> impl DoubleEndedIterator<Item = &'a Provider<'j>> {
        listed.iter().filter(move |provider| provider.title == title && provider.file().is_none())
    }

    /// A server is chosen by the provider's own variables, by those of the run, or by the query of its address.
    fn add_server(&self, id: &str, options: Json<'_>, setup: &mut Setup) {
        let vendor = id.split(':').next().unwrap_or(id).to_uppercase();
        let of_run = self.env.iter().filter(|(name, _)| name.starts_with(&vendor));
        let own = options.get("env").object();
        let variables: BTreeMap<_, _> = of_run.chain(own.iter()).collect();
        for (name, value) in variables {
            if OF_SERVERS.iter().any(|end| name.ends_with(end)) {
                setup.set(&format!("env.{name}"), value);
            }
        }
        let query = id.split_once("://").and_then(|(_, rest)| rest.split_once('?')).map_or("", |(_, it)| it);
        for (name, value) in query.split('&').filter_map(|pair| pair.split_once('=')) {
            if !is_credential_name(name) && !["code", "key", "sig", "signature"].contains(&name) {
                setup.set_unnamed_text(&format!("query.{name}"), value);
            }
        }
    }
}

/// A provider's id can be a URL, with a password or a key in it.
pub(super) fn without_query(id: &str) -> String {
    let Some((scheme, rest)) = id.split_once("://") else { return id.into() };
    let rest = rest.split('?').next().unwrap_or(rest);
    let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    format!("{scheme}://{}{path}", host.rsplit('@').next().unwrap_or(host))
}
