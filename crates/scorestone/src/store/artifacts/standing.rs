//! Whether a ledger is the one that an artifact store belongs to.
//!
//! A copy differs from the owner in its [`Identity`], unless it was restored over the owner itself. Then it is
//! behind: each Room counts its writes, and the store is told the count after each commit. So a crash can leave
//! the store behind the database, but never ahead of it.

use uuid::Uuid;

use super::marks::{Inherits, Marks, Owner};
use crate::store::identity::Likeness;
use crate::store::{Identity, RoomKey, Transaction, WriteCount};
use crate::{Digest, Error, LedgerFault, Result};

/// The owner's mark as it should be.
pub(super) struct Standing {
    pub(super) owner: Owner,
    /// Whether the store has yet to be told. It is, before the first object is stored.
    pub(super) is_claim: bool,
}

/// The standing of `ledger`, whose Room has come as far as `writes`. It fails unless the ledger may write.
pub(super) fn standing(
    marks: Marks<'_>,
    ledger: Identity,
    room: RoomKey,
    writes: Option<WriteCount>,
) -> Result<Standing> {
    let folder = marks.folder()?;
    let Some(owner) = marks.owner()? else { return Ok(claim(marks.id, ledger, folder)) };
    let is_same_folder = match (&owner.folder, &folder) {
        (Some(marked), Some(found)) => marked.likeness(found) != Likeness::Different,
        (marked, found) => marked == found,
    };
    let likeness = owner.ledger.likeness(&ledger);
    if likeness == Likeness::Different && is_same_folder {
        return Err(Error::Ledger(LedgerFault::NotOwner));
    }
    if likeness != Likeness::Different {
        check_current(owner.tenure, marks.last_write(owner.tenure, room)?, writes)?;
    }
    if likeness != Likeness::Same {
        return Ok(claim(owner.tenure, ledger, folder));
    }
    let has_moved = owner.ledger.name != ledger.name || !is_same_folder;
    let owner = Owner { ledger, folder, ..owner };
    if has_moved {
        marks.set_owner(&owner)?;
    }
    Ok(Standing { owner, is_claim: false })
}

/// Nothing shows whether this ledger is the original, so it may write but not delete what is there. The tenure
/// is derived, so that writers of two Rooms who claim at once agree on it.
fn claim(before: Uuid, ledger: Identity, folder: Option<Identity>) -> Standing {
    let tenure = Digest::of(ledger.parts().chain([&before.as_bytes()[..]])).0;
    Standing { owner: Owner { ledger, folder, tenure, inherits: Inherits::Nothing }, is_claim: true }
}

/// Fails if the store has seen a write, to any Room, that this ledger lacks.
pub(super) fn check_every_room(marks: Marks<'_>, tenure: Uuid, rows: &dyn Transaction) -> Result<()> {
    for room in marks.written_rooms(tenure)? {
        // In this order, a write that commits meanwhile cannot put the mark ahead.
        let marked = marks.last_write(tenure, room)?;
        check_current(tenure, marked, rows.write_count(room)?)?;
    }
    Ok(())
}

fn check_current(tenure: Uuid, marked: Option<i64>, writes: Option<WriteCount>) -> Result<()> {
    let has_reached =
        |marked| writes.is_some_and(|writes| writes.tenure == tenure && writes.number >= marked);
    if marked.is_none_or(has_reached) { Ok(()) } else { Err(Error::Ledger(LedgerFault::Outdated)) }
}
