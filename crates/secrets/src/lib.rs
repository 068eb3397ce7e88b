#![doc = include_str!("../README.md")]

mod documents;
mod fingerprint;
mod json;
mod lists;
mod names;
mod scan;
mod secrets;
mod value;

pub use fingerprint::fingerprint;
pub use names::is_secret_name;
pub use secrets::{Secrets, replace};
pub use value::is_random;

/// What stands in a secret's place, in any language. It says nothing of the secret, not even its
/// length.
pub const MASK: &str = "[***]";

/// What kind of text is read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reading {
    /// Messages, settings and a program's output.
    #[default]
    Text,
    /// What may be run, and shown to a person for approval. Code, globs, URLs and paths stay
    /// readable.
    Command,
    /// Text, and also the structure of XML, YAML, TOML, INI, CSV and Markdown tables.
    Document,
}
