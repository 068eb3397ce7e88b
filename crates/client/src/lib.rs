#![doc = include_str!("../README.md")]

mod body;
mod check;
mod client;
mod desk;
mod exchange;
mod search;
mod warden;

pub use client::Client;
pub use desk::RemoteDesk;
pub use warden::RemoteWarden;
