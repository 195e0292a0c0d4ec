//! Which candidates break a board's rules.

use scorestone::rules::{Checked, Violation};

use crate::numbers::count;
use crate::screen::Screen;
use crate::style;

const INDENT: &str = "  ";

/// Each candidate that breaks a rule, with how.
pub fn checked(checked: &Checked, screen: Screen) -> String {
    let mut indented = screen;
    indented.width = screen.width.saturating_sub(INDENT.len()).max(1);
    let mut text = String::new();
    for candidate in checked.offenders() {
        text += &screen.paragraph(style::BAD.bold(), &candidate.name);
        for Violation { rule, detail, .. } in &candidate.violations {
            let paragraph = indented.paragraph(style::PLAIN, &format!("{rule}: {detail}"));
            text.extend(paragraph.split_inclusive('\n').flat_map(|line| [INDENT, line]));
        }
    }
    if text.is_empty() {
        let all = count(checked.candidates.len() as u64, "candidate");
        return screen.paragraph(style::PLAIN, &format!("Checked {all}: no rule is broken."));
    }
    text
}
