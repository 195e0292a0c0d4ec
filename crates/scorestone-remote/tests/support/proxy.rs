//! A loopback proxy that counts round trips and bytes, and can stall or cut its connections.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

/// While counting, answers are held this long, so that all that is sent without waiting is seen before them.
const DELAY: Duration = Duration::from_millis(25);

#[derive(Default)]
struct State {
    is_counting: bool,
    is_stalled: bool,
    /// How many answers the latest request had waited for, plus one; and the same of the last one answered.
    asked: u64,
    answered: u64,
    answer_bytes: usize,
    clients: Vec<TcpStream>,
}

#[derive(Clone)]
pub(crate) struct Proxy {
    pub(crate) port: u16,
    state: Arc<Mutex<State>>,
}

impl Proxy {
    /// A proxy for the server of a URL that has a port.
    pub(crate) fn before(url: &str) -> io::Result<Self> {
        let server = reqwest::Url::parse(url).map_err(io::Error::other)?.socket_addrs(|| Some(5432))?;
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let proxy = Self { port: listener.local_addr()?.port(), state: Arc::default() };
        let serving = proxy.clone();
        thread::spawn(move || {
            listener
                .incoming()
                .try_for_each(|client| serving.relay(client?, TcpStream::connect(&server[..])?))
        });
        Ok(proxy)
    }

    /// The same ledger, reached through the proxy.
    pub(crate) fn ledger(&self, url: &str) -> String {
        format!("{url}{}hostaddr=127.0.0.1&port={}", if url.contains('?') { '&' } else { '?' }, self.port)
    }

    /// How many answers `work` waited for, one after another.
    pub(crate) fn round_trips(&self, work: impl FnOnce()) -> u64 {
        thread::sleep(2 * DELAY);
        self.state().is_counting = true;
        let before = self.state().answered;
        work();
        let mut state = self.state();
        state.is_counting = false;
        state.answered - before
    }

    pub(crate) fn answer_bytes(&self, work: impl FnOnce()) -> usize {
        let before = self.state().answer_bytes;
        work();
        self.state().answer_bytes - before
    }

    /// While stalled, it passes no request on.
    pub(crate) fn stall(&self, is_stalled: bool) {
        self.state().is_stalled = is_stalled;
    }

    pub(crate) fn cut(&self) {
        self.state().clients.drain(..).for_each(|client| drop(client.shutdown(Shutdown::Both)));
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn relay(&self, client: TcpStream, server: TcpStream) -> io::Result<()> {
        client.set_nodelay(true)?;
        server.set_nodelay(true)?;
        self.state().clients.push(client.try_clone()?);
        let (proxy, from, mut to) = (self.clone(), client.try_clone()?, server.try_clone()?);
        thread::spawn(move || {
            let _ = chunks(from).try_for_each(|chunk| {
                let mut state = proxy.state();
                state.asked = state.answered + 1;
                let is_stalled = state.is_stalled;
                drop(state);
                if is_stalled { Ok(()) } else { to.write_all(&chunk) }
            });
            to.shutdown(Shutdown::Both)
        });
        let (proxy, (hold, held)) = (self.clone(), mpsc::channel());
        thread::spawn(move || {
            chunks(server).try_for_each(|chunk| {
                let state = proxy.state();
                hold.send((Instant::now() + DELAY * u32::from(state.is_counting), state.asked, chunk))
            })
        });
        let (proxy, mut to) = (self.clone(), client);
        thread::spawn(move || {
            let _ = held.iter().try_for_each(|(due, asked, chunk): (Instant, u64, Vec<u8>)| {
                thread::sleep(due.saturating_duration_since(Instant::now()));
                let mut state = proxy.state();
                (state.answered, state.answer_bytes) = (asked, state.answer_bytes + chunk.len());
                drop(state);
                to.write_all(&chunk)
            });
            to.shutdown(Shutdown::Both)
        });
        Ok(())
    }
}

fn chunks(mut stream: TcpStream) -> impl Iterator<Item = Vec<u8>> {
    let mut buffer = vec![0; 1 << 16];
    std::iter::from_fn(move || {
        stream.read(&mut buffer).ok().filter(|&read| read > 0).map(|read| buffer[..read].into())
    })
}
