#![doc = include_str!("../README.md")]

mod address;
mod agent;
mod cancel;
mod endpoint;
mod event_stream;
mod key;

pub use address::{Address, AddressError};
pub use agent::{Reply, agent, retry_after};
pub use cancel::Cancel;
pub use endpoint::Endpoint;
pub use event_stream::EventStream;
pub use key::Key;
pub use ureq;
