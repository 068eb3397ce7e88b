#![doc = include_str!("../README.md")]

mod ladder;
mod name;
pub mod verification;

pub use ladder::{
    Audit, AuditResult, AutonomyGate, Bar, Incident, Level, Missing, Need, Sampled, Standing, Step,
    desk, dossier, list, standing,
};
pub use verification::gate::VerifiedGate;
