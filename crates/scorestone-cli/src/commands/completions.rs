use std::io::Write;

use clap_complete::Shell;

use crate::failure::Result;
use crate::print;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The shell
    shell: Shell,
}

pub(crate) fn run(args: Args, mut command: clap::Command) -> Result {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "scorestone", &mut script);
    print::stream(|out| Ok(out.write_all(&script)?))
}
