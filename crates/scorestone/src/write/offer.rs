//! What a merge is made of.

use std::sync::Arc;

use crate::read::{member_headers, tile_headers};
use crate::record::{
    Attempt, Candidate, Environment, Filling, ImportRules, Provenance, Reading, Scorecard, Scored, Slot, Tile,
};
use crate::store::{AttemptHeader, AttemptRows, Keyed, RowKey, Snapshot};
use crate::{AttemptId, ContentId, Damage, Digest, Result};

/// A certified Attempt or a planned cell, offered to an experiment.
#[derive(Clone, Debug, PartialEq)]
pub struct Offer {
    pub(crate) candidate: Candidate,
    pub(crate) environment: Environment,
    pub(crate) kind: Kind,
    /// The rules that it was imported by, if they are at hand. A merge loads those that it needs.
    pub(crate) rules: Option<Arc<ImportRules>>,
}

#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "nearly every offer is an Attempt")]
pub(crate) enum Kind {
    Attempt {
        scored: Scored,
        provenance: Provenance,
        reading: Reading,
    },
    Planned(Slot),
    /// The pair has at least this many entries.
    AtLeast(u32),
}

impl Offer {
    /// A cell that is missing until an Attempt of the slot's origin arrives.
    pub fn planned(candidate: Candidate, environment: Environment, slot: Slot) -> Self {
        Self::missing(candidate, environment, Kind::Planned(slot))
    }

    /// A plan of `repetitions` for one pair: those that it lacks are missing until any Attempt of it arrives.
    pub fn at_least(candidate: Candidate, environment: Environment, repetitions: u32) -> Self {
        Self::missing(candidate, environment, Kind::AtLeast(repetitions))
    }

    // A cell that never ran saw no definition.
    fn missing(candidate: Candidate, environment: Environment, kind: Kind) -> Self {
        Self { candidate, environment: Environment { digest: None, ..environment }, kind, rules: None }
    }

    pub(crate) fn of(attempt: &Attempt, content_id: ContentId) -> Self {
        let facts = &attempt.facts;
        let kind = Kind::Attempt {
            scored: attempt.scored(content_id),
            provenance: facts.provenance,
            reading: facts.reading(),
        };
        Self { candidate: facts.candidate.clone(), environment: facts.environment.clone(), kind, rules: None }
    }

    /// One offer for each entry, with the provenance from its Attempt's header, which must match it.
    pub(crate) fn of_entries(rows: &(impl AttemptRows + ?Sized), card: &Scorecard) -> Result<Vec<Self>> {
        Self::of_members(card, member_headers(rows, card)?)
    }

    /// The same for the entries of a `tile` that was read from these `rows`.
    pub(crate) fn of_tile(
        rows: &(impl Snapshot + ?Sized),
        tile: &Tile,
        card: &Scorecard,
    ) -> Result<Vec<Self>> {
        Self::of_members(card, tile_headers(rows, tile, card)?)
    }

    fn of_members(card: &Scorecard, headers: Vec<Result<Keyed<AttemptHeader>, Damage>>) -> Result<Vec<Self>> {
        let mut headers = headers.into_iter();
        let mut offers = Vec::with_capacity(card.entries.len());
        for entry in &card.entries {
            let kind = match &entry.filling {
                Filling::Missing(slot) => slot.map_or(Kind::AtLeast(entry.repetition + 1), Kind::Planned),
                Filling::Attempt(scored) => {
                    let header = headers.next().ok_or(Damage::RecordMissing)??.row;
                    Kind::Attempt {
                        scored: scored.clone(),
                        provenance: header.provenance,
                        reading: header.reading.into(),
                    }
                }
            };
            let candidate = card.candidates[entry.candidate as usize].clone();
            offers.push(Self { candidate, environment: card.environment_of(entry), kind, rules: None });
        }
        Ok(offers)
    }

    /// Says which rules it was imported by.
    pub fn imported_by(self, rules: Arc<ImportRules>) -> Self {
        Self { rules: Some(rules), ..self }
    }

    /// The rules that it was imported by, as far as they are loaded.
    pub fn rules(&self) -> &ImportRules {
        static FIRST: ImportRules = ImportRules::FIRST;
        self.rules.as_deref().unwrap_or(&FIRST)
    }

    /// Gives the offers of stored Attempts the rules that are recorded for them.
    pub(crate) fn load_rules<'a>(
        rows: &dyn Snapshot,
        offers: impl Iterator<Item = &'a mut Self>,
    ) -> Result<()> {
        let with_id = |offer: &'a mut Self| Some((offer.scored()?.id, offer));
        let (ids, offers): (Vec<AttemptId>, Vec<&mut Self>) = offers.filter_map(with_id).unzip();
        let keys = rows.attempt_keys(&ids)?.into_iter();
        let keys: Vec<RowKey> = keys.collect::<Option<_>>().ok_or(Damage::RecordMissing)?;
        for (offer, rules) in offers.into_iter().zip(rows.import_rules(&keys)?) {
            offer.rules = rules.map(Arc::new);
        }
        Ok(())
    }

    /// Its candidate.
    pub fn candidate(&self) -> &Candidate {
        &self.candidate
    }

    /// Its environment.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// Whether both name one candidate, benchmark and environment.
    pub(super) fn has_pair_of(&self, other: &Self) -> bool {
        self.candidate == other.candidate
            && self.environment.benchmark == other.environment.benchmark
            && self.environment.name == other.environment.name
    }

    /// What a Scorecard will say of its Attempt; `None` for a planned cell.
    pub fn scored(&self) -> Option<&Scored> {
        if let Kind::Attempt { scored, .. } = &self.kind { Some(scored) } else { None }
    }

    /// The execution that it reports or plans.
    pub fn origin(&self) -> Option<Digest> {
        self.slot().map(|slot| slot.origin)
    }

    /// That origin, and those that earlier rules gave the execution.
    pub(super) fn all_origins(&self) -> impl Iterator<Item = Digest> {
        self.origin().into_iter().chain(self.rules().former_origins.iter().copied())
    }

    /// The provenance of its Attempt; `None` for a planned cell.
    pub fn provenance(&self) -> Option<Provenance> {
        if let Kind::Attempt { provenance, .. } = &self.kind { Some(*provenance) } else { None }
    }

    /// How many entries it says that its pair has at least, without naming an execution.
    pub(crate) fn at_least_of_pair(&self) -> u32 {
        if let Kind::AtLeast(planned) = self.kind { planned } else { 0 }
    }

    /// Whether it stands for any entry. A merge leaves one that does not in the place of each that it takes out.
    pub(crate) fn is_entry(&self) -> bool {
        self.kind != Kind::AtLeast(0)
    }

    /// The execution that it reports or plans, and where that sorts.
    pub fn slot(&self) -> Option<Slot> {
        match &self.kind {
            Kind::Attempt { provenance, .. } => {
                Some(Slot { origin: provenance.origin, position: provenance.position })
            }
            Kind::Planned(slot) => Some(*slot),
            Kind::AtLeast(_) => None,
        }
    }
}
