//! A request for a check. It holds the artifacts themselves, and never says where to find one.

use std::{collections::BTreeMap, fmt};

use base64::{Engine, prelude::BASE64_STANDARD};
use gate_core::{Artifact, Context, Digest, GateError, Lang};
use schemars::JsonSchema;
use serde::{
    Deserialize, Deserializer,
    de::{self, value::MapAccessDeserializer},
};
use serde_json::{Map, Value, json};

use crate::limits::MOST_FILES;

const LONGEST_NAME: usize = 255;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct CheckRequest {
    /// The artifacts, by the name of the gate's input.
    #[schemars(skip)]
    pub(super) inputs: BTreeMap<String, Files>,
    /// The gate's settings.
    #[schemars(skip)]
    pub(super) settings: Map<String, Value>,
    /// The session to record the check in. It begins on first use.
    pub(super) session: Option<String>,
    /// The stage of the session.
    pub(super) stage: Option<String>,
    /// The project's root on the caller's machine. It is a name here, and is never opened.
    pub(super) project: Option<String>,
    /// The language of messages, where the gate has several.
    pub(super) lang: Option<Lang>,
    /// How long to wait for a person's answer, such as `5m`, up to `1h`.
    pub(super) wait: Option<String>,
}

impl CheckRequest {
    /// What makes two requests the same, however they were sent.
    pub(super) async fn digest(&self, gate: &str, cx: &Context) -> Result<Digest, GateError> {
        let fields = json!([gate, self.settings, self.session, self.stage, self.project]);
        let start = Digest::of(fields.to_string());
        let inputs = self.inputs.clone();
        cx.blocking(move |_| {
            let mut digest = start;
            for (input, files) in &inputs {
                for file in &files.0 {
                    digest = digest.chain(json!([input, file.name(), file.digest()?]).to_string());
                }
            }
            Ok(digest)
        })
        .await
    }
}

/// A file with its name, for the gates that read the name, or a file that is not text.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct File {
    /// Its name, without folders.
    name: Option<String>,
    /// Its content, if it is text.
    text: Option<String>,
    /// Its content otherwise.
    base64: Option<String>,
}

/// A name is only shown, and loses its folders so that it cannot be taken for a path:
/// `../../etc/passwd` gives `passwd`.
pub(super) fn file_name(given: Option<&str>) -> &str {
    let path = given.unwrap_or_default();
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
    match name.get(..name.floor_char_boundary(LONGEST_NAME)) {
        Some("") | None => Artifact::UNNAMED,
        Some(name) => name,
    }
}

/// A text, a [`File`], or a list of them.
#[derive(Debug, Clone, Default)]
pub(super) struct Files(pub(super) Vec<Artifact>);

impl<'de> Deserialize<'de> for Files {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> de::Visitor<'de> for Files {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a text, {\"name\", \"text\" or \"base64\"}, or a list of those")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        Ok(Self(vec![Artifact::from_bytes(Artifact::UNNAMED, text)]))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Self, A::Error> {
        let explained = |error| {
            de::Error::custom(format_args!(
                "{error}; an artifact that is JSON is given as a string"
            ))
        };
        let File { name, text, base64 } =
            File::deserialize(MapAccessDeserializer::new(map)).map_err(explained)?;
        let bytes = match (text, base64) {
            (Some(text), None) => text.into_bytes(),
            (None, Some(mut encoded)) => {
                encoded.retain(|c| !c.is_ascii_whitespace());
                BASE64_STANDARD
                    .decode(encoded)
                    .map_err(|error| de::Error::custom(format_args!("`base64`: {error}")))?
            }
            _ => return Err(de::Error::custom("a file has either `text` or `base64`")),
        };
        let artifact = Artifact::from_bytes(file_name(name.as_deref()), bytes);
        Ok(Self(vec![artifact]))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(Self(more)) = items.next_element()? {
            self.0.extend(more);
            if self.0.len() > MOST_FILES {
                return Err(de::Error::custom(format_args!(
                    "an input may hold {MOST_FILES} files at most"
                )));
            }
        }
        Ok(self)
    }
}
