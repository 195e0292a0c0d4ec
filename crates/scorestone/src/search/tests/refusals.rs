//! Patterns and requests that are refused.

use fastrand::Rng;

use super::*;

fn refusal(board: &Board, query: Query) -> Option<SearchError> {
    board.search(&query).err()
}

#[test]
fn a_pattern_that_could_match_no_line_or_is_too_large_is_refused_at_once() {
    let refusal = |pattern: &str| Search::new(&Query::new(pattern)).err();
    assert_eq!(refusal("é("), Some(SearchError::Pattern("unclosed group, at character 2".into())));
    for pattern in [r"a\nb", "a\nb", r"(a)\1", "(?=a)", r"(?-u:\xff)"] {
        assert!(matches!(refusal(pattern), Some(SearchError::Pattern(_))), "{pattern}");
    }
    for pattern in [r"\w{1000}", "(a{1000}){1000}", "((){1000}a?){99999999}", &"ab".repeat(20_000)] {
        assert_eq!(refusal(pattern), Some(SearchError::Costly), "{pattern:.20}");
    }
}

#[test]
fn a_small_pattern_that_runs_slowly_is_refused() {
    let rng = &mut Rng::with_seed(1);
    let coins: String = (0..1 << 20).map(|_| if rng.bool() { 'a' } else { 'b' }).collect();
    let board = Board::of([saying(&coins)]);
    assert_eq!(refusal(&board, Query::new("a[ab]{30}c")), Some(SearchError::Costly));

    let board = Board::of([saying(&"é ".repeat(100_000))]);
    assert_eq!(refusal(&board, Query::new(r"(\b\B.){2000}")), Some(SearchError::Costly));
}

#[test]
fn patterns_that_stall_other_engines_are_answered() {
    let board = Board::of([saying(&"A".repeat(50_000))]);
    let matching = |pattern| board.search(&Query::new(pattern)).unwrap().1.matching;
    assert_eq!(["(A+)+B", "(A|AA)*$", ".*[^A-Z]|[A-Z]{300}", "A.{0,200}B"].map(matching), [0, 1, 1, 0]);
}

#[test]
fn a_misspelt_role_and_too_much_context_are_refused() {
    let board = Board::of([draft(0, vec![Message::new("critic", "no")])]);
    let of_role = |role: &str| refusal(&board, Query { roles: vec![role.into()], ..Query::new("no") });
    assert_eq!([of_role("critic"), of_role("tool")], [None, None]);
    assert_eq!(of_role("asistant"), Some(SearchError::UnknownRole("asistant".into())));
    let with_context = |after| refusal(&board, Query { after, ..Query::new("no") });
    assert_eq!(
        [with_context(MAX_CONTEXT), with_context(MAX_CONTEXT + 1)],
        [None, Some(SearchError::Context)]
    );
}
