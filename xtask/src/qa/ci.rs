//! The pre-commit hooks under the real pre-commit, and the GitHub Action's check under bash. Both
//! get the built binary, where users' would be built for them.

use std::{
    env, fs, iter,
    path::Path,
    process::{Command, Output},
};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::Qa;
use crate::{
    json::{items, text},
    peers,
    workspace::{self, json_output, output},
};

const FEC: &str = "123456782FEC20251231";
/// A folder's name that a careless script would split or expand.
const AWKWARD: &str = "l'an $(echo 2025) *";

const REQUIREMENTS: &str = "\
### Requirement 1

#### Acceptance Criteria

1. WHEN a user logs in THEN the system SHALL show the dashboard
2. WHEN a password is wrong THEN the system SHALL refuse the login
";
const FIRST_TASK: &str = "- [ ] 1. Show the dashboard\n  - _Requirements: 1.1_\n";
const SECOND_TASK: &str = "- [ ] 2. Refuse a wrong password\n  - _Requirements: 1.2_\n";

pub(super) fn plan(qa: &Qa) -> Result<()> {
    let python = peers::python_with("pre_commit")?;
    output(in_project(qa, "git")?.args(["init", "--quiet"]))?;
    for state in ["sound", "faulty"] {
        qa.write(&format!("{AWKWARD}/{state}/{FEC}.txt"), example_fec(state)?)?;
    }
    hooks(qa, &python)?;
    action(qa, &python)
}

fn hooks(qa: &Qa, python: &Path) -> Result<()> {
    let hooks = read_yaml(python, ".pre-commit-hooks.yaml")?;
    let mut hooks: Vec<Value> = items(&hooks, "").cloned().collect();
    for hook in hooks.iter_mut().filter_map(Value::as_object_mut) {
        hook.insert("language".to_owned(), "system".into());
    }
    let config = json!({"repos": [{"repo": "local", "hooks": hooks}]});
    qa.write(".pre-commit-config.yaml", config.to_string())?;

    // The exit status, and the verdict of each check that ran.
    let run = |files: &[&str]| {
        let mut pre_commit = in_project(qa, python)?;
        pre_commit.args(["-m", "pre_commit", "run", "--verbose", "--files"]);
        let ended = pre_commit.args(files).output()?;
        let printed = String::from_utf8_lossy(&ended.stdout);
        let verdicts = printed.lines().filter_map(|line| {
            let (gate, rest) = line.split_once(": ")?;
            let is_gate = ["fec", "brief-echo", "contradiction"].contains(&gate);
            rest.split(' ').next().filter(|_| is_gate)
        });
        Ok(format!(
            "{}; {}",
            status(&ended),
            Vec::from_iter(verdicts).join(", ")
        ))
    };

    qa.check(
        "Commit a faulty FEC, then a sound one",
        "exit 1; fail, pass",
        || {
            let [faulty, sound] =
                ["faulty", "sound"].map(|state| format!("{AWKWARD}/{state}/{FEC}.txt"));
            run(&[&faulty, &sound])
        },
    );
    qa.check(
        "Commit two parts of a year that balances only as a whole, then one of them",
        "exit 0; pass, and exit 0; pass",
        || {
            let whole = example_fec("sound")?;
            let lines: Vec<&str> = whole.split_inclusive('\n').collect();
            let [header, first, rest @ ..] = lines.as_slice() else {
                anyhow::bail!("the example has too few lines");
            };
            let [one, two] = [1, 2].map(|part| format!("split/{FEC}_{part}.txt"));
            qa.write(&one, format!("{header}{first}"))?;
            qa.write(&two, format!("{header}{}", rest.concat()))?;
            Ok(format!("{}, and {}", run(&[&one, &two])?, run(&[&two])?))
        },
    );

    let brief = ".kiro/specs/log in/requirements.md";
    let tasks = ".kiro/specs/log in/tasks.md";
    qa.write(brief, REQUIREMENTS)?;
    qa.check("Commit a brief that has no plan yet", "exit 0; ", || {
        run(&[brief])
    });
    qa.check(
        "Commit a plan that drops a criterion",
        "exit 1; fail",
        || {
            qa.write(tasks, FIRST_TASK)?;
            run(&[brief, tasks])
        },
    );
    qa.check("Commit the whole plan", "exit 0; pass", || {
        qa.write(tasks, format!("{FIRST_TASK}{SECOND_TASK}"))?;
        run(&[tasks])
    });

    let records = [
        ("docs/adr/0001-postgres.md", "Use Postgres for persistence"),
        ("docs/adr/0002-tailwind.md", "Use Tailwind for styling"),
        ("docs/adr/0003-sqlite.md", "Use SQLite, and drop Postgres"),
    ];
    for (file, decision) in records {
        let record =
            format!("# {decision}\n\n## Status\n\nAccepted\n\n## Decision\n\n{decision}.\n");
        qa.write(file, record)?;
    }
    qa.check(
        "Commit a new decision, then a reversal",
        "exit 0; pass, flag",
        || {
            let [_, (new, _), (reversal, _)] = records;
            run(&[new, reversal])
        },
    );
    Ok(())
}

fn action(qa: &Qa, python: &Path) -> Result<()> {
    let action = read_yaml(python, "action.yml")?;
    qa.check(
        "Look for an expression in the action's scripts",
        "false",
        || {
            Ok(text(&action, "/runs/steps/*/run")
                .contains("${{")
                .to_string())
        },
    );

    let step = items(&action, "/runs/steps").find(|step| text(step, "/id") == "check");
    let step = step.context("the action has no step `check`")?;
    let run = |state: &str, sarif_file: &str| -> Result<Output> {
        let arguments = format!("--set=max_findings=1\r\n\n{AWKWARD}/{state}/{FEC}.txt\n");
        let inputs = [
            ("check", "fec"),
            ("arguments", &arguments),
            ("sarif-file", sarif_file),
        ];

        let mut bash = in_project(qa, "bash")?;
        bash.args(["--noprofile", "--norc", "-eo", "pipefail", "-c"]);
        for (variable, expression) in step
            .get("env")
            .and_then(Value::as_object)
            .into_iter()
            .flatten()
        {
            let input = inputs
                .iter()
                .find(|(name, _)| *expression == format!("${{{{ inputs.{name} }}}}"));
            let (_, value) = input.with_context(|| format!("{expression} is no input"))?;
            bash.env(variable, value);
        }
        Ok(bash.arg(text(step, "/run")).output()?)
    };

    qa.check("Run the action on a sound FEC", "exit 0", || {
        Ok(status(&run("sound", "")?))
    });
    qa.check("Run it on a faulty one", "exit 1; annotated: true", || {
        let ended = run("faulty", "")?;
        let annotation = format!("::error file={AWKWARD}/faulty/{FEC}.txt,line=");
        let is_annotated = String::from_utf8_lossy(&ended.stdout).contains(&annotation);
        Ok(format!("{}; annotated: {is_annotated}", status(&ended)))
    });
    qa.check(
        "Ask it for SARIF",
        "exit 1; version 2.1.0; has results: true",
        || {
            let file = format!("{AWKWARD}/new/gate.sarif");
            let ended = run("faulty", &file)?;
            let sarif: Value = serde_json::from_str(&qa.read(&file)?)?;
            let has_results = items(&sarif, "/runs/0/results").next().is_some();
            let version = text(&sarif, "/version");
            Ok(format!(
                "{}; version {version}; has results: {has_results}",
                status(&ended)
            ))
        },
    );
    Ok(())
}

/// A program in the scratch folder, with the binary first on its path.
fn in_project(qa: &Qa, program: impl AsRef<Path>) -> Result<Command> {
    let folder = qa.binary.parent().context("the binary has no folder")?;
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = iter::once(folder.to_owned()).chain(env::split_paths(&inherited));

    let mut command = workspace::gate(program.as_ref(), qa.home.path());
    workspace::remove_variables(&mut command, &["GIT_"]);
    command.env("PATH", env::join_paths(path)?);
    command.env("PRE_COMMIT_HOME", qa.path("pre-commit"));
    Ok(command)
}

/// With the YAML reader that pre-commit brings.
fn read_yaml(python: &Path, name: &str) -> Result<Value> {
    let script = "import json, sys, yaml; json.dump(yaml.safe_load(open(sys.argv[1])), sys.stdout)";
    let file = workspace::root().join(name);
    json_output(Command::new(python).args(["-c", script]).arg(file))
}

fn example_fec(state: &str) -> Result<String> {
    let file = workspace::root().join(format!("examples/fec/{state}/{FEC}.txt"));
    Ok(fs::read_to_string(file)?)
}

fn status(ended: &Output) -> String {
    format!("exit {}", ended.status.code().unwrap_or(-1))
}
