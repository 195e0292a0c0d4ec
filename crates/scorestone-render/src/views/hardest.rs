//! A board by its environments.

use scorestone::compare::{EnvironmentRow, EnvironmentTable, Showing};

use super::reviewed;
use crate::numbers::{count, figure, grouped, or_dash, percent};
use crate::page::{DEFAULT_ROWS, Medium, Page};
use crate::style::{FAINT, Styled};
use crate::table::Table;
use crate::text;

/// With more candidates than this, none has a column of its own.
const MOST_COLUMNS: usize = 6;

/// The `top` hardest environments.
pub fn environments(environments: &EnvironmentTable, medium: Medium, top: Option<usize>) -> String {
    let EnvironmentTable { source, candidates, rows, .. } = environments;
    let mut page = Page::new(medium);
    let name = source.name.as_ref().map_or_else(String::new, |name| page.literal(name.as_str()) + ": ");
    let number = count(rows.len() as u64, "environment");
    page.heading(&match &candidates[..] {
        [first, second] if environments.only_disagreements => {
            format!("{name}{} and {} disagree in {number}", page.name(first), page.name(second))
        }
        _ => format!("{name}{number}, hardest first"),
    });
    if !rows.is_empty() {
        page.table(&table(environments, top.unwrap_or(DEFAULT_ROWS)));
    }
    reviewed::finish(page, source)
}

fn table(environments: &EnvironmentTable, top: usize) -> Table<'_, EnvironmentRow> {
    let EnvironmentTable { candidates, rows, .. } = environments;
    let showings = || rows.iter().flat_map(|row| &row.results).map(|result| &result.showing);
    let are_shares = are_shares(environments);
    let mean = |showing: &Showing| or_dash(showing.reward_mean, if are_shares { percent } else { figure });
    let passes = |showing: &Showing| format!("{}/{}", showing.passed.unwrap_or(0), showing.verdicts);

    let mut table = Table::top(rows, top);
    table.name("environment", |row| row.environment.as_str());
    table.right(if are_shares { "pass rate" } else { "reward" }, |row| mean(&row.all));
    if (2..=MOST_COLUMNS).contains(&candidates.len()) {
        for (place, label) in candidates.iter().enumerate() {
            let own = |row: &EnvironmentRow| match row.results.iter().find(|result| result.candidate == place)
            {
                Some(result) if are_shares => passes(&result.showing).into(),
                Some(result) => mean(&result.showing).into(),
                None => Styled::new(FAINT, "-"),
            };
            table.right(&text::elide(label, 24), own).optional((MOST_COLUMNS + 2 - place) as u8);
        }
    } else if environments.has_pass_mark {
        table.right("passed", |row| passes(&row.all));
        if candidates.len() > 1 {
            table.right("solved by", |row| format!("{} of {}", solvers(row), row.results.len())).optional(2);
        }
    }
    if showings().any(|showing| showing.faults > 0) {
        table.right("faults", |row| grouped(row.all.faults)).optional(1);
    }
    if showings().any(|showing| showing.missing > 0) {
        table.right("missing", |row| grouped(row.all.missing)).optional(1);
    }
    table
}

/// Whether the mean rewards are shares of passes, and so percentages.
pub(crate) fn are_shares(environments: &EnvironmentTable) -> bool {
    let mut results = environments.rows.iter().flat_map(|row| &row.results);
    environments.has_pass_mark && results.all(|result| is_share_of_passes(&result.showing))
}

/// How many candidates passed at least once.
pub(crate) fn solvers(row: &EnvironmentRow) -> usize {
    row.results.iter().filter(|one| one.showing.passed > Some(0)).count()
}

fn is_share_of_passes(showing: &Showing) -> bool {
    showing
        .reward_mean
        .is_none_or(|mean| Some(mean) == showing.passed.map(|passed| passed as f64 / showing.verdicts as f64))
}
