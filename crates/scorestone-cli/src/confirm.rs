//! Asking before something is removed.

use std::io::{self, IsTerminal, Write};

use scorestone_render::text::visible;

use crate::failure::{Exit, Failure, Result};

#[derive(clap::Args)]
pub(crate) struct Consent {
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

impl Consent {
    /// Asks whether to do `deed`. With nobody to ask, it takes `--yes`.
    pub(crate) fn require(&self, deed: &str) -> Result {
        if self.may_be_given() {
            return self.ask_if_attended(deed);
        }
        Err(Failure::new(Exit::Usage, format!("this would {deed}")).hint("pass --yes to go ahead"))
    }

    /// Asks whether to do `deed`. With nobody to ask, it goes ahead.
    pub(crate) fn ask_if_attended(&self, deed: &str) -> Result {
        if self.yes || !io::stdin().is_terminal() {
            return Ok(());
        }
        if ask(&format!("This will {deed}. Go ahead?"))? {
            Ok(())
        } else {
            Err(Failure::new(Exit::Failed, "nothing was removed"))
        }
    }

    /// Whether a question would be put to somebody.
    pub(crate) fn will_ask(&self) -> bool {
        !self.yes && io::stdin().is_terminal()
    }

    /// Whether there is `--yes`, or somebody to ask.
    pub(crate) fn may_be_given(&self) -> bool {
        self.yes || io::stdin().is_terminal()
    }

    /// Whether the answer to `question` is yes. With nobody to ask, only `--yes` is.
    pub(crate) fn agrees(&self, question: &str) -> Result<bool> {
        Ok(self.yes || (io::stdin().is_terminal() && ask(question)?))
    }
}

fn ask(question: &str) -> io::Result<bool> {
    write!(io::stderr(), "{} [y/N] ", visible(question))?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
