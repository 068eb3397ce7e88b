//! The folders that gate's own commands fill.

use super::Invocation;
use crate::{
    access::{Access, Action, Filter},
    own_commands::GLOBAL_OPTIONS,
    shell::Word,
};

impl Invocation {
    /// `gate run --save a` and `gate man a` write in `a`, as `cp -r` would. Any other argument is
    /// a guess, like those of an unknown program.
    pub(super) fn add_folders_of_gate(&mut self, arguments: &[Word]) {
        let mut folders = Vec::new();
        let mut words = arguments.iter();
        let mut is_man = false;
        let mut has_command = false;
        while let Some(word) = words.next() {
            if word.is("--save") {
                folders.extend(words.next().cloned());
            } else if word.start.starts_with("--save=") {
                folders.push(word.after("--save="));
            } else if word.is_any(&GLOBAL_OPTIONS) {
                words.next();
            } else if word.start.starts_with('-') {
                continue;
            } else if !has_command {
                has_command = true;
                is_man = word.is("man");
            } else if is_man {
                folders.push(word.clone());
            }
        }

        for folder in &folders {
            self.accesses.push(Access {
                below: Some(Filter::default()),
                ..Access::to(Action::Write, folder)
            });
        }
    }
}
