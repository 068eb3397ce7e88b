//! Makes a connection: to which host, as whom, and whether it is encrypted.

use std::{
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use deadpool_postgres::Connect;
use futures_util::future::BoxFuture;
use gate_core::log::LogError;
use tokio::task::JoinHandle;
use tokio_postgres::{Client, Config, Error, config::SslMode, error::SqlState};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{
    error::{StoreError, causes},
    parameters::{Parameters, refused},
    password_file, session,
    tls::{Mode, Security},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const DEFAULT_PORT: &str = "5432";

/// The parameters that the driver reads as libpq does.
const PASSED_ON: [&str; 9] = [
    "channel_binding",
    "connect_timeout",
    "dbname",
    "keepalives",
    "keepalives_idle",
    "keepalives_interval",
    "options",
    "sslnegotiation",
    "tcp_user_timeout",
];

#[derive(Clone)]
pub(super) struct Connector {
    first: Server,
    /// Tried in order, if the first fails.
    others: Vec<Server>,
    tls: MakeRustlsConnect,
    /// Set for good once a connection has led to a pooler.
    is_pooled: Arc<AtomicBool>,
}

/// One host of a URL.
#[derive(Clone)]
struct Server {
    config: Config,
    mode: Mode,
}

impl Connector {
    /// Finds the mistakes that need no file to be read.
    pub(super) fn check(parameters: &Parameters) -> Result<(), LogError> {
        let security = Security::new(parameters)?;
        parameters.is_on("pgbouncer")?;
        servers(parameters, security.mode, "").map(drop)
    }

    pub(super) fn new(parameters: &Parameters) -> Result<Self, StoreError> {
        let security = Security::new(parameters)?;
        let passwords = match (parameters.get("password"), parameters.file("passfile")) {
            (None, Some(file)) => password_file::read(&file).unwrap_or_default(),
            _ => String::new(),
        };
        let mut servers = servers(parameters, security.mode, &passwords)?.into_iter();
        let is_pooled = parameters.is_on("pgbouncer")?.unwrap_or(false);
        Ok(Self {
            first: servers.next().ok_or_else(|| refused("it names no host"))?,
            others: servers.collect(),
            tls: security.connector()?,
            is_pooled: Arc::new(is_pooled.into()),
        })
    }

    pub(super) fn is_pooled(&self) -> bool {
        self.is_pooled.load(Ordering::SeqCst)
    }

    /// How long it may take to try every host.
    pub(super) fn timeout(&self) -> Duration {
        let each = self.first.config.get_connect_timeout();
        let hosts = u32::try_from(self.others.len() + 1).unwrap_or(u32::MAX);
        each.unwrap_or(&CONNECT_TIMEOUT).saturating_mul(hosts)
    }
}

impl Connect for Connector {
    fn connect(&self, _: &Config) -> BoxFuture<'_, Result<(Client, JoinHandle<()>), Error>> {
        Box::pin(async move {
            let mut connected = self.first.connect(&self.tls).await;
            for server in &self.others {
                if connected.is_err() {
                    connected = server.connect(&self.tls).await;
                }
            }
            let (client, task) = connected?;

            let name = self.first.config.get_application_name().unwrap_or_default();
            if !self.is_pooled() && !session::configure_if_own(&client, name).await? {
                self.is_pooled.store(true, Ordering::SeqCst);
            }
            Ok((client, task))
        })
    }
}

impl Server {
    async fn connect(&self, tls: &MakeRustlsConnect) -> Result<(Client, JoinHandle<()>), Error> {
        let attempt = async |mode| {
            let mut config = self.config.clone();
            config.ssl_mode(mode).connect(tls.clone()).await
        };
        let first = match self.mode {
            Mode::Disable | Mode::Allow => SslMode::Disable,
            Mode::Prefer => SslMode::Prefer,
            Mode::Require | Mode::VerifyCa | Mode::VerifyFull => SslMode::Require,
        };
        let (client, connection) = match attempt(first).await {
            Ok(connected) => connected,
            Err(error) => match self.second_try(&error) {
                Some(second) => attempt(second).await.map_err(|_| error)?,
                None => return Err(error),
            },
        };

        // Whoever is using the connection is told why it ended.
        let task = tokio::spawn(async {
            connection.await.ok();
        });
        Ok((client, task))
    }

    /// A failed handshake gets none: libpq, which knows more ciphers, might have encrypted.
    fn second_try(&self, error: &Error) -> Option<SslMode> {
        match (self.mode, error.code()?) {
            (Mode::Allow, _) => Some(SslMode::Require),
            // `pg_hba.conf` may have a line only for connections in clear.
            (Mode::Prefer, &SqlState::INVALID_AUTHORIZATION_SPECIFICATION) => {
                Some(SslMode::Disable)
            }
            _ => None,
        }
    }
}

/// `host`, `hostaddr` and `port` are parallel lists, and one port may serve for all.
fn servers(parameters: &Parameters, mode: Mode, passwords: &str) -> Result<Vec<Server>, LogError> {
    let list = |name| match parameters.get(name) {
        Some(values) => values.split(',').collect(),
        None => Vec::new(),
    };
    let hosts = list("host");
    let addresses = list("hostaddr");
    let mut ports = list("port");
    let count = hosts.len().max(addresses.len()).max(1);
    if let [port] = *ports.as_slice() {
        ports = vec![port; count];
    }
    let is_uneven = |list: &&Vec<&str>| !list.is_empty() && list.len() != count;
    if [&hosts, &addresses, &ports].iter().any(is_uneven) {
        return Err(refused(
            "`host`, `hostaddr` and `port` must list as many values",
        ));
    }

    let common = common_config(parameters)?;
    let user = common.get_user().unwrap_or_default();
    let database = common.get_dbname().unwrap_or(user);
    let mut servers = Vec::new();
    for rank in 0..count {
        let address = item(&addresses, rank);
        let host = item(&hosts, rank).or(address).unwrap_or(default_host());
        let port = item(&ports, rank).unwrap_or(DEFAULT_PORT);

        let mut config = common.clone();
        config.host(host);
        config.port(port.parse().map_err(|_| refused("its port is no number"))?);
        if let Some(address) = address {
            let address = address.parse();
            config.hostaddr(address.map_err(|_| refused("`hostaddr` is no IP address"))?);
        }

        let listed_as = if host == default_host() {
            "localhost"
        } else {
            host
        };
        let password = match parameters.get("password") {
            Some(password) => Some(password.to_owned()),
            None => password_file::find(passwords, [listed_as, port, database, user]),
        };
        if let Some(password) = password {
            config.password(password);
        }

        // As with libpq, a Unix socket is never encrypted.
        let is_socket = cfg!(unix) && host.starts_with('/') && address.is_none();
        let mode = if is_socket { Mode::Disable } else { mode };
        servers.push(Server { config, mode });
    }
    Ok(servers)
}

fn item<'a>(list: &[&'a str], rank: usize) -> Option<&'a str> {
    list.get(rank).copied().filter(|value| !value.is_empty())
}

/// The folder of the socket, as Linux distributions build libpq, else as its makers do.
fn default_host() -> &'static str {
    const PACKAGED: &str = "/var/run/postgresql";
    if !cfg!(unix) {
        "localhost"
    } else if Path::new(PACKAGED).is_dir() {
        PACKAGED
    } else {
        "/tmp"
    }
}

/// What is the same for every host.
fn common_config(parameters: &Parameters) -> Result<Config, LogError> {
    let session_kind = parameters
        .get("target_session_attrs")
        .map(|kind| match kind {
            "primary" => "read-write",
            "standby" => "read-only",
            "prefer-standby" => "any",
            other => other,
        });
    let mut pairs = vec![
        ("keepalives_idle", Some("60")),
        ("keepalives_retries", parameters.get("keepalives_count")),
        ("target_session_attrs", session_kind),
    ];
    pairs.extend(PASSED_ON.map(|name| (name, parameters.get(name))));

    let mut text = String::new();
    for (name, value) in pairs {
        if let Some(value) = value {
            let escaped = value.replace('\\', r"\\").replace('\'', r"\'");
            text += &format!("{name}='{escaped}' ");
        }
    }
    let mut config: Config = text.parse().map_err(|error| refused(&causes(&error)))?;

    if config.get_connect_timeout().is_none() {
        config.connect_timeout(CONNECT_TIMEOUT);
    }
    let name = parameters
        .get("application_name")
        .or(parameters.get("fallback_application_name"));
    config.application_name(name.unwrap_or("gate"));
    let user = match parameters.get("user") {
        Some(user) => user.to_owned(),
        None => whoami::username().map_err(|_| refused("it names no user"))?,
    };
    config.user(user);
    Ok(config)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tokio_postgres::config::Host;

    use super::*;

    type Pairs<'a> = &'a [(&'a str, &'a str)];

    fn connector(home: &Path, written: Pairs<'_>, variables: Pairs<'_>) -> Connector {
        let variable = |name: &str| match name {
            "HOME" | "APPDATA" => Some(home.display().to_string()),
            _ => variables
                .iter()
                .find(|(known, _)| *known == name)
                .map(|(_, value)| (*value).to_owned()),
        };
        let written = written
            .iter()
            .map(|(name, value)| ((*name).to_owned(), (*value).to_owned()));
        Connector::new(&Parameters::complete(written.collect(), &variable).unwrap()).unwrap()
    }

    #[test]
    fn the_url_comes_before_its_service_and_that_before_the_variables() {
        let home = tempfile::tempdir().unwrap();
        let file = home.path().join("services");
        let services = "[other]\nport=1\n\n[books]\n# Ours.\nuser=bob\ndbname=it's\n[last]\nport=2";
        fs::write(&file, services).unwrap();
        let variables = [
            ("PGSERVICEFILE", file.to_str().unwrap()),
            ("PGSERVICE", "books"),
            ("PGUSER", "eve"),
            ("PGDATABASE", "other"),
            ("PGHOST", "db.example"),
            ("PGPORT", "6432"),
            ("PGSSLMODE", "require"),
        ];

        let written = [("user", "ada"), ("port", "")];
        let Server { config, mode } = connector(home.path(), &written, &variables).first;
        assert_eq!(config.get_user(), Some("ada"));
        assert_eq!(config.get_dbname(), Some("it's"));
        assert_eq!(config.get_hosts(), [Host::Tcp("db.example".to_owned())]);
        assert_eq!(config.get_ports(), [6432]);
        assert!(mode == Mode::Require);
    }

    #[cfg(unix)]
    #[test]
    fn each_host_gets_its_own_line_of_a_private_password_file() {
        use std::os::unix::fs::PermissionsExt;

        let home = tempfile::tempdir().unwrap();
        let file = home.path().join(".pgpass");
        fs::write(&file, "a:5432:ada:ada:one\nlocalhost:*:*:ada:two\n").unwrap();
        let passwords = |permissions, variables: Pairs<'_>| {
            fs::set_permissions(&file, fs::Permissions::from_mode(permissions)).unwrap();
            let written = [("user", "ada"), ("host", "a,,c")];
            let Connector { first, others, .. } = connector(home.path(), &written, variables);
            let servers = [first].into_iter().chain(others);
            Vec::from_iter(servers.map(|server| {
                String::from_utf8_lossy(server.config.get_password().unwrap_or(b"-")).into_owned()
            }))
        };

        assert_eq!(passwords(0o600, &[]), ["one", "two", "-"]);
        assert_eq!(passwords(0o640, &[]), ["-"; 3]);
        assert_eq!(passwords(0o600, &[("PGPASSWORD", "set")]), ["set"; 3]);
    }
}
