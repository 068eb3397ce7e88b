#![doc = include_str!("../README.md")]

mod desk;
mod draw;
mod keys;
mod state;
mod terminal;
#[cfg(test)]
mod tests;
mod wrap;

pub use desk::{Action, Desk, LocalDesk};
pub use terminal::run;
