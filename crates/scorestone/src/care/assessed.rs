//! Going through all of a Room's Assessments: those of every Review that it has, and those that are pending.

use std::collections::BTreeSet;

use crate::error::separate_damage;
use crate::read::RecordReader;
use crate::record::{Logged, Page, Review};
use crate::store::{Class, Hold, MatrixKind, Snapshot, Survey, Surveyed};
use crate::{ContentId, Limit, Result};

/// The pages of all logs, each once. An Assessment can be on several.
pub(super) struct Logs(BTreeSet<ContentId>);

impl Logs {
    /// Damage to any other record than a Review is no obstacle.
    pub(super) fn of_room<R: Snapshot + ?Sized>(reader: &RecordReader<'_, R>) -> Result<Self> {
        let mut listed = Survey::default();
        reader.rows.survey(Surveyed::Holds, &mut listed)?;
        reader.rows.survey(Surveyed::Matrices, &mut listed)?;
        let pending = listed.holds.iter().filter(|(hold, _)| matches!(hold, Hold::Assessing(_)));
        let mut pages: BTreeSet<_> = pending.map(|(_, id)| ContentId(*id)).collect();
        for id in listed.matrices {
            let read = || reader.record::<Review>(Class::Record, id, reader.byte_cap(Limit::ListBytes));
            let review = match separate_damage(reader.rows.matrix_header(id))? {
                Ok(Some(header)) if header.row.kind == MatrixKind::Review => Some(read()?),
                Ok(_) => None,
                Err(_) => separate_damage(read())?.ok(),
            };
            pages.extend(review.iter().flat_map(|review| &review.pages));
        }
        Ok(Self(pages))
    }

    pub(super) fn each<R: Snapshot + ?Sized>(
        &self,
        reader: &RecordReader<'_, R>,
        mut visit: impl FnMut(&Logged),
    ) -> Result<()> {
        for &id in &self.0 {
            let page = reader.record::<Page>(Class::Record, id, reader.byte_cap(Limit::Bytes))?;
            page.0.iter().for_each(&mut visit);
        }
        Ok(())
    }
}
