//! `target_session_attrs`: which of several servers will do.

use scorestone::Result;

use super::connection::Connection;
use super::parameters::Parameters;
use super::schema::number;
use crate::OpenError;

const IS_STANDBY: &str = "pg_catalog.pg_is_in_recovery()";
const IS_READ_ONLY: &str = "pg_catalog.current_setting('transaction_read_only') = 'on'";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    Any,
    ReadWrite,
    ReadOnly,
    Primary,
    Standby,
    PreferStandby,
}

impl Target {
    pub(super) fn new(parameters: &Parameters) -> Result<Self, OpenError> {
        let choices = [
            ("any", Self::Any),
            ("read-write", Self::ReadWrite),
            ("read-only", Self::ReadOnly),
            ("primary", Self::Primary),
            ("standby", Self::Standby),
            ("prefer-standby", Self::PreferStandby),
        ];
        Ok(parameters.choice("target_session_attrs", &choices)?.unwrap_or(Self::Any))
    }

    /// What to settle for, in a second round of the servers.
    pub(super) fn fallback(self) -> Option<Self> {
        (self == Self::PreferStandby).then_some(Self::Any)
    }

    /// Why this server will not do, if it will not.
    pub(super) fn objection(self, connection: &Connection) -> Result<Option<&'static str>> {
        let (condition, wanted, objection) = match self {
            Self::Any => return Ok(None),
            Self::ReadWrite => (IS_READ_ONLY, false, "the session is read-only"),
            Self::ReadOnly => (IS_READ_ONLY, true, "the session is not read-only"),
            Self::Primary => (IS_STANDBY, false, "the server is a standby"),
            Self::Standby | Self::PreferStandby => (IS_STANDBY, true, "the server is not a standby"),
        };
        let holds = number(connection, format!("SELECT ({condition})::integer::bigint"))? == 1;
        Ok((holds != wanted).then_some(objection))
    }
}
