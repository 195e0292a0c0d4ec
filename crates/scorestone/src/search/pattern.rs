//! A pattern, compiled into automata whose cost can be watched.

use regex_automata::MatchKind;
use regex_automata::hybrid::dfa::{self, DFA};
use regex_automata::hybrid::regex::Regex;
use regex_automata::nfa::thompson::pikevm::PikeVM;
use regex_automata::nfa::thompson::{self, NFA, WhichCaptures};
use regex_automata::util::prefilter::Prefilter;
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Hir, HirKind, Repetition};

use super::error::SearchError;
use super::query::Query;

const MAX_PATTERN_BYTES: usize = 32 << 10;
const MAX_PROGRAM_BYTES: usize = 4 << 20;
const MAX_WIDTH: u64 = 2048;

/// The memory for one automaton's states. They are built as the text calls for them, and dropped when it is full.
const CACHE_BYTES: usize = 8 << 20;

#[derive(Debug)]
pub(super) struct Pattern {
    /// The pattern without its anchors and word boundaries. It runs over many lines at once, and stops in every
    /// line that matches, and in a few more.
    pub(super) sieve: DFA,
    /// Decides one line. It cannot tell a word boundary beside a character that is not ASCII.
    pub(super) fast: Regex,
    /// Decides such a line, in up to `width` steps for each byte.
    pub(super) slow: PikeVM,
    pub(super) width: u64,
    /// The most bytes in a match, if there is a most.
    pub(super) longest: Option<usize>,
}

impl Pattern {
    pub(super) fn new(query: &Query) -> Result<Self, SearchError> {
        let exact = parse(query)?;
        let width = width(&exact);
        if width > MAX_WIDTH {
            return Err(SearchError::Costly);
        }
        let relaxed = without_assertions(&exact);
        let prefilter =
            Prefilter::from_hir_prefix(MatchKind::LeftmostFirst, &relaxed).filter(Prefilter::is_fast);
        // An automaton gives up once it keeps building states that serve only a few bytes each. A wide pattern's
        // states take longer to build.
        let watched = DFA::config()
            .cache_capacity(CACHE_BYTES)
            .minimum_cache_clear_count(Some(2))
            .minimum_bytes_per_state(Some(16 + width as usize / 2))
            .unicode_word_boundary(true);
        let automaton = |config: dfa::Config, program: NFA| {
            let mut builder = DFA::builder();
            builder.configure(watched.clone()).configure(config);
            builder.build_from_nfa(program).map_err(|_| SearchError::Costly)
        };
        let forward = compile(&exact, NFA::config().which_captures(WhichCaptures::Implicit))?;
        let plain = NFA::config().which_captures(WhichCaptures::None);
        let reverse = compile(&exact, plain.clone().reverse(true))?;
        Ok(Self {
            sieve: automaton(DFA::config().prefilter(prefilter.clone()), compile(&relaxed, plain)?)?,
            fast: Regex::builder().build_from_dfas(
                automaton(DFA::config().prefilter(prefilter.clone()), forward.clone())?,
                automaton(DFA::config().match_kind(MatchKind::All), reverse)?,
            ),
            slow: PikeVM::builder()
                .configure(PikeVM::config().prefilter(prefilter))
                .build_from_nfa(forward)
                .map_err(|_| SearchError::Costly)?,
            width,
            longest: exact.properties().maximum_len(),
        })
    }
}

fn parse(query: &Query) -> Result<Hir, SearchError> {
    if query.pattern.len() > MAX_PATTERN_BYTES {
        return Err(SearchError::Costly);
    }
    let source = if query.fixed { regex_syntax::escape(&query.pattern) } else { query.pattern.clone() };
    let parsed = ParserBuilder::new().case_insensitive(query.ignore_case).build().parse(&source);
    let hir = parsed.map_err(|error| {
        let at = |offset: usize| source[..offset].chars().count() + 1;
        SearchError::Pattern(match error {
            regex_syntax::Error::Parse(error) => {
                format!("{}, at character {}", error.kind(), at(error.span().start.offset))
            }
            regex_syntax::Error::Translate(error) => {
                format!("{}, at character {}", error.kind(), at(error.span().start.offset))
            }
            other => other.to_string(),
        })
    })?;
    if has_line_feed(&hir) {
        return Err(SearchError::Pattern("it holds a line break, and a match lies within one line".into()));
    }
    Ok(hir)
}

fn compile(hir: &Hir, config: thompson::Config) -> Result<NFA, SearchError> {
    let config = config.nfa_size_limit(Some(MAX_PROGRAM_BYTES));
    NFA::compiler().configure(config).build_from_hir(hir).map_err(|_| SearchError::Costly)
}

fn has_line_feed(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.contains(&b'\n'),
        other => other.subs().iter().any(has_line_feed),
    }
}

/// About how many places in the pattern a search may be at, at once.
fn width(hir: &Hir) -> u64 {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => 0,
        // A match can be under way from each place where the text's first byte comes again.
        HirKind::Literal(literal) => {
            literal.0.iter().filter(|byte| Some(*byte) == literal.0.first()).count() as u64
        }
        HirKind::Class(_) => 1,
        HirKind::Repetition(Repetition { min, max, sub, .. }) => {
            width(sub).max(1).saturating_mul(max.unwrap_or(*min).max(1).into())
        }
        other => other.subs().iter().map(width).fold(0, u64::saturating_add),
    }
}

fn without_assertions(hir: &Hir) -> Hir {
    match hir.kind() {
        HirKind::Look(_) => Hir::empty(),
        HirKind::Repetition(repetition) => {
            Hir::repetition(repetition.with(without_assertions(&repetition.sub)))
        }
        HirKind::Capture(capture) => without_assertions(&capture.sub),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(without_assertions).collect()),
        HirKind::Alternation(parts) => Hir::alternation(parts.iter().map(without_assertions).collect()),
        HirKind::Empty | HirKind::Literal(_) | HirKind::Class(_) => hir.clone(),
    }
}
