//! The reader and the client, on invented books.
#![cfg(test)]

#[cfg(feature = "client")]
mod client;
mod export;
mod mutated;
mod snapshot;
