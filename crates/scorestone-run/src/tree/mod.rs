//! Folders of any depth. Nothing here recurses into them, follows a link or keeps a file open for each level,
//! so a candidate can exhaust neither the stack nor the files, and no path gets too long.

mod copy;
mod remove;
mod walk;

pub(crate) use self::copy::{copy, copy_except, create_file};
pub(crate) use self::remove::{remove, remove_at};
pub(crate) use self::walk::{Cursor, Walk, open_file};
