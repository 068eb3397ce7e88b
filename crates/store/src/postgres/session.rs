//! Runs statements, on the database itself or through a pooler.
//!
//! On a session of its own, gate makes its settings once and names its statements, so that each is
//! planned once. A pooler may give each transaction another session, and the last one to another
//! client. There, settings end with their transaction and no statement has a name.

use std::time::Duration;

use deadpool_postgres::ClientWrapper;
use futures_util::future::try_join3;
use tokio::time;
use tokio_postgres::{
    Client, Error, Row, RowStream,
    types::{ToSql, Type},
};

use super::error::StoreError;

/// Statements are planned once, perhaps while the tables are empty, and must use their indexes ever
/// after. One that commits by itself is synced, and sees the last commit, whatever the database's
/// defaults.
const SETTINGS: [(&str, &str); 8] = [
    ("statement_timeout", "20s"),
    ("lock_timeout", "15s"),
    ("jit", "off"),
    ("plan_cache_mode", "force_generic_plan"),
    ("enable_seqscan", "off"),
    ("enable_bitmapscan", "off"),
    ("synchronous_commit", "on"),
    ("default_transaction_isolation", "read committed"),
];

/// Longer than the database's own time-outs, which say more.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(25);

/// Makes the settings if the session is this client's own, and returns whether it is.
///
/// A session's default `application_name` is the one that it was opened with. A pooler opens its
/// sessions under its own name or none, and applies a client's with `SET`.
pub(super) async fn configure_if_own(client: &Client, name: &str) -> Result<bool, Error> {
    let sql = "
        SELECT set_config(name, value, false) FROM unnest($1, $2) AS wanted (name, value)
        WHERE (SELECT reset_val FROM pg_settings WHERE name = 'application_name') = $3";
    let (names, values): (Vec<_>, Vec<_>) = SETTINGS.into_iter().unzip();
    let made = client
        .query_typed(sql, &typed(&[&names, &values, &name]))
        .await?;
    Ok(!made.is_empty())
}

/// A value that knows its SQL type, which a statement with no name must be told.
pub(super) trait Argument: ToSql + Sync {
    fn sql_type(&self) -> Type;
}

impl<T: ToSql + Sync> Argument for T {
    fn sql_type(&self) -> Type {
        let used = [
            Type::INT4,
            Type::INT8,
            Type::BYTEA,
            Type::TEXT,
            Type::BOOL_ARRAY,
            Type::INT8_ARRAY,
            Type::BYTEA_ARRAY,
            Type::TEXT_ARRAY,
        ];
        used.into_iter().find(T::accepts).unwrap_or(Type::UNKNOWN)
    }
}

pub(super) type Arguments<'a> = [&'a dyn Argument];

fn typed<'a>(arguments: &Arguments<'a>) -> Vec<(&'a (dyn ToSql + Sync), Type)> {
    arguments
        .iter()
        .map(|&argument| (argument as _, Argument::sql_type(argument)))
        .collect()
}

pub(super) enum Statement {
    Named(tokio_postgres::Statement),
    Unnamed(&'static str),
}

#[derive(Clone, Copy)]
pub(super) enum Transaction {
    /// Synced whatever the database's defaults. A frozen client cannot keep it open.
    Write,
    /// Sees one state, and holds up no writer.
    Snapshot,
}

/// Its methods send their request at their first poll, unless they prepare a statement. So those
/// that are joined go out in order, and share one round trip.
#[derive(Clone, Copy)]
pub(super) struct Session<'a> {
    pub(super) client: &'a ClientWrapper,
    pub(super) is_pooled: bool,
}

impl Session<'_> {
    /// Begins a transaction, and runs `then` in it.
    pub(super) async fn begin(self, kind: Transaction, then: &str) -> Result<(), StoreError> {
        let (isolation, limits) = match kind {
            Transaction::Write => (
                "READ COMMITTED",
                "SET LOCAL idle_in_transaction_session_timeout = '5s'",
            ),
            Transaction::Snapshot => (
                "REPEATABLE READ READ ONLY",
                "SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0",
            ),
        };
        let mut sql = format!("BEGIN ISOLATION LEVEL {isolation}; ");
        if self.is_pooled {
            for (name, value) in SETTINGS {
                sql += &format!("SET LOCAL {name} = '{value}'; ");
            }
        }
        self.execute(&format!("{sql}{limits}; {then}")).await
    }

    /// Runs statements that take no arguments, and drops their rows.
    pub(super) async fn execute(self, sql: &str) -> Result<(), StoreError> {
        in_time(self.client.batch_execute(sql)).await
    }

    pub(super) async fn prepare(self, sql: &'static str) -> Result<Statement, StoreError> {
        if self.is_pooled {
            return Ok(Statement::Unnamed(sql));
        }
        let named = in_time(self.client.prepare_cached(sql)).await?;
        Ok(Statement::Named(named))
    }

    /// Runs a statement in the transaction that is open.
    pub(super) async fn run(
        self,
        statement: &Statement,
        arguments: &Arguments<'_>,
    ) -> Result<Vec<Row>, StoreError> {
        match statement {
            Statement::Named(named) => {
                let values: Vec<&(dyn ToSql + Sync)> =
                    arguments.iter().map(|&argument| argument as _).collect();
                in_time(self.client.query(named, &values)).await
            }
            Statement::Unnamed(sql) => {
                in_time(self.client.query_typed(sql, &typed(arguments))).await
            }
        }
    }

    /// Prepares a statement, and runs it in the transaction that is open.
    pub(super) async fn query(
        self,
        sql: &'static str,
        arguments: &Arguments<'_>,
    ) -> Result<Vec<Row>, StoreError> {
        self.run(&self.prepare(sql).await?, arguments).await
    }

    /// Like [`Self::query`], for more rows than memory holds.
    pub(super) async fn stream(self, sql: &str) -> Result<RowStream, StoreError> {
        in_time(self.client.query_typed_raw(sql, typed(&[]))).await
    }

    /// Runs one statement, which `run` has not sent yet, as a transaction of its own.
    pub(super) async fn alone<T>(
        self,
        run: impl Future<Output = Result<T, StoreError>>,
    ) -> Result<T, StoreError> {
        if !self.is_pooled {
            return run.await;
        }
        let begin = self.begin(Transaction::Write, "");
        let ((), answer, ()) = try_join3(begin, run, self.execute("COMMIT")).await?;
        Ok(answer)
    }
}

pub(super) async fn in_time<T>(
    exchange: impl Future<Output = Result<T, Error>>,
) -> Result<T, StoreError> {
    match time::timeout(ANSWER_TIMEOUT, exchange).await {
        Ok(answer) => Ok(answer?),
        Err(_) => Err(StoreError::Silent(ANSWER_TIMEOUT)),
    }
}
