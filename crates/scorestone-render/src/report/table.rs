//! The report's tables, which scroll sideways if they must and fold if they are long.

use maud::{Markup, html};

use super::links::{Links, Unlinked};

/// A longer table opens folded to this many rows. The style sheet has the same number.
const UNFOLDED_ROWS: usize = 15;

pub(crate) struct HtmlTable<'a, R> {
    rows: &'a [R],
    links: &'a dyn Links,
    head: Vec<Markup>,
    /// By column and then row.
    body: Vec<Vec<Markup>>,
}

impl<'a, R> HtmlTable<'a, R> {
    pub(crate) fn new(rows: &'a [R]) -> Self {
        Self { rows, links: &Unlinked, head: Vec::new(), body: Vec::new() }
    }

    /// The same table, whose heads lead to the orders that `links` has.
    pub(crate) fn sortable(self, links: &'a dyn Links) -> Self {
        Self { links, ..self }
    }

    fn head(&self, class: &str, title: &str) -> Markup {
        match self.links.sorting(title) {
            Some(sorting) => {
                html! { th class=(class) aria-sort=[sorting.now] { a href=(sorting.href) { (title) } } }
            }
            None => html! { th class=(class) { (title) } },
        }
    }

    /// Words, which name their column as a [`figure`](Self::figure) does.
    pub(crate) fn words(&mut self, title: &str, of: impl Fn(&R) -> Markup) {
        self.column(self.head("words", title), |row| html! { td.words data-column=(title) { (of(row)) } });
    }

    pub(crate) fn column(&mut self, head: Markup, of: impl Fn(&R) -> Markup) {
        self.head.push(head);
        self.body.push(self.rows.iter().map(of).collect());
    }

    pub(crate) fn rank(&mut self, of: impl Fn(&R) -> usize) {
        self.column(html! { th.rank { "#" } }, |row| html! { td.rank { (of(row)) } });
    }

    pub(crate) fn name(&mut self, title: &str, of: impl Fn(&R) -> Markup) {
        self.column(self.head("name", title), |row| html! { th.name scope="row" { (of(row)) } });
    }

    /// The figure that the table is about.
    pub(crate) fn main(&mut self, title: &str, of: impl Fn(&R) -> String) {
        self.column(self.head("figure", title), |row| html! { td.figure.main { (of(row)) } });
    }

    pub(crate) fn plot(&mut self, axis: Markup, of: impl Fn(&R) -> Markup) {
        self.column(html! { th.plot { (axis) } }, |row| html! { td.plot { (of(row)) } });
    }

    /// A figure that names its column where a narrow screen has no room for the head.
    pub(crate) fn figure(&mut self, title: &str, of: impl Fn(&R) -> String) {
        let head = self.head("figure", title);
        self.column(head, |row| html! { td.figure data-column=(title) { (of(row)) } });
    }

    pub(crate) fn finish(self, class: &str, row_class: impl Fn(&R) -> Option<&str>) -> Markup {
        let folds = self.rows.len() > UNFOLDED_ROWS + 5 && !self.links.has_pages();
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
