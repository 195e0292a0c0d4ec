//! The pairs, with each difference's interval drawn around zero.

use indicatif::HumanCount;
use maud::{Markup, html};
use scorestone::compare::{Comparison, Pair, SIGNIFICANCE};

use super::parts::{self, figure};
use crate::views::comparison::{notes, or_dash, p_value, signed, signed_interval, verdict};
use crate::views::summary::DEFAULT_ROWS;

pub(super) fn section(comparison: &Comparison) -> Markup {
    let pairs: Vec<&Pair> = comparison.pairs.iter().take(DEFAULT_ROWS).collect();
    if pairs.is_empty() {
        return html! {};
    }
    let ends = pairs.iter().flat_map(|pair| pair.interval.into_iter().flatten().chain(pair.difference));
    let (low, high) = ends.fold((0.0, 0.01), |(low, high), end| (end.min(low), end.max(high)));
    let margin = (high - low) / 20.0;
    let share = |value: f64| (value - low + margin) / (high - low + 2.0 * margin);
    let zero = format!("--zero:{}", parts::place(share(0.0)));
    // A name that every row would repeat is said once, above the table.
    let constant =
        Some(&pairs[0].a).filter(|&first| pairs.len() > 1 && pairs.iter().all(|pair| pair.a == *first));
    let leaves_out = pairs.iter().any(|pair| pair.left_out > 0);
    let head = html! {
        th.name { @if constant.is_some() { "B" } @else { "A against B" } }
        th.figure { "A − B" }
        th.plot { span.zero style=(zero) { "0" } }
        th.figure { "95% interval" }
        th.figure { "Won-lost" }
        @if leaves_out { th.figure { "Left out" } }
        th.figure { "p" }
        th.figure { "Holm p" }
        th { "Verdict" }
    };
    let body = html! {
        @for pair in &pairs {
            tr.undecided[pair.p_holm >= SIGNIFICANCE] {
                th.name scope="row" {
                    @if constant.is_some() {
                        (parts::name(&pair.b))
                    } @else {
                        span.side { b { "A" } (parts::name(&pair.a)) }
                        span.side { b { "B" } (parts::name(&pair.b)) }
                    }
                }
                td.figure.main { (or_dash(pair.difference.map(signed))) }
                td.plot {
                    div.track.signed style=(zero) {
                        @if let Some(difference) = pair.difference {
                            (parts::whisker(share(difference), pair.interval.map(|ends| ends.map(share))))
                        }
                    }
                }
                (figure("95% interval", or_dash(pair.interval.map(signed_interval))))
                (figure("Won-lost", format!("{}-{}", pair.a_better, pair.b_better)))
                @if leaves_out { (figure("Left out", HumanCount(pair.left_out).to_string())) }
                (figure("p", p_value(pair.p)))
                (figure("Holm p", p_value(pair.p_holm)))
                td.verdict { span { (verdict(pair.verdict, ["A", "B"])) } }
            }
        }
    };
    let body = html! {
        (parts::table("pairs stacks", pairs.len(), head, body))
        (parts::left_out(comparison.pairs.len(), pairs.len(), "pair", "compare --json"))
        (parts::notes(notes(&pairs, comparison.all_pairs, "A minus B")))
    };
    let who = match (constant, &comparison.baseline) {
        (Some(a), _) => format!("A is {}, against each other candidate", parts::label(a, 120)),
        (None, Some(baseline)) => format!("Each candidate against {}", parts::label(baseline, 120)),
        (None, None) => "Each pair".into(),
    };
    let lead = format!(
        "{who}, on the environments where both have a verdict. Right of the line, A is ahead; a hollow dot is undecided."
    );
    parts::section("comparisons", "Is the difference real?", &lead, body)
}
