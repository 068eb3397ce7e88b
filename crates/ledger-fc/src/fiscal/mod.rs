//! Tax declarations: what was prepared against what was filed, and what must hold before one goes
//! out.

pub(crate) mod arithmetic;
pub(crate) mod boxes;
mod compare;
mod event;
mod filing;
pub(crate) mod form;
pub mod investigations;
mod parity;
mod sheet;
pub mod sign_offs;

pub use event::Cause;
use event::{Divergence, FiscalEvent};
pub use filing::FilingGate;
pub use parity::{ParityGate, ParityInput};
