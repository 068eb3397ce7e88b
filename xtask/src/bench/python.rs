//! A small check from Python, against the same check by the command.

use anyhow::{Result, ensure};

use super::{
    Bench, Targets,
    measure::{Measure, median, take_turns},
};
use crate::{
    python::{self, Environment},
    workspace::{self, output},
};

const ROUNDS: usize = 7;
const COMMANDS_IN_A_ROUND: usize = 15;

/// A gate, and each input's name and text.
const CHECKS: [(&str, [(&str, &str); 2]); 3] = [
    (
        "brief-echo",
        [
            (
                "brief",
                "## Acceptance criteria\n- An upload ends within 30 seconds.\n",
            ),
            (
                "plan",
                r#"{"brief_echo": {"acceptance_criteria": ["An upload ends within 30 seconds."]}}"#,
            ),
        ],
    ),
    (
        "schema",
        [
            ("schema", r#"{"type": "object", "required": ["total"]}"#),
            ("artifact", r#"{"total": 1200}"#),
        ],
    ),
    (
        "provenance",
        [
            (
                "claims",
                r#"{"fields": [{"name": "total", "kind": "amount", "value": "1200.00"}]}"#,
            ),
            ("source", "Invoice FA-42\nTotal: 1,200.00 EUR\n"),
        ],
    ),
];

pub(super) fn run(bench: &Bench, targets: &mut Targets) -> Result<()> {
    let environment = Environment::with(&python::build_wheel()?)?;
    let script = workspace::root().join("crates/python/benches/small_check.py");
    // As in use, there are settings to keep fresh, and a store to ask for acknowledgements.
    bench.write("gate.toml", "[gates.schema]\nmax_findings = 50\n")?;
    output(&mut bench.gate("grant create --scope global --tool refund --tier T3"))?;

    for (gate, inputs) in CHECKS {
        let mut command = bench.gate(&format!("check {gate} --format json"));
        let mut python = workspace::gate(&environment.interpreter(), bench.folder());
        python.arg(&script).arg(gate);
        for (name, text) in inputs {
            bench.write(name, text)?;
            command.arg(format!("--{name}={name}"));
            python.arg(name);
        }

        let mut by_command = || {
            let mut walls = Vec::new();
            for _ in 0..COMMANDS_IN_A_ROUND {
                let run = Measure::of(&mut command)?;
                ensure!(run.status.success(), "{gate} gave {}", run.printed);
                walls.push(run.wall);
            }
            Ok(median(walls))
        };
        let mut in_process = || Ok(output(&mut python)?.trim().parse()?);
        let [slow, fast] = take_turns([&mut by_command, &mut in_process], ROUNDS)?.map(median);

        let what = format!(
            "{gate}: Python's {:.3} ms, against the command's {:.1} ms",
            fast * 1e3,
            slow * 1e3
        );
        targets.at_most(&what, fast / slow, 0.1);
    }
    Ok(())
}
