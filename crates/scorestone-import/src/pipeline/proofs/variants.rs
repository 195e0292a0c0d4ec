//! Is a column a variant? If it is for a candidate in one table, it is in all, even those with one value of it.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::board::{Board, Findings};
use crate::{Ambiguity, Field, Flag};

pub(super) fn prove(board: &Board<'_>, findings: &mut Findings) {
    let is_stated = |field| board.options.columns.contains_key(&field);
    let is_pooled = board.options.columns.get(&Field::Repetition).is_some_and(|header| header == "none");
    let proved: BTreeMap<usize, String> = (findings.settled.iter().enumerate())
        .filter_map(|(source, settled)| Some((source, settled.proved.columns.get(&Field::Variant)?.clone())))
        .collect();
    let has_varied = || board.kept.iter().any(|held| held.candidate().name.ends_with(')'));
    if is_stated(Field::Variant) || is_pooled || (proved.is_empty() && !has_varied()) {
        return;
    }
    let mut names = BTreeMap::<Option<usize>, BTreeSet<&str>>::new();
    for (offer, source) in board.attempts() {
        names.entry(source).or_default().insert(&offer.candidate().name);
    }
    let of = |source: Option<usize>| names.get(&source).into_iter().flatten().copied();
    let varied: Vec<&str> = of(None).chain(proved.keys().flat_map(|&source| of(Some(source)))).collect();

    let tables = board.group.scorer_choices.iter().filter(|(source, _)| board.sources[*source].is_table());
    for (source, choice) in tables.unique_by(|(source, _)| source) {
        let Some(header) = proved.get(source) else {
            let mut pairs = of(Some(*source)).cartesian_product(&varied);
            if let Some(headers) = pairs.find_map(|(bare, name)| headers(bare, name, &choice.available)) {
                findings.settled[*source].proved.columns.insert(Field::Variant, headers);
            }
            continue;
        };
        let splits =
            |bare: &str, source| of(source).any(|name| headers(bare, name, &choice.available).is_some());
        if let Some(bare) = of(None).find(|bare| splits(bare, Some(*source)) && !splits(bare, None)) {
            let found =
                format!("\"{}\" has {bare:?} as one candidate, which {header:?} now splits", board.name);
            let ambiguity = Ambiguity::new(found)
                .or("if its earlier tables have that column, import them again together with this one", [])
                .or("if it stays beside its variants", [Flag::new("column", format!("variant={header}"))])
                .or("if they are plain repetitions", [Flag::new("column", "repetition=none")]);
            findings.ambiguities.push(ambiguity);
        }
    }
}

/// Those of `available` by which `name` is a variant of `bare`, as `--column variant` takes them.
fn headers(bare: &str, name: &str, available: &[String]) -> Option<String> {
    let settings = name.strip_prefix(bare)?.strip_prefix(" (")?.strip_suffix(')')?;
    let headers = settings.split(", ").filter_map(|setting| Some(setting.split_once('=')?.0));
    let known = headers.filter(|header| available.iter().any(|own| own == header)).join(",");
    Some(known).filter(|known| !known.is_empty())
}
