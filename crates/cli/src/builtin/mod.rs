//! The commands that serve any gate, and so belong to no family.

mod checks;
mod log;
mod setup;

use crate::Plugin;
pub(crate) use checks::check::{NAME as CHECK, gate_grammars};

/// The families with the built-in commands around them, in the order of `--help`.
pub(crate) fn around(families: Vec<Box<dyn Plugin>>) -> Vec<Box<dyn Plugin>> {
    let mut plugins: Vec<Box<dyn Plugin>> = vec![Box::new(checks::Checks)];
    plugins.extend(families);
    plugins.push(Box::new(log::Log));
    plugins.push(Box::new(setup::Setup));
    plugins
}
