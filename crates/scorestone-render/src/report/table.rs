//! The report's tables, which scroll sideways if they must and fold if they are long.

use maud::{Markup, html};

/// A longer table opens folded to this many rows. The style sheet has the same number.
const UNFOLDED_ROWS: usize = 15;

pub(super) struct HtmlTable<'a, R> {
    rows: &'a [R],
    head: Vec<Markup>,
    /// By column and then row.
    body: Vec<Vec<Markup>>,
}

impl<'a, R> HtmlTable<'a, R> {
    pub(super) fn new(rows: &'a [R]) -> Self {
        Self { rows, head: Vec::new(), body: Vec::new() }
    }

    pub(super) fn column(&mut self, head: Markup, of: impl Fn(&R) -> Markup) {
        self.head.push(head);
        self.body.push(self.rows.iter().map(of).collect());
    }

    pub(super) fn rank(&mut self, of: impl Fn(&R) -> usize) {
        self.column(html! { th.rank { "#" } }, |row| html! { td.rank { (of(row)) } });
    }

    pub(super) fn name(&mut self, title: &str, of: impl Fn(&R) -> Markup) {
        self.column(html! { th.name { (title) } }, |row| html! { th.name scope="row" { (of(row)) } });
    }

    /// The figure that the table is about.
    pub(super) fn main(&mut self, title: &str, of: impl Fn(&R) -> String) {
        self.column(html! { th.figure { (title) } }, |row| html! { td.figure.main { (of(row)) } });
    }

    pub(super) fn plot(&mut self, axis: Markup, of: impl Fn(&R) -> Markup) {
        self.column(html! { th.plot { (axis) } }, |row| html! { td.plot { (of(row)) } });
    }

    /// A figure that names its column where a narrow screen has no room for the head.
    pub(super) fn figure(&mut self, title: &str, of: impl Fn(&R) -> String) {
        let head = html! { th.figure { (title) } };
        self.column(head, |row| html! { td.figure data-column=(title) { (of(row)) } });
    }

    pub(super) fn finish(self, class: &str, row_class: impl Fn(&R) -> Option<&str>) -> Markup {
        let folds = self.rows.len() > UNFOLDED_ROWS + 5;
        html! {
            div.fold[folds] {
                div.scroll {
                    table class=(class) {
                        thead { tr { @for title in &self.head { (title) } } }
                        tbody {
                            @for (index, row) in self.rows.iter().enumerate() {
                                tr class=[row_class(row)] { @for column in &self.body { (column[index]) } }
                            }
                        }
                    }
                }
                @if folds { details.unfold { summary { "All " (self.rows.len()) " rows" } } }
            }
        }
    }
}
