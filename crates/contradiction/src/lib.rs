#![doc = include_str!("../README.md")]

mod check;
mod config;
mod dates;
pub mod decisions;
mod design;
mod draft;
mod embed;
mod event;
mod file_name;
mod findings;
mod gate;
mod memory;
mod outline;
mod record;
mod record_files;
mod rules;
mod score;
mod search;
mod supersession;
mod vector;

pub use config::{Backend, ContradictionConfig, EmbedderConfig, MemoryBackend, Scoring};
pub use embed::Embedder;
pub use event::{ContradictionEvent, Decision, Related};
pub use gate::ContradictionGate;
pub use record::Record;
pub use record_files::{RecordFiles, Skipped};
