//! The schema, as data that each database spells in its own dialect.

use std::ops::RangeInclusive;

/// The format that writes leave a ledger in. Every one from 1 up to it is read.
pub const FORMAT: i64 = 2;

/// The type of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// A 64-bit integer.
    Int,
    /// A 64-bit float.
    Real,
    /// 16 bytes.
    Id,
    /// Text of at most 200 bytes.
    Name,
    /// A payload's bytes, which only `Session::lend` reads.
    Bytes,
}

/// A column.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// Its name.
    pub name: &'static str,
    /// Its type.
    pub kind: Type,
    /// Whether it may be NULL.
    pub nullable: bool,
}

/// A table.
#[derive(Debug)]
pub struct Table {
    /// Its name.
    pub name: &'static str,
    /// Its columns.
    pub columns: &'static [Column],
    /// The columns of its primary key, with commas between.
    pub primary_key: &'static str,
    /// The first format that has it.
    pub since: i64,
}

macro_rules! tables {
    ($($item:ident = $name:literal since $since:literal by $key:literal {
        $($column:ident: $kind:ident $(or $null:ident)?),*
    })*) => {
        $(pub(crate) static $item: Table = Table {
            name: $name,
            columns: &[$(Column {
                name: stringify!($column),
                kind: Type::$kind,
                nullable: !concat!("", $(stringify!($null))?).is_empty(),
            }),*],
            primary_key: $key,
            since: $since,
        };)*

        /// Every table. `ledger` has one row, whose key is 1.
        pub static TABLES: [&Table; [$($name),*].len()] = [$(&$item),*];
    };
}

tables! {
    LEDGER = "ledger" since 1 by "key" { key: Int, artifact_store: Id or Null }
    ROOMS = "rooms" since 1 by "key" { key: Int, name: Name }
    PAYLOADS = "payloads" since 1 by "key" {
        key: Int, room: Int, id: Id, class: Int, part: Int, packing: Int, size: Int,
        object: Id or Null, bytes: Bytes or Null
    }
    RUNS = "runs" since 1 by "room, id" { room: Int, id: Id, parent: Id or Null, status: Int, world: Int }
    ATTEMPTS = "attempts" since 1 by "key" {
        key: Int, room: Int, id: Id, content_id: Id, codec: Int, candidate: Int, environment: Int,
        outcome: Int, reward: Real or Null, origin: Id, revision: Int, series: Int, ordinal: Int,
        reading: Int, fingerprint: Id
    }
    LINKS = "links" since 1 by "attempt, relation, place" {
        attempt: Int, relation: Int, place: Int, target: Id, amount: Int
    }
    MATRICES = "matrices" since 1 by "key" {
        key: Int, room: Int, id: Id, kind: Int, codec: Int, candidates: Int, environments: Int, parts: Int
    }
    MEMBERS = "members" since 1 by "scorecard, place" { scorecard: Int, place: Int, attempt: Int }
    TALLIES = "tallies" since 1 by "scorecard, place" {
        scorecard: Int, place: Int, verdicts: Int, faults: Int, missing: Int, passed: Int, reward: Real
    }
    TILES = "tiles" since 1 by "scorebook, place" { scorebook: Int, place: Int, scorecard: Id }
    VERSIONS = "versions" since 1 by "room, name, number" {
        room: Int, name: Name, number: Int, scorebook: Id, time_ms: Int
    }
    HOLDS = "holds" since 1 by "room, kind, name, id" { room: Int, kind: Int, name: Name, id: Id }
    ANNEXES = "annexes" since 2 by "room, subject, id" { room: Int, subject: Id, id: Id }
    WRITES = "writes" since 2 by "room" { room: Int, tenure: Id, number: Int }
    IMPORT_RULES = "import_rules" since 2 by "attempt, place" {
        attempt: Int, place: Int, version: Int, figures_since: Int, tie_break_bits: Int, former_origin: Id or Null
    }
}

/// The statements that create every index.
pub static INDEXES: [&str; 6] = [
    "CREATE UNIQUE INDEX rooms_by_name ON rooms (name)",
    "CREATE UNIQUE INDEX payloads_by_id ON payloads (room, id, class, part)",
    "CREATE INDEX runs_by_parent ON runs (room, parent) WHERE parent IS NOT NULL",
    "CREATE UNIQUE INDEX attempts_by_id ON attempts (room, id)",
    "CREATE UNIQUE INDEX matrices_by_id ON matrices (room, id)",
    // With the Room in it, PostgreSQL could take this one for a lookup by id, and then walk the whole Room.
    "CREATE INDEX attempts_by_origin ON attempts (origin)",
];

/// The first format that has each of them.
const INDEXES_SINCE: [i64; INDEXES.len()] = [1, 1, 1, 1, 1, 2];

/// Those of the [`INDEXES`] that came with these formats.
pub fn indexes_of(formats: RangeInclusive<i64>) -> impl Iterator<Item = &'static str> {
    INDEXES
        .into_iter()
        .zip(INDEXES_SINCE)
        .filter(move |(_, since)| formats.contains(since))
        .map(|(index, _)| index)
}
