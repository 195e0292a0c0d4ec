//! The rows beside a payload must say exactly what it says.

use super::Fixture;
use super::probe::lends;
use super::samples::*;
use crate::codec::Encoded;
use crate::record::{Outcome, Scorecard, Tally};
use crate::store::sql::{TABLES, Type, Value};
use crate::store::{RowKey, Uuid};
use crate::{AttemptLimits, ContentId, Damage, Error, Field, RecordKind, ScorebookLimits, projection};

/// Ways to alter every row's value of a column, each with the way back.
fn alterations(table: &str, column: &str, kind: Type) -> Option<[String; 2]> {
    // Keys, orders and hints say nothing of a record, and a Run goes on changing.
    let free = ["key", "place", "size", "object", "world", "status", "parent"];
    if free.contains(&column)
        || ["ledger", "rooms", "versions", "holds", "annexes", "import_rules", "writes"].contains(&table)
    {
        return None;
    }
    let set = |value: String| format!("UPDATE {table} SET {column} = {value}");
    match kind {
        Type::Int | Type::Real => Some([set(format!("{column} + 1024")), set(format!("{column} - 1024"))]),
        Type::Id => Some([(); 2].map(|()| format!("{} WHERE {column} = $2", set("$1".into())))),
        Type::Name | Type::Bytes => None,
    }
}

pub fn every_altered_field_refuses_in_both_readers_and_verify(fixture: &Fixture) {
    let room = fixture.room();
    let sealed = full().encode().unwrap();
    let header = sealed.projection.header;
    let book = import(&room, "board", vec![full()]).id;
    let card = summary(&room, "board").unwrap().scorecards[0];
    let ids =
        [header.id.0, header.content_id.0, header.provenance.origin.0, header.fingerprint.0, card.0, book.0];
    let ids: Vec<Uuid> =
        ids.into_iter().chain(sealed.projection.links.concat().iter().map(|link| link.target)).collect();

    let reads = || {
        let bounded = room.scorebook_bounded(book, &ScorebookLimits::default()).map(|book| book.is_some());
        let attempt = room.attempt_bounded(header.id, &AttemptLimits::default());
        assert_eq!(bounded, room.scorebook(book).map(|book| book.is_some()));
        assert_eq!(attempt.is_ok(), room.attempt(header.id).is_ok());
        let is_sound = bounded == Ok(true) && matches!(attempt, Ok(Some(_)));
        (is_sound, room.verify(named("board")).unwrap().is_sound(), room.verify_all().unwrap().is_sound())
    };
    let mut tried = 0;
    for (table, column) in
        TABLES.iter().flat_map(|table| table.columns.iter().map(|column| (table.name, column)))
    {
        let Some([alter, restore]) = alterations(table, column.name, column.kind) else { continue };
        let each_id = ids.iter().map(|&id| vec![Value::Id(id), ContentId::of(b"other").0.into()]);
        for parameters in if column.kind == Type::Id { each_id.collect() } else { vec![Vec::new()] } {
            if let [id, _] = parameters[..]
                && fixture.count(&format!("{table} WHERE {} = $1", column.name), &[id]) == 0
            {
                continue;
            }
            fixture.tamper(&alter, &parameters.iter().rev().copied().collect::<Vec<_>>());
            assert_eq!(reads(), (false, false, false), "{alter}");
            fixture.tamper(&restore, &parameters);
            tried += 1;
        }
    }
    assert_eq!(reads(), (true, true, true));
    assert!(tried > 55, "only {tried} fields were altered");
}

pub fn children_must_be_sound_and_in_the_room(fixture: &Fixture) {
    let (root, child) = (full().root.unwrap().id.0, full().runs[0].id.0);
    let (foreign, unsound) = (Damage::ForeignChild, Damage::Projection);
    let cases = [
        ("UPDATE runs SET room = room + 1000 WHERE id = $1", root, foreign(Field::RootRun)),
        ("UPDATE runs SET room = room + 1000 WHERE id = $1", child, foreign(Field::Runs)),
        ("UPDATE runs SET status = 0 WHERE id = $1", root, unsound(Field::RootRun)),
        ("UPDATE runs SET parent = $1", child, unsound(Field::RootRun)),
        ("UPDATE links SET target = $1 WHERE relation = 0", child, unsound(Field::RootRun)),
        ("UPDATE links SET relation = 0, place = 9 WHERE target = $1", child, unsound(Field::RootRun)),
        ("DELETE FROM links WHERE target = $1", root, unsound(Field::RootRun)),
        ("UPDATE links SET target = $1 WHERE relation = 1", root, unsound(Field::Checks)),
        (
            "UPDATE payloads SET room = room + 1000 WHERE class = 2 AND id <> $1",
            root,
            foreign(Field::Messages),
        ),
        (
            "UPDATE payloads SET room = room + 1000 WHERE class = 3 AND id <> $1",
            root,
            foreign(Field::Attachments),
        ),
    ];
    for (index, (sql, id, damage)) in cases.into_iter().enumerate() {
        let room = fixture.room_called(&index.to_string());
        let attempt = room.certify(full()).unwrap();
        // Only this case's Room is edited.
        let in_room = format!("room = (SELECT key FROM rooms WHERE name = '{index}')");
        let own = if sql.contains("links") {
            format!("attempt = (SELECT key FROM attempts WHERE {in_room})")
        } else {
            in_room
        };
        fixture.tamper(
            &format!("{sql} {} {own}", if sql.contains("WHERE") { "AND" } else { "WHERE" }),
            &[id.into()],
        );
        let (read, calls) = fixture.probe.record(|| room.attempt_bounded(attempt, &AttemptLimits::default()));
        assert_eq!((read, lends(&calls)), (Err(damage.into()), 0), "{sql}");
    }

    // The same Attempt, with the same content id, but another Room's.
    let (card, _) = scorecard(&fixture.room(), vec![full()]);
    fixture.room_called("last").certify(full()).unwrap();
    let theirs = "SELECT key FROM attempts WHERE room = (SELECT key FROM rooms WHERE name = 'last')";
    fixture.tamper(&format!("UPDATE members SET attempt = ({theirs})"), &[]);
    let (read, calls) = fixture.probe.record(|| fixture.card(card));
    assert_eq!((read, lends(&calls)), (Err(foreign(Field::Members).into()), 0));
}

/// A stored Scorecard of one Attempt, with its failure turned into a pass and everything recomputed.
fn improved(fixture: &Fixture) -> Encoded<Scorecard> {
    let mut draft = plain(0, 0, 0);
    draft.facts.outcome = Outcome::passed(false);
    let mut card = fixture.card(scorecard(&fixture.room(), vec![draft]).0).unwrap().unwrap().into_record();
    let crate::record::Filling::Attempt(scored) = &mut card.entries[0].filling else { unreachable!() };
    scored.outcome = Outcome::passed(true);
    card.tallies = Tally::all(1, &card.entries);
    Encoded::new(card).unwrap()
}

pub fn a_scorecard_is_stored_only_if_its_entries_are_certified(fixture: &Fixture) {
    let forged = improved(fixture);
    assert_eq!(fixture.room().writing(|batch| batch.put_scorecard(&forged)), Err(Damage::Entry.into()));
    let attempt = forged.record.members().next().unwrap().id;
    assert_eq!(fixture.room_called("other").store_scorecard(&[attempt]), Err(Error::NotFound));
}

pub fn a_rehashed_scorecard_is_caught_by_verify(fixture: &Fixture) {
    let (Encoded { record: card, id, bytes }, room) = (improved(fixture), fixture.room());
    let attempt = card.members().next().unwrap().id;
    fixture.forge(&bytes);
    let planted = room.writing(|batch| {
        let key: RowKey = batch.rows().attempt_key(attempt)?.unwrap();
        batch.rows().delete_matrix(id)?;
        batch.rows().insert_scorecard(
            &projection::entries(&card, crate::store::MatrixKind::Scorecard, id),
            &[key],
            &card.tallies,
        )
    });
    planted.unwrap();
    for found in [room.verify(id).unwrap(), room.verify_all().unwrap()] {
        let damaged: Vec<_> =
            found.damaged.iter().map(|one| (one.kind, one.id, one.attempt, one.error)).collect();
        assert_eq!(damaged, [(RecordKind::Scorecard, id.0, Some(attempt), Damage::Entry.into())]);
    }
    let copied = room.copy_to(id, &fixture.room_called("board"), &Default::default());
    assert_eq!(copied, Err(Damage::Entry.into()));
}
