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
        if self.yes || io::stdin().is_terminal() {
            return self.ask_if_attended(deed);
        }
        Err(Failure::new(Exit::Usage, format!("this would {deed}")).hint("pass --yes to go ahead"))
    }

    /// Asks whether to do `deed`. With nobody to ask, it goes ahead.
    pub(crate) fn ask_if_attended(&self, deed: &str) -> Result {
        if self.yes || !io::stdin().is_terminal() {
            return Ok(());
        }
        write!(io::stderr(), "This will {}. Go ahead? [y/N] ", visible(deed))?;
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        match answer.trim().to_lowercase().as_str() {
            "y" | "yes" => Ok(()),
            _ => Err(Failure::new(Exit::Failed, "nothing was removed")),
        }
    }
}
