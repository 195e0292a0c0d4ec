use serde_json::json;

use crate::confirm::Consent;
use crate::context::Context;
use crate::failure::Result;
use crate::print;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Also let `gc` delete the payloads that only other copies of the ledger use
    #[arg(long)]
    discard_others: bool,
    #[command(flatten)]
    consent: Consent,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let room = context.existing_room()?;
    let former_owner = room.artifact_owner()?;
    let owned = former_owner.as_ref().map(|owner| format!(", last owned by {owner}")).unwrap_or_default();
    let lost = if args.discard_others { "that this one does not keep" } else { "that this one removes" };
    args.consent.require(&format!(
        "take over the artifact store{owned}: any other copy of the ledger that uses it can then only read, and \
         loses the payloads {lost}"
    ))?;
    let changed = room.take_over_artifacts(args.discard_others)?;
    if context.json {
        return print::json(&json!({ "changed": changed, "former_owner": former_owner }));
    }
    let owns = if changed { "now owns" } else { "already owns" };
    print::sentences(&[format!("{} {owns} its artifact store.", context.ledger)])
}
