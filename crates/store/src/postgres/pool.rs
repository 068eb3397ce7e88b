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

use super::{PostgresUrl, error::StoreError};

/// Statements are planned once, perhaps while the tables are empty, and must use their indexes ever
/// after. One that commits by itself is synced, and sees the last commit, whatever the database's
/// defaults.
const SESSION: &str = "\
    SET statement_timeout = '20s'; SET lock_timeout = '15s'; SET jit = off; \
    SET plan_cache_mode = force_generic_plan; \
    SET enable_seqscan = off; SET enable_bitmapscan = off; \
    SET synchronous_commit = on; SET default_transaction_isolation = 'read committed'";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Longer than the database's own time-outs, which say more.
pub(super) const ANSWER_TIMEOUT: Duration = Duration::from_secs(25);
/// How long a call waits for a database that has gone away, which is time for a restart.
pub(super) const OUTAGE_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) type Parameters<'a> = [&'a (dyn ToSql + Sync)];

#[derive(Clone)]
pub(super) struct Pool {
    connections: deadpool_postgres::Pool,
    connect_timeout: Duration,
    pub(super) url: PostgresUrl,
}

impl Pool {
    /// Connections are made when they are needed.
    pub(super) fn new(url: &PostgresUrl, size: usize) -> Result<Self, StoreError> {
        let mut config = url.config()?;
        let security = url.security()?;

        let each_host = *config.get_connect_timeout().unwrap_or(&CONNECT_TIMEOUT);
        let hosts = u32::try_from(config.get_hosts().len().max(1)).unwrap_or(u32::MAX);
        config
            .connect_timeout(each_host)
            .keepalives_idle(Duration::from_secs(60));
        if config.get_application_name().is_none() {
            config.application_name("gate");
        }

        // As with libpq, a Unix socket is never encrypted.
        let (mode, fallback) = if is_tcp(&config) {
            security.tries()
        } else {
            (SslMode::Disable, None)
        };
        let connector = Connector {
            tls: security.connector()?,
            mode,
            fallback,
        };

        let manager = Manager::from_connect(config, connector, ManagerConfig::default());
        let connections = deadpool_postgres::Pool::builder(manager)
            .max_size(size)
            .build()
            .map_err(|error| StoreError::Unusable(error.to_string()))?;
        Ok(Self {
            connections,
            connect_timeout: each_host.saturating_mul(hosts),
            url: url.clone(),
        })
    }

    pub(super) async fn lease(&self) -> Result<Lease, StoreError> {
        match time::timeout(self.connect_timeout, self.connections.get()).await {
            Ok(Ok(connection)) => Ok(Lease {
                connection: Some(connection),
                is_idle: false,
            }),
            Ok(Err(PoolError::Backend(error))) => Err(StoreError::Connect(error)),
            Ok(Err(other)) => Err(StoreError::Unusable(other.to_string())),
            Err(_) => Err(StoreError::Silent(self.connect_timeout)),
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
            let error = match self.query_once(sql, parameters).await {
                Ok(rows) => return Ok(rows),
                Err(error) => error,
            };
            if !retries.pause_after(&error, OUTAGE_TIMEOUT).await {
                return Err(error.at(&self.url));
            }
        }
    }

    async fn query_once(
        &self,
        sql: &str,
        parameters: &Parameters<'_>,
    ) -> Result<Vec<Row>, StoreError> {
        let lease = self.lease().await?;
        let rows = query(lease.client()?, sql, parameters).await?;
        lease.release();
        Ok(rows)
    }
}

fn is_tcp(config: &Config) -> bool {
    let names_tcp_host = config
        .get_hosts()
        .iter()
        .any(|host| matches!(host, Host::Tcp(_)));
    names_tcp_host || !config.get_hostaddrs().is_empty()
}

pub(super) async fn query(
    db: &ClientWrapper,
    sql: &str,
    parameters: &Parameters<'_>,
) -> Result<Vec<Row>, StoreError> {
    in_time(async {
        let statement = db.prepare_cached(sql).await?;
        db.query(&statement, parameters).await
    })
    .await
}

pub(super) async fn in_time<T>(
    exchange: impl Future<Output = Result<T, Error>>,
) -> Result<T, StoreError> {
    match time::timeout(ANSWER_TIMEOUT, exchange).await {
        Ok(answer) => Ok(answer?),
        Err(_) => Err(StoreError::Silent(ANSWER_TIMEOUT)),
    }
}

/// A connection that is closed unless it is released, so that an error or a cancellation ends its
/// transaction.
pub(super) struct Lease {
    connection: Option<Object>,
    is_idle: bool,
}

impl Lease {
    pub(super) fn client(&self) -> Result<&ClientWrapper, StoreError> {
        self.connection
            .as_deref()
            .ok_or_else(|| StoreError::Unusable("the connection is closed".to_owned()))
    }

    pub(super) fn release(mut self) {
        self.is_idle = true;
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if !self.is_idle
            && let Some(connection) = self.connection.take()
        {
            // Taken out of the pool, it closes.
            drop(Object::take(connection));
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
    pub(super) async fn pause_after(&mut self, error: &StoreError, timeout: Duration) -> bool {
        if !error.is_outage() {
            return false;
        }
        let is_first = self.first_failure.is_none();
        let first_failure = *self.first_failure.get_or_insert_with(Instant::now);
        if first_failure.elapsed() >= timeout {
            return false;
        }

        if is_first {
            tracing::warn!("trying the database again: {error}");
        }
        time::sleep(self.pause).await;
        self.pause = Duration::from_millis(250).min(self.pause * 2);
        true
    }
}

struct Connector {
    tls: MakeRustlsConnect,
    mode: SslMode,
    /// What to try if the server turns `mode` down.
    fallback: Option<SslMode>,
}

impl Connect for Connector {
    fn connect(&self, config: &Config) -> BoxFuture<'_, Result<(Client, JoinHandle<()>), Error>> {
        let mut config = config.clone();
        Box::pin(async move {
            let first = config.ssl_mode(self.mode).connect(self.tls.clone()).await;
            let (client, connection) = match (first, self.fallback) {
                (Err(error), Some(fallback)) if is_about_encryption(&error) => {
                    let second = config.ssl_mode(fallback).connect(self.tls.clone()).await;
                    second.map_err(|_| error)?
                }
                (first, _) => first?,
            };

            // Whoever is using the connection is told why it ended.
            let task = tokio::spawn(async {
                connection.await.ok();
            });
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
