//! `claude --print --output-format json` or `stream-json`: the last `result` message.

use scorestone::record::{Spend, Usage};
use serde_json::Value;

use super::stated::{Stated, count, members, provider_fault, text};

pub(super) fn read(events: impl Iterator<Item = Value>) -> Stated {
    let Some(result) = events.filter(|event| event["type"] == "result").last() else {
        return Stated::default();
    };
    // `modelUsage` includes subagents and helper models, which `usage` leaves out.
    let by_model = members(&result["modelUsage"]).map(|(model, used)| {
        let keys = ["inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"];
        (model, usage(keys.map(|key| &used[key]), &used["costUSD"]))
    });
    let mut spend: Spend = by_model.collect();
    if spend.by_model().is_empty() {
        let keys =
            ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
        spend = Spend::of(None, usage(keys.map(|key| &result["usage"][key]), &result["total_cost_usd"]));
    }

    let errors = result["errors"].as_array().into_iter().flatten().map(text);
    let message = errors.chain(result["result"].as_str()).collect::<Vec<_>>().join("\n");
    let status = result["api_error_status"].as_u64();
    // A failed request ends as a `success` with `is_error`. The other subtypes are limits and crashes.
    let from_provider = result["subtype"] == "success" || status.is_some() || message.contains("API Error");
    Stated {
        spend,
        answer: result["result"].as_str().map(String::from),
        fault: provider_fault(status, &message).filter(|_| result["is_error"] == true && from_provider),
    }
}

fn usage(tokens: [&Value; 4], dollars: &Value) -> Usage {
    let [uncached, output, cache_read, cache_write] = tokens.map(count);
    Usage {
        nanodollars: dollars.as_f64().and_then(Usage::nanodollars_from),
        input: uncached.map(|uncached| uncached + cache_read.unwrap_or(0) + cache_write.unwrap_or(0)),
        output,
        cache_read,
        cache_write,
        reasoning: None,
    }
}
