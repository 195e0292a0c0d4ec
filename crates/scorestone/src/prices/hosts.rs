//! Who serves a model, by the name that a tool gives it. Hosts are called as LiteLLM calls them.

/// How Inspect and promptfoo begin a name, where that is not simply LiteLLM's word for the host. The first that
/// fits counts. Where there are two hosts, both are one company's.
const PREFIXES: &[(&str, &[&str])] = &[
    ("anthropic/azure/", &["azure_ai"]),
    ("anthropic/bedrock/", &["bedrock"]),
    ("anthropic/vertex/", &["vertex_ai"]),
    ("google/vertex/", &["vertex_ai"]),
    ("mistral/azure/", &["azure_ai"]),
    ("openai/azure/", &["azure", "azure_ai"]),
    ("openai/bedrock/", &["bedrock_mantle", "bedrock"]),
    ("azure:", &["azure", "azure_ai"]),
    ("azureai/", &["azure_ai", "azure"]),
    ("azureopenai:", &["azure"]),
    ("bedrock:mantle:", &["bedrock_mantle"]),
    ("bedrock:", &["bedrock", "bedrock_mantle"]),
];

/// The APIs that promptfoo names between a host and its model. They do not change the price.
const APIS: &[&str] = &["chat:", "completion:", "converse:", "messages:", "responses:"];

/// The hosts under which a table may list `name`, and the model as they call it.
pub(super) fn split(name: &str) -> Option<(Vec<&str>, &str)> {
    // Inspect's client for any service that has OpenAI's API. The service comes next.
    let name = name.strip_prefix("openai-api/").unwrap_or(name);
    let known =
        PREFIXES.iter().find_map(|(prefix, hosts)| Some((hosts.to_vec(), name.strip_prefix(prefix)?)));
    let (hosts, model) =
        known.or_else(|| name.split_once(['/', ':']).map(|(word, model)| (vec![host(word)], model)))?;
    Some((hosts, APIS.iter().find_map(|api| model.strip_prefix(api)).unwrap_or(model)))
}

fn host(word: &str) -> &str {
    match word {
        "alibaba" | "alicloud" | "aliyun" => "dashscope",
        "cloudflare-ai" => "cloudflare",
        "fireworks" => "fireworks_ai",
        "google" => "gemini",
        "grok" => "xai",
        "together" | "togetherai" => "together_ai",
        "vercel" => "vercel_ai_gateway",
        "vertex" => "vertex_ai",
        other => other,
    }
}

/// Whether an entry's `litellm_provider` is this host, or one of its APIs or families of models.
pub(super) fn is_of_host(provider: &str, host: &str) -> bool {
    let provider = provider.strip_prefix("text-completion-").unwrap_or(provider);
    provider
        .strip_prefix(host)
        .is_some_and(|rest| matches!(rest, "" | "_chat" | "_converse") || rest.ends_with("models"))
}
