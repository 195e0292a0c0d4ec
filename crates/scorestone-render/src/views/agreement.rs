//! How often a judge agrees with people and with the certified verdicts.

use scorestone::rulings::{Agreement, Agreements};

use crate::numbers::{figure, grouped, or_dash, percent};
use crate::screen::Screen;
use crate::table::Table;

/// A row for each source of judgments that shares Attempts with the judge; nothing if none does.
pub fn agreement(agreements: &Agreements, screen: Screen) -> String {
    let mut rows: Vec<(String, &Agreement)> = vec![("people".into(), &agreements.people)];
    rows.extend(agreements.other_scores.iter().map(|(name, row)| (format!("people's {name}"), row)));
    rows.push(("certified".into(), &agreements.certified));
    rows.retain(|(_, row)| row.attempts > 0);
    if rows.is_empty() {
        return String::new();
    }
    let mut table = Table::new(&rows);
    table.name("judge against", |(name, _)| name);
    table.right("Attempts", |(_, row)| grouped(row.attempts));
    if rows.iter().any(|(_, row)| row.rate.is_some()) {
        table.right("agree", |(_, row)| or_dash(row.rate, percent));
        table.right("kappa", |(_, row)| or_dash(row.kappa, |kappa| format!("{kappa:.2}"))).optional(1);
        table.right("only judge passes", |(_, row)| grouped(row.only_judge_passed)).optional(2);
        table.right("only judge fails", |(_, row)| grouped(row.only_judge_failed)).optional(2);
    }
    table.right("mean gap", |(_, row)| or_dash(row.mean_difference, figure)).optional(0);
    table.text(screen)
}
