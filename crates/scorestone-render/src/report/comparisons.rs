//! The pairs, with each difference's interval drawn around zero.

use maud::{Markup, html};
use scorestone::compare::{Comparison, Pair, SIGNIFICANCE};

use super::links::Links;
use super::parts;
use super::table::HtmlTable;
use crate::numbers::{grouped, or_dash, signed, signed_interval};
use crate::text;
use crate::views::comparison::{different_content, notes, p_value, verdict, won_lost};

pub(crate) fn section(comparison: &Comparison, links: &dyn Links) -> Markup {
    let pairs: Vec<&Pair> = parts::listed(&comparison.pairs).iter().collect();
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
    let name = |name: &str| parts::link(links.candidate(name), parts::name(name));
    let mut table = HtmlTable::new(&pairs);
    if constant.is_some() {
        table.name("B", |pair| name(&pair.b));
    } else {
        let side = |letter: &str, label: &str| html! { span.side { b { (letter) } (name(label)) } };
        table.name("A against B", |pair| html! { (side("A", &pair.a)) (side("B", &pair.b)) });
    }
    table.main("A − B", |pair| or_dash(pair.difference, signed));
    table.plot(html! { span.zero style=(zero) { "0" } }, |pair| {
        let interval = pair.interval.map(|ends| ends.map(share));
        let whisker = pair.difference.map(|difference| parts::whisker(share(difference), interval));
        html! { div.track.signed style=(zero) { (whisker.unwrap_or_default()) } }
    });
    table.figure("95% interval", |pair| or_dash(pair.interval, signed_interval));
    table.column(html! { th.figure { "Won-lost" } }, |pair| {
        let disagreements = links.disagreements(&pair.a, &pair.b);
        html! { td.figure data-column="Won-lost" { (parts::link(disagreements, html! { (won_lost(pair)) })) } }
    });
    if pairs.iter().any(|pair| pair.left_out > 0) {
        table.figure("Left out", |pair| grouped(pair.left_out));
    }
    if pairs.iter().any(|pair| pair.different_content > Some(0)) {
        table.figure("Different content", |pair| or_dash(pair.different_content.map(u64::from), grouped));
    }
    table.figure("p", |pair| p_value(pair.p));
    table.figure("Holm p", |pair| p_value(pair.p_holm));
    table.column(html! { th { "Verdict" } }, |pair| {
        html! { td.verdict { span { (verdict(pair.verdict, ["A", "B"])) } } }
    });
    let body = html! {
        (table.finish("pairs stacks", |pair| Some(if pair.p_holm >= SIGNIFICANCE { "undecided" } else { "" })))
        (parts::left_out(comparison.pairs.len(), pairs.len(), "pair", "compare --json"))
        (parts::notes(notes(&pairs, comparison.all_pairs, "A minus B", comparison.source.lower_is_better)))
        (parts::notes(different_content(comparison, |name| parts::quoted(&text::elide(name, 60)))))
    };
    let who = match (constant, &comparison.baseline) {
        (Some(a), _) => format!("A is {}, against each other candidate", parts::label(a, 120)),
        (None, Some(baseline)) => format!("Each candidate against {}", parts::label(baseline, 120)),
        (None, None) => "Each pair".into(),
    };
    let side = if comparison.source.lower_is_better { "Left" } else { "Right" };
    let lead = format!(
        "{who}, on the environments where both have a verdict. {side} of the line, A is ahead; a hollow dot is undecided."
    );
    parts::section("comparisons", "Is the difference real?", &lead, body)
}
