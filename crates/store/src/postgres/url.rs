use std::{collections::BTreeMap, fmt, path, str::FromStr};

use gate_core::log::LogError;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::{
    connect::Connector,
    parameters::{self, Parameters, refused},
};

/// The parameters that name a file, which a child process must find from any folder.
const FILES: [&str; 4] = ["passfile", "sslcert", "sslkey", "sslrootcert"];

/// Where a database is: `postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=verify-full`, as libpq
/// reads it. What it leaves out comes from libpq's variables and files.
///
/// It is shown without its password, and a URL that cannot be read is never quoted.
#[derive(Clone)]
pub struct PostgresUrl {
    /// As it was written, percent signs included.
    user: String,
    /// `HOST:PORT,HOST:PORT/DATABASE`, as it was written.
    place: String,
    /// Decoded, and without the password.
    query: Vec<(String, String)>,
    password: Option<String>,
}

impl PostgresUrl {
    /// Gives it a password, unless it was written with one. Either comes before `PGPASSWORD`.
    pub fn or_password(mut self, password: String) -> Self {
        self.password.get_or_insert(password);
        self
    }

    /// The password, to hand to a child process or to strike from what one prints.
    pub fn password(&self) -> Option<String> {
        self.password
            .clone()
            .or_else(|| parameters::variable("PGPASSWORD"))
    }

    /// Its own parameters, completed from this process's environment.
    pub(super) fn parameters(&self) -> Result<Parameters, LogError> {
        Parameters::complete(self.written()?, &parameters::variable)
    }

    /// Each part under the name of its parameter. The query has the last word.
    fn written(&self) -> Result<BTreeMap<String, String>, LogError> {
        let (addresses, database) = self.place.split_once('/').unwrap_or((&self.place, ""));
        let (hosts, ports): (Vec<_>, Vec<_>) = addresses.split(',').map(host_and_port).unzip();

        let mut written = BTreeMap::from([
            ("user".to_owned(), decode(&self.user)?),
            ("host".to_owned(), decode(&hosts.join(","))?),
            ("port".to_owned(), decode(&ports.join(","))?),
            ("dbname".to_owned(), decode(database)?),
        ]);
        written.extend(self.query.iter().cloned());
        if let Some(password) = &self.password {
            written.insert("password".to_owned(), password.clone());
        }
        Ok(written)
    }

    fn read_query(&mut self, query: &str) -> Result<(), LogError> {
        let mut follows_password = false;
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (name, value) = match pair.split_once('=') {
                Some((name, value)) if parameters::is_known(name) => (name, decode(value)?),
                // It may be the rest of a password that holds an `&`.
                _ if follows_password => {
                    return Err(refused(
                        "a parameter is none of libpq's; in a password, write & as %26",
                    ));
                }
                Some((name, _)) => {
                    return Err(refused(&format!("the parameter {name:?} is unknown")));
                }
                None => return Err(refused("a parameter must be like NAME=VALUE")),
            };

            if name == "password" {
                follows_password = true;
                self.password = Some(value);
            } else if FILES.contains(&name) && !matches!(value.as_str(), "" | "system") {
                let file = path::absolute(value)
                    .map_err(|_| refused(&format!("`{name}` names no file")))?;
                self.query
                    .push((name.to_owned(), file.display().to_string()));
            } else {
                self.query.push((name.to_owned(), value));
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
        let (place, query) = rest.split_once('?').unwrap_or((rest, ""));

        let mut url = Self {
            user: user.to_owned(),
            place: place.to_owned(),
            query: Vec::new(),
            password: match password {
                "" => None,
                _ => Some(decode(password)?),
            },
        };
        url.read_query(query)?;

        // A mistake is reported here, and not at the first connection.
        Connector::check(&url.parameters()?)?;
        Ok(url)
    }
}

impl fmt::Display for PostgresUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
            .remove(b'-')
            .remove(b'.')
            .remove(b'/')
            .remove(b'_');

        f.write_str("postgres://")?;
        if !self.user.is_empty() {
            write!(f, "{}@", self.user)?;
        }
        f.write_str(&self.place)?;
        let mut separator = '?';
        for (name, value) in &self.query {
            let value = utf8_percent_encode(value, ESCAPED);
            write!(f, "{separator}{name}={value}")?;
            separator = '&';
        }
        Ok(())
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

/// `[::1]:5` gives `("::1", "5")`, and `db` gives `("db", "")`.
fn host_and_port(address: &str) -> (&str, &str) {
    if let Some(bracketed) = address.strip_prefix('[')
        && let Some((host, rest)) = bracketed.split_once(']')
    {
        return (host, rest.strip_prefix(':').unwrap_or(rest));
    }
    address.split_once(':').unwrap_or((address, ""))
}

fn decode(text: &str) -> Result<String, LogError> {
    percent_decode_str(text)
        .decode_utf8()
        .map(Into::into)
        .map_err(|_| refused("a % in it must be written as %25"))
}
