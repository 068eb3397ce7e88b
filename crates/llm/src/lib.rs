#![doc = include_str!("../README.md")]

mod chat;
mod download;
mod embeddings;
mod error;
mod route;

pub use chat::{Chat, Message, Reply};
pub use download::download;
pub use embeddings::Embeddings;
pub use error::LlmError;
