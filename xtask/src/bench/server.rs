//! 64 clients of `wrk` on loopback. The clients, the server and the database share the machine's cores.

use std::{fs, process::Command};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::{Bench, median, take_turns};
use crate::{
    postgres::Postgres,
    served::{AGENT, Served},
    workspace::{self, output},
};

const SECONDS: u32 = 4;
const ROUNDS: usize = 3;
const BARE_TABLE: &str = "CREATE TABLE bare (id bigserial PRIMARY KEY, body text)";

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let path = |name: &str| bench.folder().join(name).display().to_string();
    let (sqlite, bare_file, postgres) = (path("gate.db"), path("bare.db"), Postgres::start()?);
    let served = Served::start(bench.gate(), &sqlite)?;
    let [echo, reworded] = [false, true].map(|rewords| Load {
        path: "/gates/brief-echo/check",
        body: echo_request(rewords),
    });
    ensure!(
        echo.body.len() >= 2000,
        "the request has only {} bytes",
        echo.body.len()
    );
    let health = Load {
        path: "/healthz",
        body: String::new(),
    };
    let [health, checks, slower] = take_turns(
        [
            &mut || health.rate(&served),
            &mut || echo.rate(&served),
            &mut || reworded.rate(&served),
        ],
        ROUNDS,
    )?
    .map(median);
    println!(
        "  /healthz {health:.0} a second; brief-echo of {} bytes {checks:.0}, and {slower:.0} reworded",
        echo.body.len()
    );
    bench.floor(
        "brief-echo checks of an exact echo, against /healthz",
        checks / health,
        0.25,
    );
    bench.floor(
        "the same, with one criterion in other words",
        slower / health,
        0.25,
    );

    let (before, mut served_since) = (served.memory()?, 0.0);
    while served_since < 1e6 {
        served_since += echo.rate(&served)? * f64::from(SECONDS);
    }
    let after = served.memory()?;
    println!("  {before:.1} MB, then {after:.1} MB after {served_since:.0} more checks");
    bench.target(
        "memory after a million checks, against before",
        after / before,
        1.1,
    );

    // The calls go round 64 sessions, and none comes twice.
    let call =
        json!({"tool": "shell", "tier": "T3", "input": {"command": "cargo test case_NUMBER"}})
            .to_string();
    let decide = Load {
        path: "/gates/grants/check",
        body: json!({"inputs": {"call": call}, "session": "s-CLIENT"}).to_string(),
    };
    let script = workspace::root().join("xtask/src/bench/sqlite_peer.py");
    let bare_sqlite = || {
        Ok(output(
            Command::new("python3")
                .arg(&script)
                .args([&bare_file, &SECONDS.to_string()]),
        )?
        .trim()
        .parse()?)
    };
    fs::write(
        postgres.folder().join("bare.sql"),
        "INSERT INTO bare (body) VALUES ('one row');",
    )?;
    output(
        postgres
            .command("psql")
            .args([&postgres.url(), "-c", BARE_TABLE]),
    )?;
    let bare_postgres = || pgbench(&postgres, 64);
    let on_postgres = Served::start(bench.gate(), &postgres.url())?;
    let databases: [(_, _, &dyn Fn() -> Result<f64>, _); 2] = [
        ("SQLite", &served, &bare_sqlite, 0.5),
        ("PostgreSQL", &on_postgres, &bare_postgres, 0.35),
    ];
    for (name, served, bare, floor) in databases {
        served.api.operate(
            "POST /grants",
            &json!({"scope": "global", "tool": "shell", "tier": "T3", "command": "cargo test"}),
        )?;
        let [commits, decisions] =
            take_turns([&mut || bare(), &mut || decide.rate(served)], ROUNDS)?.map(median);
        println!(
            "  {name}: {commits:.0} bare commits a second; {decisions:.0} recorded decisions, in {:.0} MB",
            served.memory()?
        );
        bench.floor(
            &format!("recorded grant decisions, against bare commits on {name}"),
            decisions / commits,
            floor,
        );
    }
    println!(
        "  PostgreSQL with one client: {:.0} bare commits a second",
        pgbench(&postgres, 1)?
    );
    Ok(())
}

/// A brief with five criteria, and a plan that echoes them.
fn echo_request(rewords: bool) -> String {
    let things = ["invoice", "refund", "coupon", "basket", "address"];
    let asked = things.map(|thing| {
        format!("Saving the {thing} in `src/{thing}.rs` takes at most 2 seconds, and never logs the token.")
    });
    let story = "Customers lose their work when the connection drops, so each form is to be saved as it is filled in. \
        Support hears of it every day, most often from people on trains, and has to ask them to type it all again. \
        The forms themselves stay as they are, and so does the order of their pages.";
    let brief = format!(
        "# Saving\n\n{story}\n\n## Acceptance criteria\n\n- {}\n",
        asked.join("\n- ")
    );
    let mut echoed = asked.clone();
    if rewords {
        echoed[0] =
            "The invoice is saved in src/invoice.rs within 2 s and the token is never logged"
                .to_owned();
    }
    let steps = things.map(|thing| format!("Read the {thing} module, change its handler so that it meets the criterion, and cover it with a test of its own."));
    let echo = json!({"acceptance_criteria": echoed, "referenced_files": things.map(|thing| format!("src/{thing}.rs"))});
    json!({"inputs": {"brief": brief, "plan": json!({"brief_echo": echo, "steps": steps}).to_string()}}).to_string()
}

struct Load {
    path: &'static str,
    body: String,
}

impl Load {
    /// Requests a second. Every check must have passed.
    fn rate(&self, served: &Served) -> Result<f64> {
        let mut wrk = Command::new("wrk");
        wrk.args([
            "-t1",
            "-c64",
            "--timeout",
            "20s",
            &format!("-d{SECONDS}s"),
            "-H",
            &format!("Authorization: Bearer {AGENT}"),
        ]);
        wrk.arg("-s")
            .arg(workspace::root().join("xtask/src/bench/load.lua"));
        let said = output(wrk.args([
            &format!("{}{}", served.api.url, self.path),
            "--",
            &self.body,
        ]))?;
        ensure!(
            !said.contains("Non-2xx") && !said.contains("Socket errors"),
            "some requests failed: {said}"
        );
        let counted = served.api.metrics()?;
        let other = counted
            .lines()
            .find(|line| line.starts_with("gate_checks_total") && !line.contains("\"pass\""));
        ensure!(other.is_none(), "not every check passed: {other:?}");
        figure_after(&said, "Requests/sec:")
    }
}

fn pgbench(postgres: &Postgres, clients: u32) -> Result<f64> {
    let options = format!(
        "-n -M prepared -f bare.sql -c {clients} -T {SECONDS} {}",
        postgres.url()
    );
    figure_after(
        &output(postgres.command("pgbench").args(options.split(' ')))?,
        "tps =",
    )
}

fn figure_after(said: &str, label: &str) -> Result<f64> {
    let figure = said
        .split_once(label)
        .and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
    figure.with_context(|| format!("no `{label}` in: {said}"))
}
