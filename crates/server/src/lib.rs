#![doc = include_str!("../README.md")]

mod access;
mod answer;
mod connections;
pub mod extract;
mod guard;
mod hosts;
mod limits;
mod listen;
mod metrics;
mod openapi;
mod page;
mod quota;
mod route;
pub mod routes;
mod server;

pub use access::{Caller, SingleSignOn, TokenError, Tokens, named};
pub use answer::{Answer, Problem, json};
pub use gate_events::tokens::Role;
pub use limits::Limits;
pub use route::Route;
pub use server::{Server, Shared};
