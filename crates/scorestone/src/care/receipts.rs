//! Which version of another ledger a merge took its results from. Equal rows of two tables are one Attempt, so
//! having had an Attempt does not show that a ledger sent it.

use foldhash::HashMap;

use crate::codec::Encoded;
use crate::edn::Value;
use crate::error::separate_damage;
use crate::read::RecordReader;
use crate::record::Annex;
use crate::store::{AnnexRow, Class, Snapshot};
use crate::write::payload::Payload;
use crate::{Batch, ContentId, Error, Merged, Result, Unsupported};

/// The Annex is about the version that the merge made, and its value is the id of the one that was merged.
const KIND: &str = "merged";

/// For some versions, those that were merged to make them.
pub(super) type Receipts = HashMap<ContentId, Vec<ContentId>>;

pub(super) fn write(batch: &Batch, merged: &Merged, source: ContentId) -> Result<()> {
    if merged.id == source || merged.previous == Some(merged.id) {
        return Ok(());
    }
    let annex = Encoded::new(Annex::new(merged.id.0, KIND.parse()?, Value::Uuid(source.0).canonical()?))?;
    let row = AnnexRow { subject: merged.id.0, id: annex.id };
    match batch.put_annex(row, &Payload::new(Class::Record, annex.id, &annex.bytes)) {
        // Without a receipt, a later revision only needs to be asked for.
        Err(Error::Unsupported(Unsupported::Annexes)) => Ok(()),
        written => written.map(drop),
    }
}

pub(super) fn read(
    reader: &RecordReader<'_, impl Snapshot + ?Sized>,
    versions: impl Iterator<Item = ContentId>,
) -> Result<Receipts> {
    let mut receipts = Receipts::default();
    for version in versions {
        if receipts.contains_key(&version) {
            continue;
        }
        let annexes = separate_damage(reader.annexes_of(version.0))?.unwrap_or_default();
        let values =
            annexes.iter().filter(|annex| annex.kind.as_str() == KIND).map(|annex| annex.value.to_value());
        let source = |value| if let Ok(Value::Uuid(id)) = value { Some(ContentId(id)) } else { None };
        receipts.insert(version, values.filter_map(source).collect());
    }
    Ok(receipts)
}
