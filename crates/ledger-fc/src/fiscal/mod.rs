//! Tax declarations: what was prepared against what was filed, and what must hold before one goes
//! out.

mod boxes;
mod ca3;
mod compare;
mod event;
mod filing;
pub mod investigations;
mod parity;
mod sheet;
pub mod sign_offs;

pub use event::Cause;
use event::{Divergence, FiscalEvent};
pub use filing::FilingGate;
pub use parity::{ParityGate, ParityInput};
