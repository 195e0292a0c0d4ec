//! What `run` says of an Attempt's processes and files, which it keeps as the inline value.

use scorestone::edn::Value;

use crate::numbers::{self, count};

/// A line for each step and count. `None` if the value has anything that `run` does not write.
pub(super) fn lines(value: &Value) -> Option<Vec<String>> {
    let mut steps = Vec::new();
    let mut others = Vec::new();
    for member in members(value)? {
        match member {
            ("steps", Value::Vector(all)) => steps = all.iter().map(step).collect::<Option<_>>()?,
            ("changed", files) => others.push(format!("{} changed", count(amount(files)?, "file"))),
            ("uncaptured", Value::Int(0)) => {}
            ("uncaptured", files) => others.push(format!("{} not captured", count(amount(files)?, "file"))),
            ("version", Value::String(version)) => others.push(format!("agent version {version}")),
            _ => return None,
        }
    }
    Some([steps, others].concat())
}

fn step(value: &Value) -> Option<String> {
    let (mut who, mut ending, mut cut) = (None, None, 0_u64);
    for member in members(value)? {
        match member {
            ("who", Value::Keyword(name)) => who = Some(name.as_str()),
            ("exit", Value::Int(code)) => ending = Some(format!("exit code {code}")),
            ("signal", Value::Int(signal)) => ending = Some(format!("killed by signal {signal}")),
            ("stopped", Value::Keyword(why)) => ending = Some(format!("stopped ({})", why.as_str())),
            ("stream-cuts", Value::Vector(cuts)) => {
                cut = cuts.iter().try_fold(0_u64, |sum, one| sum.checked_add(amount(one)?))?;
            }
            _ => return None,
        }
    }
    let cut = if cut == 0 { String::new() } else { format!(", {} of output cut", numbers::bytes(cut)) };
    Some(format!("{}: {}{cut}", who?, ending?))
}

/// Those of a map whose keys are all keywords.
fn members(value: &Value) -> Option<Vec<(&str, &Value)>> {
    let Value::Map(map) = value else { return None };
    map.iter()
        .map(|(key, member)| if let Value::Keyword(key) = key { Some((key.as_str(), member)) } else { None })
        .collect()
}

fn amount(value: &Value) -> Option<u64> {
    if let Value::Int(number) = value { u64::try_from(*number).ok() } else { None }
}
