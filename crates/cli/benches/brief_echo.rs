//! The brief-echo gate in process. It prints medians in seconds, as JSON, for
//! `cargo xtask bench brief-echo`.
#![cfg(test)]

use std::{hint::black_box, time::Instant};

use gate_brief_echo::{BriefEchoGate, BriefEchoInput};
use gate_core::{Artifact, Context, Gate, NoConfig, Verdict};
use serde_json::{Map, Value, json};

fn median(rounds: usize, mut work: impl FnMut()) -> f64 {
    let mut time = |_| {
        let started = Instant::now();
        work();
        started.elapsed().as_secs_f64()
    };
    let mut times: Vec<f64> = (0..rounds).map(&mut time).collect();
    times.sort_by(f64::total_cmp);
    times[rounds / 2]
}

fn main() {
    let things = [
        "invoice", "refund", "coupon", "basket", "address", "receipt", "voucher", "parcel",
        "review", "profile",
    ];
    let each = |say: fn(&str, usize) -> String| {
        Vec::from_iter(things.iter().zip(2..).map(|(thing, rank)| say(thing, rank)))
    };
    let asked = each(|thing, rank| {
        format!(
            "- Saving the {thing} in `src/{thing}.rs` takes at most {rank} seconds, and never logs the token."
        )
    });
    // Every criterion is reworded, so that each needs its word diff.
    let echoed = each(|thing, rank| {
        format!(
            "The {thing} is saved in src/{thing}.rs within {rank} s and the token is never logged"
        )
    });
    let steps = vec![
        "Read the module, change the handler so that it meets the criterion, and cover it with a test.";
        195
    ];
    let plan = json!({"brief_echo": {"acceptance_criteria": echoed, "referenced_files": each(|thing, _| format!("src/{thing}.rs"))}, "steps": steps}).to_string();
    let traced: String = (0..200)
        .map(|step| format!("- [ ] {} (AC-{})\n", steps[0], step % things.len() + 1))
        .collect();
    let brief = Artifact::from_bytes(
        "brief.md",
        format!("# Saving\n\n## Acceptance criteria\n{}", asked.join("\n")),
    );

    let runtime = tokio::runtime::Builder::new_current_thread()
        .build()
        .unwrap();
    let check = |plan: &str, rounds: usize, expected: Verdict| {
        let plan = Artifact::from_bytes("plan", plan);
        median(rounds, || {
            let outcome = runtime.block_on(BriefEchoGate.check(
                BriefEchoInput::new(brief.clone(), plan.clone()),
                &NoConfig {},
                &Context::new(),
            ));
            assert_eq!(outcome.unwrap().verdict, expected);
        })
    };
    let growth = |piece: &str| {
        let [small, large] = [1 << 20, 10 << 20]
            .map(|size: usize| check(&piece.repeat(size / piece.len()), 9, Verdict::Fail));
        (piece.to_owned(), json!([small, large]))
    };
    let figures = json!({
        "bytes": plan.len(),
        "check": check(&plan, 2001, Verdict::Fail),
        "traced": check(&traced, 201, Verdict::Pass),
        "serde": median(2001, || drop(black_box(serde_json::from_str::<Value>(&plan)))),
        "growth": Map::from_iter(["{", r#"{"brief_echo":{"#, r#"{"brief_echo":["a"#, r#"\"brief_echo\":{"#].map(growth)),
    });
    println!("{figures}");
}
