//! Removing an Attempt's evidence for good.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::walk::evidence;
use crate::error::separate_damage;
use crate::read::RecordReader;
use crate::record::Attempt;
use crate::store::artifacts::Artifacts;
use crate::store::{Class, PayloadKey, PayloadRow, Relation, Snapshot};
use crate::{AttemptId, ContentId, Error, Result, Room, Withheld};

type Piece = (Class, ContentId);

/// The evidence of one Attempt that others in its Room have too. Equal bytes are stored once.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Shared {
    /// Whether its Messages are, or some of them.
    pub messages: bool,
    /// The names of the Attachments that are.
    pub attachments: Vec<String>,
    /// The other Attempts.
    pub attempts: Vec<AttemptId>,
}

impl Shared {
    /// Whether nothing is shared.
    pub fn is_empty(&self) -> bool {
        self.attempts.is_empty()
    }
}

/// What a purge did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Purged {
    /// How many payloads of Messages and Attachments are now purged.
    pub payloads: u64,
    /// The Room's other Attempts that shared one of them, and so have lost it too.
    pub shared_with: Vec<AttemptId>,
    /// What stays because it is shared; `None` if nothing does.
    pub kept: Option<Shared>,
    /// Whether the purged bytes have left the ledger's files. If not, a later collection finishes the job.
    pub erased: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Own,
    SharedToo,
}

impl Room {
    /// Removes those of an Attempt's Messages and Attachments that no other Attempt in this Room has, and says
    /// what stays. Every id stays as it is.
    pub fn purge(&self, id: AttemptId) -> Result<Purged> {
        self.within_ceilings().erase(id, Reach::Own)
    }

    /// Removes all of an Attempt's Messages and Attachments, so that the Attempts which share any lose them too.
    pub fn purge_with_shared(&self, id: AttemptId) -> Result<Purged> {
        self.within_ceilings().erase(id, Reach::SharedToo)
    }

    /// What [`purge`](Self::purge) would keep, and [`purge_with_shared`](Self::purge_with_shared) take from others.
    pub fn shared_evidence(&self, id: AttemptId) -> Result<Shared> {
        let room = self.within_ceilings();
        let attempt = room.attempt_to_purge(id)?;
        room.with_reader(|reader| Ok(sharing(reader, &attempt)?.0))
    }

    fn attempt_to_purge(&self, id: AttemptId) -> Result<Attempt> {
        let attempt = self.with_snapshot(|rows| self.ordinary(rows).attempt(id))?;
        Ok(attempt.ok_or(Error::NotFound)?.into_record())
    }

    fn erase(&self, id: AttemptId, reach: Reach) -> Result<Purged> {
        let attempt = self.attempt_to_purge(id)?;
        let batch = self.begin()?;
        let (shared, shared_pieces) = sharing(&batch.reader(), &attempt)?;
        let is_reached = |piece: &Piece| reach == Reach::SharedToo || !shared_pieces.contains(piece);
        let pieces: HashSet<Piece> = evidence(&attempt).filter(is_reached).collect();

        let outside = Artifacts::of_room(self.artifacts(), batch.rows())?;
        let mut tombstones = Vec::new();
        let mut objects = Vec::new();
        for &(class, id) in &pieces {
            for part in 0.. {
                let Some((outside, found)) = outside.as_ref().zip(batch.reader().locate(class, id, part)?)
                else {
                    break;
                };
                objects.extend(found.row.object.map(|object| outside.key(object)));
            }
            batch.rows().delete_payloads(class, &[id])?;
            let key = PayloadKey { class, id, part: 0 };
            tombstones.push((key, PayloadRow::tombstone(Withheld::Purged), None));
        }
        batch.rows().insert_payloads(&tombstones)?;

        // Any other object that no row names could be an earlier copy. Only a collection may take it.
        let is_all =
            separate_damage(batch.unnamed_objects())?.is_ok_and(|unnamed| unnamed.len() <= objects.len());
        let erased = batch.commit_and_erase(&objects)? && is_all;
        let (shared_with, kept) = match reach {
            Reach::Own => (Vec::new(), (!shared.is_empty()).then_some(shared)),
            Reach::SharedToo => (shared.attempts, None),
        };
        Ok(Purged { payloads: pieces.len() as u64, shared_with, kept, erased })
    }
}

/// What is already purged is no longer anyone's to lose.
fn sharing<R: Snapshot + ?Sized>(
    reader: &RecordReader<'_, R>,
    attempt: &Attempt,
) -> Result<(Shared, HashSet<Piece>)> {
    let mut is_shared = HashMap::<Piece, bool>::default();
    for (class, id) in evidence(attempt) {
        if reader.locate(class, id, 0)?.and_then(|found| found.row.withheld()) != Some(Withheld::Purged) {
            is_shared.insert((class, id), false);
        }
    }
    let mut others = BTreeSet::new();
    if !is_shared.is_empty() {
        reader.rows.each_evidence(&mut |other, relation, target| {
            let class = if relation == Relation::Messages { Class::Messages } else { Class::Attachment };
            if let Some(is_shared) = is_shared.get_mut(&(class, target)).filter(|_| other != attempt.id) {
                *is_shared = true;
                others.insert(other);
            }
        })?;
    }
    let pieces: HashSet<Piece> =
        is_shared.into_iter().filter_map(|(piece, is_shared)| is_shared.then_some(piece)).collect();
    let attachments = attempt.evidence.attachments.iter();
    let attachments = attachments.filter(|one| pieces.contains(&(Class::Attachment, one.id)));
    let shared = Shared {
        messages: pieces.iter().any(|(class, _)| *class == Class::Messages),
        attachments: attachments.map(|one| one.name.clone()).collect(),
        attempts: others.into_iter().collect(),
    };
    Ok((shared, pieces))
}
