//! Why a command failed, what to try next, and the exit code that says so.

use scorestone::{Error, ErrorKind};

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub(crate) struct Failure {
    code: u8,
    message: String,
}

impl Failure {
    /// Prints it, and returns the exit code.
    pub(crate) fn report(&self) -> u8 {
        eprintln!("error: {}", self.message);
        self.code
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let code = match error.kind() {
            ErrorKind::Failed => 1,
            ErrorKind::Usage => 2,
            ErrorKind::NotFound => 3,
            ErrorKind::Refused => 4,
            ErrorKind::Corrupt => 5,
        };
        Self { code, message: error.to_string() }
    }
}
