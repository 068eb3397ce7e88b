#![doc = include_str!("../README.md")]

pub mod atoms;
pub mod duties;
pub mod investigations;
