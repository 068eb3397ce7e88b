#![doc = include_str!("../README.md")]

mod address;
mod agent;
mod cancel;
mod endpoint;
mod events;
mod key;

pub use address::{Address, AddressError};
pub use agent::{Reply, agent};
pub use cancel::Cancel;
pub use endpoint::Endpoint;
pub use events::EventStream;
pub use key::Key;
pub use ureq;
