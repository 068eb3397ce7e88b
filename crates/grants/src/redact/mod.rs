//! What is stored of a call: no file's contents, and no secret.
//!
//! A call with a secret is judged as it was sent, so a mask changes no decision. What a mask may
//! cover is limited for the sake of the person who reads the request.

mod contents;
mod line;
pub(crate) mod rules;

use std::ops::Range;

use gate_core::{Context, GateError};
use gate_secrets::{MASK, Reading, Secrets};
use serde_json::{Map, Value};

use crate::{
    Call,
    authorizer::{Evaluation, Gap},
    call::PATH_KEYS,
};

/// A shorter secret would be found in any message.
const SHORTEST_ELSEWHERE: usize = 4;

/// Makes a call fit to be stored.
pub(crate) fn call(call: &mut Call) {
    contents::withhold_all(call);
    mask(call);
}

/// Returns the secrets that a message or a suggestion may quote: those of its command and of its
/// paths.
fn mask(call: &mut Call) -> Vec<String> {
    let mut secrets = Secrets::new(Reading::Command);
    // An agent may repeat a token in its description of the command.
    secrets.learn_fields(&call.input);
    let mut quotable = Vec::new();
    let mut others = Map::new();
    for (key, mut value) in std::mem::take(&mut call.input) {
        if let ("command", Value::String(line)) = (key.as_str(), &mut value) {
            let ranges = line::hidden(line, &secrets);
            quotable.extend(cut(line, &ranges));
        } else if PATH_KEYS.contains(&key.as_str()) {
            // A `source` or a `destination` may be a URL. Any other path stays whole.
            for url in texts(&mut value).filter(|path| path.contains("://")) {
                let ranges = secrets.find(url);
                quotable.extend(cut(url, &ranges));
            }
        } else {
            others.insert(key, value);
            continue;
        }
        call.input.insert(key, value);
    }
    secrets.mask_fields(&mut others);
    call.input.extend(others);
    quotable
}

/// Masks these ranges of a text, and returns what stood there.
fn cut(text: &mut String, ranges: &[Range<usize>]) -> Vec<String> {
    let secrets = ranges
        .iter()
        .filter_map(|range| Some(text.get(range.clone())?.to_owned()))
        .collect();
    *text = gate_secrets::replace(text, ranges).into_owned();
    secrets
}

fn texts(value: &mut Value) -> impl Iterator<Item = &mut String> {
    let items = match value {
        Value::Array(items) => items.as_mut_slice(),
        one => std::slice::from_mut(one),
    };
    items.iter_mut().filter_map(|item| match item {
        Value::String(text) => Some(text),
        _ => None,
    })
}

pub(crate) fn is_masked(call: &Call) -> bool {
    serde_json::to_string(&call.input).is_ok_and(|input| input.contains(MASK))
}

/// Whether a file's contents were taken out of this argument.
pub(crate) fn is_withheld(argument: &Value) -> bool {
    argument.to_string().contains(contents::WITHHELD)
}

/// A masked call as it was sent, but for file contents.
pub(crate) struct Unmasked {
    pub(crate) call: Call,
    secrets: Vec<String>,
}

impl Unmasked {
    /// `None` if the call has no mask, and in a replay.
    pub(crate) fn of(masked: &Call, cx: &Context) -> Result<Option<Self>, GateError> {
        let Some(artifact) = cx.unredacted("call") else {
            return Ok(None);
        };
        if !is_masked(masked) {
            return Ok(None);
        }
        let mut call = Call::read(artifact)?;
        contents::withhold_all(&mut call);
        let mut again = call.clone();
        let mut secrets = mask(&mut again);
        if again != *masked {
            return Err(GateError::Input(format!(
                "{} changed while it was being checked",
                artifact.name()
            )));
        }
        // One secret may hold another.
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Ok(Some(Self { call, secrets }))
    }

    /// Takes the secrets out of what the rules made of the call.
    pub(crate) fn mask(&self, evaluation: &mut Evaluation) {
        match evaluation {
            Evaluation::Denied(rule, _) => rules::mask(&mut rule.terms),
            Evaluation::Covered(grants) => {
                for grant in grants {
                    rules::mask(&mut grant.terms);
                }
            }
            Evaluation::Uncovered(gaps) => {
                for gap in gaps {
                    self.mask_gap(gap);
                }
            }
        }
    }

    fn mask_gap(&self, gap: &mut Gap) {
        gap.why = self.mask_message(&gap.why);

        // A masked glob would match nothing, so such a grant is not suggested.
        gap.suggestion.take_if(|suggestion| {
            let mut globs = suggestion.path.iter().chain(&suggestion.folders);
            globs.any(|glob| self.has_secret(glob))
        });
        if let Some(suggestion) = &mut gap.suggestion {
            rules::fingerprint_secrets(&mut suggestion.command, &self.secrets);
        }
    }

    /// The secrets that are long enough to be looked for in other texts.
    fn distinctive_secrets(&self) -> impl Iterator<Item = &String> {
        self.secrets
            .iter()
            .filter(|secret| secret.len() >= SHORTEST_ELSEWHERE)
    }

    fn has_secret(&self, text: &str) -> bool {
        self.distinctive_secrets()
            .any(|secret| text.contains(secret))
    }

    fn mask_message(&self, message: &str) -> String {
        let mut message = message.to_owned();
        for secret in self.distinctive_secrets() {
            message = message.replace(secret, MASK);
        }
        Secrets::new(Reading::Command).mask(&message).into_owned()
    }
}

/// The keys under which a value, or a part of one, was replaced, at any depth.
pub(crate) fn withheld_keys(input: &Map<String, Value>) -> Vec<&str> {
    let mut keys = Vec::new();
    let mut pending = Vec::from_iter(input);
    while let Some((key, value)) = pending.pop() {
        match value {
            Value::String(text) if text.contains(contents::WITHHELD) || text.contains(MASK) => {
                keys.push(key.as_str())
            }
            Value::Array(items) => pending.extend(items.iter().map(|item| (key, item))),
            Value::Object(fields) => pending.extend(fields),
            _ => {}
        }
    }
    keys
}
