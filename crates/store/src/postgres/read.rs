//! Reads that arrive together go out as one statement, and those that are the same are asked once.
//!
//! None joins a statement that is already under way, so each sees every commit that had returned when it began.

use std::{collections::HashMap, mem, time::Duration};

use gate_core::log::{LogError, Query, Record};
use tokio::{sync::mpsc, time};
use tokio_postgres::Row;

use super::{columns, pool::Pool};
use crate::{
    group::{MOST_AT_ONCE, Reply},
    index,
    rows::signed,
};

/// How long reads gather behind a slow statement before they take another connection.
const LONGEST_WAIT: Duration = Duration::from_millis(10);

/// Each row is `rank, seq, json, hash`. A head has no `json`, nor has an event that is indexed and missing.
const READ: &str = "
    WITH queries AS (
        SELECT * FROM unnest($2::bytea[], $3::int8[], $4::int8[], $5::int8[], $6::int8[], $7::int8[])
            WITH ORDINALITY AS asked (stream, after, up_to, most, first_key, last_key, rank)
    )
    SELECT -rank, tip.seq, NULL::bytea AS json, NULL::bytea AS hash
    FROM unnest($1::bytea[]) WITH ORDINALITY AS asked (stream, rank),
        LATERAL (SELECT seq FROM gate_events WHERE stream = asked.stream ORDER BY seq DESC LIMIT 1) AS tip
    UNION ALL
    SELECT rank, event.* FROM queries, LATERAL (
        SELECT seq, json, hash FROM gate_events
        WHERE stream = queries.stream AND seq > after AND seq <= up_to ORDER BY seq LIMIT most
    ) AS event WHERE first_key > last_key
    UNION ALL
    SELECT rank, found.seq, event.json, event.hash FROM queries CROSS JOIN LATERAL (
        SELECT DISTINCT entry.seq
        FROM unnest(($8::bytea[])[first_key:last_key], ($9::bytea[])[first_key:last_key]) AS wanted (key, start),
        LATERAL (
            (SELECT seq FROM gate_keys
            WHERE stream = queries.stream AND key = wanted.key AND seq > after AND seq <= up_to ORDER BY seq LIMIT most)
            UNION ALL
            (SELECT seq FROM gate_events
            WHERE start IS NOT NULL AND stream = queries.stream AND seq > after AND seq <= up_to
                AND substr(json, 1, length(start)) = start ORDER BY seq LIMIT most)
        ) AS entry ORDER BY entry.seq LIMIT most
    ) AS found LEFT JOIN LATERAL (
        SELECT json, hash FROM gate_events WHERE stream = queries.stream AND seq = found.seq LIMIT 1
    ) AS event ON true WHERE first_key <= last_key";

pub(super) enum Ask {
    Head(String, Reply<u64>),
    Read(Query, Reply<Vec<Record>>),
    /// A head and a read that see one state, since they share a statement.
    Both(Query, Reply<u64>, Reply<Vec<Record>>),
}

pub(super) async fn serve(pool: Pool, mut queue: mpsc::UnboundedReceiver<Ask>) {
    let mut asks = Vec::new();
    while queue.recv_many(&mut asks, MOST_AT_ONCE).await > 0 {
        time::timeout(
            LONGEST_WAIT,
            tokio::spawn(answer(pool.clone(), mem::take(&mut asks))),
        )
        .await
        .ok();
    }
}

async fn answer(pool: Pool, asks: Vec<Ask>) {
    let (mut heads, mut reads) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for ask in asks {
        match ask {
            Ask::Head(stream, reply) => heads.entry(stream).or_default().push(reply),
            Ask::Read(query, reply) => reads.entry(Wanted::from(query)).or_default().push(reply),
            Ask::Both(query, head_reply, reply) => {
                heads
                    .entry(query.stream.clone())
                    .or_default()
                    .push(head_reply);
                reads.entry(Wanted::from(query)).or_default().push(reply);
            }
        }
    }
    let ((streams, head_replies), (queries, read_replies)): ((Vec<_>, Vec<_>), (Vec<_>, Vec<_>)) =
        (heads.into_iter().collect(), reads.into_iter().collect());
    let found = fetch(&pool, &streams, &queries).await;
    let rows = |rank| {
        found
            .as_ref()
            .map(|found| found.get(&rank).map_or(&[][..], Vec::as_slice))
            .map_err(Clone::clone)
    };
    for (replies, rank) in head_replies.into_iter().zip(1..) {
        tell(
            replies,
            rows(-rank).and_then(|rows| rows.first().map_or(Ok(0), |row| columns::number(row, 1))),
        );
    }
    for ((replies, query), rank) in read_replies.into_iter().zip(&queries).zip(1..) {
        tell(
            replies,
            rows(rank).and_then(|rows| records(&query.stream, rows)),
        );
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Wanted {
    stream: String,
    after: i64,
    up_to: i64,
    most: i64,
    keys: Vec<String>,
}

impl From<Query> for Wanted {
    fn from(
        Query {
            stream,
            after,
            up_to,
            keys,
            limit,
            ..
        }: Query,
    ) -> Self {
        Self {
            stream,
            after: signed(after),
            up_to: signed(up_to),
            most: signed(limit),
            keys,
        }
    }
}

/// The rows by rank: from -1 down for the heads, and from 1 up for the queries.
async fn fetch(
    pool: &Pool,
    heads: &[String],
    queries: &[Wanted],
) -> Result<HashMap<i64, Vec<Row>>, LogError> {
    let heads = Vec::from_iter(heads.iter().map(String::as_bytes));
    let mut keys = Vec::new();
    let columns = queries.iter().map(|query| {
        let first_key = keys.len() + 1;
        keys.extend(query.keys.iter().map(String::as_bytes));
        (
            query.stream.as_bytes(),
            query.after,
            query.up_to,
            query.most,
            signed(first_key),
            signed(keys.len()),
        )
    });
    let (streams, after, up_to, most, first, last): (
        Vec<_>,
        Vec<_>,
        Vec<_>,
        Vec<_>,
        Vec<_>,
        Vec<_>,
    ) = columns.collect();
    let mut starts = Vec::with_capacity(keys.len());
    for query in queries {
        starts.extend(
            query
                .keys
                .iter()
                .map(|key| index::unindexed_start(&query.stream, key).map(String::into_bytes)),
        );
    }
    let mut by_rank = HashMap::<_, Vec<_>>::new();
    for row in pool
        .query(
            READ,
            &[
                &heads, &streams, &after, &up_to, &most, &first, &last, &keys, &starts,
            ],
        )
        .await?
    {
        by_rank.entry(columns::get(&row, 0)?).or_default().push(row);
    }
    Ok(by_rank)
}

fn records(stream: &str, rows: &[Row]) -> Result<Vec<Record>, LogError> {
    let record = |row| {
        let seq = columns::number(row, 1)?;
        if columns::get::<Option<&[u8]>>(row, 2)?.is_none() {
            return Err(LogError::Damaged(format!(
                "event {seq} of `{stream}` is indexed and missing"
            )));
        }
        Ok(Record::new(
            stream.to_owned(),
            seq,
            columns::text(row, 2)?,
            columns::digest(row, 3)?,
        ))
    };
    let mut records = rows.iter().map(record).collect::<Result<Vec<_>, _>>()?;
    records.sort_unstable_by_key(|record| record.seq);
    Ok(records)
}

fn tell<T: Clone>(replies: Vec<Reply<T>>, answer: Result<T, LogError>) {
    let answers = std::iter::repeat_n(answer, replies.len());
    replies
        .into_iter()
        .zip(answers)
        .for_each(|(reply, answer)| drop(reply.send(answer)));
}
