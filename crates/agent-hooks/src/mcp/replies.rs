//! From the server to the client.

use std::{io, pin::pin, time::Duration};

use futures_util::{Stream, TryStreamExt};

use super::{
    Connection,
    envelope::Envelope,
    reply,
    wire::{Line, TOO_LARGE},
};

/// How long output is waited for once the server is gone. A daemon that it started may hold the
/// pipe open for ever.
const LAST_OUTPUT: Duration = Duration::from_millis(200);

pub(super) async fn relay(
    connection: &Connection<'_>,
    lines: impl Stream<Item = io::Result<Line>>,
) -> io::Result<()> {
    let mut lines = pin!(lines);
    let mut give_up = pin!(async {
        connection.shutdown.server_gone().await;
        tokio::time::sleep(LAST_OUTPUT).await;
    });
    loop {
        let line = tokio::select! {
            biased;
            line = lines.try_next() => line?,
            () = &mut give_up => None,
        };
        match line {
            Some(Line::Whole(line)) => connection.to_client(observe(connection, line)).await,
            Some(Line::TooLarge(envelopes)) => {
                for id in envelopes.iter().filter_map(Envelope::answers) {
                    if connection.outstanding.remove(id) {
                        connection
                            .to_client(reply::error(Some(id), reply::INTERNAL_ERROR, TOO_LARGE))
                            .await;
                    }
                }
            }
            None => return Ok(()),
        }
    }
}

fn observe(connection: &Connection<'_>, line: Vec<u8>) -> Vec<u8> {
    match Envelope::all(&line).first().and_then(Envelope::answers) {
        Some(id) => {
            connection.outstanding.answered(id, &line);
            line
        }
        None => connection.outstanding.keep_progress_rising(line),
    }
}
