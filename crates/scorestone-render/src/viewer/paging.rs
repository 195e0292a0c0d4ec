//! Long lists, a page at a time.

use std::ops::Range;

use maud::{Markup, html};

use super::address::{Address, Key};
use super::problem::{Problem, Result};
use super::visit::Visit;
use crate::numbers::{count, grouped};

pub(super) const ROWS: usize = 100;

/// The page of a list that an address asks for.
pub(super) struct Paging {
    /// From 1.
    number: u64,
    size: usize,
    total: usize,
}

impl Paging {
    pub(super) fn of(address: &Address, total: usize, size: usize) -> Result<Self> {
        let paging = Self { number: address.number(Key::Page)?, size, total };
        if paging.number > paging.pages() {
            return Err(Problem::absent(format!("this has only {}", count(paging.pages(), "page"))));
        }
        Ok(paging)
    }

    fn pages(&self) -> u64 {
        self.total.div_ceil(self.size).max(1) as u64
    }

    pub(super) fn range(&self) -> Range<usize> {
        let start = (self.number - 1) as usize * self.size;
        start..self.total.min(start + self.size)
    }

    /// Says which of the `things` are shown, and leads to the others.
    pub(super) fn pager(&self, visit: &Visit<'_>, things: &str) -> Markup {
        let Range { start, end } = self.range();
        let words = span(things, start as u64..end as u64, self.total as u64);
        pager(visit, &words, [self.number, self.pages()], |number| visit.address.numbered(Key::Page, number))
    }
}

/// `Attempts 101-200 of 445`, for `places` that count from 0.
pub(super) fn span(things: &str, places: Range<u64>, total: u64) -> String {
    format!("{things} {}-{} of {}", grouped(places.start + 1), grouped(places.end), grouped(total))
}

/// Links to the neighbours and the ends of a sequence, if it has more than one `page`. Both numbers are from 1.
pub(super) fn pager(
    visit: &Visit<'_>,
    words: &str,
    [number, last]: [u64; 2],
    page: impl Fn(u64) -> Address,
) -> Markup {
    let step = |title: &str, target: u64, rel: Option<&str>| {
        let href = Some(target).filter(|target| (1..=last).contains(target) && *target != number);
        match href.and_then(|target| visit.href(&page(target))) {
            Some(href) => html! { a.button href=(href) rel=[rel] { (title) } },
            None => html! { span.button aria-disabled="true" { (title) } },
        }
    };
    html! {
        @if last > 1 {
            nav.pager aria-label="Pages" {
                span.words { (words) }
                (step("First", 1, None))
                (step("← Previous", number - 1, Some("prev")))
                (step("Next →", number + 1, Some("next")))
                (step("Last", last, None))
            }
        }
    }
}
