//! The JSON that any command may write to `$SCORESTONE_USAGE`.

use scorestone::record::{Spend, Usage};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    model: Option<String>,
    #[serde(alias = "cost_usd", alias = "cost")]
    usd: Option<f64>,
    #[serde(alias = "input_tokens")]
    input: Option<u32>,
    #[serde(alias = "output_tokens")]
    output: Option<u32>,
    #[serde(alias = "cache_read_tokens")]
    cache_read: Option<u32>,
    #[serde(alias = "cache_write_tokens")]
    cache_write: Option<u32>,
    #[serde(alias = "reasoning_tokens")]
    reasoning: Option<u32>,
}

/// Adds up one object, an array of them, or one after another.
pub(crate) fn read(bytes: &[u8]) -> Result<Spend, String> {
    let mut parts = Vec::new();
    for value in serde_json::Deserializer::from_slice(bytes).into_iter() {
        let values = match value.map_err(|error| error.to_string())? {
            Value::Array(values) => values,
            value => vec![value],
        };
        for value in values {
            let entry = Entry::deserialize(value).map_err(|error| error.to_string())?;
            let dollars = |usd| Usage::nanodollars_from(usd).ok_or(format!("`usd` cannot be {usd}"));
            let usage = Usage {
                nanodollars: entry.usd.map(dollars).transpose()?,
                input: entry.input.map(u64::from),
                output: entry.output.map(u64::from),
                cache_read: entry.cache_read.map(u64::from),
                cache_write: entry.cache_write.map(u64::from),
                reasoning: entry.reasoning.map(u64::from),
            };
            parts.push((entry.model.unwrap_or_default(), usage));
        }
    }
    Ok(parts.into_iter().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_usage_file_is_added_up_or_refused() {
        let spend = read(br#"{"model":"m","usd":0.5,"input":3} [{"model":"m","usd":1,"input_tokens":4}]"#);
        let usage = Usage { nanodollars: Some(1_500_000_000), input: Some(7), ..Usage::default() };
        assert_eq!(spend, Ok(Spend::of(Some("m"), usage)));
        assert!(read(br#"{"dollars":1}"#).unwrap_err().contains("dollars"));
        assert!(read(br#"{"usd":-1}"#).unwrap_err().contains("usd"));
    }
}
