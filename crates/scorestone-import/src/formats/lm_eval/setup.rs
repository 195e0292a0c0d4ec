//! The settings of a run that define its candidate.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::task::TOOL;
use crate::base::{Json, Object, Profile, Setup, Unreadable, object_of, quoted};

/// The seeds, with their defaults.
const SEEDS: [(&str, f64); 4] =
    [("random_seed", 0.0), ("numpy_seed", 1234.0), ("torch_seed", 1234.0), ("fewshot_seed", 1234.0)];

/// The arguments that can name the model.
const MODEL_NAMES: [&str; 5] = ["peft", "delta", "pretrained", "model", "path"];

/// The candidate, and whether nothing names its model. The back end then stands in for that.
pub(super) fn profile(file: &Object<'_>) -> Result<(Profile, bool), Unreadable> {
    let config = file.get("config").object();
    let [arguments, generation] = ["model_args", "gen_kwargs"].map(|key| settings(config.get(key)));
    let arguments = Json::parse(&arguments)?;
    let named = || MODEL_NAMES.iter().find_map(|key| arguments.get(key).name());
    let stated = file.get("model_name").name().filter(|name| !is_made_up(name, config.get("model_args")));
    let model = stated.or_else(named);
    let lacks_model = model.is_none();
    let model = model.or_else(|| config.get("model").name()).ok_or("it names no model")?;

    let mut setup = Setup::default();
    let shots: BTreeSet<_> =
        file.get("n-shot").object().iter().filter_map(|(_, shots)| shots.count()).collect();
    let has_shots = shots.iter().any(|shots| *shots > 0);
    if has_shots {
        setup.set_text("shots", &shots.iter().join("/"));
    }
    setup.set_all("", Json::parse(&generation)?, &[]);
    let mut ignored = vec!["timeout", "parallelize", "tensor_parallel_size", "data_parallel_size"];
    ignored.extend(MODEL_NAMES.iter().filter(|key| arguments.get(key).text() == model));
    setup.set_all("", arguments, &ignored);
    for (key, stated) in [("system", "system_instruction_sha"), ("chat_template", "chat_template_sha")] {
        setup.set(key, file.get(stated));
    }
    if file.get("fewshot_as_multiturn").flag() == Some(true) && has_shots {
        setup.set("fewshot_as_multiturn", file.get("fewshot_as_multiturn"));
    }
    for (seed, _) in SEEDS.iter().filter(|(seed, default)| config.get(seed).number() != Some(*default)) {
        setup.set(seed, config.get(seed));
    }
    setup.set_unnamed("backend", config.get("model"));
    if lacks_model {
        // A model that was handed over in Python leaves only these.
        for key in ["model_sha", "model_revision", "model_num_parameters", "model_dtype"] {
            setup.set_unnamed(key, config.get(key));
        }
    }
    Ok((setup.profile(TOOL, &model), lacks_model))
}

/// lm-eval takes a model's name from its arguments, and otherwise draws eight letters and digits for each run.
fn is_made_up(name: &str, arguments: Json<'_>) -> bool {
    let is_drawn = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    name.len() == 8 && name.bytes().all(is_drawn) && !arguments.text().contains(name)
}

/// Arguments as an object, whether they were given as one or as `name=value,name=value`.
fn settings(arguments: Json<'_>) -> Vec<u8> {
    let Some(text) = arguments.string() else { return arguments.bytes().to_vec() };
    let mut pairs: Vec<(&str, String)> = Vec::new();
    for piece in text.split(',').filter(|piece| !piece.trim().is_empty()) {
        match (piece.split_once('='), pairs.last_mut()) {
            (Some((name, value)), _) => pairs.push((name.trim(), value.trim().into())),
            (None, Some((_, value))) => value.extend([",", piece]),
            (None, None) => pairs.push(("arguments", piece.into())),
        }
    }
    object_of(pairs.into_iter().map(|(name, value)| {
        let literal = value.to_lowercase();
        let is_figure = Json::parse(literal.as_bytes()).is_ok_and(|json| json.figure().is_some());
        (name, if is_figure { literal } else { quoted(&value) })
    }))
}
