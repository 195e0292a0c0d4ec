//! What the commands say of signatures.

use scorestone::{EvidenceCover, Reference, Room};
use scorestone_render::numbers::{count, grouped};
use scorestone_render::style;
use scorestone_sign::{Checked, Error, Rejection};

use crate::absent::no_such;
use crate::failure::Failure;
use crate::limits::Ceilings;
use crate::print;

const MOST_REJECTIONS_LISTED: usize = 10;

pub(crate) fn explain(error: Error, room: &Room, reference: &Reference) -> Failure {
    let hint = match &error {
        Error::Ledger(scorestone::Error::NotFound) => return no_such(room, reference),
        Error::Ledger(scorestone::Error::Over(_)) | Error::Unsound(scorestone::Error::Over(_)) => {
            Ceilings::HINT.into()
        }
        Error::Ledger(error) => return (*error).into(),
        Error::PassphraseNeeded(_) => "run it at a terminal, or give a key without a passphrase".into(),
        Error::Unsigned => "`scorestone sign REF --key FILE` signs it".into(),
        Error::OnlyOtherVersionSigned(id) => {
            format!("a signature covers one version; verify {id} to check that one, or sign this one")
        }
        Error::Rejected(Rejection::OtherName { .. }) => {
            "if it is the board that you want, verify it by its id, which asks for no name".into()
        }
        _ => return Failure::bare(&error),
    };
    Failure::bare(&error).hint(hint)
}

/// The accepted signatures first, so that no number of others can crowd them out.
pub(crate) fn account(signatures: &[Checked]) -> String {
    let screen = print::screen();
    let mut text = String::new();
    let mut rejections = Vec::new();
    for checked in signatures {
        match (&checked.verdict, &checked.signed) {
            (Ok(cover), Some((signer, statement))) => {
                let (name, time) = (&statement.experiment, statement.time);
                text += &screen
                    .paragraph(style::GOOD.bold(), &format!("Signed by {signer} as \"{name}\" at {time}"));
                text += &print::paragraphs(&[
                    format!("Key: {}", checked.key.as_deref().unwrap_or_default()),
                    format!("The records match the signed digest. {}", covered(cover)),
                ]);
            }
            (Err(rejection), _) => rejections.push(rejection),
            (Ok(_), None) => {}
        }
    }
    rejections.sort_by(|left, right| right.cmp(left));
    for rejection in rejections.iter().take(MOST_REJECTIONS_LISTED) {
        text += &screen.paragraph(style::CAUTION, &format!("Not accepted: {rejection}"));
    }
    if rejections.len() > MOST_REJECTIONS_LISTED {
        text += &format!("… and {} more, which --json lists\n", rejections.len() - MOST_REJECTIONS_LISTED);
    }
    text
}

fn covered(&EvidenceCover { checked, withheld, unsigned, .. }: &EvidenceCover) -> String {
    match (checked, withheld, unsigned) {
        (0, 0, 0) => "There is no evidence.".into(),
        (_, 0, 0) => "So does all the evidence.".into(),
        (0, _, 0) => "The evidence is withheld, so its digest cannot be checked.".into(),
        _ => {
            let mut parts = vec![format!("{} matched", grouped(checked))];
            if withheld > 0 {
                parts.push(format!("{} withheld and not checked", grouped(withheld)));
            }
            if unsigned > 0 {
                parts.push(format!("{} withheld at signing, and checked by id alone", grouped(unsigned)));
            }
            format!(
                "Of {} of evidence: {}.",
                count(checked + withheld + unsigned, "payload"),
                parts.join("; ")
            )
        }
    }
}
