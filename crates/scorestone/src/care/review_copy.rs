//! Carrying a Review, with its log and the reasons in that, from one Room to another.

use foldhash::HashSet;

use super::walk::reasons;
use crate::codec::Encoded;
use crate::read::{RecordReader, Verified};
use crate::record::{Page, Reason, Review};
use crate::store::{AttemptRows, Class};
use crate::write::payload::{Overwrite, Payload};
use crate::write::{Before, BoardTile};
use crate::{Batch, Error, Limit, Result, Withheld};

pub(super) struct ReviewCopy {
    review: Verified<Review>,
    /// Each with those of its reasons that no earlier page has.
    pages: Vec<(Encoded<Page>, Vec<Payload>)>,
}

impl ReviewCopy {
    /// Reasons are evidence, and are left out or marked just as an Attempt's is.
    pub(super) fn read(
        reader: &RecordReader<'_>,
        review: Verified<Review>,
        scores_only: bool,
        carries_purges: bool,
    ) -> Result<Self> {
        let carry = |reader: &RecordReader<'_, dyn AttemptRows + '_>, reason: Reason| {
            let withheld = |how| Ok(Payload::withheld(Class::Attachment, reason.id, how));
            match (!scores_only).then(|| reader.reason(reason)) {
                Some(Ok(text)) => Ok(Payload::new(Class::Attachment, reason.id, text.as_bytes())),
                Some(Err(Error::Withheld(how))) if carries_purges => withheld(how),
                None | Some(Err(Error::Withheld(_))) => withheld(Withheld::Omitted),
                Some(Err(error)) => Err(error),
            }
        };
        let mut seen = HashSet::default();
        let mut pages = Vec::new();
        let mut log_bytes = 0;
        for &id in &review.pages {
            let page = reader.encoded::<Page>(id)?;
            log_bytes += page.bytes.len();
            reader.caps.check(Limit::LogBytes, log_bytes)?;
            let own = reader.reading_reasons_ahead(reasons(&page.record), |reader| {
                let new = reasons(&page.record).filter(|reason| seen.insert(reason.id));
                new.map(|reason| carry(&reader, reason)).collect::<Result<_>>()
            })?;
            pages.push((page, own));
        }
        Ok(Self { review, pages })
    }

    /// Stores it above its Scorebook, and returns how many records that repaired. The board is worked out in the
    /// target, so one that its log does not give never arrives.
    pub(super) fn put(&self, batch: &Batch, restore_purged: bool) -> Result<u64> {
        let mut repaired = 0;
        let mut count = |before| repaired += u64::from(before == Before::Damaged);
        for (page, reasons) in &self.pages {
            let before = batch.put_page(page)?;
            // A reason that the target has lost must not come to look withheld.
            let reasons = reasons.iter().filter(|reason| before == Before::Absent || !reason.is_withheld());
            batch.put_payloads(reasons, Overwrite { present: true, purged: restore_purged })?;
            count(before);
        }
        let put_tile = |layers: Vec<BoardTile>| {
            layers.iter().try_for_each(|layer| batch.put_tile(layer).map(&mut count))
        };
        let review = batch.reader().work_out_again(&self.review, put_tile)?;
        count(batch.put_review(&review)?);
        Ok(repaired)
    }
}
