#![doc = include_str!("../README.md")]

mod desk;
mod draw;
mod input;
mod keys;
mod state;
mod terminal;
#[cfg(test)]
mod tests;
mod view;
mod wrap;

pub use desk::{Desk, LocalDesk};
pub use terminal::run;
