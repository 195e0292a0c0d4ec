//! A board's cells, as `cells` and `export` list them. Such a table says more than its usual columns do.

use std::borrow::Cow;

use scorestone::record::{Fault, Retries};

use super::cell::{Mark, is_blank, quoted};
use crate::base::{Better, Unreadable};

/// The headers by which such a table is known.
const ALWAYS: [&str; 7] = ["candidate", "environment", "repetition", "attempt", "passed", "reward", "fault"];

/// Where its own columns are.
#[derive(Clone, Copy, Debug)]
pub(super) struct Listed {
    attempt: usize,
    fault: usize,
    lower_is_better: Option<usize>,
    retries: Option<usize>,
    retries_usd: Option<usize>,
}

/// What they say of one row.
pub(super) struct Said {
    pub(super) has_attempt: bool,
    pub(super) fault: Option<Fault>,
    pub(super) better: Better,
    pub(super) retries: Option<Retries>,
}

impl Listed {
    pub(super) fn among(headers: &[String]) -> Option<Self> {
        let index = |name: &str| headers.iter().position(|header| header == name);
        ALWAYS.iter().all(|name| index(name).is_some()).then_some(())?;
        Some(Self {
            attempt: index("attempt")?,
            fault: index("fault")?,
            lower_is_better: index("lower_is_better"),
            retries: index("retries"),
            retries_usd: index("retries_usd"),
        })
    }

    /// `cell` gives the text in a column.
    pub(super) fn read<'a>(
        self,
        mark: Mark,
        cell: impl Fn(usize) -> Result<Cow<'a, str>, Unreadable>,
    ) -> Result<Said, Unreadable> {
        let text = |index: Option<usize>| -> Result<_, Unreadable> {
            Ok(index.map(&cell).transpose()?.filter(|text| !is_blank(text)))
        };
        let unknown = |fault: &str| format!("{} in the column \"fault\" is no kind of fault", quoted(fault));
        let fault =
            text(Some(self.fault))?.map(|fault| fault.parse().map_err(|_| unknown(&fault))).transpose()?;
        let is_lower_better = text(self.lower_is_better)?.is_some_and(|flag| mark.truth(&flag) == Ok(true));
        let count = text(self.retries)?.and_then(|count| u32::try_from(mark.count(&count).ok()?).ok());
        let nanodollars = text(self.retries_usd)?.and_then(|dollars| mark.nanodollars(&dollars).ok());
        Ok(Said {
            has_attempt: text(Some(self.attempt))?.is_some(),
            fault,
            better: if is_lower_better { Better::Lower } else { Better::Higher },
            retries: count.filter(|count| *count > 0).map(|count| Retries { count, nanodollars }),
        })
    }
}

/// Whether these are the headers of the Messages that `export` writes beside the cells.
pub(super) fn are_of_messages(headers: &[String]) -> bool {
    ["attempt", "message", "role"].iter().all(|name| headers.iter().any(|header| header == name))
}

/// Text without the apostrophes that keep a spreadsheet from taking its parts for formulas.
pub(super) fn restored(text: &str) -> Cow<'_, str> {
    if !text.contains('\'') {
        return text.into();
    }
    let is_formula = |part: &&str| {
        let start = part.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '"');
        start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    };
    let parts: Vec<_> =
        text.split(';').map(|part| part.strip_prefix('\'').filter(is_formula).unwrap_or(part)).collect();
    parts.join(";").into()
}
