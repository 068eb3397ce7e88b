//! From the server to the client.

use std::{io, pin::pin, time::Duration};

use futures_util::{Stream, TryStreamExt};

use super::{
    Link,
    envelope::Envelope,
    reply,
    wire::{Line, TOO_LARGE},
};

/// How long output is waited for once the server is gone. A daemon that it started may hold the pipe open for ever.
const LAST_OUTPUT: Duration = Duration::from_millis(200);

pub(super) async fn relay(
    link: &Link<'_>,
    lines: impl Stream<Item = io::Result<Line>>,
) -> io::Result<()> {
    let mut lines = pin!(lines);
    let mut give_up = pin!(async {
        link.phase.server_gone().await;
        tokio::time::sleep(LAST_OUTPUT).await;
    });
    loop {
        let line = tokio::select! {
            biased;
            line = lines.try_next() => line?,
            () = &mut give_up => None,
        };
        match line {
            Some(Line::Whole(line)) => link.to_client(observe(link, line)).await,
            Some(Line::TooLarge(envelopes)) => {
                for id in envelopes.iter().filter_map(Envelope::answers) {
                    if link.outstanding.remove(id) {
                        link.to_client(reply::error(Some(id), reply::INTERNAL_ERROR, TOO_LARGE))
                            .await;
                    }
                }
            }
            None => return Ok(()),
        }
    }
}

fn observe(link: &Link<'_>, line: Vec<u8>) -> Vec<u8> {
    match Envelope::all(&line).first().and_then(Envelope::answers) {
        Some(id) => {
            link.outstanding.answered(id, &line);
            line
        }
        None => link.outstanding.keep_progress_rising(line),
    }
}
