//! `view`

use std::io::ErrorKind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use scorestone::Reference;
use scorestone_web::{Options, Server};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::absent::no_such;
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::{output, print};

/// How often it looks whether it was told to stop.
const POLL: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The experiment, version or id to open first [default: the list of experiments]
    #[arg(value_name = "REF")]
    reference: Option<Reference>,
    /// The port on 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the address, and open no browser
    #[arg(long)]
    no_open: bool,
    /// Offer no way to overrule, exclude, tag or retract
    #[arg(long)]
    read_only: bool,
    /// Who makes the Assessments [default: your user name]
    #[arg(long, value_name = "NAME", conflicts_with = "read_only")]
    author: Option<String>,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let Args { reference, port, no_open, read_only, author } = args;
    let room = context.existing_room()?;
    let is_stopped = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        // A second signal does not wait for a long read to end.
        signal_hook::flag::register_conditional_default(signal, is_stopped.clone())?;
        signal_hook::flag::register(signal, is_stopped.clone())?;
    }
    let options = Options { board: reference.clone(), port: port.unwrap_or(0), read_only, author };
    let server = Server::start(&room, options).map_err(|error| match (error.kind(), &reference, port) {
        (ErrorKind::NotFound, Some(reference), _) => no_such(&room, reference),
        (ErrorKind::AddrInUse | ErrorKind::PermissionDenied, _, Some(port)) => {
            Failure::from(error).about(format!("port {port}")).hint("without --port it takes a free one")
        }
        _ => error.into(),
    })?;
    if context.json {
        print::text(&format!("{}\n", serde_json::json!({ "url": server.url() })))?;
    } else {
        print::text(&format!("{}\n", server.url()))?;
        output::note("the viewer runs until Ctrl-C");
    }
    if !no_open && let Err(error) = server.open_browser() {
        output::note(format!("no browser could be opened ({error}); open that address in one"));
    }
    while !is_stopped.load(Relaxed) {
        std::thread::sleep(POLL);
    }
    server.stop();
    Ok(())
}
