#![cfg(test)]
//! The dialects, the settings files and the proxy, against an engine in memory.

mod install;
mod mutated;
mod proxy;
mod tools;
