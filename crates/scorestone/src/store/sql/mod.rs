//! The store for SQL databases. The schema and every query are here; a [`Database`] only runs them.

mod codes;
mod database;
mod queries;
mod rows;
mod schema;
mod statement;
mod store;
mod survey;
mod updates;
mod value;

pub use database::{Database, Session, Visitor};
pub(crate) use schema::ATTEMPTS;
pub use schema::{Column, FORMAT, INDEXES, TABLES, Table, Type, indexes_of};
#[doc(hidden)]
pub use statement::Statement;
pub use store::SqlStore;
pub use value::{Row, Value};
