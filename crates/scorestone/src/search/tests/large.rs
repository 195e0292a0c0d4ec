//! Evidence that is stored in parts, was cut, or has more hits than wait in memory.

use fastrand::Rng;

use super::*;
use crate::record::ToolResult;

const MIB: usize = 1 << 20;

fn in_attachments(pattern: &str) -> Query {
    Query { attachments: true, ..Query::new(pattern) }
}

#[test]
fn a_match_and_its_context_cross_an_attachments_parts() {
    let needle = "before\r\n<é語😀>\r\nafter\n";
    let filler = format!("{}\n", "x".repeat(1023));
    // The boundary falls at each of the needle's bytes in turn.
    for cut in 0..needle.len() {
        let text = format!("{}{needle}{filler}", &filler.repeat(1024)[cut..]);
        let query = Query { before: 1, after: 1, ..in_attachments("^<é語😀>$") };
        let (hits, _) = Board::of([holding(text)]).search(&query).unwrap();
        let [(.., Passage { line, before, after, .. })] = &hits[..] else { panic!("{cut}: {hits:?}") };
        assert_eq!((line.number, &*before[0].text, &*after[0].text), (1026, "before", "after"));
    }
}

#[test]
fn a_line_too_long_to_hold_is_searched_in_pieces() {
    let rng = &mut Rng::with_seed(1);
    let mut line = String::from("start");
    let mut needles = Vec::new();
    while line.len() < 5 * MIB {
        let needle = format!("<{}é{}>", needles.len(), "-".repeat(rng.usize(..200)));
        line.extend([&needle, &"x".repeat(rng.usize(..4000))].map(String::as_str));
        needles.push((2, needle));
    }
    let board = Board::of([holding(format!("one\n{line}end\r\nthree"))]);
    assert_eq!(board.matches(r"<\d+é-*>"), needles);
    assert_eq!(
        board.matches("^start|end$|^three|^x|x$"),
        [(2, "start".into()), (2, "end".into()), (3, "three".into())]
    );
    let uncertain = |pattern| board.search(&in_attachments(pattern)).unwrap().1.uncertain;
    assert_eq!([uncertain("start.*end"), uncertain("absent")], [1, 0]);
}

#[test]
fn attachments_that_are_not_utf_8_are_searched() {
    let utf_16: Vec<u8> = "\u{feff}one\r\ncafé".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(Board::of([holding(utf_16)]).matches("^café$"), [(2, "café".into())]);
    assert_eq!(Board::of([holding(*b"caf\xe9 noir")]).matches(r"caf. \w+"), [(1, "caf\u{fffd} noir".into())]);

    let (hits, coverage) = Board::of([holding(*b"\x1b\0key\0key\n")]).search(&in_attachments("key")).unwrap();
    let [(.., passage)] = &hits[..] else { panic!("{hits:?}") };
    assert!(passage.is_binary && passage.line.text.is_empty());
    assert_eq!((coverage.matching, coverage.binary), (1, 1));
}

/// 4,200 Messages, of which one before the gap and one after it are huge.
fn cut_transcript() -> Draft {
    let mut messages: Vec<_> =
        (1..=4200).map(|number| Message::new("user", format!("turn {number}"))).collect();
    for at in [5, 4190] {
        let text = format!("{}\nend of \"{}\"", "x".repeat(4 * MIB), at + 1);
        messages[at].tool_results.push(ToolResult { text, ..ToolResult::default() });
    }
    draft(0, messages)
}

#[test]
fn a_cut_transcript_is_searched_whole_and_once() {
    let board = Board::of([cut_transcript()]);
    let (hits, _) = board.search(&in_attachments("^turn|^end of|overflow")).unwrap();
    let mut expected = Vec::new();
    for number in 1..=4200_usize {
        let is_huge = [6, 4191].contains(&number);
        let (index, is_left_out) = match number {
            ..=2048 => (number - 1, false),
            2049..=2153 => (2048, true),
            _ => (number - 105, false),
        };
        let line = (is_huge || is_left_out).then_some(number as u64);
        expected.push((index, line, format!("turn {number}")));
        if is_huge {
            expected.push((index, line, format!("end of \"{number}\"")));
        }
    }
    let found = hits.into_iter().map(|(_, place, passage)| match place {
        Place::Message { index, overflow_line, .. } => (index, overflow_line, passage.line.text),
        Place::Attachment(name) => panic!("{name} was searched as well"),
    });
    assert!(found.eq(expected));
}

#[test]
fn an_attachment_named_like_the_overflow_hides_no_message() {
    let attachments = vec![NewAttachment::bytes("overflow/transcript.jsonl", "needle 2")];
    let board = Board::of([Draft { attachments, ..saying("needle 1") }]);
    assert_eq!(board.matches(r"needle \d"), [(1, "needle 1".into()), (1, "needle 2".into())]);
}

#[test]
fn what_is_left_of_withheld_evidence_is_searched_and_proves_no_absence() {
    // A purge leaves the Messages, which the other Attempt has too.
    let attachments = vec![NewAttachment::bytes("log", "gone")];
    let board = Board::of([Draft { attachments, ..saying("kept") }, draft(1, saying("kept").messages)]);
    board.room.purge(board.ids[0]).unwrap();
    let counts = |query: Query| {
        let (_, found) = board.search(&query).unwrap();
        [found.searched, found.matching, found.withheld, found.without_match.attempts]
    };
    assert_eq!(counts(in_attachments("kept")), [1, 2, 1, 0]);
    assert_eq!(counts(in_attachments("gone")), [1, 0, 1, 1]);
    assert_eq!(counts(Query::new("gone")), [2, 0, 0, 2]);
}

#[test]
fn a_cut_transcript_without_its_whole_counts_as_withheld() {
    let huge = |end: &str| vec![Message::new("user", format!("start\n{}{end}", "x".repeat(4 * MIB)))];
    let board = Board::of([draft(0, huge("one")), draft(1, huge("two"))]);
    board.room.purge(board.ids[0]).unwrap();
    let (_, found) = board.search(&Query::new("one$")).unwrap();
    assert_eq!([found.searched, found.matching, found.withheld], [1, 0, 1]);
    // Only the Attempt without its whole shows the note of the cut.
    let found: Vec<_> = board.matches("^start|two$|is cut").into_iter().map(|(_, text)| text).collect();
    assert_eq!(found, ["start", "is cut", "start", "two"]);
}

#[test]
fn hits_keep_their_order_however_many_and_a_limit_stops_no_count() {
    let lines = [3, 30_000, 2];
    let board = Board::of((0..3).map(|task| draft(task, saying(&"hit\n".repeat(lines[task])).messages)));
    let all: Vec<_> =
        (0..3).flat_map(|task| [board.ids[task]].repeat(lines[task]).into_iter().zip(1..)).collect();
    for limit in [None, Some(0), Some(2), Some(10)] {
        let (hits, coverage) = board.search(&Query { limit, ..Query::new("hit") }).unwrap();
        let found: Vec<_> = hits.iter().map(|(id, _, passage)| (*id, passage.line.number)).collect();
        assert!(found == all[..limit.map_or(all.len(), |limit| limit as usize)]);
        assert_eq!(coverage.matching, 3);
    }
}
