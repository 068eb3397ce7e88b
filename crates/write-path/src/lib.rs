#![doc = include_str!("../README.md")]

mod audit;
mod binding;
mod cell;
mod changes;
mod file;
mod gates;
pub mod grammar;
mod lint;
mod manifest;
mod pricing;
mod profile;
mod report;
mod snapshot;
mod unknown;
mod wording;

pub use gates::{
    append_only::{AppendOnlyGate, AppendOnlyInput},
    delta::{DeltaGate, DeltaInput},
    idempotent::{IdempotentGate, IdempotentInput},
    manifest::{ManifestGate, ManifestInput},
};
