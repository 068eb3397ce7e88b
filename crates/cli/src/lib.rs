#![doc = include_str!("../README.md")]

mod app;
pub mod args;
mod background;
mod builtin;
mod checking;
mod cli;
mod command;
mod diagnosis;
pub mod draft;
pub mod embedded;
mod families;
mod gates;
mod grammar;
mod host;
pub mod inputs;
pub mod interruption;
mod invocation;
mod logging;
pub mod output;
mod plugin;
pub mod progress;
pub mod settings;

pub use app::App;
pub use cli::Cli;
pub use command::{Command, Ending};
pub use diagnosis::Diagnosis;
pub use gates::Gates;
pub use invocation::Invocation;
pub use plugin::{InputFinder, PlanReview, Plugin, RemoteChecker};
