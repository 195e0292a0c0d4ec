//! The stored bytes of the payloads that a reader is likely to ask for next.

use std::io::Read;

use foldhash::{HashMap, HashSet};

use crate::error::separate_damage;
use crate::limits::Caps;
use crate::read::RecordReader;
use crate::read::payload::check_readable;
use crate::store::{Borrower, Class, Handle, Keyed, PayloadRow, PayloadRows, Prefix, StreamRequest};
use crate::{Error, Limit, Result, Unsupported};

/// The most that one fetch asks for, whatever the rows declare and the store holds: one record at its ceiling.
const WINDOW_BYTES: u64 = Limit::Bytes.ceiling();

/// A larger payload is worth a round trip of its own.
const LARGEST_PAYLOAD: u64 = WINDOW_BYTES / 8;

/// Attachments from this place on count as one [`Kind`].
const LAST_PLACE: usize = 7;

/// What a payload is to its Attempt: the record, Messages, or the Attachment at some place. A reader that wants
/// one kind of one Attempt probably wants it of the next.
type Kind = (Class, usize);

pub(super) struct Upcoming {
    kind: Kind,
    pub(super) found: Keyed<PayloadRow>,
}

impl Upcoming {
    /// `None` if it is not to be fetched with others. `place` counts the Attempt's payloads of this class.
    pub(super) fn new(class: Class, place: usize, found: Keyed<PayloadRow>, caps: &Caps) -> Option<Self> {
        let kind = (class, if class == Class::Attachment { place.min(LAST_PLACE) } else { 0 });
        let is_small = found.row.size <= LARGEST_PAYLOAD.min(caps.get(Limit::Bytes));
        (is_small && check_readable(class, &found.row).is_ok()).then_some(Self { kind, found })
    }
}

#[derive(Default)]
pub(super) struct Window {
    asked: HashSet<Kind>,
    /// By the key of their rows. One that did not come as its row declares is `None`.
    held: HashMap<i64, Option<Vec<u8>>>,
}

impl Window {
    /// Lends the payload that is `wanted`, which others are likely to come `after`.
    pub(super) fn lend<R: PayloadRows + ?Sized>(
        &mut self,
        store: &RecordReader<'_, R>,
        (wanted, after): (&Upcoming, &[Upcoming]),
        request: StreamRequest,
        borrower: Borrower<'_>,
    ) -> Result<()> {
        match self.bytes(store, wanted, after)? {
            Some(bytes) => borrower(Handle::Blob(bytes)),
            None => store.lend_stored(&[wanted.found], request, borrower),
        }
    }

    /// The stored bytes of `wanted`, or `None` if it must be read on its own. The first of each kind is, so that
    /// the kinds are known before a window is filled with them.
    fn bytes<R: PayloadRows + ?Sized>(
        &mut self,
        store: &RecordReader<'_, R>,
        wanted: &Upcoming,
        after: &[Upcoming],
    ) -> Result<Option<&[u8]>> {
        let key = wanted.found.key.0;
        if !self.asked.insert(wanted.kind) && !self.held.contains_key(&key) {
            let alike = after.iter().filter(|one| self.asked.contains(&one.kind));
            self.fill(store, fitting([wanted].into_iter().chain(alike)))?;
        }
        Ok(self.held.get(&key).and_then(Option::as_deref))
    }

    /// Holds these payloads and no others.
    fn fill<R: PayloadRows + ?Sized>(
        &mut self,
        store: &RecordReader<'_, R>,
        mut rows: Vec<Keyed<PayloadRow>>,
    ) -> Result<()> {
        self.held = rows.iter().filter_map(|found| self.held.remove_entry(&found.key.0)).collect();
        rows.retain(|found| !self.held.contains_key(&found.key.0));
        self.held.extend(rows.iter().map(|found| (found.key.0, None)));
        let largest = rows.iter().map(|found| found.row.size).max().unwrap_or(0);
        let mut awaited = rows.iter();
        let mut keep = |handle: Handle<'_>| {
            let found = awaited.next().ok_or(Error::Unsupported(Unsupported::Handle))?;
            self.held.insert(found.key.0, as_declared(handle, found.row.size)?);
            Ok(())
        };
        let request = StreamRequest { at_most: Prefix::one_past(largest) };
        // The reader finds any damage for itself, when it comes to that payload.
        separate_damage(store.lend_stored(&rows, request, &mut keep)).map(drop)
    }
}

/// The first distinct payloads that fit the window even if each is as long as the request allows.
fn fitting<'a>(upcoming: impl Iterator<Item = &'a Upcoming>) -> Vec<Keyed<PayloadRow>> {
    let mut seen = HashSet::default();
    let mut largest = 0;
    let distinct = upcoming.map(|one| one.found).filter(|found| seen.insert(found.key.0));
    let fits = |(found, count): &(Keyed<PayloadRow>, u64)| {
        largest = largest.max(found.row.size);
        count * (largest + 1) <= WINDOW_BYTES
    };
    distinct.zip(1..).take_while(fits).map(|(found, _)| found).collect()
}

/// All the bytes, if there are just `size` of them.
fn as_declared(handle: Handle<'_>, size: u64) -> Result<Option<Vec<u8>>> {
    let mut bytes = Vec::with_capacity(size as usize + 1);
    match handle {
        Handle::Stream(stream) => stream.take(size + 1).read_to_end(&mut bytes)?,
        Handle::Blob(blob) => blob.take(size + 1).read_to_end(&mut bytes)?,
        Handle::Other => return Ok(None),
    };
    Ok((bytes.len() as u64 == size).then_some(bytes))
}
