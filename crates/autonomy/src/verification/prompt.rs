//! The prompt to refute.

use gate_core::{Digest, GateError};
use gate_values::text;

use super::{Attestation, exhibit::Exhibit};

const MOST_QUOTED_BYTES: usize = 256 << 10;

pub(super) struct Prompt {
    pub(super) text: String,
    /// The first file that is only named.
    unquoted: Option<String>,
}

pub(super) fn write<'a>(
    claim: &str,
    exhibits: impl Iterator<Item = &'a Exhibit> + Clone,
) -> Prompt {
    // No file can hold its own digest, so none can close its quotation.
    let mark = exhibits
        .clone()
        .fold(Digest::of(claim), |mark, exhibit| {
            mark.chain(exhibit.seen.sha256)
        })
        .short(16);
    let mut text = format!(
        "{}\n<claim-{mark}>\n{claim}\n</claim-{mark}>\n",
        include_str!("prompt.md")
    );
    let (mut room, mut unquoted) = (MOST_QUOTED_BYTES, None);
    for Exhibit { place, bytes, .. } in exhibits {
        match Some(bytes)
            .filter(|bytes| bytes.len() <= room)
            .and_then(|bytes| text::decode(bytes).ok())
        {
            Some(content) => {
                room -= bytes.len();
                text += &format!(
                    "\n<file-{mark} path={place:?}>\n{}\n</file-{mark}>\n",
                    content.trim_end()
                );
            }
            None => {
                unquoted.get_or_insert_with(|| place.clone());
                text += &format!(
                    "\n<file-{mark} path={place:?}>Not quoted: open it in your folder.</file-{mark}>\n"
                );
            }
        }
    }
    Prompt { text, unquoted }
}

impl Prompt {
    pub(super) fn whole(self) -> Result<String, GateError> {
        let Some(place) = self.unquoted else {
            return Ok(self.text);
        };
        Err(GateError::Limit(format!(
            "a chat model is given only text, of {} KiB in all, and {place} does not fit; use a command as the verifier",
            MOST_QUOTED_BYTES >> 10
        )))
    }
}

/// The claim that an answer to a refutation makes.
pub(super) fn resolution(refuted: &Attestation, note: &str) -> String {
    let reasons = String::from_iter(refuted.reasons.iter().map(|reason| format!("\n- {reason}")));
    format!(
        "The files are evidence that resolves every one of these objections: each was mistaken, or has been mended.\n\
         {reasons}\n\nThey were raised against this claim: {}\n\nThe author says, and this is no evidence: {note}",
        refuted.claim
    )
}
