use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use gate_core::Progress;
use indicatif::{ProgressBar, ProgressStyle};

/// Quick work shows no bar, since it would only flicker.
const QUIET_FOR: Duration = Duration::from_millis(400);

/// A bar on standard error, if that is a terminal. It is wiped when dropped.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new(label: &str) -> Self {
        let style = ProgressStyle::with_template("{prefix} {bar:40} {percent:>3}%  {eta} left");
        Self(
            ProgressBar::no_length()
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
                .with_prefix(label.to_owned()),
        )
    }

    pub fn listener(&self) -> Progress {
        let (bar, started) = (self.0.clone(), Instant::now());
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
