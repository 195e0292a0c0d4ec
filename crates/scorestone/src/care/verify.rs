//! Verifying everything beneath a reference, or in a Room.

use std::collections::BTreeMap;

use super::digests::{Digesting, Digests};
use super::verifier::{Scope, Verifier};
use super::walk::{Node, each_page_of_attempts, held};
use super::{Damaged, RecordKind, Verification};
use crate::error::separate_damage;
use crate::store::{Snapshot, Survey, Surveyed, UnreadableRow, Version};
use crate::{ContentId, Error, Name, Reference, Result, Room};

impl Room {
    /// Rehashes every payload beneath `reference`, compares every projection, and checks each entry against
    /// its Attempt. Damage is reported and not an error. So is a record over a ceiling, which only a Room that is
    /// [`unbounded`](Self::unbounded) checks.
    pub fn verify(&self, reference: impl Into<Reference>) -> Result<Verification> {
        let room = self.within_ceilings();
        room.verifying(|rows| room.verify_beneath(rows, &reference.into(), None))?.ok_or(Error::NotFound)
    }

    /// Verifies, and works out the full digests in the same pass. There are none unless all that they cover is
    /// sound, and they cover no Annex.
    #[doc(hidden)]
    pub fn verify_with_digests(&self, id: ContentId) -> Result<(Verification, Option<Digests>)> {
        let room = self.within_ceilings();
        let mut digesting = Digesting::new();
        let found = room.verifying(|rows| room.verify_beneath(rows, &id.into(), Some(&mut digesting)))?;
        let found = found.ok_or(Error::NotFound)?;
        let is_whole = found
            .damaged
            .iter()
            .chain(&found.over)
            .all(|one| matches!(one.kind, RecordKind::Annex | RecordKind::TablesPage));
        Ok((found, is_whole.then(|| digesting.finish()).transpose()?))
    }

    /// Verifies every record in the Room in the same way, and that all which is named or pending is there.
    pub fn verify_all(&self) -> Result<Verification> {
        let room = self.within_ceilings();
        std::thread::scope(|scope| {
            // No record need lead to these rows. They are many, and the walk leaves a core free for them.
            let tables = [Surveyed::Payloads, Surveyed::Runs, Surveyed::ImportRules];
            let list = move || self.with_snapshot(|rows| survey(rows, &tables));
            let listing = std::thread::Builder::new().spawn_scoped(scope, list)?;
            let mut found = room.verifying(|rows| room.verify_room(rows).map(Some))?.unwrap_or_default();
            let listed = listing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            let unreadable = separate_damage(listed)?.unwrap_or_default().unreadable;
            found.damaged.extend(unreadable.into_iter().map(Damaged::from));
            Ok(found)
        })
    }

    /// Runs `verify` on a snapshot. A Room whose own row is damaged has none, and that is all there is to say.
    fn verifying(
        &self,
        verify: impl FnOnce(&dyn Snapshot) -> Result<Option<Verification>>,
    ) -> Result<Option<Verification>> {
        match separate_damage(self.with_snapshot(|rows| Ok(Some(verify(rows)))))? {
            Ok(verified) => verified.unwrap_or(Ok(None)),
            Err(error) => {
                let row = UnreadableRow { table: Surveyed::Rooms, key: None, error };
                Ok(Some(Verification { damaged: vec![row.into()], ..Verification::default() }))
            }
        }
    }

    fn verify_beneath(
        &self,
        rows: &dyn Snapshot,
        reference: &Reference,
        digesting: Option<&mut Digesting>,
    ) -> Result<Option<Verification>> {
        // An Annex whose row cannot be read could be about anything.
        let Survey { annexes, mut unreadable, .. } = survey(rows, &[Surveyed::Ledger, Surveyed::Annexes])?;
        let mut verifier = Verifier::new(self, rows, Scope::Reference);
        verifier.digesting = digesting;
        let id = match separate_damage(self.ordinary(rows).resolve(reference))? {
            Ok(None) => return Ok(None),
            Ok(Some((id, None))) if separate_damage(rows.matrix_header(id))? == Ok(None) => return Ok(None),
            Ok(Some((id, _))) => Some(id),
            Err(error) => {
                let is_id = matches!(reference, Reference::Id(_));
                let table = if is_id { Surveyed::Matrices } else { Surveyed::Versions };
                unreadable.push(UnreadableRow { table, key: None, error });
                None
            }
        };
        verifier.walk(annexes, id.into_iter().map(Node::Matrix).collect())?;
        Ok(Some(Verification { id, ..verifier.finish(id, unreadable)? }))
    }

    fn verify_room(&self, rows: &dyn Snapshot) -> Result<Verification> {
        use Surveyed::*;
        let mut listed = survey(rows, &[Ledger, Rooms, Versions, Holds, Matrices, Annexes, Writes])?;
        self.watcher().expect(separate_damage(rows.count_attempts())?.unwrap_or(0));
        let mut verifier = Verifier::new(self, rows, Scope::Room);
        verifier.walk(listed.annexes.clone(), starts(rows, &listed)?)?;
        let paged = each_page_of_attempts(rows, |page| verifier.check(page.iter().map(|one| one.row)));
        if let Err(error) = separate_damage(paged)? {
            // The list of Attempts is broken. Check those that it still gives, and all that anything leads to.
            let before = listed.unreadable.len();
            rows.survey(Attempts, &mut listed)?;
            if listed.unreadable.len() == before {
                listed.unreadable.push(UnreadableRow { table: Attempts, key: None, error });
            }
            verifier = Verifier::new(self, rows, Scope::Salvage(Default::default()));
            verifier.walk(listed.annexes.clone(), starts(rows, &listed)?)?;
            listed.attempts.chunks(8192).try_for_each(|ids| verifier.check(ids.iter().copied()))?;
        }
        verifier.finish(current(listed.versions), listed.unreadable)
    }
}

fn survey(rows: &dyn Snapshot, tables: &[Surveyed]) -> Result<Survey> {
    let mut survey = Survey::default();
    tables.iter().try_for_each(|&table| rows.survey(table, &mut survey)).map(|()| survey)
}

/// Every record that the Room names, holds or has, but for its Attempts.
fn starts(rows: &dyn Snapshot, listed: &Survey) -> Result<Vec<Node>> {
    let mut starts: Vec<Node> = listed.versions.iter().map(|(_, version)| Node::Matrix(version.id)).collect();
    starts.extend(held(rows, listed.holds.iter().map(|(hold, id)| (hold, *id)))?);
    starts.extend(listed.matrices.iter().copied().map(Node::Matrix));
    starts.extend(listed.annexes.iter().copied().map(Node::Annex));
    Ok(starts)
}

/// The newest version of each experiment.
fn current(mut versions: Vec<(Name, Version)>) -> impl Iterator<Item = ContentId> {
    versions.sort_by_key(|(_, version)| version.number);
    BTreeMap::from_iter(versions).into_values().map(|version| version.id)
}
