//! The password file, whose lines are `host:port:database:user:password`.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::OpenError;

/// The password of the first line that matches `login`: host, port, database and user.
pub(super) fn password(file: &Path, login: [&str; 4]) -> Result<Option<String>, OpenError> {
    let refuse = |why: &dyn std::fmt::Display| {
        OpenError::invalid(format!("the password file {}: {why}", file.display()))
    };
    let (bytes, metadata) = match fs::read(file).and_then(|bytes| Ok((bytes, fs::metadata(file)?))) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.map_err(|error| refuse(&error))?,
    };
    let text = String::from_utf8_lossy(&bytes);
    match text.trim_start_matches('\u{feff}').lines().find_map(|line| password_on(line, login)) {
        Some(_) if metadata.permissions().mode() & 0o077 != 0 => {
            Err(refuse(&"others may read it; chmod it to 600"))
        }
        password => Ok(password),
    }
}

fn password_on(mut line: &str, login: [&str; 4]) -> Option<String> {
    for wanted in login {
        let is_wildcard = line.starts_with("*:");
        if take_field(&mut line) != wanted && !is_wildcard {
            return None;
        }
    }
    Some(take_field(&mut line)).filter(|password| !password.is_empty())
}

fn take_field(line: &mut &str) -> String {
    let mut field = String::new();
    let mut rest = line.chars();
    while let Some(character) = rest.next().filter(|&character| character != ':') {
        field.push(if character == '\\' { rest.next().unwrap_or('\\') } else { character });
    }
    *line = rest.as_str();
    field
}
