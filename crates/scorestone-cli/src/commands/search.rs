//! `search`

use std::io::{self, IsTerminal, Write};

use scorestone::search::{Coverage, Hit, Part, Query, Search, SearchError, Wanted};
use scorestone::{Reference, Selection};
use scorestone_render::{HitLayout, HitWriter};

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::filter::FilterFlags;
use crate::limits::BookFlags;
use crate::output::{self, JsonListing};
use crate::print;
use crate::raw::RawFlag;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An experiment (NAME~1 is the version before), or the id of a Scorebook or Scorecard
    #[arg(value_name = "REF")]
    reference: Reference,
    /// A regular expression as in ripgrep, which is tried on each line. Put -- before one that starts with -
    pattern: String,
    /// The pattern is plain text
    #[arg(short = 'F', long)]
    fixed_strings: bool,
    /// Upper and lower case are alike
    #[arg(short, long)]
    ignore_case: bool,
    /// Show N lines before and after each match
    #[arg(short = 'C', long = "context", value_name = "N", default_value_t = 0, hide_default_value = true)]
    around: usize,
    /// Show N lines before it
    #[arg(short = 'B', long, value_name = "N")]
    before_context: Option<usize>,
    /// Show N lines after it
    #[arg(short = 'A', long, value_name = "N")]
    after_context: Option<usize>,
    /// Show no matches, only how many Attempts have one
    #[arg(short, long)]
    count: bool,
    /// Show the first N matches, and count to the end
    #[arg(long, value_name = "N", conflicts_with = "count")]
    limit: Option<u64>,
    #[command(flatten)]
    raw: RawFlag,
    #[command(flatten)]
    scope: ScopeFlags,
    #[command(flatten)]
    filter: FilterFlags,
    #[command(flatten)]
    limits: BookFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Where to search (by default, all of every Message)")]
struct ScopeFlags {
    /// Only Messages of this role, such as assistant
    #[arg(long)]
    role: Vec<String>,
    /// Only what was said, and any other parts that are named
    #[arg(long)]
    text: bool,
    /// Only the model's reasoning, likewise
    #[arg(long)]
    reasoning: bool,
    /// Only the names and arguments of tool calls, likewise
    #[arg(long)]
    tool_calls: bool,
    /// Only what tools answered, likewise
    #[arg(long)]
    tool_results: bool,
    /// Also the Attachments
    #[arg(long)]
    attachments: bool,
}

impl Args {
    fn query(&self) -> Query {
        let scope = &self.scope;
        let parts = [
            (scope.text, Part::Text),
            (scope.reasoning, Part::Reasoning),
            (scope.tool_calls, Part::ToolCall),
            (scope.tool_results, Part::ToolResult),
        ];
        let mut query = Query::new(&self.pattern);
        query.fixed = self.fixed_strings;
        query.ignore_case = self.ignore_case;
        query.before = self.before_context.unwrap_or(self.around);
        query.after = self.after_context.unwrap_or(self.around);
        query.roles = scope.role.clone();
        query.parts = parts.into_iter().filter(|(is_asked, _)| *is_asked).map(|(_, part)| part).collect();
        query.attachments = scope.attachments;
        query.limit = if self.count { Some(0) } else { self.limit };
        query
    }
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let query = args.query();
    let search = Search::new(&query)?;
    let book = args.limits.read(&args.raw.apply(context.existing_room()?), &args.reference)?;
    let selection = Selection::new(&book, &args.filter.into())?;
    book.summary().review.iter().flat_map(scorestone_render::review_notes).for_each(output::note);
    print::stream(|out| {
        if context.json {
            let mut listing = JsonListing::new(out, "matches");
            let coverage = each_hit(&search, &selection, |hit| listing.push(hit))?;
            return Ok(listing.finish(&coverage)?);
        }
        let is_watched = io::stdout().is_terminal();
        let layout = if is_watched { HitLayout::Headings } else { HitLayout::Prefixes };
        let mut writer = HitWriter::new(print::screen(), layout, query.before + query.after > 0);
        let coverage = each_hit(&search, &selection, |hit| {
            writer.hit(out, hit)?;
            if is_watched { out.flush() } else { Ok(()) }
        })?;
        let gap = if writer.is_empty() { "" } else { "\n" };
        Ok(write!(out, "{gap}{}", scorestone_render::coverage(&coverage, print::screen()))?)
    })
}

fn each_hit(
    search: &Search,
    selection: &Selection,
    mut write: impl FnMut(&Hit<'_>) -> io::Result<()>,
) -> Result<Coverage> {
    search.run(selection, |hit| Ok(write(&hit).map(|()| Wanted::Hits)?))
}

impl From<SearchError> for Failure {
    fn from(error: SearchError) -> Self {
        match error {
            SearchError::Ledger(error) => error.into(),
            SearchError::Pattern(_) => Self::bare(&error).hint("-F takes the pattern as plain text"),
            _ => Self::bare(&error),
        }
    }
}
