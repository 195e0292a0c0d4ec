//! The one walk over what records lead to. Verifying, copying and collecting all follow it, so a new kind of
//! record needs only its edges here to be checked, carried along and kept.

use foldhash::{HashMap, HashSet};

use super::{Damaged, RecordKind};
use crate::codec::Record;
use crate::error::separate_damage;
use crate::notes::{pages_of, tables_in};
use crate::read::{ByteCap, RecordReader, Verified};
use crate::record::{Annex, Attempt, Page, Reason, Review, ReviewedTile, Scorecard, Tiling};
use crate::store::{AnnexRow, Class, Hold, Keyed, MatrixKind, Snapshot, Uuid};
use crate::{AttemptId, ContentId, Damage, Limit, Result};

const EARLY_SCORECARDS: usize = 256;

/// An Attempt, with the content id that its parent gives it. One under a hold has no parent.
pub(super) type AttemptEdge = (AttemptId, Option<ContentId>);

/// What a walk has yet to visit.
pub(super) enum Node {
    /// A Review, a Scorebook or a tile of either.
    Matrix(ContentId),
    Scorecard(ContentId),
    /// A tile of a reviewed board, which may be a Scorecard.
    Tile(ContentId),
    Page(ContentId),
    Attempts(Vec<AttemptEdge>),
    Annex(AnnexRow),
    /// A page of a log of tables.
    NotePage(ContentId),
    /// A record that is read already.
    Found(Step),
}

/// What a walk has come to. Each record comes once, and before what it leads to.
pub(super) enum Step {
    Scorebook(Verified<Tiling>),
    Scorecard(Verified<Scorecard>),
    Review(Verified<Review>),
    /// Its Attempts are among those of its Review's Scorebook.
    Tile(Verified<ReviewedTile>),
    /// [`reasons`] is what it leads to.
    Page(Verified<Page>),
    /// They are many, so each job reads them in its own way. [`evidence`] is what they lead to.
    Attempts(Vec<AttemptEdge>),
    Annex(Verified<Annex>),
    NotePage(Verified<Annex>),
    /// What can still be told of it comes next: the record if only its rows are damaged, or else its children.
    Damaged(Damaged),
}

impl Step {
    /// The id of the record, if it is one that the board is made of and not an Attempt.
    pub(super) fn board_record(&self) -> Option<ContentId> {
        match self {
            Self::Scorebook(list) => Some(list.content_id()),
            Self::Scorecard(card) => Some(card.content_id()),
            Self::Review(review) => Some(review.content_id()),
            Self::Tile(tile) => Some(tile.content_id()),
            Self::Page(page) => Some(page.content_id()),
            Self::Attempts(_) | Self::Annex(_) | Self::NotePage(_) | Self::Damaged(_) => None,
        }
    }
}

pub(super) fn evidence(attempt: &Attempt) -> impl Iterator<Item = (Class, ContentId)> {
    let messages = attempt.evidence.messages.iter().map(|part| (Class::Messages, part.id));
    messages.chain(attempt.evidence.attachments.iter().map(|attachment| (Class::Attachment, attachment.id)))
}

pub(super) fn reasons(page: &Page) -> impl Iterator<Item = Reason> {
    page.0.iter().filter_map(|logged| logged.reason)
}

/// One whose header is damaged is there too.
pub(super) fn has_attempt(rows: &dyn Snapshot, id: AttemptId) -> Result<bool> {
    Ok(separate_damage(rows.attempt_headers(&[id]))? != Ok(vec![None]))
}

/// Those of `ids` that [`has_attempt`] denies.
pub(super) fn absent_attempts(rows: &dyn Snapshot, ids: &[AttemptId]) -> Result<Vec<AttemptId>> {
    let mut absent = Vec::new();
    for ids in ids.chunks(8192) {
        let headers = separate_damage(rows.attempt_headers(ids))?;
        for (place, &id) in ids.iter().enumerate() {
            let is_there = match &headers {
                Ok(headers) => headers.get(place) != Some(&None),
                Err(_) => has_attempt(rows, id)?,
            };
            absent.extend((!is_there).then_some(id));
        }
    }
    Ok(absent)
}

/// What retention keeps for its own sake: every version, and all that is under a hold.
pub(super) fn roots(rows: &dyn Snapshot) -> Result<Vec<Node>> {
    let mut roots: Vec<Node> =
        rows.versions(None)?.iter().map(|(_, version)| Node::Matrix(version.id)).collect();
    for (hold, _) in rows.holds()? {
        roots.extend(held(rows, rows.held(&hold)?.into_iter().map(|id| (&hold, id)))?);
    }
    Ok(roots)
}

/// The records that these ids under holds stand for.
pub(super) fn held<'a>(
    rows: &dyn Snapshot,
    ids: impl Iterator<Item = (&'a Hold, Uuid)>,
) -> Result<Vec<Node>> {
    let mut nodes = Vec::new();
    let mut attempts = Vec::new();
    for (hold, id) in ids {
        match hold {
            Hold::Matrices | Hold::Plan(_) => nodes.push(Node::Matrix(ContentId(id))),
            Hold::Attempts | Hold::Pending(_) => attempts.push((AttemptId(id), None)),
            Hold::Assessing(_) => nodes.push(Node::Page(ContentId(id))),
            // A copy claims records before they arrive.
            Hold::Copying(_) if has_attempt(rows, AttemptId(id))? => attempts.push((AttemptId(id), None)),
            Hold::Copying(_) if separate_damage(rows.matrix_header(ContentId(id)))? != Ok(None) => {
                nodes.push(Node::Matrix(ContentId(id)));
            }
            Hold::Copying(_) | Hold::Paused => {}
        }
    }
    nodes.push(Node::Attempts(attempts));
    Ok(nodes)
}

/// Visits all the Room's Attempts, reachable or not, however damaged their headers are.
pub(super) fn each_page_of_attempts(
    rows: &dyn Snapshot,
    mut visit: impl FnMut(Vec<Keyed<AttemptId>>) -> Result<()>,
) -> Result<()> {
    let mut after = None;
    loop {
        let page = rows.attempt_ids(after, 8192)?;
        let last = page.last().map(|last| last.row);
        visit(page)?;
        if last <= after {
            return Ok(());
        }
        after = last;
    }
}

/// It holds no snapshot between its steps, so that a copy can write meanwhile.
pub(super) struct Walk {
    /// The last is next.
    ahead: Vec<Node>,
    annexes: HashMap<Uuid, Vec<AnnexRow>>,
    /// How many Annexes of each subject were read, and their bytes. They share their ceilings.
    annexed: HashMap<Uuid, (u64, u64)>,
    /// Scorecards that were read before their turn.
    early: HashMap<ContentId, Verified<Scorecard>>,
    /// Every record but the Attempts, damaged or not.
    pub(super) reached: HashSet<(RecordKind, ContentId)>,
}

impl Walk {
    /// `all_annexes` are those of the Room.
    pub(super) fn new(all_annexes: Vec<AnnexRow>, starts: Vec<Node>) -> Self {
        let mut annexes = HashMap::<Uuid, Vec<AnnexRow>>::default();
        all_annexes.into_iter().for_each(|row| annexes.entry(row.subject).or_default().push(row));
        Self {
            ahead: starts,
            annexes,
            annexed: HashMap::default(),
            early: HashMap::default(),
            reached: HashSet::default(),
        }
    }

    pub(super) fn next(&mut self, reader: &RecordReader<'_>) -> Result<Option<Step>> {
        while let Some(node) = self.ahead.pop() {
            if let Some(step) = self.visit(reader, node)? {
                self.follow(&step);
                return Ok(Some(step));
            }
        }
        Ok(None)
    }

    /// The edges. Signatures cover a digest of the records in this order, so it is part of the format.
    fn follow(&mut self, step: &Step) {
        match step {
            Step::Scorebook(list) => {
                self.follow_annexes(list.content_id().0);
                self.ahead.extend(list.scorecards().rev().map(Node::Scorecard));
            }
            Step::Scorecard(card) => {
                self.follow_annexes(card.content_id().0);
                let members = card.members().map(|scored| (scored.id, Some(scored.content_id)));
                self.ahead.push(Node::Attempts(members.collect()));
            }
            Step::Review(review) => {
                self.follow_annexes(review.content_id().0);
                self.ahead.extend(review.pages.iter().rev().copied().map(Node::Page));
                self.ahead.extend(review.board.scorecards().rev().map(Node::Tile));
                self.ahead.push(Node::Matrix(review.scorebook));
            }
            Step::Tile(tile) => self.follow_annexes(tile.content_id().0),
            Step::Attempts(attempts) => attempts.iter().for_each(|(id, _)| self.follow_annexes(id.0)),
            Step::Annex(annex) => {
                self.follow_annexes(annex.content_id().0);
                self.ahead.extend(pages_of(annex).into_iter().map(Node::NotePage));
            }
            Step::NotePage(page) => self.follow_annexes(page.content_id().0),
            Step::Page(_) | Step::Damaged(_) => {}
        }
    }

    fn follow_annexes(&mut self, subject: Uuid) {
        self.ahead.extend(self.annexes.remove(&subject).into_iter().flatten().map(Node::Annex));
    }

    fn visit(&mut self, reader: &RecordReader<'_>, node: Node) -> Result<Option<Step>> {
        match node {
            Node::Found(step) => Ok(Some(step)),
            Node::Attempts(attempts) => Ok(Some(Step::Attempts(attempts))),
            Node::Matrix(id) => {
                let header = reader.rows.matrix_header(id).and_then(present);
                let cap = reader.byte_cap(Limit::ListBytes);
                match header.map(|header| header.row.kind) {
                    Ok(MatrixKind::Scorecard | MatrixKind::ReviewedTile) => {
                        self.visit(reader, Node::Tile(id))
                    }
                    Ok(MatrixKind::Review) => self.once(
                        reader,
                        (RecordKind::Review, id),
                        || reader.review_under(header?, cap),
                        Step::Review,
                    ),
                    _ => self.once(
                        reader,
                        (RecordKind::Scorebook, id),
                        || reader.list_under(header?, cap),
                        Step::Scorebook,
                    ),
                }
            }
            Node::Tile(id) => match reader.rows.matrix_header(id) {
                Ok(Some(header)) if header.row.kind == MatrixKind::ReviewedTile => {
                    let read = || reader.reviewed_tile_under(header, reader.byte_cap(Limit::Bytes));
                    self.once(reader, (RecordKind::Tile, id), read, Step::Tile)
                }
                _ => self.visit(reader, Node::Scorecard(id)),
            },
            Node::Page(id) => {
                let read = || reader.record(Class::Record, id, reader.byte_cap(Limit::Bytes));
                self.once(reader, (RecordKind::Assessments, id), read, Step::Page)
            }
            Node::Scorecard(id) => {
                let early = self.read_early(reader, id)?;
                let read = || early.map_or_else(|| reader.scorecard(id).and_then(present), Ok);
                self.once(reader, (RecordKind::Scorecard, id), read, Step::Scorecard)
            }
            Node::Annex(row) => self.annex(reader, row),
            Node::NotePage(id) => {
                let read = || {
                    let page: Verified<Annex> =
                        reader.record(Class::Record, id, reader.byte_cap(Limit::Bytes))?;
                    tables_in(&page).map(|_| page)
                };
                self.once(reader, (RecordKind::TablesPage, id), read, Step::NotePage)
            }
        }
    }

    /// On a server, a Scorecard is read together with those that follow it. One that fails is left to be read alone.
    fn read_early(
        &mut self,
        reader: &RecordReader<'_>,
        id: ContentId,
    ) -> Result<Option<Verified<Scorecard>>> {
        let is_new = |id: &ContentId| !self.reached.contains(&(RecordKind::Scorecard, *id));
        if reader.rows.is_remote() && is_new(&id) && !self.early.contains_key(&id) {
            let following = self.ahead.iter().rev().map_while(|node| match node {
                Node::Scorecard(id) => Some(*id),
                _ => None,
            });
            let ids: Vec<ContentId> =
                [id].into_iter().chain(following.filter(is_new)).take(EARLY_SCORECARDS).collect();
            self.early.clear();
            reader.reading_scorecards_ahead(&ids, |reader| -> Result<()> {
                let mut bytes = 0;
                for &id in &ids {
                    let Ok(Some(card)) = separate_damage(reader.scorecard(id))? else { break };
                    bytes += card.size();
                    self.early.insert(id, card);
                    if bytes >= Limit::Bytes.ceiling() {
                        break;
                    }
                }
                Ok(())
            })?;
        }
        Ok(self.early.remove(&id))
    }

    fn annex(&mut self, reader: &RecordReader<'_>, row: AnnexRow) -> Result<Option<Step>> {
        let (count, bytes) = self.annexed.get(&row.subject).copied().unwrap_or_default();
        let cap = ByteCap { limit: Limit::Bytes, bytes: reader.caps.get(Limit::Bytes) - bytes };
        let read = || reader.caps.check(Limit::Annexes, count + 1).and_then(|()| reader.annex(row, cap));
        let step = self.once(reader, (RecordKind::Annex, row.id), read, Step::Annex)?;
        if let Some(Step::Annex(annex)) = &step {
            self.annexed.insert(row.subject, (count + 1, bytes + annex.size()));
        }
        Ok(step)
    }

    fn once<T: Record>(
        &mut self,
        reader: &RecordReader<'_>,
        (kind, id): (RecordKind, ContentId),
        read: impl FnOnce() -> Result<Verified<T>>,
        step: fn(Verified<T>) -> Step,
    ) -> Result<Option<Step>> {
        if !self.reached.insert((kind, id)) {
            return Ok(None);
        }
        Ok(Some(separate_damage(read())?.map(step).unwrap_or_else(|error| {
            match reader.record(Class::Record, id, reader.byte_cap(Limit::Bytes)) {
                Ok(payload_alone) => self.ahead.push(Node::Found(step(payload_alone))),
                Err(_) => self.ahead.extend(children_by_rows(reader, id).unwrap_or_default()),
            }
            Step::Damaged(Damaged::new(kind, id.0, error))
        })))
    }
}

/// What the rows say is beneath a Scorebook or Scorecard that cannot be read, so that it is checked all the same.
fn children_by_rows(reader: &RecordReader<'_>, id: ContentId) -> Result<Vec<Node>> {
    let key = present(reader.rows.matrix_header(id)?)?.key;
    let tiles = reader.rows.tiles(key, reader.caps.prefix(Limit::Scorecards))?;
    let members = reader.rows.members(key, reader.caps.prefix(Limit::Cells))?;
    let attempts = members.iter().map(|member| (member.id, Some(member.content_id))).collect();
    Ok(tiles.into_iter().map(Node::Tile).chain([Node::Attempts(attempts)]).collect())
}

fn present<T>(found: Option<T>) -> Result<T> {
    Ok(found.ok_or(Damage::RecordMissing)?)
}
