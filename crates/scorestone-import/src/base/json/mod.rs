//! JSON as Python and JavaScript write it, `NaN` included, read without building trees.

mod rows;
mod scanner;
mod spelling;
#[cfg(test)]
mod tests;
mod value;
mod width;

pub(crate) use rows::{RowText, each_line, each_member, within};
pub(crate) use scanner::{FileScanner, Scanner, has_keys, key_paths, open_text, read_file};
pub(crate) use spelling::{compact, mend_surrogates};
pub(crate) use value::{Json, Object, canonical_object, object_of, push_field, quoted};
