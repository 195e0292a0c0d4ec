//! Places for payloads outside the database.

mod access;
mod bound;
mod contract;
mod directory;
mod marks;
mod memory;
mod standing;

pub(crate) use access::{Access, Deletable, Write};
pub(crate) use bound::Artifacts;
pub use contract::ArtifactStore;
pub use directory::Directory;
pub use memory::Memory;
