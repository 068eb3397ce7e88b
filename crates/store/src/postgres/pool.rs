//! Connections, and what is done when they fail.

use std::time::{Duration, Instant};

use deadpool_postgres::{ClientWrapper, Connect, Manager, ManagerConfig, Object, PoolError};
use futures_util::future::BoxFuture;
use gate_core::log::LogError;
use tokio::{task::JoinHandle, time};
use tokio_postgres::{
    Client, Config, Error, Row,
    config::{Host, SslMode},
    error::SqlState,
    types::ToSql,
};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{PostgresUrl, fault::Fault};

/// Statements are planned once, perhaps while the tables are empty, and must use their indexes ever after. One that
/// commits by itself is synced, and sees the last commit, whatever the database's defaults.
const SESSION: &str = "SET statement_timeout = '20s'; SET lock_timeout = '15s'; SET jit = off; \
                       SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET enable_bitmapscan = off; \
                       SET synchronous_commit = on; SET default_transaction_isolation = 'read committed'";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Longer than the database's own time-outs, which say more.
pub(super) const ANSWER_TIMEOUT: Duration = Duration::from_secs(25);
/// How long a call waits for a database that has gone away, which is time for a restart.
pub(super) const PATIENCE: Duration = Duration::from_secs(5);

pub(super) type Parameters<'a> = [&'a (dyn ToSql + Sync)];

#[derive(Clone)]
pub(super) struct Pool {
    connections: deadpool_postgres::Pool,
    connect_timeout: Duration,
    pub(super) url: PostgresUrl,
}

impl Pool {
    /// Connections are made when they are needed.
    pub(super) fn new(url: &PostgresUrl, size: usize) -> Result<Self, Fault> {
        let (mut config, security) = (url.config()?, url.security()?);
        let each_host = config
            .get_connect_timeout()
            .copied()
            .unwrap_or(CONNECT_TIMEOUT);
        config
            .connect_timeout(each_host)
            .keepalives_idle(Duration::from_secs(60));
        if config.get_application_name().is_none() {
            config.application_name("gate");
        }
        let hosts = config.get_hosts();
        let connect_timeout =
            each_host.saturating_mul(u32::try_from(hosts.len().max(1)).unwrap_or(u32::MAX));
        let is_tcp = !config.get_hostaddrs().is_empty()
            || hosts.iter().any(|host| matches!(host, Host::Tcp(_)));
        let tries = if is_tcp {
            security.tries()
        } else {
            (SslMode::Disable, None)
        };
        let connector = Connector {
            tls: security.connector()?,
            tries,
        };
        let manager = Manager::from_connect(config, connector, ManagerConfig::default());
        let connections = deadpool_postgres::Pool::builder(manager)
            .max_size(size)
            .build();
        let connections = connections.map_err(|error| Fault::Unusable(error.to_string()))?;
        Ok(Self {
            connections,
            connect_timeout,
            url: url.clone(),
        })
    }

    pub(super) async fn lease(&self) -> Result<Lease, Fault> {
        match time::timeout(self.connect_timeout, self.connections.get()).await {
            Ok(Ok(connection)) => Ok(Lease {
                connection: Some(connection),
                is_idle: false,
            }),
            Ok(Err(PoolError::Backend(error))) => Err(Fault::Connect(error)),
            Ok(Err(other)) => Err(Fault::Unusable(other.to_string())),
            Err(_) => Err(Fault::Silent(self.connect_timeout)),
        }
    }

    /// Runs a statement that changes nothing, again if the connection is lost.
    pub(super) async fn query(
        &self,
        sql: &str,
        parameters: &Parameters<'_>,
    ) -> Result<Vec<Row>, LogError> {
        let mut retries = Retries::new();
        loop {
            let attempt = async {
                let db = self.lease().await?;
                let rows = query(db.client()?, sql, parameters).await?;
                db.release();
                Ok(rows)
            };
            match attempt.await {
                Err(fault) if retries.pause_after(&fault, PATIENCE).await => {}
                result => return result.map_err(|fault| fault.at(&self.url)),
            }
        }
    }
}

pub(super) async fn query(
    db: &ClientWrapper,
    sql: &str,
    parameters: &Parameters<'_>,
) -> Result<Vec<Row>, Fault> {
    in_time(async { db.query(&db.prepare_cached(sql).await?, parameters).await }).await
}

pub(super) async fn in_time<T>(
    exchange: impl Future<Output = Result<T, Error>>,
) -> Result<T, Fault> {
    Ok(time::timeout(ANSWER_TIMEOUT, exchange)
        .await
        .map_err(|_| Fault::Silent(ANSWER_TIMEOUT))??)
}

/// A connection that is closed unless it is released, so that an error or a cancellation ends its transaction.
pub(super) struct Lease {
    connection: Option<Object>,
    is_idle: bool,
}

impl Lease {
    pub(super) fn client(&self) -> Result<&ClientWrapper, Fault> {
        self.connection
            .as_deref()
            .ok_or_else(|| Fault::Unusable("the connection is closed".to_owned()))
    }

    pub(super) fn release(mut self) {
        self.is_idle = true;
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if !self.is_idle {
            self.connection.take().map(Object::take);
        }
    }
}

pub(super) struct Retries {
    first_failure: Option<Instant>,
    pause: Duration,
}

impl Retries {
    pub(super) fn new() -> Self {
        Self {
            first_failure: None,
            pause: Duration::from_millis(2),
        }
    }

    /// Whether to try again.
    pub(super) async fn pause_after(&mut self, fault: &Fault, patience: Duration) -> bool {
        let is_first = self.first_failure.is_none();
        if !fault.is_outage()
            || self
                .first_failure
                .get_or_insert_with(Instant::now)
                .elapsed()
                >= patience
        {
            return false;
        }
        if is_first {
            tracing::warn!("trying the database again: {fault}");
        }
        time::sleep(self.pause).await;
        self.pause = Duration::from_millis(250).min(self.pause * 2);
        true
    }
}

struct Connector {
    tls: MakeRustlsConnect,
    tries: (SslMode, Option<SslMode>),
}

impl Connect for Connector {
    fn connect(&self, config: &Config) -> BoxFuture<'_, Result<(Client, JoinHandle<()>), Error>> {
        let mut config = config.clone();
        Box::pin(async move {
            let (client, connection) = match (
                config
                    .ssl_mode(self.tries.0)
                    .connect(self.tls.clone())
                    .await,
                self.tries.1,
            ) {
                (Err(error), Some(second)) if is_about_encryption(&error) => config
                    .ssl_mode(second)
                    .connect(self.tls.clone())
                    .await
                    .map_err(|_| error)?,
                (first, _) => first?,
            };
            // Whoever is using the connection is told why it ended.
            let task = tokio::spawn(async { drop(connection.await) });
            client.batch_execute(SESSION).await?;
            Ok((client, task))
        })
    }
}

/// The handshake failed, or `pg_hba.conf` has no line for this kind of connection.
fn is_about_encryption(error: &Error) -> bool {
    error.code() == Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION)
        || error.to_string().contains("TLS")
}
