#![doc = include_str!("../README.md")]

mod audit;
mod binding;
mod cell;
mod changes;
mod drafts;
mod file;
mod gates;
pub mod grammar;
mod lint;
mod manifest;
mod pricing;
mod profile;
mod projection;
mod report;
mod snapshot;
mod unknown;
mod view;
mod wording;

pub use drafts::{Draft, DraftedValue, drafts};
pub use gates::{
    append_only::{AppendOnlyGate, AppendOnlyInput},
    delta::{DeltaGate, DeltaInput},
    idempotent::{IdempotentGate, IdempotentInput},
    manifest::{ManifestConfig, ManifestGate, ManifestInput},
};
pub use view::MANIFEST_DESCRIBER;
