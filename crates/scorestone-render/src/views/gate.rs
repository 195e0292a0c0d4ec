//! Whether the gate passed, and what it could have caught.

use scorestone::compare::{DropTest, Gate, SIGNIFICANCE};

use super::comparison::p_value;
use crate::numbers::{figure, significant};
use crate::page::Page;
use crate::style::{BAD, Styled};
use crate::table::Table;

pub(super) fn section(gate: &Gate, rows: usize, page: &mut Page) {
    let result = if gate.passed { "passed" } else { "failed" };
    let flags = match gate.tests {
        None => format!("--max-drop {}", gate.max_drop),
        Some(_) if gate.max_drop == 0.0 => "--gate".into(),
        Some(_) => format!("--gate --max-drop {}", gate.max_drop),
    };
    page.heading(&format!("The gate {result} ({flags})"));
    if !gate.passed {
        let mut table = Table::top(&gate.failures, rows);
        table.name("candidate", |failure| &failure.candidate);
        table.left("why", |failure| Styled::new(BAD, failure.reason.to_string()));
        page.table(&table);
    }
    if let Some(tests) = gate.tests.as_ref().filter(|tests| !tests.is_empty()) {
        noise(tests, rows, page);
    }
}

fn noise(tests: &[DropTest], rows: usize, page: &mut Page) {
    let mut table = Table::top(tests, rows);
    table.name("candidate", |test| &test.candidate);
    table.right("drop", |test| if test.drop > 0.0 { figure(test.drop) } else { "none".into() });
    table.right("Holm p", |test| p_value(test.p_holm));
    table.right("could detect", |test| test.detectable_drop.map_or_else(|| "nothing".into(), significant));
    page.table(&table);
    page.note(&format!(
        "A drop is more than noise if its one-sided p is below {SIGNIFICANCE}. One as large as \"could detect\" is \
         caught four times in five, and none that is confined to fewer than {} environments.",
        tests[0].fewest_environments
    ));
    if tests.iter().any(|test| test.detectable_drop.is_none()) {
        page.note(
            "Where nothing could be detected, a pass says little. --max-drop X without --gate needs no test.",
        );
    }
}
