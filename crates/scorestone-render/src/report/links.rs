//! Where the names in a section lead. In the report they lead nowhere; the viewer has a page for each.

/// Each gives the target of a link, if there is one.
pub(crate) trait Links {
    fn candidate(&self, _label: &str) -> Option<String> {
        None
    }

    fn environment(&self, _name: &str) -> Option<String> {
        None
    }

    fn disagreements(&self, _a: &str, _b: &str) -> Option<String> {
        None
    }

    fn failed_check(&self, _name: &str) -> Option<String> {
        None
    }

    /// The table in the order of the column with this title.
    fn sorting(&self, _title: &str) -> Option<Sorting> {
        None
    }

    /// Whether a long table comes in pages, and so is not folded.
    fn has_pages(&self) -> bool {
        false
    }
}

pub(crate) struct Sorting {
    pub(crate) href: String,
    /// `ascending` or `descending`, if the table is in this column's order already.
    pub(crate) now: Option<&'static str>,
}

pub(crate) struct Unlinked;

impl Links for Unlinked {}
