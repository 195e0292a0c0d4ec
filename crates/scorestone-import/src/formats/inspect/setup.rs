//! The settings of a log that define its candidate.

use crate::base::{Json, Object, Setup};

/// The parts of `eval.config` that bound or steer the agent.
const LIMITS: &[&str] = &[
    "message_limit",
    "max_messages",
    "token_limit",
    "token_limit_type",
    "turn_limit",
    "time_limit",
    "working_limit",
    "cost_limit",
    "approval",
];

/// Where providers go when no one names a server. Some releases of Inspect logged these too.
const USUAL_SERVERS: &[(&str, &str)] = &[
    ("anthropic", "https://api.anthropic.com"),
    ("deepseek", "https://api.deepseek.com"),
    ("fireworks", "https://api.fireworks.ai/inference"),
    ("google", "https://generativelanguage.googleapis.com"),
    ("grok", "https://api.x.ai"),
    ("groq", "https://api.groq.com"),
    ("llama-cpp-python", "http://localhost:8000"),
    ("mistral", "https://api.mistral.ai"),
    ("ollama", "http://localhost:11434"),
    ("openai", "https://api.openai.com"),
    ("openrouter", "https://openrouter.ai/api"),
    ("perplexity", "https://api.perplexity.ai"),
    ("sambanova", "https://api.sambanova.ai"),
    ("together", "https://api.together.xyz"),
];

/// Whether the task ran without a model of Inspect's, as one does that brings its own agent.
pub(super) fn lacks_model(eval: &Object<'_>) -> bool {
    eval.get("model").text() == "none/none" && eval.get("model_roles").values().is_empty()
}

pub(super) fn setup(eval: &Object<'_>, plan: Json<'_>) -> Setup {
    let mut setup = Setup::default();
    for config in [eval.get("model_generate_config"), plan.get("config")] {
        setup.set_all("", config, &["timeout", "cache"]);
    }
    setup.set_all("", eval.get("model_args"), &["base_url", "custom_outputs"]);
    let server = eval.get("model_base_url").or(eval.get("model_args").get("base_url"));
    set_server(&mut setup, "base_url", eval.get("model"), server);
    let config = eval.get("config").object();
    LIMITS.iter().for_each(|key| setup.set(key, config.get(key)));
    setup.set("task", eval.get("task_args_passed").or(eval.get("task_args")));
    setup.set_unnamed("task", eval.get("task_args"));
    for (role, models) in eval.get("model_roles").object().iter() {
        let models = if models.is_object() { vec![models] } else { models.items().collect() };
        for (index, model) in models.into_iter().enumerate() {
            let role = if index == 0 { role.into() } else { format!("{role}{}", index + 1) };
            setup.set(&role, model.get("model"));
            setup.set_all(&role, model.get("config"), &["timeout", "cache"]);
            set_server(&mut setup, &format!("{role}.base_url"), model.get("model"), model.get("base_url"));
        }
    }

    let solver = |step: Json<'_>| {
        let name = step.get("solver").text();
        let is_qualified = |(package, _): &(&str, &str)| !package.contains('(');
        name.split_once('/').filter(is_qualified).map_or(&*name, |(_, name)| name).to_owned()
    };
    let steps: Vec<_> = plan.get("steps").items().map(|step| (solver(step), step)).collect();
    let names: Vec<_> = steps.iter().map(|(name, _)| name.as_str()).collect();
    if !matches!(names[..], [] | ["generate"]) {
        setup.set_text("solver", &names.join("+"));
    }
    let mut uses = foldhash::HashMap::default();
    for (name, step) in &steps {
        let count = uses.entry(name).and_modify(|count| *count += 1).or_insert(1);
        let key = if *count == 1 { name.clone() } else { format!("{name}{count}") };
        setup.set(&key, step.get("params_passed").or(step.get("params")));
    }
    for key in ["run_id", "eval_id", "task_id", "eval_set_id"] {
        setup.leave_out_run(&eval.get(key).text());
    }
    setup.leave_out_task(&eval.get("task").text());
    setup
}

/// Adds the server of a model, in one spelling, unless it is its provider's own.
fn set_server(setup: &mut Setup, key: &str, model: Json<'_>, url: Json<'_>) {
    let Some(url) = url.name() else { return };
    let url = url.trim_end_matches('/').trim_end_matches("/v1").replace("//127.0.0.1", "//localhost");
    let model = model.text();
    let provider = model.split('/').next().unwrap_or_default();
    if !USUAL_SERVERS.contains(&(provider, &url)) {
        setup.set_text(key, &url);
    }
}
