//! The local viewer. It serves the pages of [`scorestone_render::viewer`] on loopback, to one person's browser,
//! or writes them to a folder.
//!
//! ```
//! use scorestone_web::{Options, Server};
//!
//! let room = scorestone::Ledger::in_memory()?.room("default")?;
//! let server = Server::start(&room, Options::default())?;
//! assert!(server.url().starts_with("http://127.0.0.1:"));
//! server.stop();
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod folder;
mod guard;
mod response;
mod routes;
mod server;
mod work;

pub use folder::{Written, write_site};
pub use server::{Options, Server};
