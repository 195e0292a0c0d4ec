//! How each kind of row is spelled in columns, in both directions.

use std::borrow::Cow;

use strum::VariantArray;

use super::{Row, Value};
use crate::record::{Fault, ImportRules, Outcome, Position, Provenance, Run, RunStatus, Tally, World};
use crate::store::{
    AttemptHeader, Codec, Hold, Keyed, MatrixHeader, MatrixKind, Member, Packing, PayloadRow, RoomKey,
    RowKey, Version,
};
use crate::{AttemptId, ContentId, Damage, Digest, Result, RunId};

/// The columns that [`attempt`] reads.
macro_rules! select_attempts {
    ($rest:literal) => {
        select_attempts!("attempts ", $rest)
    };
    ($table:literal, $rest:literal) => {
        concat!(
            "SELECT id, key, content_id, codec, candidate, environment, outcome, reward, origin, revision, \
             series, ordinal, reading, fingerprint FROM ",
            $table,
            $rest
        )
    };
}
pub(super) use select_attempts;

/// Whether it passed and whether lower is better, for each code of a graded outcome. A fault's code is negative.
const GRADES: [(Option<bool>, bool); 6] = [
    (Some(false), false),
    (Some(true), false),
    (None, false),
    (Some(false), true),
    (Some(true), true),
    (None, true),
];

/// Reads `outcome, reward`, from the column `first`.
pub(super) fn outcome(row: &dyn Row, first: usize) -> Result<Outcome> {
    Ok(match (row.int(first)?, row.get(first + 1)?) {
        (code, Value::Real(reward)) => {
            let grade = usize::try_from(code).ok().and_then(|code| GRADES.get(code));
            let &(passed, lower_is_better) = grade.ok_or(Damage::Row)?;
            Outcome::graded(reward, passed, lower_is_better)
        }
        (code, Value::Null) => Outcome::Fault(
            *Fault::VARIANTS.iter().find(|&&fault| -(fault as i64) == code).ok_or(Damage::Row)?,
        ),
        _ => return Err(Damage::Row.into()),
    })
}

pub(super) fn attempt(row: &dyn Row) -> Result<Keyed<AttemptHeader>> {
    let position = Position { series: row.int(10)?, ordinal: row.int(11)? };
    let header = AttemptHeader {
        id: AttemptId(row.id(0)?),
        content_id: ContentId(row.id(2).map_err(|_| Damage::Reference)?),
        codec: Codec(row.int(3)?),
        candidate: row.int(4)?,
        environment: row.int(5)?,
        outcome: outcome(row, 6)?,
        provenance: Provenance { origin: Digest(row.id(8)?), revision: row.int(9)?, position },
        reading: row.int(12)?,
        fingerprint: Digest(row.id(13)?),
    };
    Ok(Keyed { key: RowKey(row.int(1)?), row: header })
}

pub(super) fn attempt_values(
    key: RowKey,
    room: Value<'static>,
    header: &AttemptHeader,
) -> [Value<'static>; 15] {
    let (outcome, reward) = match header.outcome {
        Outcome::Verdict { reward, .. } | Outcome::Measured { reward, .. } => {
            let grade = (header.outcome.has_passed(), header.outcome.is_lower_better());
            let code = GRADES.iter().position(|known| *known == grade).expect("every grade has a code");
            (code as i64, Value::Real(reward))
        }
        Outcome::Fault(fault) => (-(fault as i64), Value::Null),
    };
    let Provenance { origin, revision, position } = header.provenance;
    [
        key.into(),
        room,
        header.id.0.into(),
        header.content_id.0.into(),
        header.codec.0.into(),
        header.candidate.into(),
        header.environment.into(),
        outcome.into(),
        reward,
        origin.0.into(),
        revision.into(),
        position.series.into(),
        position.ordinal.into(),
        header.reading.into(),
        header.fingerprint.0.into(),
    ]
}

/// Reads `id, key, packing, size, object`.
pub(super) fn payload(row: &dyn Row) -> Result<Keyed<PayloadRow>> {
    let payload =
        PayloadRow { packing: Packing(row.int(2)?), size: row.count(3)?, object: row.optional_id(4)? };
    Ok(Keyed { key: RowKey(row.int(1)?), row: payload })
}

/// Reads `id, parent, status, world`.
pub(super) fn run(row: &dyn Row) -> Result<Run> {
    Ok(Run {
        id: RunId(row.id(0)?),
        parent: row.optional_id(1)?.map(RunId),
        status: row.coded(2, RunStatus::from_repr)?,
        world: row.coded(3, World::from_repr)?,
    })
}

/// Reads `number, scorebook, time_ms`.
pub(super) fn version(row: &dyn Row) -> Result<Version> {
    Ok(Version { number: row.count(0)?, id: ContentId(row.id(1)?), time_ms: row.int(2)? })
}

/// Reads `kind, name`.
pub(super) fn hold(row: &dyn Row) -> Result<Hold> {
    Ok(match row.int(0)? {
        1 => Hold::Attempts,
        2 => Hold::Matrices,
        3 => Hold::Pending(row.name(1)?),
        4 => Hold::Plan(row.name(1)?),
        5 => Hold::Copying(row.text(1)?.parse().map_err(|_| Damage::Row)?),
        6 => Hold::Assessing(row.name(1)?),
        7 => Hold::Paused,
        _ => return Err(Damage::Row.into()),
    })
}

/// The `kind` and `name` of a hold.
pub(super) fn hold_values(hold: &Hold) -> (Value<'static>, Cow<'_, str>) {
    let (kind, name): (i64, Cow<'_, str>) = match hold {
        Hold::Attempts => (1, "".into()),
        Hold::Matrices => (2, "".into()),
        Hold::Pending(name) => (3, name.as_str().into()),
        Hold::Plan(name) => (4, name.as_str().into()),
        Hold::Copying(id) => (5, id.to_string().into()),
        Hold::Assessing(name) => (6, name.as_str().into()),
        Hold::Paused => (7, "".into()),
    };
    (kind.into(), name)
}

/// Reads `attempt, version, figures_since, tie_break_bits, former_origin`.
pub(super) fn import_rules(row: &dyn Row) -> Result<ImportRules> {
    Ok(ImportRules {
        version: row.count(1)?,
        figures_since: row.count(2)?,
        tie_break_bits: row.count(3)?,
        former_origins: row.optional_id(4)?.into_iter().map(Digest).collect(),
    })
}

/// A row for each former origin, and at least one.
pub(super) fn import_rules_values(
    key: RowKey,
    rules: &ImportRules,
) -> impl Iterator<Item = [Value<'static>; 6]> {
    let [version, since, bits] = [rules.version, rules.figures_since, rules.tie_break_bits].map(Value::from);
    (0..rules.former_origins.len().max(1)).map(move |place| {
        let former = rules.former_origins.get(place).map(|origin| origin.0);
        [key.into(), (place as u64).into(), version, since, bits, former.into()]
    })
}

pub(super) fn matrix(row: &dyn Row) -> Result<Keyed<MatrixHeader>> {
    let header = MatrixHeader {
        id: ContentId(row.id(0)?),
        kind: row.coded(2, MatrixKind::from_repr)?,
        codec: Codec(row.int(3)?),
        candidates: row.count(4)?,
        environments: row.count(5)?,
        parts: row.count(6)?,
    };
    Ok(Keyed { key: RowKey(row.int(1)?), row: header })
}

pub(super) fn tally(row: &dyn Row) -> Result<Tally> {
    Ok(Tally {
        verdicts: row.count(0)?,
        faults: row.count(1)?,
        missing: row.count(2)?,
        passed: row.count(3)?,
        reward: row.real(4)?,
    })
}

pub(super) fn member(row: &dyn Row) -> Result<Member> {
    Ok(Member { room: RoomKey(row.int(0)?), id: AttemptId(row.id(1)?), content_id: ContentId(row.id(2)?) })
}
