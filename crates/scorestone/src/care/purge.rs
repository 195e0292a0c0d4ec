//! Removing an Attempt's evidence for good.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::walk::evidence;
use crate::error::separate_damage;
use crate::store::artifacts::Artifacts;
use crate::store::{Class, PayloadKey, PayloadRow, Relation};
use crate::{AttemptId, ContentId, Error, Result, Room, Withheld};

/// What a purge did.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Purged {
    /// How many payloads of Messages and Attachments are now purged.
    pub payloads: u64,
    /// The Room's other Attempts that shared one of them, and so have lost it too.
    pub shared_with: Vec<AttemptId>,
    /// Whether the bytes have left the ledger's files. If not, a later collection finishes the job.
    pub erased: bool,
}

impl Room {
    /// Removes an Attempt's Messages and Attachments from this Room. Every id stays as it is.
    pub fn purge(&self, id: AttemptId) -> Result<Purged> {
        let attempt = self.attempt(id)?.ok_or(Error::NotFound)?;
        let payloads: HashSet<(Class, ContentId)> = evidence(&attempt).collect();
        let batch = self.begin()?;
        let outside = Artifacts::of_room(self.artifacts(), batch.rows())?;
        let mut tombstones = Vec::new();
        let mut objects = Vec::new();
        for &(class, id) in &payloads {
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

        let mut sharers = BTreeSet::new();
        batch.rows().each_evidence(&mut |attempt, relation, target| {
            let class = if relation == Relation::Messages { Class::Messages } else { Class::Attachment };
            if attempt != id && payloads.contains(&(class, target)) {
                sharers.insert(attempt);
            }
        })?;
        // Any other object that no row names could be an earlier copy. Only a collection may take it.
        let is_all =
            separate_damage(batch.unnamed_objects())?.is_ok_and(|unnamed| unnamed.len() <= objects.len());
        let erased = batch.commit_and_erase(&objects)? && is_all;
        Ok(Purged { payloads: payloads.len() as u64, shared_with: sharers.into_iter().collect(), erased })
    }
}
