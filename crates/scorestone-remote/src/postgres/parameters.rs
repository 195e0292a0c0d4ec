//! libpq's parameters, from a URL and from the environment. One that bears on safety is never ignored.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::OpenError;
use crate::url::{Url, Variables};

/// The parameters that the driver parses itself, each with its variable.
const FOR_DRIVER: [(&str, Option<&str>); 9] = [
    ("user", Some("PGUSER")),
    ("dbname", Some("PGDATABASE")),
    ("options", Some("PGOPTIONS")),
    ("application_name", Some("PGAPPNAME")),
    ("channel_binding", Some("PGCHANNELBINDING")),
    ("sslnegotiation", Some("PGSSLNEGOTIATION")),
    ("keepalives", None),
    ("keepalives_idle", None),
    ("keepalives_interval", None),
];

const FOR_US: [(&str, Option<&str>); 21] = [
    ("host", Some("PGHOST")),
    ("hostaddr", Some("PGHOSTADDR")),
    ("port", Some("PGPORT")),
    ("password", Some("PGPASSWORD")),
    ("passfile", Some("PGPASSFILE")),
    ("require_auth", Some("PGREQUIREAUTH")),
    ("connect_timeout", Some("PGCONNECT_TIMEOUT")),
    ("target_session_attrs", Some("PGTARGETSESSIONATTRS")),
    ("sslmode", Some("PGSSLMODE")),
    ("sslrootcert", Some("PGSSLROOTCERT")),
    ("sslcrl", Some("PGSSLCRL")),
    ("sslcert", Some("PGSSLCERT")),
    ("sslkey", Some("PGSSLKEY")),
    ("sslcertmode", Some("PGSSLCERTMODE")),
    ("sslsni", Some("PGSSLSNI")),
    ("ssl_min_protocol_version", Some("PGSSLMINPROTOCOLVERSION")),
    ("ssl_max_protocol_version", Some("PGSSLMAXPROTOCOLVERSION")),
    ("gssencmode", Some("PGGSSENCMODE")),
    ("min_protocol_version", Some("PGMINPROTOCOLVERSION")),
    ("schema", None),
    ("timeout", None),
];

/// To ignore one of these would reach another server than was meant, or check it less.
const UNSUPPORTED: [(&str, &str); 3] =
    [("service", "PGSERVICE"), ("sslcrldir", "PGSSLCRLDIR"), ("requirepeer", "PGREQUIREPEER")];

/// The value of each parameter that has one.
pub(super) struct Parameters {
    values: BTreeMap<String, String>,
    home: Option<PathBuf>,
}

impl Parameters {
    pub(super) fn of(url: &Url, variables: Variables<'_>) -> Result<Self, OpenError> {
        for (name, variable) in UNSUPPORTED {
            if url.parameters.contains_key(name) || variables(variable).is_some() {
                return Err(OpenError::invalid(format!("{name} ({variable}) is set, and is not supported")));
            }
        }
        let known = || FOR_DRIVER.into_iter().chain(FOR_US);
        url.allow_only(&known().map(|(name, _)| name).collect::<Vec<_>>())?;
        let requires_tls = variables("PGREQUIRESSL").is_some_and(|value| value.starts_with('1'));
        let from_old_variable = requires_tls.then(|| ("sslmode", "require".to_owned()));
        let from_variables = known().filter_map(|(name, variable)| Some((name, variables(variable?)?)));
        let (hosts, ports): (Vec<_>, Vec<_>) = url.hosts.iter().cloned().unzip();
        let from_url = [
            ("user", url.user.clone()),
            ("password", url.password.clone()),
            ("host", hosts.join(",")),
            ("port", ports.join(",")),
            ("dbname", url.path.clone()),
        ];
        // A later value takes the place of an earlier one.
        let values = from_old_variable.into_iter().chain(from_variables).chain(from_url);
        let values = values.map(|(name, value)| (name.into(), value)).chain(url.parameters.clone());
        let values = values
            .filter(|(name, value)| !value.is_empty() && (name != "port" || value.contains(|c| c != ',')));
        let parameters = Self { values: values.collect(), home: variables("HOME").map(PathBuf::from) };
        // There is no Kerberos, and the driver speaks one version of the protocol.
        parameters.choice("gssencmode", &[("disable", ()), ("prefer", ())])?;
        parameters.choice("min_protocol_version", &[("3.0", ())])?;
        Ok(parameters)
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    /// What the parameter's value stands for, if it has one. Any value but these is refused.
    pub(super) fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>, OpenError> {
        let Some(value) = self.get(name) else { return Ok(None) };
        if let Some((_, meaning)) = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(value)) {
            return Ok(Some(*meaning));
        }
        let variable = FOR_US.iter().find(|(known, _)| *known == name).and_then(|(_, variable)| *variable);
        let words: Vec<&str> = choices.iter().map(|(word, _)| *word).collect();
        Err(OpenError::invalid(format!(
            "{name} must be one of: {}; it is set in the URL or by {}",
            words.join(", "),
            variable.unwrap_or("its variable")
        )))
    }

    /// The file that a parameter names, or else `default` in the home folder if it is there.
    pub(super) fn file(&self, name: &str, default: &str) -> Option<PathBuf> {
        let default = || Some(self.home.as_ref()?.join(default)).filter(|file| file.exists());
        self.get(name).map(PathBuf::from).or_else(default)
    }

    pub(super) fn list(&self, name: &str) -> Vec<&str> {
        self.get(name).unwrap_or("").split(',').map(str::trim).collect()
    }

    pub(super) fn for_driver(&self) -> impl Iterator<Item = (&str, &str)> {
        FOR_DRIVER.into_iter().filter_map(|(name, _)| Some((name, self.get(name)?)))
    }
}
