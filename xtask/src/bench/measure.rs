//! What a process costs, and how several are compared fairly.

use std::{
    io::Read,
    process::{Command, ExitStatus, Stdio},
    time::Instant,
};

use anyhow::{Context, Result};
use serde_json::Value;
use wait4::Wait4;

use crate::json::text;

/// One process, with the children that it waited for.
#[derive(Clone)]
pub struct Measure {
    /// In seconds, as is `cpu`.
    pub wall: f64,
    pub cpu: f64,
    /// In megabytes, at its peak.
    pub memory: f64,
    pub status: ExitStatus,
    pub printed: String,
}

/// Takes one measurement.
pub type Trial<'a, T> = &'a mut dyn FnMut() -> Result<T>;

impl Measure {
    pub fn of(command: &mut Command) -> Result<Self> {
        let started = Instant::now();
        let mut child = command
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot run {command:?}"))?;

        let mut printed = String::new();
        let mut stdout = child.stdout.take().context("no output")?;
        stdout.read_to_string(&mut printed)?;
        let ended = child.wait4()?;
        Ok(Self {
            wall: started.elapsed().as_secs_f64(),
            cpu: (ended.rusage.utime + ended.rusage.stime).as_secs_f64(),
            memory: ended.rusage.maxrss as f64 / 1e6,
            status: ended.status,
            printed,
        })
    }

    /// [`Self::in_turn`], for two commands that can be run again as they are.
    pub fn side_by_side(commands: [Command; 2], rounds: usize) -> Result<[Self; 2]> {
        let [mut first, mut second] = commands;
        Self::in_turn(
            [&mut || Self::of(&mut first), &mut || Self::of(&mut second)],
            rounds,
        )
    }

    /// Runs the trials in turn, once to warm up and then `rounds` times. Gives each one's medians.
    pub fn in_turn<const N: usize>(
        mut trials: [Trial<'_, Self>; N],
        rounds: usize,
    ) -> Result<[Self; N]> {
        for warm_up in &mut trials {
            warm_up()?;
        }
        Ok(take_turns(trials, rounds)?.map(Self::medians))
    }

    fn medians(mut runs: Vec<Self>) -> Self {
        let cpu = median(runs.iter().map(|run| run.cpu).collect());
        let memory = median(runs.iter().map(|run| run.memory).collect());
        runs.sort_by(|a, b| a.wall.total_cmp(&b.wall));
        let middle = runs.swap_remove(runs.len() / 2);
        Self {
            cpu,
            memory,
            ..middle
        }
    }

    /// The value at a pointer in the JSON that it printed, as text.
    pub fn at(&self, pointer: &str) -> Result<String> {
        let json: Value = serde_json::from_str(&self.printed)
            .with_context(|| format!("no JSON; it printed: {:.2000}", self.printed))?;
        Ok(text(&json, pointer))
    }

    pub fn show(&self, what: &str) {
        println!(
            "  {what:<40} {:>8.4} s wall {:>8.4} s CPU {:>6.0} MB",
            self.wall, self.cpu, self.memory
        );
    }
}

/// Gives each trial's results.
pub fn take_turns<T, const N: usize>(
    mut trials: [Trial<'_, T>; N],
    rounds: usize,
) -> Result<[Vec<T>; N]> {
    let mut results = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (trial, results) in trials.iter_mut().zip(&mut results) {
            results.push(trial()?);
        }
    }
    Ok(results)
}

pub fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures.get(figures.len() / 2).copied().unwrap_or(f64::NAN)
}
