#![doc = include_str!("../README.md")]

mod address;
mod agent;
mod key;

pub use address::{Address, AddressError};
pub use agent::{Reply, agent};
pub use key::Key;
pub use ureq;
