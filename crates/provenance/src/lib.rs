#![doc = include_str!("../README.md")]

mod anchor;
mod card;
mod claims;
mod corroborate;
mod feed;
mod findings;
mod gate;
mod in_document;
mod in_statement;
mod judge;
mod ocr;
mod role;
mod rules;
mod sheet;
mod source;
mod value;

pub use gate::{ProvenanceConfig, ProvenanceGate, ProvenanceInput};
pub use source::{Content, Source, inspect};
