//! Places for payloads outside the database.

mod bound;
mod contract;
mod directory;
mod memory;

pub(crate) use bound::Artifacts;
pub use contract::ArtifactStore;
pub use directory::Directory;
pub use memory::Memory;
