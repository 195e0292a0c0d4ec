//! The listener, and the thread that serves it.

use std::io::{self, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use scorestone::{Reference, Room};
use scorestone_render::viewer::{Address, Viewer, forwarding_page};
use tempfile::NamedTempFile;
use tokio::sync::Notify;

use crate::guard::Guard;
use crate::routes::Routes;
use crate::work;

/// The wait after a connection could not be taken, as when the process is out of descriptors.
const PAUSE: Duration = Duration::from_millis(50);

/// How to serve a Room.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The board to open first. Without one, that is the list of experiments.
    pub board: Option<Reference>,
    /// The port on 127.0.0.1; 0 takes a free one.
    pub port: u16,
    /// Whether to refuse Assessments.
    pub read_only: bool,
    /// Whose Assessments they are; this process's user's if `None`.
    pub author: Option<String>,
}

/// A running viewer. It serves until it is [stopped](Self::stop) or the process ends, even if this is dropped.
pub struct Server {
    url: String,
    shared: Arc<Shared>,
    thread: JoinHandle<()>,
}

#[derive(Default)]
struct Shared {
    stop: Notify,
    /// The file that a browser was sent to, which lasts as long as the server.
    forwarding: Mutex<Option<NamedTempFile>>,
}

impl Server {
    /// Listens on 127.0.0.1, and serves from another thread. A board that the Room lacks is
    /// [`NotFound`](io::ErrorKind::NotFound).
    pub fn start(room: &Room, options: Options) -> io::Result<Self> {
        let first_page = first_page(room, options.board.as_ref())?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, options.port))?;
        listener.set_nonblocking(true)?;
        let guard = Guard::new(listener.local_addr()?.port());
        let url = guard.url();
        let shared = Arc::new(Shared::default());
        let viewer = Viewer::new(room);
        let viewer = if options.read_only { viewer } else { viewer.reviewing(options.author) };
        let runtime = work::main_runtime()?;
        let boards = work::board_runtime()?;
        let routes = Arc::new(Routes { guard, viewer, first_page, boards: boards.handle().clone() });

        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        let signals = shared.clone();
        let thread = thread::Builder::new().name("scorestone-view".into()).spawn(move || {
            runtime.spawn(accept(listener, routes.clone()));
            runtime.block_on(signals.stop.notified());
            // A PostgreSQL ledger has a runtime of its own, which cannot be dropped inside this one.
            drop(runtime);
            drop(boards);
            drop(routes);
        })?;
        Ok(Self { url, shared, thread })
    }

    /// The address to open. Its token lets anyone on this machine in.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Opens the user's browser, through a file that only they can read: every user can see a command's arguments.
    pub fn open_browser(&self) -> io::Result<()> {
        let mut file = tempfile::Builder::new().prefix("scorestone-view-").suffix(".html").tempfile()?;
        file.write_all(forwarding_page(&self.url).as_bytes())?;
        let opened = open::that_detached(file.path());
        *self.shared.forwarding.lock().unwrap_or_else(PoisonError::into_inner) = Some(file);
        opened
    }

    /// Closes the port, interrupts the pages in progress, and waits for them to end.
    pub fn stop(self) {
        self.shared.stop.notify_one();
        self.shared.forwarding.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Err(panic) = self.thread.join() {
            std::panic::resume_unwind(panic);
        }
    }
}

/// An experiment whose first run is still going has no board yet, so the list shows its progress.
fn first_page(room: &Room, board: Option<&Reference>) -> io::Result<Address> {
    let Some(reference) = board else { return Ok(Address::first(None)) };
    if room.has_board(reference)? {
        return Ok(Address::first(board));
    }
    let is_awaited = room.experiments()?.into_iter().any(|listed| *reference == listed.name.into());
    if is_awaited { Ok(Address::first(None)) } else { Err(io::ErrorKind::NotFound.into()) }
}

async fn accept(listener: tokio::net::TcpListener, routes: Arc<Routes>) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(PAUSE).await;
            continue;
        };
        let routes = routes.clone();
        let service = service_fn(move |request| routes.clone().answer(request));
        // With a timer, a connection that sends no request is closed.
        let connection =
            http1::Builder::new().timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), service);
        tokio::spawn(connection);
    }
}
