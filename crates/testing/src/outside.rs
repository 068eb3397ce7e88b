//! Tests that need an outside program skip without it, except in CI.

use std::{env, io::Write, process::Command, thread};

/// Whether this command succeeds. If not, the test is to return at once.
pub fn has(program: &str, arguments: &[&str]) -> bool {
    let works = Command::new(program)
        .args(arguments)
        .output()
        .is_ok_and(|output| output.status.success());
    if !works {
        skip(program);
    }
    works
}

/// Says that the running test lacks a program, or fails it if `CI` is set.
pub fn skip(program: &str) {
    assert!(
        env::var_os("CI").is_none(),
        "this test needs {program}, and may not be skipped in CI"
    );
    let line = format!(
        "skipped {}: it needs {program}\n",
        thread::current().name().unwrap_or("a test")
    );
    // Written past the harness, which hides what `eprintln!` prints.
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}
