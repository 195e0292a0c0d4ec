//! A first pass over the entries, which finds the names of their scores, checks, tags and metadata, and the type
//! of each.

use std::collections::BTreeMap;

use scorestone::selection::{Batch, Condition, Describer, Family};
use scorestone::{Error, Filter, SelectError, Selection, Withheld};

use crate::choice::{Columns, Pick, families_of};
use crate::error::{FrameError, Result};
use crate::inference::Readings;
use crate::value::Kind;

/// The most columns that scores, checks, tags and metadata may take together.
pub const MAX_NAMED_COLUMNS: usize = 2048;

/// About how many Attempts a thread reads at a time.
pub(crate) const ATTEMPTS_AT_ONCE: usize = 256;

/// What some entries have.
#[derive(Default)]
pub(crate) struct Survey {
    found: BTreeMap<Family, BTreeMap<String, Readings>>,
    /// How many Attempts have some of it in withheld evidence.
    pub(crate) withheld: u64,
}

/// What a survey looks for.
struct Sought<'a> {
    describer: &'a Describer,
    picks: &'a [Pick],
    families: Vec<Family>,
}

impl Survey {
    /// Finds what `picks` take among the entries. A single name that they lack is looked for on the whole board,
    /// and refused if that lacks it too. With `reads_checks` it counts withheld checks even if none is picked.
    pub(crate) fn of(
        selection: &Selection,
        describer: &Describer,
        picks: &[Pick],
        reads_checks: bool,
    ) -> Result<Self> {
        let mut families = families_of(picks);
        if reads_checks && !families.contains(&Family::Check) {
            families.push(Family::Check);
        }
        let mut this = Sought { describer, picks, families }.among(selection)?;
        let lacking: Vec<Pick> = picks.iter().filter(|pick| this.lacks(pick)).cloned().collect();
        if !lacking.is_empty() {
            let sought = Sought { describer, picks: &lacking, families: families_of(&lacking) };
            let elsewhere = sought.among(&Selection::all(selection.book()))?;
            this.merge(Self { withheld: 0, ..elsewhere })?;
        }
        match picks.iter().find(|pick| this.lacks(pick)) {
            Some(pick) => Err(refusal(selection, pick)),
            None => Ok(this),
        }
    }

    /// Each name with its family and type, in the order of a table.
    pub(crate) fn names(&self) -> impl Iterator<Item = (Family, &str, Kind)> {
        self.found.iter().flat_map(|(&family, names)| {
            names.iter().map(move |(name, readings)| {
                let kind = match family {
                    Family::Tag => Kind::Text,
                    Family::Score => Kind::Float,
                    Family::Check => Kind::Flag,
                    Family::Metadata => readings.kind(),
                };
                (family, name.as_str(), kind)
            })
        })
    }

    fn lacks(&self, pick: &Pick) -> bool {
        !pick.is_start && !self.names().any(|(family, name, _)| pick.takes(family, name))
    }

    fn add(&mut self, family: Family, name: &str, readings: Readings) -> Result {
        let names = self.found.entry(family).or_default();
        if let Some(known) = names.get_mut(name) {
            *known = known.and(readings);
            return Ok(());
        }
        names.insert(name.into(), readings);
        if self.found.values().map(BTreeMap::len).sum::<usize>() > MAX_NAMED_COLUMNS {
            return Err(FrameError::TooManyColumns { most: MAX_NAMED_COLUMNS });
        }
        Ok(())
    }

    fn merge(&mut self, other: Self) -> Result {
        self.withheld += other.withheld;
        for (family, names) in other.found {
            names.into_iter().try_for_each(|(name, readings)| self.add(family, &name, readings))?;
        }
        Ok(())
    }
}

impl Sought<'_> {
    fn among(&self, selection: &Selection) -> Result<Survey> {
        let mut survey = Survey::default();
        if !self.families.is_empty() {
            selection.map_batches(
                ATTEMPTS_AT_ONCE,
                |batch| self.in_batch(&batch),
                |part| survey.merge(part),
            )?;
        }
        Ok(survey)
    }

    fn in_batch(&self, batch: &Batch) -> Result<Survey> {
        let mut survey = Survey::default();
        self.describer.each(batch, |entry| -> Result {
            let mut is_withheld = false;
            for &family in &self.families {
                let Ok(fields) = unless_withheld(entry.fields(family))? else {
                    is_withheld = true;
                    continue;
                };
                for (name, value) in fields.iter() {
                    if self.picks.iter().any(|pick| pick.takes(family, name)) {
                        survey.add(family, name, Readings::of(value))?;
                    }
                }
            }
            survey.withheld += u64::from(is_withheld);
            Ok(())
        })?;
        Ok(survey)
    }
}

/// Sets withheld evidence apart from the errors.
pub(crate) fn unless_withheld<T>(
    read: std::result::Result<T, SelectError>,
) -> Result<std::result::Result<T, Withheld>> {
    match read {
        Err(SelectError::Ledger(Error::Withheld(how))) => Ok(Err(how)),
        read => Ok(Ok(read?)),
    }
}

/// Why the board has no such column. A selection by it tells whether it may be withheld, and lists the others.
fn refusal(selection: &Selection, pick: &Pick) -> FrameError {
    let mut filter = Filter::default();
    filter.conditions.extend(Condition::equal(&pick.key(), ""));
    let (keys, has_more) = match Selection::new(selection.book(), &filter) {
        Err(SelectError::UnknownKey { known, has_more, .. }) => (known, has_more),
        Err(error) => return error.into(),
        Ok(_) => (Vec::new(), true),
    };
    let own = keys.into_iter().filter(|key| key.contains('.'));
    let known = Columns::words().map(String::from).chain(own).collect();
    FrameError::UnknownColumn { name: pick.key(), known, has_more }
}
