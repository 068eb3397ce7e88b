//! A digest on its way to its reader.

use gate_core::{Change, Context, GateError, Text, Verdict};
use serde::Serialize;

use super::DailyDigest;

const CHECKPOINT: Text = Text::new("Log checkpoint:", "Point de contrôle du journal\u{a0}:");

/// A digest with the text to send, and what has become of it so far.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Dispatch {
    /// `Error` if the delivery failed, else `Pass` if the digest is green, else `Fail`.
    pub verdict: Verdict,
    /// The digest's id, once it is recorded.
    pub id: Option<String>,
    /// The problems and notes.
    #[serde(flatten)]
    pub digest: DailyDigest,
    /// The message to send.
    pub text: String,
    /// The checkpoint of the log that ends the message.
    pub checkpoint: String,
    /// Whether the message was sent.
    pub delivered: bool,
    /// Why the delivery failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Dispatch {
    /// Writes the message. It leaves the machine, so it carries a checkpoint of the log.
    ///
    /// The lines quote what loops and people wrote, and `escape` makes each safe to show.
    pub fn new(digest: DailyDigest, checkpoint: String, escape: impl Fn(&str) -> String) -> Self {
        let mut text = String::new();
        for line in digest.lines() {
            text += &escape(&line);
            text.push('\n');
        }
        text += &format!("\n{} {checkpoint}\n", CHECKPOINT.get(digest.lang));

        Self {
            verdict: if digest.green {
                Verdict::Pass
            } else {
                Verdict::Fail
            },
            id: None,
            digest,
            text,
            checkpoint,
            delivered: false,
            error: None,
        }
    }

    /// Has `send` deliver the message. A failure is kept, so that the digest is still recorded.
    pub async fn deliver(&mut self, send: impl AsyncFnOnce(&Self) -> Result<(), GateError>) {
        match send(self).await {
            Ok(()) => self.delivered = true,
            Err(error) => {
                self.verdict = Verdict::Error;
                self.error = Some(format!("the digest was not delivered: {error}"));
            }
        }
    }

    /// Records the digest, and answers with this dispatch and its id. Only a delivered digest makes
    /// its [loop](super::LOOP) beat.
    pub async fn record(&self, cx: Context) -> Result<Change<Self>, GateError> {
        let change = super::record(cx, &self.digest, &self.text, self.delivered).await?;
        Ok(change.map(|id| Self {
            id: Some(id),
            ..self.clone()
        }))
    }
}
