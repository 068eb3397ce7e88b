use std::{
    env, fmt,
    path::{self, PathBuf},
    str::FromStr,
};

use gate_core::log::LogError;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use tokio_postgres::Config;

use super::tls::{Mode, Security};

/// Those that the driver reads.
const DRIVER_PARAMETERS: [&str; 10] = [
    "application_name",
    "channel_binding",
    "connect_timeout",
    "dbname",
    "host",
    "hostaddr",
    "options",
    "port",
    "target_session_attrs",
    "user",
];

/// Where a database is: `postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=verify-full`, as libpq
/// reads it.
///
/// It is shown without its password, and a URL that cannot be read is never quoted.
#[derive(Clone)]
pub struct PostgresUrl {
    /// Up to the parameters, without the password.
    base: String,
    /// The driver's, as they were written.
    parameters: Vec<String>,
    password: Option<String>,
    mode: Option<String>,
    roots: Option<String>,
}

impl PostgresUrl {
    /// Gives it a password, unless it was written with one. Either comes before `PGPASSWORD`.
    pub fn or_password(mut self, password: String) -> Self {
        self.password.get_or_insert(password);
        self
    }

    /// The password, to hand to a child process or to strike from what one prints.
    pub fn password(&self) -> Option<String> {
        self.password.clone().or_else(|| variable("PGPASSWORD"))
    }

    pub(super) fn config(&self) -> Result<Config, LogError> {
        let mut config: Config = self
            .with(&self.parameters)
            .parse()
            .map_err(|error| refused(&super::error::causes(&error)))?;
        if config.get_hosts().is_empty() && config.get_hostaddrs().is_empty() {
            return Err(refused("it names no host"));
        }
        if let Some(password) = self.password() {
            config.password(password);
        }
        Ok(config)
    }

    /// What the URL does not say comes from libpq's variables, then from its usual file.
    pub(super) fn security(&self) -> Result<Security, LogError> {
        let mode = match self.mode.clone().or_else(|| variable("PGSSLMODE")) {
            Some(name) => Some(Mode::named(&name).map_err(refused)?),
            None => None,
        };
        let roots = match self.roots.clone().or_else(|| variable("PGSSLROOTCERT")) {
            Some(file) => Some(PathBuf::from(file)),
            None => usual_roots(),
        };
        Security::new(mode, roots).map_err(refused)
    }

    fn with(&self, parameters: &[String]) -> String {
        if parameters.is_empty() {
            self.base.clone()
        } else {
            format!("{}?{}", self.base, parameters.join("&"))
        }
    }

    fn add(&mut self, written: &str) -> Result<(), LogError> {
        match written.split_once('=') {
            Some(("password", value)) => self.password = Some(decode(value)?),
            Some(("sslmode", value)) => self.mode = Some(decode(value)?),
            Some(("sslrootcert", "system")) => self.roots = Some("system".to_owned()),
            Some(("sslrootcert", value)) => {
                let file = path::absolute(decode(value)?)
                    .map_err(|_| refused("`sslrootcert` names no file"))?;
                self.roots = Some(file.display().to_string());
            }
            Some((name, _)) if DRIVER_PARAMETERS.contains(&name) => {
                self.parameters.push(written.to_owned())
            }
            _ => {
                let known = DRIVER_PARAMETERS.join(", ");
                return Err(refused(&format!(
                    "a parameter is none of sslmode, sslrootcert, password, {known}"
                )));
            }
        }
        Ok(())
    }
}

impl FromStr for PostgresUrl {
    type Err = LogError;

    fn from_str(text: &str) -> Result<Self, LogError> {
        let rest = after_scheme(text.trim())
            .ok_or_else(|| refused("it must be like postgres://USER@HOST/DATABASE"))?;
        let (login, rest) = rest.split_once('@').unwrap_or(("", rest));
        // Otherwise a piece of the password could pass for the host, and be shown.
        if rest.contains('@') || login.contains(['/', '?']) {
            return Err(refused(
                "in a name or a password, write @ as %40, / as %2F and ? as %3F",
            ));
        }
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let (place, parameters) = rest.split_once('?').unwrap_or((rest, ""));

        let mut url = Self {
            base: match user {
                "" => format!("postgres://{place}"),
                _ => format!("postgres://{user}@{place}"),
            },
            parameters: Vec::new(),
            password: match password {
                "" => None,
                _ => Some(decode(password)?),
            },
            mode: None,
            roots: None,
        };
        for written in parameters.split('&').filter(|written| !written.is_empty()) {
            url.add(written)?;
        }

        // A mistake is reported here, and not at the first connection.
        url.config()?;
        url.security()?;
        Ok(url)
    }
}

impl fmt::Display for PostgresUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parameters = self.parameters.clone();
        if let Some(mode) = &self.mode {
            parameters.push(parameter("sslmode", mode));
        }
        if let Some(roots) = &self.roots {
            parameters.push(parameter("sslrootcert", roots));
        }
        f.write_str(&self.with(&parameters))
    }
}

impl fmt::Debug for PostgresUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn after_scheme(url: &str) -> Option<&str> {
    let (scheme, rest) = url.split_once("://")?;
    let scheme = scheme.to_ascii_lowercase();
    matches!(scheme.as_str(), "postgres" | "postgresql").then_some(rest)
}

fn usual_roots() -> Option<PathBuf> {
    let file = env::home_dir()?.join(".postgresql/root.crt");
    file.exists().then_some(file)
}

fn parameter(name: &str, value: &str) -> String {
    const ESCAPED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC
        .remove(b'-')
        .remove(b'.')
        .remove(b'/')
        .remove(b'_');
    format!("{name}={}", utf8_percent_encode(value, ESCAPED))
}

fn decode(text: &str) -> Result<String, LogError> {
    percent_decode_str(text)
        .decode_utf8()
        .map(Into::into)
        .map_err(|_| refused("a % in it must be written as %25"))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn refused(cause: &str) -> LogError {
    LogError::Store(format!("the store's URL cannot be used: {cause}"))
}
