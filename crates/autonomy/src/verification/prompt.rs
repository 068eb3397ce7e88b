//! The prompt to refute.

use gate_core::{Digest, GateError};
use gate_values::text::{self, NotText};

use super::{Attestation, files::BriefFile};

const INSTRUCTIONS: &str = include_str!("../../data/prompt.md");
const MOST_QUOTED_BYTES: usize = 256 << 10;

pub(super) struct Prompt {
    pub(super) text: String,
    /// Why the first file that is only named could not be quoted.
    unquoted: Option<GateError>,
}

pub(super) fn write<'a>(claim: &str, files: impl Iterator<Item = &'a BriefFile> + Clone) -> Prompt {
    // No file can hold its own digest, so none can close its quotation.
    let mut digest = Digest::of(claim);
    for file in files.clone() {
        digest = digest.chain(file.digest.sha256);
    }
    let mark = digest.short(16);

    let mut text = format!("{INSTRUCTIONS}\n<claim-{mark}>\n{claim}\n</claim-{mark}>\n");
    let mut room = MOST_QUOTED_BYTES;
    let mut unquoted = None;
    for file in files {
        let content = match quote(file, room) {
            Ok(content) => {
                room -= file.bytes.len();
                content
            }
            Err(why) => {
                unquoted.get_or_insert(why);
                "Not quoted: open it in your folder.".to_owned()
            }
        };
        text += &format!(
            "\n<file-{mark} path={:?}>{content}</file-{mark}>\n",
            file.path
        );
    }
    Prompt { text, unquoted }
}

/// A file's text on lines of its own, if it is text and has at most `room` bytes.
fn quote(file: &BriefFile, room: usize) -> Result<String, GateError> {
    let path = &file.path;
    if file.bytes.len() <= room {
        match text::decode(&file.bytes) {
            Ok(content) => return Ok(format!("\n{}\n", content.trim_end())),
            Err(NotText::OtherKind(_)) => {}
            Err(error) => return Err(GateError::Input(format!("{path}: {error}"))),
        }
    }
    Err(GateError::Limit(format!(
        "a chat model is given only text, of {} KiB in all, and {path} does not fit; use a command \
         as the verifier",
        MOST_QUOTED_BYTES >> 10
    )))
}

impl Prompt {
    pub(super) fn whole(self) -> Result<String, GateError> {
        match self.unquoted {
            Some(why) => Err(why),
            None => Ok(self.text),
        }
    }
}

/// The claim that an answer to a refutation makes.
pub(super) fn resolution(refuted: &Attestation, note: &str) -> String {
    let reasons = String::from_iter(refuted.reasons.iter().map(|reason| format!("\n- {reason}")));
    format!(
        "The files are evidence that resolves every one of these objections: each was mistaken, or \
         has been mended.\n{reasons}\n\nThey were raised against this claim: {}\n\nThe author \
         says, and this is no evidence: {note}",
        refuted.claim
    )
}
