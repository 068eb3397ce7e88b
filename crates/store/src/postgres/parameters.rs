//! libpq's connection parameters. Each comes from the URL, else its service, else its variable.

use std::{collections::BTreeMap, env, fs, path::PathBuf};

use gate_core::log::LogError;

/// Those that gate acts on, each with its variable if it has one.
const HONOURED: &[(&str, Option<&str>)] = &[
    ("application_name", Some("PGAPPNAME")),
    ("channel_binding", Some("PGCHANNELBINDING")),
    ("connect_timeout", Some("PGCONNECT_TIMEOUT")),
    ("dbname", Some("PGDATABASE")),
    ("fallback_application_name", None),
    ("gssencmode", Some("PGGSSENCMODE")),
    ("host", Some("PGHOST")),
    ("hostaddr", Some("PGHOSTADDR")),
    ("keepalives", None),
    ("keepalives_count", None),
    ("keepalives_idle", None),
    ("keepalives_interval", None),
    ("options", Some("PGOPTIONS")),
    ("passfile", Some("PGPASSFILE")),
    ("password", Some("PGPASSWORD")),
    ("port", Some("PGPORT")),
    ("require_auth", Some("PGREQUIREAUTH")),
    ("requirepeer", Some("PGREQUIREPEER")),
    ("requiressl", Some("PGREQUIRESSL")),
    ("service", Some("PGSERVICE")),
    ("ssl_max_protocol_version", Some("PGSSLMAXPROTOCOLVERSION")),
    ("ssl_min_protocol_version", Some("PGSSLMINPROTOCOLVERSION")),
    ("sslcert", Some("PGSSLCERT")),
    ("sslcertmode", Some("PGSSLCERTMODE")),
    ("sslcrl", Some("PGSSLCRL")),
    ("sslcrldir", Some("PGSSLCRLDIR")),
    ("sslkey", Some("PGSSLKEY")),
    ("sslmode", Some("PGSSLMODE")),
    ("sslnegotiation", Some("PGSSLNEGOTIATION")),
    ("sslpassword", None),
    ("sslrootcert", Some("PGSSLROOTCERT")),
    ("sslsni", Some("PGSSLSNI")),
    ("target_session_attrs", Some("PGTARGETSESSIONATTRS")),
    ("tcp_user_timeout", None),
    ("user", Some("PGUSER")),
    // Other drivers' parameters, which providers put in their URLs.
    ("pgbouncer", None),
    ("schema", None),
    ("ssl", None),
];

/// Those that change neither what is stored nor how safely. Text is stored as bytes, so no encoding
/// applies.
const IGNORED: &[&str] = &[
    "client_encoding",
    "gssdelegation",
    "gsslib",
    "krbsrvname",
    "load_balance_hosts",
    "sslcompression",
    // Other drivers' pools, and providers' own marks.
    "connection_limit",
    "pool_timeout",
    "statement_cache_size",
    "supa",
    "uselibpqcompat",
    "workaround",
];

/// Those that ask for what gate cannot do, unless they have one of these values.
const LIMITED: &[(&str, &[&str])] = &[
    ("gssencmode", &["disable", "prefer"]),
    ("require_auth", &[]),
    ("requirepeer", &[]),
    ("schema", &["public"]),
    ("sslcertmode", &["allow", "disable"]),
    ("sslcrl", &[]),
    ("sslcrldir", &[]),
    ("sslpassword", &[]),
];

type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Not `Debug`, since it holds the password.
pub(super) struct Parameters {
    values: BTreeMap<String, String>,
    /// Where libpq's own files are: the home folder, or on Windows `%APPDATA%\postgresql`.
    home: Option<PathBuf>,
}

impl Parameters {
    pub(super) fn complete(
        mut values: BTreeMap<String, String>,
        variable: Variables<'_>,
    ) -> Result<Self, LogError> {
        values.retain(|_, value| !value.is_empty());
        let home = if cfg!(windows) {
            variable("APPDATA").map(|folder| PathBuf::from(folder).join("postgresql"))
        } else {
            variable("HOME").map(PathBuf::from).or_else(env::home_dir)
        };
        let mut parameters = Self { values, home };

        let service = parameters.values.get("service").cloned();
        if let Some(service) = service.or_else(|| variable("PGSERVICE")) {
            parameters.add_service(&service, variable)?;
        }
        for (name, variable_name) in HONOURED {
            if let Some(value) = variable_name.and_then(variable) {
                parameters.values.entry((*name).to_owned()).or_insert(value);
            }
        }

        parameters.refuse_unsupported()?;
        Ok(parameters)
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    /// Drivers write a switch as `true` or as `1`.
    pub(super) fn is_on(&self, name: &str) -> Result<Option<bool>, LogError> {
        match self.get(name).map(str::to_ascii_lowercase).as_deref() {
            None => Ok(None),
            Some("true" | "1") => Ok(Some(true)),
            Some("false" | "0") => Ok(Some(false)),
            Some(_) => Err(refused(&format!("`{name}` must be true or false"))),
        }
    }

    /// The file that a parameter names, else libpq's usual one if that exists.
    pub(super) fn file(&self, name: &str) -> Option<PathBuf> {
        if let Some(file) = self.get(name) {
            return Some(file.into());
        }
        let (on_unix, on_windows) = match name {
            "passfile" => (".pgpass", "pgpass.conf"),
            "sslcert" => (".postgresql/postgresql.crt", "postgresql.crt"),
            "sslcrl" => (".postgresql/root.crl", "root.crl"),
            "sslkey" => (".postgresql/postgresql.key", "postgresql.key"),
            "sslrootcert" => (".postgresql/root.crt", "root.crt"),
            _ => return None,
        };
        let usual = if cfg!(windows) { on_windows } else { on_unix };
        let file = self.home.as_ref()?.join(usual);
        file.exists().then_some(file)
    }

    fn add_service(&mut self, service: &str, variable: Variables<'_>) -> Result<(), LogError> {
        let own = match variable("PGSERVICEFILE") {
            Some(file) => Some(PathBuf::from(file)),
            None => self.home.as_ref().map(|home| home.join(".pg_service.conf")),
        };
        let shared =
            variable("PGSYSCONFDIR").map(|folder| PathBuf::from(folder).join("pg_service.conf"));

        let heading = format!("[{service}]");
        for file in own.into_iter().chain(shared) {
            let text = fs::read_to_string(&file).unwrap_or_default();
            let mut lines = text.lines().map(str::trim);
            if !lines.any(|line| line == heading) {
                continue;
            }
            let section = lines.take_while(|line| !line.starts_with('['));
            for line in section.filter(|line| !line.is_empty() && !line.starts_with('#')) {
                let Some((name, value)) = line.split_once('=').filter(|(name, _)| is_known(name))
                else {
                    return Err(refused(&format!(
                        "a line of {heading} in {} sets no known parameter",
                        file.display()
                    )));
                };
                self.values
                    .entry(name.to_owned())
                    .or_insert_with(|| value.to_owned());
            }
            return Ok(());
        }
        Err(refused(&format!(
            "no service file defines {service:?}, which `service` or PGSERVICE names"
        )))
    }

    fn refuse_unsupported(&self) -> Result<(), LogError> {
        for (name, accepted) in LIMITED {
            if self.get(name).is_none_or(|value| accepted.contains(&value)) {
                continue;
            }
            let named = match HONOURED.iter().find(|(known, _)| known == name) {
                Some((_, Some(variable))) => format!("`{name}` (or {variable})"),
                _ => format!("`{name}`"),
            };
            return Err(refused(&match accepted {
                [] => format!("gate cannot do what {named} asks"),
                _ => format!("gate supports {named} only as {}", accepted.join(" or ")),
            }));
        }
        Ok(())
    }
}

pub(super) fn is_known(name: &str) -> bool {
    HONOURED.iter().any(|(known, _)| *known == name) || IGNORED.contains(&name)
}

pub(super) fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

pub(super) fn refused(cause: &str) -> LogError {
    LogError::Store(format!("the store's URL cannot be used: {cause}"))
}
