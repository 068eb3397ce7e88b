//! What a request carries: JSON, or multipart for artifacts that JSON cannot hold.

use std::{
    collections::BTreeMap,
    io::{self, Read},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use gate_core::{Artifact, GateError, Inputs};
use serde_json::{Map, Value, json};

use crate::exchange::unique_text;

/// A server takes 8 MiB of JSON, and base64 and the settings need their share.
const MOST_INLINE: u64 = 4 << 20;

/// It can be read again, and a file in it is never loaded whole.
#[derive(Clone)]
pub(crate) struct Body {
    boundary: Option<String>,
    pieces: Vec<Artifact>,
    pub(crate) size: u64,
}

impl Body {
    pub(crate) fn json(value: &Value) -> Self {
        let text = value.to_string();
        Self {
            boundary: None,
            size: text.len() as u64,
            pieces: vec![piece(text)],
        }
    }

    /// A request for a check. `fields` is all of it but the artifacts.
    pub(crate) fn check(
        mut fields: Map<String, Value>,
        inputs: &Inputs,
    ) -> Result<Self, GateError> {
        if total_size(inputs.iter().map(|(_, artifact)| artifact))? > MOST_INLINE {
            return Self::multipart(&fields, inputs);
        }
        let mut files = BTreeMap::<&str, Vec<Value>>::new();
        for (input, artifact) in inputs.iter() {
            let content = BASE64_STANDARD.encode(artifact.read(MOST_INLINE)?);
            files
                .entry(input)
                .or_default()
                .push(json!({"name": artifact.name(), "base64": content}));
        }
        fields.insert("inputs".to_owned(), json!(files));
        Ok(Self::json(&fields.into()))
    }

    fn multipart(fields: &Map<String, Value>, inputs: &Inputs) -> Result<Self, GateError> {
        let boundary = unique_text()?;
        let mut pieces = Vec::new();
        let mut add = |names: String, content: Artifact| {
            let head = format!("--{boundary}\r\nContent-Disposition: form-data; {names}\r\n\r\n");
            pieces.extend([piece(head), content, piece("\r\n")]);
        };
        for (name, value) in fields {
            let text = match value {
                Value::String(text) => text.clone(),
                other => other.to_string(),
            };
            add(format!("name={}", quoted(name)), piece(text));
        }
        for (input, artifact) in inputs.iter() {
            let name = artifact
                .name()
                .rsplit(['/', '\\'])
                .next()
                .unwrap_or_default();
            add(
                format!("name={}; filename={}", quoted(input), quoted(name)),
                artifact.clone(),
            );
        }
        pieces.push(piece(format!("--{boundary}--\r\n")));
        Ok(Self {
            boundary: Some(boundary),
            size: total_size(&pieces)?,
            pieces,
        })
    }

    pub(crate) fn headers(&self) -> Vec<(&'static str, String)> {
        let length = ("Content-Length", self.size.to_string());
        match &self.boundary {
            None => vec![length, ("Content-Type", "application/json".to_owned())],
            // With `Expect`, a refusal comes before the upload, and is not lost in a broken pipe.
            Some(boundary) => vec![
                length,
                (
                    "Content-Type",
                    format!("multipart/form-data; boundary={boundary}"),
                ),
                ("Expect", "100-continue".to_owned()),
            ],
        }
    }

    pub(crate) fn reader(&self) -> impl Read + use<> {
        Concatenated {
            current: Box::new(io::empty()),
            rest: self.pieces.clone().into_iter(),
        }
    }
}

fn piece(text: impl Into<Vec<u8>>) -> Artifact {
    Artifact::from_bytes(Artifact::UNNAMED, text)
}

fn total_size<'a>(artifacts: impl IntoIterator<Item = &'a Artifact>) -> Result<u64, GateError> {
    artifacts.into_iter().map(Artifact::size).sum()
}

/// As a browser writes a name in a form.
fn quoted(name: &str) -> String {
    format!(
        "\"{}\"",
        name.replace('"', "%22").replace(char::is_control, "%20")
    )
}

/// Reads artifacts one after another, with one open at a time.
struct Concatenated {
    current: Box<dyn Read + Send>,
    rest: std::vec::IntoIter<Artifact>,
}

impl Read for Concatenated {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.current.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let Some(next) = self.rest.next() else {
                return Ok(0);
            };
            self.current = next.open(0).map_err(io::Error::other)?;
        }
    }
}
