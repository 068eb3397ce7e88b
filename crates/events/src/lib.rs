#![doc = include_str!("../README.md")]

pub mod artifacts;
pub mod atoms;
pub mod duties;
pub mod erasure;
pub mod investigations;
pub mod tokens;
pub mod workflows;
