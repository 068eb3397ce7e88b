//! Progress, on standard error.

use std::{
    io::{self, Write},
    sync::{Arc, Once},
    time::{Duration, Instant},
};

use gate_core::Progress;
use gate_report::visible;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Quick work shows no bar, since it would only flicker.
const QUIET_FOR: Duration = Duration::from_millis(400);

/// A bar on standard error, if that is a terminal. It is wiped when dropped.
pub struct Bar(ProgressBar);

impl Bar {
    /// A bar with this word before it.
    pub fn new(label: &str) -> Self {
        let style = ProgressStyle::with_template("{prefix} {bar:40} {percent:>3}%  {eta} left");
        Self(
            ProgressBar::no_length()
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
                .with_prefix(label.to_owned()),
        )
    }

    /// What a check or a reader tells of its progress.
    pub fn listener(&self) -> Progress {
        let bar = self.0.clone();
        let started = Instant::now();
        Arc::new(move |done, total| {
            if total > 0 && started.elapsed() > QUIET_FOR {
                bar.update(|state| {
                    state.set_len(total);
                    state.set_pos(done);
                });
            }
        })
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

/// Tells on standard error what a workflow is doing: with a spinner on a terminal, else line by
/// line.
pub struct Spinner {
    bar: ProgressBar,
    introduced: Once,
}

impl Default for Spinner {
    fn default() -> Self {
        Self::new()
    }
}

impl Spinner {
    /// A spinner that shows nothing yet.
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{spinner} {wide_msg} {elapsed}")
            .unwrap_or_else(|_| ProgressStyle::default_spinner());
        Self {
            bar: ProgressBar::new_spinner()
                .with_style(style)
                .with_finish(ProgressFinish::AndClear),
            introduced: Once::new(),
        }
    }

    /// Says this the first time only.
    pub fn introduce(&self, line: &str) {
        self.introduced.call_once(|| self.say(line));
    }

    /// Names the task that begins.
    pub fn doing(&self, task: &str) {
        if self.bar.is_hidden() {
            return self.say(&format!("running {task}"));
        }
        self.bar.reset_elapsed();
        self.bar.set_message(visible(task));
        self.bar.enable_steady_tick(Duration::from_millis(100));
    }

    /// Prints a line above the spinner.
    pub fn say(&self, line: &str) {
        self.bar
            .suspend(|| writeln!(io::stderr(), "{}", visible(line)).ok());
    }

    /// Wipes the spinner.
    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}
