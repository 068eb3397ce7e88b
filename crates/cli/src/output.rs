//! Standard output carries the result, and standard error all else.

use std::{
    ffi::OsString,
    io::{self, BufWriter, Write},
    process::ExitCode,
};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};
use gate_core::{Report, Timestamp, Verdict};
use gate_report::{Options, visible};
use serde::Serialize;
use serde_json::json;

use crate::args::Format;

/// A longer cell does not widen its column, and only shifts its own row.
const WIDEST_COLUMN: usize = 80;

/// Prints a command's result.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Output {
    /// The format that was asked for.
    pub format: Format,
}

impl Output {
    pub(crate) fn new(format: Format) -> Self {
        Self { format }
    }

    pub(crate) fn human() -> Self {
        Self::new(Format::Human)
    }

    /// Prints the value as JSON, or else the lines for a person, with control characters escaped.
    pub fn show(self, value: &impl Serialize, lines: impl FnOnce() -> Vec<String>) -> Result<()> {
        if self.format == Format::Json {
            print(|out| gate_report::write_json(value, out))?;
            Ok(())
        } else {
            print_lines(&lines())
        }
    }

    /// Prints the reports of checks.
    pub fn reports(self, reports: &[Report], mut options: Options) -> Result<()> {
        let format = self.format.into();
        if self.format == Format::Human {
            // An error is no result, so a person sees it even when the output is redirected.
            let is_error = |report: &Report| report.verdict() == Verdict::Error;
            if reports.iter().all(is_error) {
                options.color = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
                gate_report::write(format, reports, &options, &mut anstream::stderr()).ok();
                return Ok(());
            }
            options.color = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        }
        print(|out| gate_report::write(format, reports, &options, out))?;
        Ok(())
    }

    /// Says why a command could not do its work, in the format that was asked for. `gate` is what
    /// its reports are about, if it makes any.
    pub fn failure(self, gate: Option<&str>, message: &str) {
        if self.format == Format::Human {
            for line in message.lines() {
                diagnostic("error", line);
            }
            return;
        }
        let printed = match gate {
            Some(gate) => self.reports(&[Report::error(gate, message)], Options::default()),
            None => {
                let error = json!({"verdict": Verdict::Error, "error": message});
                self.show(&error, Vec::new)
            }
        };
        // The other formats go to a file, where nobody would see it at once.
        if printed.is_err() || self.format != Format::Json {
            diagnostic("error", message);
        }
    }
}

/// Writes to standard output, and returns whether anyone is still reading. A reader that has left
/// is no error, so the verdict keeps its exit status.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<bool> {
    // Readies a Windows console for colour; elsewhere it passes bytes through.
    let stream = AutoStream::new(io::stdout().lock(), ColorChoice::AlwaysAnsi);
    let mut out = BufWriter::new(stream);
    match write(&mut out).and_then(|()| out.flush()) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(error).context("cannot write to standard output"),
    }
}

fn print_lines(lines: &[String]) -> Result<()> {
    print(|out| {
        for line in lines {
            writeln!(out, "{}", visible(line))?;
        }
        Ok(())
    })?;
    Ok(())
}

/// Prints a warning on standard error.
pub fn warn(message: &str) {
    diagnostic("warning", message);
}

/// Prints a remark on standard error.
pub fn note(message: &str) {
    diagnostic("note", message);
}

pub(crate) fn warn_of_unused_server() {
    warn("this command does not use `--server`; it works on the store");
}

fn diagnostic(level: &str, message: &str) {
    writeln!(io::stderr(), "{level}: {}", visible(message)).ok();
}

/// Shows help, or a mistake on the command line.
pub(crate) fn usage(error: &clap::Error, arguments: &[OsString]) -> ExitCode {
    if !error.use_stderr() {
        error.print().ok();
        return ExitCode::SUCCESS;
    }
    if asks_for_json(arguments) {
        Output::new(Format::Json).failure(None, &cause(error));
    } else {
        error.print().ok();
    }
    Verdict::Error.exit_code().into()
}

/// The arguments did not parse, so the format is looked for by hand.
fn asks_for_json(arguments: &[OsString]) -> bool {
    let is_joined = |argument: &OsString| argument.eq_ignore_ascii_case("--format=json");
    let is_apart = |[flag, value]: &[OsString; 2]| {
        flag.eq_ignore_ascii_case("--format") && value.eq_ignore_ascii_case("json")
    };
    arguments.iter().any(is_joined) || arguments.array_windows().any(is_apart)
}

/// clap's message on one line, without the usage and the advice that follow it.
fn cause(error: &clap::Error) -> String {
    let message = error.render().to_string();
    let mut cause = message.trim_start_matches("error:");
    for trailer in ["\nUsage:", "\nFor more"] {
        if let Some((before, _)) = cause.split_once(trailer) {
            cause = before;
        }
    }
    cause.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Lines up cells in columns.
pub fn columns<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> Vec<String> {
    let rows: Vec<[String; N]> = rows.into_iter().collect();
    let mut widths = [0; N];
    for row in &rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            let needed = cell.chars().count().min(WIDEST_COLUMN);
            *width = needed.max(*width);
        }
    }
    rows.iter().map(|row| padded(row, &widths)).collect()
}

fn padded(row: &[String], widths: &[usize]) -> String {
    let mut line = String::new();
    for (cell, width) in row.iter().zip(widths) {
        line.push_str(&format!("{cell:width$}  "));
    }
    line.trim_end().to_owned()
}

/// A time, to the second and in UTC.
pub fn time(at: Timestamp) -> String {
    format!("{at:.0}")
}
