//! What a copy is of, and whether the target's name may move to it.

use crate::error::separate_damage;
use crate::read::{RecordReader, VersionNotes, tile_headers};
use crate::store::{Hold, Snapshot, Version};
use crate::{ContentId, Damage, Error, Name, Reference, Result};

pub(super) struct Source {
    pub(super) id: ContentId,
    pub(super) name: Option<Name>,
    pub(super) attempts: u64,
    pub(super) notes: VersionNotes,
    /// The versions before it. A target that is at one of them holds the same work.
    pub(super) earlier: Vec<Version>,
}

impl Source {
    /// Reads all its Scorecards, so that nothing is written from a damaged one.
    pub(super) fn find(reader: &RecordReader<'_>, reference: &Reference) -> Result<Option<Self>> {
        let Some((id, name)) = reader.resolve(reference)? else { return Ok(None) };
        let Some(mut book) = reader.open_book(id)? else {
            return if name.is_some() { Err(Damage::RecordMissing.into()) } else { Ok(None) };
        };
        let mut attempts = 0;
        book.each(reader, |tile, card| {
            for header in tile_headers(reader.rows, tile, card)? {
                attempts += header.map(|_| 1)?;
            }
            Ok(())
        })?;
        // A damaged row in the log must not keep a sound version from being saved elsewhere.
        let log = name.as_ref().map(|name| separate_damage(reader.rows.versions(Some(name)))).transpose()?;
        let log = log.and_then(Result::ok).unwrap_or_default();
        let earlier =
            log.into_iter().map(|(_, version)| version).skip_while(|version| version.id != id).collect();
        Ok(Some(Self { id, name, attempts, notes: reader.version_notes(reference)?, earlier }))
    }

    /// Whether the target's `name` is to move here. It stays if it has already moved past.
    pub(super) fn may_move(&self, target: &dyn Snapshot, name: &Name) -> Result<bool> {
        let log = target.versions(Some(name))?;
        let has_had_it = log.iter().any(|(_, version)| version.id == self.id);
        let is_ancestor = |current: &Version| self.earlier.iter().any(|version| version.id == current.id);
        // Removing a candidate can bring an earlier id back, on either side. The later move stands.
        let is_later =
            |current: &Version| self.earlier.first().is_some_and(|own| current.time_ms >= own.time_ms);
        match log.first() {
            Some((_, current)) if is_ancestor(current) => Ok(!(has_had_it && is_later(current))),
            Some(_) if has_had_it => Ok(false),
            Some(_) => Err(Error::NameTaken),
            None if target.held(&Hold::Pending(name.clone()))?.is_empty() => Ok(true),
            None => Err(Error::NameTaken),
        }
    }
}
