use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use scorestone::{Reference, Scorebook};
use scorestone_render::numbers::{bytes, count};
use scorestone_render::text::visible;
use scorestone_render::viewer::SiteOptions;

use crate::context::Context;
use crate::failure::{Exit, Failure, Result};
use crate::limits::BookFlags;
use crate::raw::RawFlag;
use crate::{files, print};

/// How a report starts.
const DOCTYPE: &[u8] = b"<!DOCTYPE html>";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An experiment (NAME~1 is the version before), or the id of a Scorebook or Scorecard
    #[arg(value_name = "REF")]
    reference: Reference,
    /// Where to write the page; - is stdout
    #[arg(short, long, value_name = "FILE", default_value = "report.html")]
    output: PathBuf,
    /// Write the viewer's pages of this board to a folder instead, to publish them
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    site: Option<PathBuf>,
    /// With --site: include the transcripts and Attachments
    #[arg(long, requires = "site")]
    with_evidence: bool,
    /// Compare each candidate with this one
    #[arg(long, value_name = "NAME")]
    baseline: Option<String>,
    #[command(flatten)]
    raw: RawFlag,
    #[command(flatten)]
    limits: BookFlags,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let book = args.limits.read(&args.raw.apply(context.existing_room()?), &args.reference)?;
    if let Some(folder) = &args.site {
        let options = SiteOptions { with_evidence: args.with_evidence, baseline: args.baseline.as_deref() };
        return site(&book, options, folder, context);
    }
    let page = scorestone_render::report(&book, args.baseline.as_deref(), args.limits.attempt_reads())?;
    if args.output == Path::new("-") {
        return print::text(&page);
    }
    let path = args.output.display().to_string();
    save(&args.output, &page).map_err(|failure| failure.about(&path))?;
    if context.json {
        return print::json(&serde_json::json!({ "id": book.id(), "path": path, "bytes": page.len() }));
    }
    print::text(&format!("Wrote {}\n", visible(&path)))
}

fn site(book: &Scorebook, options: SiteOptions<'_>, folder: &Path, context: &Context) -> Result {
    files::survive_size_limit()?;
    let path = folder.display().to_string();
    let written = scorestone_web::write_site(book, options, folder);
    let written = written.map_err(|problem| Failure::bare(&problem).about(&path))?;
    if context.json {
        let (files, bytes) = (written.files, written.bytes);
        return print::json(
            &serde_json::json!({ "id": book.id(), "path": path, "files": files, "bytes": bytes }),
        );
    }
    let evidence = if options.with_evidence { "with" } else { "without" };
    print::sentences(&[format!(
        "Wrote {} ({}) to {path}, {evidence} transcripts and Attachments. It starts at index.html.",
        count(written.files, "file"),
        bytes(written.bytes)
    )])
}

fn save(path: &Path, page: &str) -> Result {
    if holds_other_data(path)? {
        let failure = Failure::new(Exit::Failed, "this file is not a web page, so it was not replaced");
        return Err(failure.hint("give -o a name that ends in .html"));
    }
    Ok(files::replace(path, page.as_bytes())?)
}

/// A slip of the tab key must not cost a ledger or a file of results.
fn holds_other_data(path: &Path) -> io::Result<bool> {
    if !fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() > 0) {
        return Ok(false);
    }
    let mut start = Vec::new();
    File::open(path)?.take(DOCTYPE.len() as u64).read_to_end(&mut start)?;
    let named_as_page = path.extension().is_some_and(|ending| ending == "html" || ending == "htm");
    Ok(start == b"SQLite format 3" || !(named_as_page || start == DOCTYPE))
}
