//! The hash of each piece of a version's evidence, kept beside a signature. With it, the pieces that are present
//! can be checked when others are withheld.
//!
//! The list is a chain of Annexes, each about the one before, so that its length meets no ceiling.

use scorestone_edn::Value;
use serde::Serialize;

use super::digests::{Digests, FullHash, WITHHELD};
use crate::codec::Encoded;
use crate::error::separate_damage;
use crate::read::RecordReader;
use crate::record::Annex;
use crate::store::Uuid;
use crate::{ContentId, Result, Room};

const KIND: &str = "evidence-hashes";
const HASHES_IN_A_PAGE: usize = 4096;
const HEX_DIGITS: usize = 2 * blake3::OUT_LEN;

/// How far a signature vouches for the evidence in this Room, in pieces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct EvidenceCover {
    /// Present, and with the hash that was signed.
    pub checked: u64,
    /// Withheld here, and so not checked.
    pub withheld: u64,
    /// Present here but withheld when it was signed, so that only its id was signed.
    pub unsigned: u64,
}

/// How the evidence in a Room compares with what was signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EvidenceCheck {
    /// No piece differs.
    Agrees(EvidenceCover),
    /// One does.
    Differs,
    /// It takes the signer's list to tell, and that is missing or is another.
    NoList,
}

impl Digests {
    /// Visits the Annexes of the list in order, and returns the id of the last. Without evidence there are none.
    pub(super) fn each_page(
        &mut self,
        version: ContentId,
        mut visit: impl FnMut(&Encoded<Annex>) -> Result<()>,
    ) -> Result<Option<ContentId>> {
        if self.pieces == 0 {
            return Ok(None);
        }
        let mut append = |subject: ContentId, text: String| -> Result<ContentId> {
            let page = Encoded::new(Annex::new(subject.0, KIND.parse()?, Value::String(text).canonical()?))?;
            visit(&page).map(|()| page.id)
        };
        // The head is small, since it shares a ceiling with the version's other Annexes.
        let mut last = append(version, self.evidence.to_string())?;
        let mut hashes = self.hashes()?.peekable();
        while hashes.peek().is_some() {
            let page = hashes.by_ref().take(HASHES_IN_A_PAGE).map(|hash| Ok(hash?.to_string()));
            last = append(last, page.collect::<Result<_>>()?)?;
        }
        Ok(Some(last))
    }

    /// The id by which a statement names the list of these hashes.
    pub fn list_id(&mut self, version: ContentId) -> Result<Option<ContentId>> {
        self.each_page(version, |_| Ok(()))
    }
}

impl Room {
    /// Compares the evidence that was `found` beneath `version` with a `signed` digest and its `list`.
    #[doc(hidden)]
    pub fn check_evidence(
        &self,
        version: ContentId,
        found: &mut Digests,
        signed: FullHash,
        list: Option<ContentId>,
    ) -> Result<EvidenceCheck> {
        let Digests { pieces, withheld, .. } = *found;
        if found.evidence == signed || withheld == pieces {
            let cover = EvidenceCover { checked: pieces - withheld, withheld, unsigned: 0 };
            return Ok(EvidenceCheck::Agrees(cover));
        }
        self.within_ceilings().with_reader(|reader| {
            let Some(pages) = page_ids(reader, version, list, pieces)? else {
                return Ok(EvidenceCheck::NoList);
            };
            compare(reader, &pages, found, signed)
        })
    }
}

/// The pages of a list of `pieces` hashes, first to last. Following ids, it never meets another's Annex.
fn page_ids(
    reader: &RecordReader<'_>,
    version: ContentId,
    last: Option<ContentId>,
    pieces: u64,
) -> Result<Option<Vec<ContentId>>> {
    let Some(mut next) = last else { return Ok(None) };
    let mut ids = Vec::new();
    for _ in 0..pieces.div_ceil(HASHES_IN_A_PAGE as u64) {
        let Some((subject, _)) = page(reader, next)? else { return Ok(None) };
        ids.push(next);
        next = ContentId(subject);
    }
    ids.reverse();
    Ok(page(reader, next)?.filter(|(subject, _)| *subject == version.0).map(|_| ids))
}

/// Its subject and its hashes; `None` if it is not there, or is no page.
fn page(reader: &RecordReader<'_>, id: ContentId) -> Result<Option<(Uuid, Vec<FullHash>)>> {
    let Ok(Encoded { record: annex, .. }) = separate_damage(reader.encoded::<Annex>(id))? else {
        return Ok(None);
    };
    let Ok(Value::String(text)) = annex.value.to_value() else { return Ok(None) };
    let hashes: Option<Vec<_>> =
        text.as_bytes().chunks(HEX_DIGITS).map(|digits| FullHash::from_hex(digits).ok()).collect();
    Ok(hashes.map(|hashes| (annex.subject, hashes)))
}

fn compare(
    reader: &RecordReader<'_>,
    pages: &[ContentId],
    found: &mut Digests,
    signed: FullHash,
) -> Result<EvidenceCheck> {
    let mut found = found.hashes()?;
    let mut listed = blake3::Hasher::new();
    let mut cover = EvidenceCover::default();
    let mut differs = false;
    for &id in pages {
        let Some((_, hashes)) = page(reader, id)? else { return Ok(EvidenceCheck::NoList) };
        for theirs in hashes {
            listed.update(theirs.as_bytes());
            match found.next().transpose()? {
                Some(ours) if ours == WITHHELD => cover.withheld += 1,
                Some(_) if theirs == WITHHELD => cover.unsigned += 1,
                Some(ours) if ours == theirs => cover.checked += 1,
                _ => differs = true,
            }
        }
    }
    Ok(if listed.finalize() != signed {
        EvidenceCheck::NoList
    } else if differs || found.next().is_some() {
        EvidenceCheck::Differs
    } else {
        EvidenceCheck::Agrees(cover)
    })
}

#[cfg(test)]
mod tests {
    use super::super::digests::{Digesting, Hashes};
    use super::*;
    use crate::Ledger;
    use crate::conformance::samples::{grid, import};

    fn digests(evidence: &[FullHash]) -> Digests {
        let mut digesting = Digesting::new();
        digesting.add(&Hashes { record: None, evidence: evidence.to_vec() }).unwrap();
        digesting.finish().unwrap()
    }

    // Two texts with one id cannot be made, so this changes their hashes instead.
    #[test]
    fn a_changed_piece_is_found_whatever_else_is_withheld() {
        let room = Ledger::in_memory().unwrap().room("main").unwrap();
        let version = import(&room, "board", grid(1, 1, 1)).id;
        let mut random = fastrand::Rng::with_seed(3);
        for count in [3, HASHES_IN_A_PAGE, 2 * HASHES_IN_A_PAGE + 1] {
            let all: Vec<_> = (0..count).map(|place| blake3::hash(&place.to_le_bytes())).collect();
            let mut at_signing = all.clone();
            at_signing[0] = WITHHELD;
            let mut signed = digests(&at_signing);
            let (digest, list) = (signed.evidence, signed.list_id(version).unwrap());
            let check =
                |found: &[_]| room.check_evidence(version, &mut digests(found), digest, list).unwrap();

            let mut found = all;
            found[1] = WITHHELD;
            assert_eq!(check(&found), EvidenceCheck::NoList);
            room.attach_signature(version, &mut signed, "statement", "signature").unwrap();
            let cover = EvidenceCover { checked: count as u64 - 2, withheld: 1, unsigned: 1 };
            assert_eq!(check(&found), EvidenceCheck::Agrees(cover));
            found[random.usize(2..count)] = blake3::hash(b"other");
            assert_eq!(check(&found), EvidenceCheck::Differs);
        }
    }
}
