//! A URL, completed from the environment as libpq would complete it.

use std::path::Path;
use std::time::Duration;

use tokio_postgres::Config;

use super::login::Methods;
use super::parameters::Parameters;
use super::passfile;
use super::target::Target;
use super::tls::Tls;
use crate::OpenError;
use crate::error::root_cause;
use crate::url::{Url, Variables, seconds};

const DEFAULT_SCHEMA: &str = "scorestone";
const DEFAULT_PORT: &str = "5432";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Where servers keep their sockets: Debian and Red Hat, then PostgreSQL's own default.
const SOCKET_FOLDERS: [&str; 2] = ["/var/run/postgresql", "/tmp"];

pub(super) struct Settings {
    /// The servers to try, in order.
    pub(super) hosts: Vec<Config>,
    pub(super) target: Target,
    pub(super) tls: Tls,
    pub(super) methods: Methods,
    /// A name that needs no escaping.
    pub(super) schema: String,
    pub(super) connect_timeout: Duration,
    pub(super) timeout: Duration,
}

impl Parameters {
    fn hosts(&self) -> Result<Vec<Config>, OpenError> {
        let lists = ["host", "hostaddr", "port"].map(|name| self.list(name));
        let count = lists[0].len().max(lists[1].len());
        if lists.iter().any(|list| list.len() != 1 && list.len() != count) {
            return Err(OpenError::invalid("host, hostaddr and port list different numbers of servers"));
        }
        (0..count).map(|index| self.host(lists.each_ref().map(|list| list[index % list.len()]))).collect()
    }

    fn host(&self, [host, address, port]: [&str; 3]) -> Result<Config, OpenError> {
        let port = if port.is_empty() { DEFAULT_PORT } else { port };
        let has_socket = |folder: &&str| Path::new(folder).join(format!(".s.PGSQL.{port}")).exists();
        let host = [host, address].into_iter().find(|host| !host.is_empty());
        let host = host.or_else(|| SOCKET_FOLDERS.into_iter().find(has_socket)).unwrap_or("localhost");
        let system_user = whoami::username().unwrap_or_default();
        let user = self.get("user").unwrap_or(&system_user);

        // Probes keep an idle connection known to routers, and notice a server that has vanished.
        let defaults =
            [("application_name", "scorestone"), ("keepalives_idle", "30"), ("keepalives_interval", "10")];
        let place = [("host", host), ("hostaddr", address), ("port", port), ("user", user)];
        let pairs =
            defaults.into_iter().chain(self.for_driver()).chain(place).filter(|(_, value)| !value.is_empty());
        let quote = |(name, value): (&str, &str)| {
            format!("{name}='{}' ", value.replace('\\', r"\\").replace('\'', r"\'"))
        };
        let config = pairs.map(quote).collect::<String>().parse::<Config>();
        let mut config = config.map_err(|error| OpenError::invalid(root_cause(&error)))?;

        let host = if SOCKET_FOLDERS.contains(&host) { "localhost" } else { host };
        let login = [host, port, self.get("dbname").unwrap_or(user), user];
        let password = match (self.get("password"), self.file("passfile", ".pgpass")) {
            (None, Some(file)) => passfile::password(&file, login)?,
            (password, _) => password.map(String::from),
        };
        if let Some(password) = password {
            config.password(password);
        }
        Ok(config)
    }
}

impl Settings {
    pub(super) fn new(url: &str, variables: Variables<'_>) -> Result<Self, OpenError> {
        let url = Url::parse(url)?;
        let parameters = Parameters::of(&url, variables)?;
        let timeout = url.timeout(variables)?;
        let schema = parameters.get("schema").unwrap_or(DEFAULT_SCHEMA);
        if schema.len() > 63 || !schema.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_')) {
            return Err(OpenError::invalid(
                "schema must be at most 63 lower-case letters, digits and underscores",
            ));
        }
        let connect_timeout = match parameters.get("connect_timeout") {
            None => CONNECT_TIMEOUT.min(timeout),
            // To libpq it means no limit.
            Some("0") => timeout,
            Some(given) => seconds("connect_timeout", given)?,
        };
        let hosts = parameters.hosts()?;
        Ok(Self {
            hosts,
            target: Target::new(&parameters)?,
            tls: Tls::new(&parameters)?,
            methods: Methods::new(&parameters)?,
            schema: schema.into(),
            connect_timeout,
            timeout,
        })
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    fn logins(url: &str, variables: &[(&str, &str)]) -> Result<Vec<String>, OpenError> {
        let lookup = |wanted: &str| {
            variables.iter().find(|(name, _)| *name == wanted).map(|(_, value)| (*value).into())
        };
        let login = |host: &Config| {
            let password = host.get_password().map(String::from_utf8_lossy).unwrap_or_default();
            let user = host.get_user().unwrap();
            let database = host.get_dbname().unwrap_or("");
            format!("{:?} {} {database} {user} {password}", host.get_hosts()[0], host.get_ports()[0])
        };
        Ok(Settings::new(url, &lookup)?.hosts.iter().map(login).collect())
    }

    #[test]
    fn the_url_comes_before_the_variables() {
        let variables =
            [("PGHOST", "h"), ("PGPORT", "7"), ("PGDATABASE", "d"), ("PGUSER", "u"), ("PGPASSWORD", "p")];
        for (url, expected) in [
            ("postgres://", &[r#"Tcp("h") 7 d u p"#][..]),
            (r"postgres://o'k\:a%20+b@db/e%2Fs", &[r#"Tcp("db") 7 e/s o'k\ a +b"#]),
            ("postgres://a,[::1]", &[r#"Tcp("a") 7 d u p"#, r#"Tcp("::1") 7 d u p"#]),
            ("postgres://a:1,b/x?dbname=y", &[r#"Tcp("a") 1 y u p"#, r#"Tcp("b") 5432 y u p"#]),
            ("postgres://%2Frun%2Fpg", &[r#"Unix("/run/pg") 7 d u p"#]),
        ] {
            assert_eq!(logins(url, &variables).unwrap(), expected);
        }
    }

    #[test]
    fn a_safeguard_that_cannot_be_kept_is_refused_by_name() {
        for (parameter, variable, value) in [
            ("service", "PGSERVICE", "evals"),
            ("sslcrldir", "PGSSLCRLDIR", "lists"),
            ("sslcrl", "PGSSLCRL", "absent.crl"),
            ("requirepeer", "PGREQUIREPEER", "postgres"),
            ("gssencmode", "PGGSSENCMODE", "require"),
            ("sslcertmode", "PGSSLCERTMODE", "require"),
            ("sslnegotiation", "PGSSLNEGOTIATION", "direct"),
            ("sslsni", "PGSSLSNI", "no"),
            ("min_protocol_version", "PGMINPROTOCOLVERSION", "3.2"),
            ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION", "TLSv1.4"),
            ("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION", "TLSv1.1"),
            ("require_auth", "PGREQUIREAUTH", "md5,!password"),
            ("require_auth", "PGREQUIREAUTH", "scram"),
            ("target_session_attrs", "PGTARGETSESSIONATTRS", "master"),
        ] {
            let in_url = logins(&format!("postgres://db?{parameter}={value}"), &[]);
            for refused in [in_url, logins("postgres://db", &[(variable, value)])] {
                let message = refused.unwrap_err().to_string();
                assert!(message.contains(parameter), "{message}");
            }
        }
        assert!(logins("postgres://db", &[("PGGSSENCMODE", "disable"), ("PGSSLCERTMODE", "allow")]).is_ok());
    }

    #[test]
    fn pgrequiressl_is_the_sslmode_unless_one_is_given() {
        let may_be_plain = |url, required: &str| {
            let lookup = |name: &str| (name == "PGREQUIRESSL").then(|| required.into());
            Settings::new(url, &lookup).unwrap().tls.modes.contains(&tokio_postgres::config::SslMode::Disable)
        };
        assert!(!may_be_plain("postgres://db", "1"));
        assert!(may_be_plain("postgres://db", "0") && may_be_plain("postgres://db?sslmode=disable", "1"));
    }

    #[test]
    fn each_host_gets_its_first_matching_line_of_a_private_password_file() {
        let home = tempfile::tempdir().unwrap();
        let file = home.path().join(".pgpass");
        let variables = [("HOME", home.path().to_str().unwrap())];
        let lines = "\u{feff}a:5432:d:u:o\\:n\\\\e\r\n#b:*:*:*:no\r\n\\*:*:*:*:no\r\nb:1:*:*:no\r\n*:*:d:*:two\r\n*:*:*:*:no";
        fs::write(&file, lines).unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
        let found = logins("postgres://u@a,b/d", &variables).unwrap();
        assert_eq!(found, [r#"Tcp("a") 5432 d u o:n\e"#, r#"Tcp("b") 5432 d u two"#]);
        fs::set_permissions(&file, fs::Permissions::from_mode(0o644)).unwrap();
        assert!(logins("postgres://u@a/d", &variables).unwrap_err().to_string().contains("chmod"));
    }
}
