use std::path::PathBuf;

use scorestone::Reference;
use scorestone_render::numbers::count;
use scorestone_render::text::shell_word;
use scorestone_sign::{NAMESPACE, Signature};

use crate::context::Context;
use crate::failure::Result;
use crate::limits::Ceilings;
use crate::print;
use crate::signing::explain;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An experiment, NAME~N for an earlier version, or a version's id
    #[arg(value_name = "REF")]
    reference: Reference,
    /// Write each statement and its signature into this folder, for `ssh-keygen -Y verify`
    #[arg(long, value_name = "DIR")]
    export: Option<PathBuf>,
    #[command(flatten)]
    ceilings: Ceilings,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let room = args.ceilings.apply(context.existing_room()?);
    let explain = |error| explain(error, &room, &args.reference);
    let signatures = scorestone_sign::signatures(&room, &args.reference).map_err(explain)?;
    if signatures.is_empty() && args.export.is_some() {
        return Err(explain(scorestone_sign::Error::Unsigned));
    }
    let mut text = print::paragraphs(&[match signatures.len() {
        0 => "This version has no signature.".into(),
        some => {
            format!("{}, not checked: `verify --signers FILE` does that.", count(some as u64, "signature"))
        }
    }]);
    for signature in &signatures {
        text += &print::paragraphs(&[claim(signature)]);
        if let Some(folder) = &args.export {
            let path = signature.export(folder).map_err(explain)?.to_string_lossy().into_owned();
            let [statement, signature] =
                [path.clone(), path + ".sig"].map(|path| shell_word(&path).into_owned());
            // It is to be pasted, so it is not wrapped.
            text += &format!(
                "  ssh-keygen -Y verify -n {NAMESPACE} -f SIGNERS -I WHO -s {signature} < {statement}\n"
            );
        }
    }
    if context.json { print::json(&signatures) } else { print::text(&text) }
}

fn claim(signature: &Signature) -> String {
    match (&signature.key, signature.claim()) {
        (Some(key), Some(claim)) => {
            format!(
                "{key} is said to have signed {} as \"{}\" at {}.",
                claim.version, claim.experiment, claim.time
            )
        }
        _ => format!("The Annex {} cannot be read as a signed statement.", signature.id),
    }
}
