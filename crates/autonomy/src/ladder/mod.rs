//! The ladder: events, their fold, and what the fold still lacks for the next level.

mod audit;
mod bar;
pub mod desk;
mod dossier;
mod event;
mod gate;
mod investigations;
mod level;
mod months;
mod needs;
mod runs;
mod standing;
mod state;

pub use audit::{Audit, AuditResult, Sampled};
pub use bar::Bar;
pub use dossier::dossier;
pub use gate::AutonomyGate;
pub use level::Level;
pub use needs::{Missing, Need};
pub use standing::{Standing, list, standing};
pub use state::{Incident, Step};
