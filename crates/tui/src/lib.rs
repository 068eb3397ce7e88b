#![doc = include_str!("../README.md")]

mod card;
mod desk;
mod diff;
mod draw;
mod footer;
mod input;
mod keys;
mod state;
mod terminal;
#[cfg(test)]
mod tests;
mod view;
mod wrap;

pub use desk::LocalDesk;
pub use gate_grants::desk::Desk;
pub use terminal::run;
