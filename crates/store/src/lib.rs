#![cfg_attr(feature = "sqlite", doc = include_str!("../README.md"))]
#![cfg_attr(
    not(feature = "sqlite"),
    doc = "The durable event log of gate. Each database is a feature."
)]
#![cfg(any(feature = "postgres", feature = "sqlite"))]

mod damage;
mod group;
mod index;
#[cfg(feature = "postgres")]
mod postgres;
mod rows;
#[cfg(feature = "sqlite")]
mod sqlite;
mod transfer;

#[cfg(feature = "postgres")]
pub use postgres::{PostgresLog, PostgresUrl};
#[cfg(feature = "sqlite")]
pub use sqlite::SqliteLog;
pub use transfer::Transferred;
