//! Standard output carries the result, and standard error all else.

use std::{
    ffi::OsString,
    io::{self, BufWriter, Write},
    process::ExitCode,
};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};
use gate_core::{Report, Verdict};
use gate_report::{Options, visible};
use serde::Serialize;
use serde_json::json;

use crate::args::Format;

#[derive(Debug, Clone, Copy)]
pub struct Output {
    pub format: Format,
}

impl Output {
    pub fn new(format: Format) -> Self {
        Self { format }
    }

    /// Prints the value as JSON, or else the lines for a person, made harmless.
    pub fn show(self, value: &impl Serialize, lines: impl FnOnce() -> Vec<String>) -> Result<()> {
        print(|out| match self.format {
            Format::Json => gate_report::write_json(value, out),
            _ => lines()
                .iter()
                .try_for_each(|line| writeln!(out, "{}", visible(line))),
        })
        .map(drop)
    }

    pub fn reports(self, reports: &[Report], mut options: Options) -> Result<()> {
        if self.format != Format::Human {
            return print(|out| gate_report::write(self.format.into(), reports, &options, out))
                .map(drop);
        }
        // An error is no result, so a person sees it even when the output is redirected.
        if reports
            .iter()
            .all(|report| report.verdict() == Verdict::Error)
        {
            options.color = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
            gate_report::write(
                self.format.into(),
                reports,
                &options,
                &mut anstream::stderr(),
            )
            .ok();
            return Ok(());
        }
        options.color = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        print(|out| gate_report::write(self.format.into(), reports, &options, out)).map(drop)
    }

    /// Says why a command could not do its work, in the format that was asked for.
    pub fn failure(self, gate: Option<&str>, message: &str) {
        let shown = match (gate, self.format) {
            (_, Format::Human) => return message.lines().for_each(|line| complain("error", line)),
            (Some(gate), _) => self.reports(&[Report::error(gate, message)], Options::default()),
            (None, Format::Json) => self.show(
                &json!({"verdict": Verdict::Error, "error": message}),
                Vec::new,
            ),
            (None, _) => return complain("error", message),
        };
        if shown.is_err() || self.format != Format::Json {
            complain("error", message);
        }
    }
}

/// Returns whether anyone is still reading. A reader that has left is no error, so the verdict keeps its exit status.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<bool> {
    // Readies a Windows console for colour; elsewhere it passes bytes through.
    let mut out = BufWriter::new(AutoStream::new(
        io::stdout().lock(),
        ColorChoice::AlwaysAnsi,
    ));
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        written => written
            .map(|()| true)
            .context("cannot write to standard output"),
    }
}

pub fn warn(message: &str) {
    complain("warning", message);
}

pub fn note(message: &str) {
    complain("note", message);
}

fn complain(level: &str, message: &str) {
    writeln!(io::stderr(), "{level}: {}", visible(message)).ok();
}

/// Shows help, or a mistake on the command line. The arguments did not parse, so the format is looked for by hand.
pub fn usage(error: &clap::Error, arguments: &[OsString]) -> ExitCode {
    let is = |argument: &OsString, word: &str| argument.eq_ignore_ascii_case(word);
    let wants_json = arguments
        .iter()
        .any(|argument| is(argument, "--format=json"))
        || arguments
            .array_windows()
            .any(|[flag, value]| is(flag, "--format") && is(value, "json"));
    if error.use_stderr() && wants_json {
        let message = error.render().to_string();
        let cause = message
            .split("\nUsage:")
            .next()
            .and_then(|cause| cause.split("\nFor more").next())
            .unwrap_or_default();
        Output::new(Format::Json).failure(
            None,
            &cause
                .trim_start_matches("error:")
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" "),
        );
    } else {
        error.print().ok();
    }
    if error.use_stderr() {
        Verdict::Error.exit_code().into()
    } else {
        ExitCode::SUCCESS
    }
}

/// Lines up cells in columns.
pub fn columns<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> Vec<String> {
    let rows: Vec<[String; N]> = rows.into_iter().collect();
    let mut widths = [0; N];
    for row in &rows {
        widths.iter_mut().zip(row).for_each(|(width, cell)| {
            *width = cell.chars().count().clamp(*width, (*width).max(80))
        });
    }
    let line = |row: &[String; N]| {
        row.iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell:width$}  "))
            .collect::<String>()
    };
    rows.iter()
        .map(|row| line(row).trim_end().to_owned())
        .collect()
}

/// To the second, in UTC.
pub fn time(at: gate_core::Timestamp) -> String {
    format!("{at:.0}")
}
