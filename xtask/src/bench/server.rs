//! 64 clients of `wrk` on loopback. The clients, the server and the database share the cores.

use std::{fs, process::Command};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::{
    Bench, Targets,
    measure::{Trial, median, take_turns},
    script,
};
use crate::{
    postgres::Postgres,
    served::{AGENT, Served},
    workspace::output,
};

const SECONDS: u32 = 4;
const ROUNDS: usize = 3;
const BARE_TABLE: &str = "CREATE TABLE bare (id bigserial PRIMARY KEY, body text)";
const STORY: &str = "Customers lose their work when the connection drops, so each form is to be \
    saved as it is filled in. Support hears of it every day, most often from people on trains, and \
    has to ask them to type it all again. The forms themselves stay as they are, and so does the \
    order of their pages.";
const THINGS: [&str; 5] = ["invoice", "refund", "coupon", "basket", "address"];
const REWORDED: &str =
    "The invoice is saved in src/invoice.rs within 2 s and the token is never logged";

pub(super) fn run(bench: &Bench, targets: &mut Targets) -> Result<()> {
    let postgres = Postgres::start()?;
    let served = Served::start(bench.gate(""), "gate.db")?;
    echo_checks(&served, targets)?;
    memory_growth(&served, targets)?;

    let ratio = decisions_per_commit("SQLite", &served, &mut || sqlite_commits(bench))?;
    let what = "recorded grant decisions, against bare commits on";
    targets.at_least(&format!("{what} SQLite"), ratio, 0.5);

    let insert = "INSERT INTO bare (body) VALUES ('one row');";
    fs::write(postgres.folder().join("bare.sql"), insert)?;
    output(
        postgres
            .command("psql")
            .args([&postgres.url(), "-c", BARE_TABLE]),
    )?;
    let served = Served::start(bench.gate(""), &postgres.url())?;
    let ratio = decisions_per_commit("PostgreSQL", &served, &mut || pgbench(&postgres, 64))?;
    targets.at_least(&format!("{what} PostgreSQL"), ratio, 0.35);

    let one_client = pgbench(&postgres, 1)?;
    println!("  PostgreSQL with one client: {one_client:.0} bare commits a second");
    Ok(())
}

fn echo_checks(served: &Served, targets: &mut Targets) -> Result<()> {
    let health = Load {
        path: "/healthz",
        body: String::new(),
        verdict: None,
    };
    let exact = echo(None);
    let reworded = echo(Some(REWORDED));
    let bytes = exact.body.len();
    ensure!(bytes >= 2000, "the request has only {bytes} bytes");

    let rates = take_turns(
        [
            &mut || health.rate(served),
            &mut || exact.rate(served),
            &mut || reworded.rate(served),
        ],
        ROUNDS,
    )?;
    let [health, exact, reworded] = rates.map(median);
    println!(
        "  /healthz {health:.0} a second; brief-echo of {bytes} bytes {exact:.0}, \
         and {reworded:.0} failing"
    );
    let what = "brief-echo checks of an exact echo, against /healthz";
    targets.at_least(what, exact / health, 0.25);
    let what = "the same, failing for one criterion in other words";
    targets.at_least(what, reworded / health, 0.25);
    Ok(())
}

fn memory_growth(served: &Served, targets: &mut Targets) -> Result<()> {
    let before = served.memory()?;
    let load = echo(None);
    let mut checks = 0.0;
    while checks < 1e6 {
        checks += load.rate(served)? * f64::from(SECONDS);
    }
    let after = served.memory()?;

    println!("  {before:.1} MB, then {after:.1} MB after {checks:.0} more checks");
    targets.at_most(
        "memory after a million checks, against before",
        after / before,
        1.1,
    );
    Ok(())
}

/// The rate of recorded grant decisions, over that of the database's bare commits.
fn decisions_per_commit(database: &str, served: &Served, bare: Trial<'_, f64>) -> Result<f64> {
    let grant = json!({"scope": "global", "tool": "shell", "tier": "T3", "command": "cargo test"});
    served.api.operate("POST /grants", &grant)?;

    // load.lua fills in NUMBER and CLIENT: the calls go round 64 sessions, and none comes twice.
    let input = json!({"command": "cargo test case_NUMBER"});
    let call = json!({"tool": "shell", "tier": "T3", "input": input}).to_string();
    let decide = Load {
        path: "/gates/grants/check",
        body: json!({"inputs": {"call": call}, "session": "s-CLIENT"}).to_string(),
        verdict: Some("pass"),
    };

    let rates = take_turns([bare, &mut || decide.rate(served)], ROUNDS)?;
    let [commits, decisions] = rates.map(median);
    println!(
        "  {database}: {commits:.0} bare commits a second; {decisions:.0} recorded decisions, \
         in {:.0} MB",
        served.memory()?
    );
    Ok(decisions / commits)
}

/// A brief with five criteria, and a plan that echoes them, the first perhaps in other words.
fn echo(first_criterion: Option<&str>) -> Load {
    let mut criteria = THINGS.map(|thing| {
        format!(
            "Saving the {thing} in `src/{thing}.rs` takes at most 2 seconds, \
             and never logs the token."
        )
    });
    let listed = criteria.join("\n- ");
    let brief = format!("# Saving\n\n{STORY}\n\n## Acceptance criteria\n\n- {listed}\n");

    if let Some(criterion) = first_criterion {
        criteria[0] = criterion.to_owned();
    }
    let files = THINGS.map(|thing| format!("src/{thing}.rs"));
    let steps = THINGS.map(|thing| {
        format!(
            "Read the {thing} module, change its handler so that it meets the criterion, \
             and cover it with a test of its own."
        )
    });
    let plan = json!({
        "brief_echo": {"acceptance_criteria": criteria, "referenced_files": files},
        "steps": steps,
    });
    Load {
        path: "/gates/brief-echo/check",
        body: json!({"inputs": {"brief": brief, "plan": plan.to_string()}}).to_string(),
        verdict: Some(if first_criterion.is_some() {
            "fail"
        } else {
            "pass"
        }),
    }
}

struct Load {
    path: &'static str,
    body: String,
    /// What each check must answer, if it makes any.
    verdict: Option<&'static str>,
}

impl Load {
    /// Requests a second. Every check must have the expected verdict.
    fn rate(&self, served: &Served) -> Result<f64> {
        let before = self.unexpected_checks(served)?;
        let mut wrk = Command::new("wrk");
        wrk.args(["-t1", "-c64", "--timeout", "20s", &format!("-d{SECONDS}s")])
            .args(["-H", &format!("Authorization: Bearer {AGENT}")])
            .arg("-s")
            .arg(script("load.lua"))
            .arg(format!("{}{}", served.api.url, self.path))
            .args(["--", &self.body]);
        let said = output(&mut wrk)?;
        ensure!(
            !said.contains("Non-2xx") && !said.contains("Socket errors"),
            "some requests failed: {said}"
        );

        // The load before may have left one request under way for each client.
        let unexpected = self.unexpected_checks(served)? - before;
        ensure!(
            unexpected <= 64,
            "{unexpected} checks were not {:?}",
            self.verdict
        );
        figure_after(&said, "Requests/sec:")
    }

    /// How many checks the server has counted with another verdict.
    fn unexpected_checks(&self, served: &Served) -> Result<u64> {
        let Some(verdict) = self.verdict else {
            return Ok(0);
        };
        let expected = format!("\"{verdict}\"");

        let mut total = 0;
        for line in served.api.metrics()?.lines() {
            if line.starts_with("gate_checks_total") && !line.contains(&expected) {
                total += line.rsplit(' ').next().unwrap_or_default().parse::<u64>()?;
            }
        }
        Ok(total)
    }
}

fn sqlite_commits(bench: &Bench) -> Result<f64> {
    let mut peer = Command::new("python3");
    peer.arg(script("sqlite_peer.py"))
        .arg(bench.path("bare.db"))
        .arg(SECONDS.to_string());
    Ok(output(&mut peer)?.trim().parse()?)
}

fn pgbench(postgres: &Postgres, clients: u32) -> Result<f64> {
    let options = format!(
        "-n -M prepared -f bare.sql -c {clients} -T {SECONDS} {}",
        postgres.url()
    );
    let said = output(postgres.command("pgbench").args(options.split(' ')))?;
    figure_after(&said, "tps =")
}

/// `tps =` in `tps = 14266.1 (without..)` gives 14266.1.
fn figure_after(said: &str, label: &str) -> Result<f64> {
    let (_, rest) = said
        .split_once(label)
        .with_context(|| format!("no `{label}` in: {said}"))?;
    Ok(rest.split_whitespace().next().unwrap_or_default().parse()?)
}
