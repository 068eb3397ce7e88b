//! Tax declarations: what was prepared against what was filed, and what must hold before one goes out.

mod boxes;
mod ca3;
mod compare;
pub mod desk;
mod event;
mod filing;
mod parity;
mod sheet;

pub use event::{Cause, Divergence, FiscalEvent};
pub use filing::{FilingConfig, FilingGate, FilingInput};
pub use parity::{ParityConfig, ParityGate, ParityInput};
