//! The five checks of the arming plan, on `examples/role_pipeline` with its scripted stages.

use anyhow::Result;

use super::Qa;

const PLAN: &str = "scripted/impl_plan.json";

pub(super) fn plan(qa: &Qa) -> Result<()> {
    qa.example("role_pipeline")?;
    // Each run would be flagged for repeating the last one's design.
    qa.write("config/gate/gate.toml", "project.enabled = false")?;
    let faithful = qa.read(PLAN)?;

    // Runs the pipeline with one replacement in the plan. Gives the run and its events of failure.
    let run = |session: &str, from: &str, to: &str| {
        qa.write(PLAN, faithful.replace(from, to))?;
        let run = qa.gate(&format!("run workflow.toml --session {session}"))?;
        let mismatches = qa.gate(&format!(
            "events {session} --type BriefEchoMismatchEvent --type WorkflowFailedEvent"
        ))?;
        anyhow::Ok((run, mismatches))
    };

    qa.check(
        "Run the pipeline with a faithful echo",
        "exit 0, pass; stages analyst, architect, planner, implementer; mismatches []",
        || {
            let (run, mismatches) = run("faithful", "", "")?;
            Ok(format!(
                "{}; stages {}; mismatches {}",
                run.verdict(),
                run.at("/stages/*/name"),
                mismatches.at("")
            ))
        },
    );
    qa.check(
        "Run the planner twice on each of five briefs; the scripted one always gives the same echo",
        "exit 0, pass; parseable 10 of 10; matching 2",
        || {
            let tally = qa.gate("arm workflow.toml --stage planner --briefs briefs --runs 2")?;
            Ok(format!(
                "{}; parseable {} of {}; matching {}",
                tally.verdict(),
                tally.at("/parseable"),
                tally.at("/runs"),
                tally.at("/matching")
            ))
        },
    );
    qa.check(
        "Drop a criterion from the echo",
        "exit 1, fail; dropped [\"A 4xx response is not retried.\"]; retryable true; attempts 3; \
         feedback restates it: true",
        || {
            let (run, mismatches) = run("dropped", "\"A 4xx response is not retried.\",", "")?;
            Ok(format!(
                "{}; dropped {}; retryable {}; attempts {}; feedback restates it: {}",
                run.verdict(),
                mismatches.at("/0/droppedAcceptanceCriteria"),
                run.at("/stages/2/reports/1/retryable"),
                run.at("/stages/2/attempts"),
                run.at("/reason").contains("A 4xx response is not retried.")
            ))
        },
    );
    qa.check(
        "Change one word of a criterion",
        "exit 1, fail; changed A 4xx response is [-not-] {+seldom+} retried; \
         feedback has the exact text: true",
        || {
            let (run, mismatches) = run("altered", "is not retried", "is seldom retried")?;
            Ok(format!(
                "{}; changed {}; feedback has the exact text: {}",
                run.verdict(),
                mismatches.at("/0/alteredAcceptanceCriteria/0/change"),
                run.at("/reason").contains("A 4xx response is not retried.")
            ))
        },
    );
    qa.check("Cite a criterion by its id", "exit 0, pass", || {
        let (run, _) = run("cited", "A 4xx response is not retried.", "AC-2")?;
        Ok(run.verdict())
    });
    qa.check(
        "Echo a file that the brief does not name",
        r#"exit 1, fail; invented ["src/queue.rs"]; feedback names it: true"#,
        || {
            let (run, mismatches) = run(
                "invented",
                "[\"src/upload.rs\"",
                "[\"src/queue.rs\", \"src/upload.rs\"",
            )?;
            Ok(format!(
                "{}; invented {}; feedback names it: {}",
                run.verdict(),
                mismatches.at("/0/inventedFiles"),
                run.at("/reason").contains("src/queue.rs")
            ))
        },
    );
    qa.check(
        "Give no brief_echo block",
        "exit 1, fail; events WorkflowFailedEvent; says why: true; \
         stages analyst, architect, planner",
        || {
            let (run, events) = run("missing", "brief_echo", "summary")?;
            let says_why = events
                .at("/0/reason")
                .contains("must restate the brief as a brief_echo block before planning");
            Ok(format!(
                "{}; events {}; says why: {says_why}; stages {}",
                run.verdict(),
                events.at("/*/type"),
                run.at("/stages/*/name")
            ))
        },
    );
    qa.check(
        "Mend the planner, resume that session, and replay it",
        "exit 0, pass; by scripted, scripted, scripted, scripted; replay exit 0, pass",
        || {
            qa.write(PLAN, &faithful)?;
            let run = qa.gate("run workflow.toml --session missing --resume")?;
            Ok(format!(
                "{}; by {}; replay {}",
                run.verdict(),
                run.at("/stages/*/producer"),
                qa.gate("replay missing")?.verdict()
            ))
        },
    );
    Ok(())
}
