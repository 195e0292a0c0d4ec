//! Pricing tokens with LiteLLM's table, `model_prices_and_context_window.json`.

mod hosts;

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::Path;

use serde_json::Value;

use crate::Digest;
use crate::record::{Facts, Spend, Usage};

/// The most bytes in a price table.
pub const MAX_TABLE_BYTES: u64 = 64 << 20;

/// Why a price table cannot be used.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
#[non_exhaustive]
pub enum PricesError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("a price table may have at most 64 MiB")]
    TooLarge,
    #[error("a price table is a JSON object of models: {0}")]
    Json(#[from] serde_json::Error),
    #[error("{field} of {model:?} is not a number of dollars from 0 up")]
    Rate { model: String, field: &'static str },
    #[error("no model in it has input_cost_per_token and output_cost_per_token")]
    Empty,
}

/// Dollars for each token.
#[derive(Clone, Debug)]
struct Rates {
    input: f64,
    output: f64,
    cache_read: f64,
    cache_write: f64,
    reasoning: f64,
    provider: String,
}

/// Prices by model. Rates for long contexts, batches and priority are not used: they depend on single
/// requests, and an Attempt has only totals.
#[derive(Clone, Debug)]
pub struct Prices {
    models: BTreeMap<String, Rates>,
    digest: Digest,
}

impl Prices {
    /// Reads a table from a file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, PricesError> {
        let mut json = Vec::new();
        std::fs::File::open(path)?.take(MAX_TABLE_BYTES + 1).read_to_end(&mut json)?;
        Self::parse(&json)
    }

    /// Reads a table. Models without both an input and an output rate are left out.
    pub fn parse(json: &[u8]) -> Result<Self, PricesError> {
        if json.len() as u64 > MAX_TABLE_BYTES {
            return Err(PricesError::TooLarge);
        }
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let mut models = BTreeMap::new();
        // `sample_spec` is the table's own documentation.
        for (model, entry) in serde_json::from_slice::<BTreeMap<String, Value>>(json)? {
            if model != "sample_spec" {
                models.extend(Rates::read(&model, &entry)?.map(|rates| (model, rates)));
            }
        }
        if models.is_empty() {
            return Err(PricesError::Empty);
        }
        let digest = Digest::of(models.iter().flat_map(|(model, rates)| {
            let dollars = [rates.input, rates.output, rates.cache_read, rates.cache_write, rates.reasoning];
            [model.clone().into(), rates.provider.clone().into(), dollars.map(f64::to_le_bytes).concat()]
        }));
        Ok(Self { models, digest })
    }

    /// The digest of its rates, however the file was laid out.
    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// Prices each model that has tokens and no cost, and records the table's digest if any was priced. Tokens of
    /// no stated model are priced by the candidate's name. Returns the models that it lacks.
    pub(crate) fn apply(&self, facts: &mut Facts) -> Vec<String> {
        let mut unknown = Vec::new();
        for (model, usage) in facts.spend.iter_mut().filter(|(_, usage)| usage.nanodollars.is_none()) {
            let model = if model == Spend::UNSTATED { &facts.candidate.name } else { model };
            match self.rates(model) {
                Some(rates) => usage.nanodollars = rates.cost(usage),
                None if usage.input.is_some() => unknown.push(model.into()),
                None => {}
            }
            if usage.nanodollars.is_some() {
                facts.prices = Some(self.digest);
            }
        }
        unknown
    }

    /// Prices each model of `spend` that has tokens and no cost, if the table has it.
    pub fn fill_in(&self, spend: &mut Spend) {
        for (model, usage) in spend.iter_mut().filter(|(_, usage)| usage.nanodollars.is_none()) {
            usage.nanodollars = self.rates(model).and_then(|rates| rates.cost(usage));
        }
    }

    /// Tools write `host/model` or `host:model` where the table may have the bare model. That is taken only if
    /// it is the same host's, since another has other prices.
    fn rates(&self, name: &str) -> Option<&Rates> {
        self.models.get(name).or_else(|| {
            let (hosts, model) = hosts::split(name)?;
            hosts.into_iter().find_map(|host| {
                let is_theirs =
                    |rates: &&Rates| rates.provider.is_empty() || hosts::is_of_host(&rates.provider, host);
                self.models
                    .get(&format!("{host}/{model}"))
                    .or_else(|| self.models.get(model).filter(is_theirs))
            })
        })
    }
}

impl Rates {
    /// What `usage` costs in nanodollars, if its input and output tokens are known.
    fn cost(&self, usage: &Usage) -> Option<u64> {
        let (input, output) = usage.input.zip(usage.output)?;
        let [read, written, reasoning] =
            [usage.cache_read, usage.cache_write, usage.reasoning].map(Option::unwrap_or_default);
        let parts = [
            (input.saturating_sub(read).saturating_sub(written), self.input),
            (read, self.cache_read),
            (written, self.cache_write),
            (output.saturating_sub(reasoning), self.output),
            (reasoning, self.reasoning),
        ];
        Usage::nanodollars_from(parts.iter().map(|&(tokens, rate)| tokens as f64 * rate).sum())
    }

    fn read(model: &str, entry: &Value) -> Result<Option<Self>, PricesError> {
        let rate = |field: &'static str| match &entry[field] {
            Value::Null => Ok(None),
            value => (value.as_f64().filter(|rate| *rate >= 0.0).map(Some))
                .ok_or_else(|| PricesError::Rate { model: model.into(), field }),
        };
        let (Some(input), Some(output)) = (rate("input_cost_per_token")?, rate("output_cost_per_token")?)
        else {
            return Ok(None);
        };
        Ok(Some(Self {
            input,
            output,
            cache_read: rate("cache_read_input_token_cost")?.unwrap_or(input),
            cache_write: rate("cache_creation_input_token_cost")?.unwrap_or(input),
            reasoning: rate("output_cost_per_reasoning_token")?.unwrap_or(output),
            provider: entry["litellm_provider"].as_str().unwrap_or_default().into(),
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::{Candidate, Environment, Outcome};

    const TABLE: &str = r#"{
        "sample_spec": {"input_cost_per_token": "dollars"},
        "big": {"input_cost_per_token": 3e-6, "cache_read_input_token_cost": 3e-7,
                "output_cost_per_token": 1.5e-5, "litellm_provider": "anthropic"},
        "free": {"input_cost_per_token": 0, "output_cost_per_token": 0},
        "pictures": {"output_cost_per_image": 0.04}}"#;

    fn priced(model: Option<&str>, nanodollars: Option<u64>) -> (Option<u64>, bool) {
        let usage = Usage {
            nanodollars,
            input: Some(1000),
            cache_read: Some(900),
            output: Some(50),
            ..Usage::default()
        };
        let mut facts = Facts::new(Candidate::named("big"), Environment::named("t"), Outcome::passed(true));
        facts.spend = Spend::of(model, usage);
        Prices::parse(TABLE.as_bytes()).unwrap().apply(&mut facts);
        (facts.spend.nanodollars(), facts.prices.is_some())
    }

    #[test]
    fn cached_tokens_are_part_of_the_input() {
        for model in [Some("big"), Some("anthropic/big"), Some("anthropic:messages:big"), None] {
            assert_eq!(priced(model, None), (Some(1_320_000), true));
        }
    }

    #[test]
    fn free_is_zero_unknown_stays_unknown_and_a_stated_cost_stays() {
        assert_eq!(priced(Some("free"), None), (Some(0), true));
        for model in ["other", "pictures", "ollama/big"] {
            assert_eq!(priced(Some(model), None), (None, false));
        }
        assert_eq!(priced(Some("big"), Some(7)), (Some(7), false));
    }

    #[test]
    fn a_model_has_the_price_of_its_own_host() {
        let entries = [
            ("big", "anthropic"),
            ("us.acme.big-v1:0", "bedrock_converse"),
            ("bedrock_mantle/acme.big", "bedrock_mantle"),
            ("vertex_ai/big@1", "vertex_ai-anthropic_models"),
            ("azure_ai/big", "azure_ai"),
            ("small", "openai"),
            ("azure/small", "azure"),
            ("quick", "vertex_ai-language-models"),
            ("gemini/quick", "gemini"),
            ("together_ai/acme/open", "together_ai"),
        ];
        let table = entries.iter().enumerate().map(|(rate, (model, provider))| {
            let rates = serde_json::json!({"input_cost_per_token": rate, "output_cost_per_token": 0,
                                           "litellm_provider": provider});
            (*model, rates)
        });
        let prices = Prices::parse(Value::from_iter(table).to_string().as_bytes()).unwrap();
        let entry = |name| prices.rates(name).map(|rates| entries[rates.input as usize].0);
        for (name, wanted) in [
            ("anthropic/bedrock/us.acme.big-v1:0", "us.acme.big-v1:0"),
            ("bedrock:converse:us.acme.big-v1:0", "us.acme.big-v1:0"),
            ("bedrock:us.acme.big-v1:0", "us.acme.big-v1:0"),
            ("openai/bedrock/acme.big", "bedrock_mantle/acme.big"),
            ("anthropic/vertex/big@1", "vertex_ai/big@1"),
            ("anthropic/azure/big", "azure_ai/big"),
            ("openai/azure/small", "azure/small"),
            ("azure:chat:small", "azure/small"),
            ("openai:responses:small", "small"),
            ("google/vertex/quick", "quick"),
            ("vertex:quick", "quick"),
            ("google/quick", "gemini/quick"),
            ("togetherai:chat:acme/open", "together_ai/acme/open"),
            ("openai-api/together/acme/open", "together_ai/acme/open"),
        ] {
            assert_eq!(entry(name), Some(wanted), "{name}");
        }
        for name in ["anthropic/bedrock/big", "anthropic/vertex/big", "openrouter/openai/small", "open/small"]
        {
            assert_eq!(entry(name), None, "{name}");
        }
    }

    #[test]
    fn the_digest_follows_the_rates_and_not_the_layout() {
        let digest = |json: &str| Prices::parse(json.as_bytes()).unwrap().digest();
        assert_eq!(digest(TABLE), digest(&TABLE.replace(' ', "")));
        assert_ne!(digest(TABLE), digest(&TABLE.replace("3e-7", "4e-7")));
    }

    #[test]
    fn bad_tables_are_refused() {
        assert!(matches!(Prices::parse(b"[]"), Err(PricesError::Json(_))));
        assert!(matches!(Prices::parse(b"{}"), Err(PricesError::Empty)));
        assert!(matches!(
            Prices::parse(TABLE.replace("3e-7", "-1").as_bytes()),
            Err(PricesError::Rate { .. })
        ));
    }
}
