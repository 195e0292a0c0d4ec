//! Results as text, Markdown and HTML. Every view is returned, or goes to a given writer: nothing is printed.

mod axis;
mod cost;
pub mod numbers;
mod page;
mod report;
mod score;
mod screen;
pub mod style;
mod table;
pub mod text;
pub mod viewer;
mod views;

pub use page::{DEFAULT_ROWS, Medium};
pub use report::report;
pub use screen::Screen;
pub use table::Table;
pub use views::agreement::agreement;
pub use views::attempt::AttemptView;
pub use views::change::change;
pub use views::checked::checked;
pub use views::comparison::{comparison, readable_pairs};
pub use views::correction::{correction, log_entry};
pub use views::details::{DEFAULT_CHECKS, details};
pub use views::groups::groups;
pub use views::hardest::environments;
pub use views::history::history;
pub use views::import::import_warnings;
pub use views::outcome::outcome;
pub use views::power::power;
pub use views::reviewed::review_notes;
pub use views::search::{HitLayout, HitWriter, coverage};
pub use views::shared::{shared_evidence, sharers};
pub use views::summary::{summary, summary_html};
pub use views::transcript::TranscriptWriter;
