//! Where a matrix is cut. The cuts follow what is there and not where it is, so a new name or repetition moves
//! only those near it. A stored Review is worked out again to verify it, so these rules are part of the format.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use crate::Limit;
use crate::projection::name_hash;
use crate::record::Slot;

const WIDEST_BAND: usize = Limit::Environments.ceiling() as usize;

/// A layer is written again for each entry that it gains, so it has about this many...
const LAYER_CELLS: usize = 256;
/// ...unless the names of its environments would then outweigh them.
const SHALLOWEST_LAYER: usize = 16;
const DEEPEST_LAYER: usize = Limit::Repetitions.ceiling() as usize;

/// Cuts environments, which are in order, into runs that one Scorecard can have.
pub(crate) fn bands(names: &[Arc<str>]) -> Vec<Range<usize>> {
    runs(names.len(), |start| start + WIDEST_BAND, |place| name_hash(&names[place]))
}

/// An entry of one candidate, as far as its layer depends on it.
pub(super) struct Stackable {
    pub(super) environment: u32,
    pub(super) repetition: u32,
    pub(super) slot: Option<Slot>,
}

/// Deals `entries`, which span `width` environments and are in order, into layers. Each layer is the places of its
/// entries, in order.
pub(super) fn layers(entries: &[Stackable], width: usize) -> Vec<Vec<usize>> {
    let depth = (LAYER_CELLS / width).clamp(SHALLOWEST_LAYER, DEEPEST_LAYER);
    let by_repetition = layers_by_repetition(entries, depth);
    let by_slot = layers_by_slot(entries, depth);
    // Where each environment had its repetitions in a stretch of its own, layers by slot are nearly empty.
    if by_slot.len() <= 3 * by_repetition.len() { by_slot } else { by_repetition }
}

/// A new run touches one of these, wherever it sorts among the others.
fn layers_by_slot(entries: &[Stackable], depth: usize) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..entries.len()).collect();
    order.sort_by_key(|&place| {
        (entries[place].slot.is_none(), entries[place].slot, entries[place].repetition)
    });
    let entry = |step: usize| &entries[order[step]];
    let reach = |start: usize| {
        let mut repetitions = HashMap::<u32, usize>::default();
        let overflows = |step: &usize| {
            let count = repetitions.entry(entry(*step).environment).or_default();
            *count += 1;
            *count > depth
        };
        (start..order.len()).find(overflows).unwrap_or(order.len())
    };
    let rank = |step: usize| {
        let [before, after] = [step - 1, step].map(|step| entry(step).slot);
        let is_between_runs = before.map(|slot| slot.position) != after.map(|slot| slot.position);
        // Origins are sorted by their first bytes, so only the last are as good as a hash.
        (is_between_runs, after.map(|slot| slot.origin.0.as_u128() as u32))
    };
    let sorted = |run: Range<usize>| {
        let mut places = order[run].to_vec();
        places.sort_unstable();
        places
    };
    runs(order.len(), reach, rank).into_iter().map(sorted).collect()
}

fn layers_by_repetition(entries: &[Stackable], depth: usize) -> Vec<Vec<usize>> {
    let mut layers: Vec<Vec<usize>> = Vec::new();
    for (place, entry) in entries.iter().enumerate() {
        let layer = entry.repetition as usize / depth;
        layers.resize_with(layers.len().max(layer + 1), Vec::new);
        layers[layer].push(place);
    }
    layers
}

/// Cuts `count` items into runs. `reach` says where a run from some start must end at the latest. It ends before
/// the item of the highest `rank` in the later half of that, or before the last of equals.
pub(super) fn runs<K: Ord>(
    count: usize,
    reach: impl Fn(usize) -> usize,
    rank: impl Fn(usize) -> K,
) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut start = 0;
    while start < count {
        let latest = reach(start);
        let ends = start.midpoint(latest) + 1..=latest;
        let end = if latest >= count { count } else { ends.max_by_key(|&end| rank(end)).unwrap_or(latest) };
        runs.push(start..end);
        start = end;
    }
    runs
}
