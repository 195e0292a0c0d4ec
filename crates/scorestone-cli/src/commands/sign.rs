use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use scorestone::Reference;
use scorestone_render::numbers::{count, grouped};
use scorestone_render::text::visible;
use scorestone_sign::{Error, Key, Signed};

use crate::context::Context;
use crate::failure::Result;
use crate::limits::Ceilings;
use crate::print;
use crate::progress::Progress;
use crate::signing::explain;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An experiment, NAME~N for an earlier version, or a version's id
    #[arg(value_name = "REF")]
    reference: Reference,
    /// An OpenSSH private key: Ed25519, ECDSA or RSA. Its passphrase is asked for at the terminal
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    #[command(flatten)]
    ceilings: Ceilings,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let room = args.ceilings.apply(context.existing_room()?);
    let explain = |error| match error {
        Error::Unsound(cause) => {
            let failure = explain(error, &room, &args.reference).about("nothing was signed");
            super::verify::name_causes(failure, cause, &room, Some(&args.reference))
        }
        _ => explain(error, &room, &args.reference),
    };
    let key = Key::read(&args.key, || ask_passphrase(&args.key)).map_err(explain)?;
    let signed =
        Progress::during("verifying", &room, |room| scorestone_sign::sign(room, &args.reference, &key));
    let signed = signed.map_err(explain)?;
    if context.json { print::json(&signed) } else { print::sentences(&account(&signed)) }
}

fn ask_passphrase(key: &Path) -> io::Result<Option<String>> {
    let terminal = [console::Term::stderr(), console::Term::stdout()].into_iter().find(|it| it.is_term());
    let Some(terminal) = terminal.filter(|_| io::stdin().is_terminal()) else { return Ok(None) };
    terminal.write_str(&format!("Passphrase for {}: ", visible(&key.to_string_lossy())))?;
    terminal.read_secure_line().map(Some)
}

fn account(Signed { statement, signature, .. }: &Signed) -> Vec<String> {
    let mut lines = vec![
        format!("Signed {} as \"{}\" at {}.", statement.version, statement.experiment, statement.time),
        format!("Key: {}", signature.key.as_deref().unwrap_or_default()),
    ];
    let pieces = count(statement.evidence_pieces, "payload");
    lines.push(match statement.evidence_withheld {
        0 => format!("The signature covers all records, and {pieces} of evidence."),
        withheld => format!(
            "The signature covers all records. Of {pieces} of evidence it covers only the ids of the {} withheld here.",
            grouped(withheld)
        ),
    });
    lines
}
