//! Reads that arrive together go out as one statement, and those that are the same are asked once.
//!
//! None joins a statement that is already under way, so each sees every commit that had returned
//! when it began.

use std::{collections::HashMap, mem, time::Duration};

use gate_core::log::{LogError, Query, Record};
use tokio::{sync::mpsc, time};
use tokio_postgres::Row;

use super::{columns, pool::Pool, session::Arguments};
use crate::{
    damage,
    group::{MOST_AT_ONCE, Reply},
    index,
    rows::signed,
};

/// How long reads gather behind a slow statement before they take another connection.
const LONGEST_WAIT: Duration = Duration::from_millis(10);

/// Three parts: the heads, the queries with no key, and those with keys. The keys of a query are
/// the slice `first_key:last_key` of one array.
///
/// Each row is `rank, seq, json, hash`. A head has no `json`, nor has an event that is indexed and
/// missing.
const READ: &str = "
    WITH queries AS (
        SELECT *
        FROM unnest($2::bytea[], $3::int8[], $4::int8[], $5::int8[], $6::int8[], $7::int8[])
            WITH ORDINALITY AS asked (stream, after, up_to, most, first_key, last_key, rank)
    )
    SELECT -rank, tip.seq, NULL::bytea AS json, NULL::bytea AS hash
    FROM unnest($1::bytea[]) WITH ORDINALITY AS asked (stream, rank), LATERAL (
        SELECT seq FROM gate_events WHERE stream = asked.stream ORDER BY seq DESC LIMIT 1
    ) AS tip
    UNION ALL
    SELECT rank, event.* FROM queries, LATERAL (
        SELECT seq, json, hash FROM gate_events
        WHERE stream = queries.stream AND seq > after AND seq <= up_to ORDER BY seq LIMIT most
    ) AS event WHERE first_key > last_key
    UNION ALL
    SELECT rank, found.seq, event.json, event.hash FROM queries CROSS JOIN LATERAL (
        SELECT DISTINCT entry.seq
        FROM unnest(($8::bytea[])[first_key:last_key], ($9::bytea[])[first_key:last_key])
            AS wanted (key, start),
        LATERAL (
            (SELECT seq FROM gate_keys
            WHERE stream = queries.stream AND key = wanted.key AND seq > after AND seq <= up_to
            ORDER BY seq LIMIT most)
            UNION ALL
            (SELECT seq FROM gate_events
            WHERE start IS NOT NULL AND stream = queries.stream AND seq > after AND seq <= up_to
                AND substr(json, 1, length(start)) = start ORDER BY seq LIMIT most)
        ) AS entry ORDER BY entry.seq LIMIT most
    ) AS found LEFT JOIN LATERAL (
        SELECT json, hash FROM gate_events WHERE stream = queries.stream AND seq = found.seq LIMIT 1
    ) AS event ON true WHERE first_key <= last_key";

pub(super) enum Request {
    Head(String, Reply<u64>),
    Read(Query, Reply<Vec<Record>>),
    /// A head and a read that see one state, since they share a statement.
    Both(Query, Reply<u64>, Reply<Vec<Record>>),
}

pub(super) async fn serve(pool: Pool, mut queue: mpsc::UnboundedReceiver<Request>) {
    let mut requests = Vec::new();
    while queue.recv_many(&mut requests, MOST_AT_ONCE).await > 0 {
        let task = tokio::spawn(answer(pool.clone(), mem::take(&mut requests)));
        // The task goes on after this wait ends.
        time::timeout(LONGEST_WAIT, task).await.ok();
    }
}

async fn answer(pool: Pool, requests: Vec<Request>) {
    let mut heads: HashMap<String, Vec<Reply<u64>>> = HashMap::new();
    let mut reads: HashMap<SqlQuery, Vec<Reply<Vec<Record>>>> = HashMap::new();
    for request in requests {
        match request {
            Request::Head(stream, reply) => heads.entry(stream).or_default().push(reply),
            Request::Read(query, reply) => reads.entry(query.into()).or_default().push(reply),
            Request::Both(query, head_reply, reply) => {
                let stream = query.stream.clone();
                heads.entry(stream).or_default().push(head_reply);
                reads.entry(query.into()).or_default().push(reply);
            }
        }
    }
    let (streams, head_replies): (Vec<_>, Vec<_>) = heads.into_iter().unzip();
    let (queries, read_replies): (Vec<_>, Vec<_>) = reads.into_iter().unzip();

    let by_rank = fetch(&pool, &streams, &queries).await;
    let rows = |rank| match &by_rank {
        Ok(by_rank) => Ok(by_rank.get(&rank).map(Vec::as_slice).unwrap_or_default()),
        Err(error) => Err(error.clone()),
    };

    for (replies, rank) in head_replies.into_iter().zip(1..) {
        reply_to_all(replies, rows(-rank).and_then(head));
    }
    for ((replies, query), rank) in read_replies.into_iter().zip(&queries).zip(1..) {
        let records = rows(rank).and_then(|rows| records(&query.stream, rows));
        reply_to_all(replies, records);
    }
}

/// A [`Query`] in the database's own types.
#[derive(PartialEq, Eq, Hash)]
struct SqlQuery {
    stream: String,
    after: i64,
    up_to: i64,
    most: i64,
    keys: Vec<String>,
}

impl From<Query> for SqlQuery {
    fn from(query: Query) -> Self {
        Self {
            stream: query.stream,
            after: signed(query.after),
            up_to: signed(query.up_to),
            most: signed(query.limit),
            keys: query.keys,
        }
    }
}

/// The rows by rank: from -1 down for the heads, and from 1 up for the queries.
async fn fetch(
    pool: &Pool,
    heads: &[String],
    queries: &[SqlQuery],
) -> Result<HashMap<i64, Vec<Row>>, LogError> {
    let heads: Vec<&[u8]> = heads.iter().map(String::as_bytes).collect();
    let queries = QueryArrays::of(queries);
    let arguments: &Arguments<'_> = &[
        &heads,
        &queries.streams,
        &queries.after,
        &queries.up_to,
        &queries.most,
        &queries.first_key,
        &queries.last_key,
        &queries.keys,
        &queries.starts,
    ];

    let mut by_rank = HashMap::<_, Vec<_>>::new();
    for row in pool.query(READ, arguments).await? {
        let rank = columns::get(&row, 0)?;
        by_rank.entry(rank).or_default().push(row);
    }
    Ok(by_rank)
}

/// The parameters of [`READ`], from `$2`.
#[derive(Default)]
struct QueryArrays<'a> {
    streams: Vec<&'a [u8]>,
    after: Vec<i64>,
    up_to: Vec<i64>,
    most: Vec<i64>,
    first_key: Vec<i64>,
    last_key: Vec<i64>,
    keys: Vec<&'a [u8]>,
    /// For each key, its [`index::unindexed_start`].
    starts: Vec<Option<Vec<u8>>>,
}

impl<'a> QueryArrays<'a> {
    fn of(queries: &'a [SqlQuery]) -> Self {
        let mut arrays = Self::default();
        for query in queries {
            arrays.streams.push(query.stream.as_bytes());
            arrays.after.push(query.after);
            arrays.up_to.push(query.up_to);
            arrays.most.push(query.most);

            arrays.first_key.push(signed(arrays.keys.len() + 1));
            for key in &query.keys {
                let start = index::unindexed_start(&query.stream, key);
                arrays.keys.push(key.as_bytes());
                arrays.starts.push(start.map(String::into_bytes));
            }
            arrays.last_key.push(signed(arrays.keys.len()));
        }
        arrays
    }
}

fn head(rows: &[Row]) -> Result<u64, LogError> {
    rows.first().map_or(Ok(0), |row| columns::number(row, 1))
}

fn records(stream: &str, rows: &[Row]) -> Result<Vec<Record>, LogError> {
    let mut records = Vec::with_capacity(rows.len());
    for row in rows {
        let seq = columns::number(row, 1)?;
        if columns::get::<Option<&[u8]>>(row, 2)?.is_none() {
            return Err(damage::lost_event(stream, seq));
        }
        let json = columns::text(row, 2)?;
        let hash = columns::digest(row, 3)?;
        records.push(Record::new(stream.to_owned(), seq, json, hash));
    }
    records.sort_unstable_by_key(|record| record.seq);
    Ok(records)
}

fn reply_to_all<T: Clone>(replies: Vec<Reply<T>>, answer: Result<T, LogError>) {
    // The last one gets the answer itself, so a lone reader costs no copy.
    let answers = std::iter::repeat_n(answer, replies.len());
    for (reply, answer) in replies.into_iter().zip(answers) {
        reply.send(answer).ok();
    }
}
