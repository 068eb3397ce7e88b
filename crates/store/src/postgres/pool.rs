//! Connections, and what is done when they fail.

use std::time::{Duration, Instant};

use deadpool_postgres::{Manager, ManagerConfig, Object, PoolError};
use gate_core::log::LogError;
use tokio::time;
use tokio_postgres::{Config, Row};

use super::{
    PostgresUrl,
    connect::Connector,
    error::StoreError,
    session::{Arguments, Session},
};

/// How long a call waits for a database that has gone away, which is time for a restart.
pub(super) const OUTAGE_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(super) struct Pool {
    connections: deadpool_postgres::Pool,
    connector: Connector,
    pub(super) url: PostgresUrl,
}

impl Pool {
    /// Connections are made when they are needed.
    pub(super) fn new(
        url: &PostgresUrl,
        connector: &Connector,
        size: usize,
    ) -> Result<Self, StoreError> {
        // The connector has its own configuration for each host.
        let manager =
            Manager::from_connect(Config::new(), connector.clone(), ManagerConfig::default());
        let connections = deadpool_postgres::Pool::builder(manager)
            .max_size(size)
            .build()
            .map_err(|error| StoreError::Unusable(error.to_string()))?;
        Ok(Self {
            connections,
            connector: connector.clone(),
            url: url.clone(),
        })
    }

    pub(super) async fn lease(&self) -> Result<Lease, StoreError> {
        let timeout = self.connector.timeout();
        match time::timeout(timeout, self.connections.get()).await {
            Ok(Ok(connection)) => Ok(Lease {
                connection: Some(connection),
                is_pooled: self.connector.is_pooled(),
                is_idle: false,
            }),
            Ok(Err(PoolError::Backend(error))) => Err(StoreError::Connect(error)),
            Ok(Err(other)) => Err(StoreError::Unusable(other.to_string())),
            Err(_) => Err(StoreError::Silent(timeout)),
        }
    }

    /// Runs a statement that changes nothing, again if the connection is lost.
    pub(super) async fn query(
        &self,
        sql: &'static str,
        arguments: &Arguments<'_>,
    ) -> Result<Vec<Row>, LogError> {
        let mut retries = Retries::new();
        loop {
            let error = match self.query_once(sql, arguments).await {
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
        sql: &'static str,
        arguments: &Arguments<'_>,
    ) -> Result<Vec<Row>, StoreError> {
        let lease = self.lease().await?;
        let db = lease.session()?;
        let statement = db.prepare(sql).await?;
        let rows = db.alone(db.run(&statement, arguments)).await?;
        lease.release();
        Ok(rows)
    }
}

/// A connection that is closed unless it is released, so that an error or a cancellation ends its
/// transaction.
pub(super) struct Lease {
    connection: Option<Object>,
    is_pooled: bool,
    is_idle: bool,
}

impl Lease {
    pub(super) fn session(&self) -> Result<Session<'_>, StoreError> {
        let Some(client) = self.connection.as_deref() else {
            return Err(StoreError::Unusable("the connection is closed".to_owned()));
        };
        Ok(Session {
            client,
            is_pooled: self.is_pooled,
        })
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
