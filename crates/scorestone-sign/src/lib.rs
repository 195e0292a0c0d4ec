//! Signs a version of an experiment with an OpenSSH key, and checks who signed one.
//!
//! ```no_run
//! use scorestone::{Ledger, Reference};
//! use scorestone_sign::{Key, Signers};
//!
//! let room = Ledger::open("scorestone.db")?.room("default")?;
//! let board: Reference = "board".parse()?;
//! scorestone_sign::sign(&room, &board, &Key::read("keeper".as_ref(), || Ok(None))?)?;
//!
//! let verified = scorestone_sign::verify(&room, &board, &Signers::read("allowed_signers".as_ref())?)?;
//! verified.accepted()?;
//! # Ok::<(), scorestone_sign::Error>(())
//! ```

mod check;
mod error;
mod key;
mod pattern;
mod sign;
mod signature;
mod signers;
mod statement;
mod verify;

pub use check::Checked;
pub use error::{Error, Rejection, Result};
pub use key::Key;
pub use sign::{Signed, sign};
pub use signature::{Signature, signatures};
pub use signers::Signers;
pub use statement::{NAMESPACE, Statement};
pub use verify::{SignedVerification, verify};
