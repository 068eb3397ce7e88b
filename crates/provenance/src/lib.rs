#![doc = include_str!("../README.md")]

mod anchor;
mod claims;
mod corroborate;
mod derived;
mod drafts;
mod feed;
mod findings;
mod gate;
mod in_document;
mod in_statement;
mod ocr;
mod page;
mod presentation;
mod reader_notes;
mod role;
mod rules;
mod search;
mod source;
mod tesseract;
mod value;

pub use drafts::{Draft, Supplier};
pub use gate::{ProvenanceConfig, ProvenanceGate, ProvenanceInput};
pub use page::{DateOrder, DecimalSeparator};
pub use source::{Content, Source, inspect};
pub use tesseract::{OcrStatus, ocr_status};
