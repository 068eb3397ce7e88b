#![doc = include_str!("../README.md")]

mod chat;
mod download;
mod embeddings;
mod error;
mod hub;
mod reply;
mod request;
mod retry;
mod route;
mod usage;

pub use chat::{Chat, Message};
pub use embeddings::Embeddings;
pub use error::LlmError;
pub use hub::{Hub, HubFile};
pub use reply::Reply;
