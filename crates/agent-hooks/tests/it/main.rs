#![cfg(test)]
//! The dialects, the settings files and the proxy, against an engine in memory.

mod answers;
mod import;
mod install;
mod mutated;
mod proxy;
mod proxy_http;
mod readiness;
mod tools;
