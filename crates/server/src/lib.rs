#![doc = include_str!("../README.md")]

mod answer;
mod extract;
mod guard;
mod limits;
mod listen;
mod metrics;
mod openapi;
mod page;
mod route;
mod routes;
mod server;
mod site;
mod tokens;

pub use limits::Limits;
pub use server::Server;
pub use tokens::{TokenError, Tokens};
