#![doc = include_str!("../README.md")]

mod access;
mod answer;
mod connections;
mod extract;
mod guard;
mod limits;
mod listen;
mod metrics;
mod openapi;
mod page;
mod room;
mod route;
mod routes;
mod server;
mod site;

pub use access::{SingleSignOn, TokenError, Tokens, named};
pub use gate_events::tokens::Role;
pub use limits::Limits;
pub use server::Server;
