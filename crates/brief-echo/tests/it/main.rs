//! The gate as an embedder calls it. Every case is invented, and model-labelled.
#![cfg(test)]

mod briefs;
mod files;
mod mutated;
mod quotes;
mod steps;

use gate_brief_echo::{BriefEchoEvent, BriefEchoGate, BriefEchoInput};
use gate_core::{Artifact, Context, Gate, GateError, NoConfig, Outcome, Verdict};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

fn run(brief: &str, plan: &str, cx: &Context) -> Result<Outcome<BriefEchoEvent>, GateError> {
    let input = BriefEchoInput::new(
        Artifact::from_bytes("brief.md", brief),
        Artifact::from_bytes("plan.json", plan),
    );
    tokio::runtime::Builder::new_current_thread()
        .build()
        .unwrap()
        .block_on(BriefEchoGate.check(input, &NoConfig {}, cx))
}

fn check(brief: &str, block: Value) -> Outcome<BriefEchoEvent> {
    run(
        brief,
        &format!("{:#}", json!({"brief_echo": block})),
        &Context::new(),
    )
    .unwrap()
}

#[test]
fn a_divergence_is_located_recorded_and_fed_back() {
    let brief = "Edit `a.rs`.\n\n## Done when\n- It retries 3 times.\n- Each attempt is logged.";
    let outcome = check(
        brief,
        json!({"acceptance_criteria": ["It retries 5 times"], "referenced_files": ["a.rs", "b.rs"]}),
    );
    let places: Vec<String> = outcome
        .findings
        .iter()
        .map(|finding| format!("{} {}", finding.rule, finding.location))
        .collect();
    assert_eq!(
        places,
        [
            "brief-echo/dropped-criterion brief.md:5:1",
            "brief-echo/altered-criterion plan.json:4:8",
            "brief-echo/invented-file plan.json:8:8"
        ]
    );
    let event = json!(outcome.events[0]);
    assert_eq!(
        (&event["droppedAcceptanceCriteria"], &event["inventedFiles"]),
        (&json!(["Each attempt is logged."]), &json!(["b.rs"]))
    );
    assert_eq!(
        event["alteredAcceptanceCriteria"][0]["change"],
        "It retries [-3-] {+5+} times"
    );
    assert!(
        outcome.retryable
            && ["Each attempt is logged.", "It retries 3 times.", "b.rs"]
                .iter()
                .all(|words| outcome.feedback.as_ref().unwrap().contains(words))
    );
}

#[test]
fn no_block_fails_and_no_brief_is_an_error() {
    let outcome = run("- [ ] Do it.", "{\"steps\": []}", &Context::new()).unwrap();
    assert!(
        outcome.events.is_empty()
            && outcome
                .feedback
                .unwrap()
                .contains("must restate the brief as a brief_echo block before planning")
    );
    assert!(run(" \n", "{}", &Context::new()).is_err());
}

#[test]
fn a_brief_without_criteria_is_not_taken_for_checked() {
    for plan in [r#"{"brief_echo": {"symbols": []}}"#, "1. Do it (AC-1)"] {
        let outcome = run("Do it.", plan, &Context::new()).unwrap();
        assert_eq!((outcome.verdict, outcome.retryable), (Verdict::Fail, false));
        assert!(
            outcome
                .feedback
                .unwrap()
                .contains("the plan was not checked")
        );
    }

    let analysis = r#"{"referenced_files": ["a.rs"]}"#;
    let outcome = check(analysis, json!({"referenced_files": ["a.rs"]}));
    assert_eq!(outcome.verdict, Verdict::Flag);
    assert!(
        outcome.findings[0]
            .message
            .contains("only the plan's files")
    );
}

#[test]
fn constrained_output_is_held_to_quotes_and_ids() {
    let narrowed = |brief: &str| {
        let list = json!({"type": "array", "items": {"type": "string"}});
        let mut schema =
            json!({"properties": {"brief_echo": {"properties": {"acceptance_criteria": list}}}});
        let narrow = BriefEchoGate::ABOUT.arming.unwrap().narrow_schema.unwrap();
        narrow(&mut schema, &Artifact::from_bytes("brief.md", brief));
        schema["properties"]["brief_echo"]["properties"]["acceptance_criteria"].take()
    };

    let brief = "## Done when\n- It retries.\n- It says \"sorry\".";
    let list = narrowed(brief);
    assert_eq!(list["items"]["enum"], json!(["It retries.", "2"]));
    assert_eq!(list["maxItems"], 2);
    let echo = json!({"acceptance_criteria": list["items"]["enum"]});
    assert_eq!(check(brief, echo).verdict, Verdict::Pass);

    assert_eq!(narrowed("Do it.")["items"], json!({"type": "string"}));
}

#[tokio::test]
async fn a_byte_that_is_not_utf8_is_named_by_its_line() {
    let check = async |brief: &[u8], plan: &[u8]| {
        let brief = Artifact::from_bytes("brief.md", brief.to_vec());
        let plan = Artifact::from_bytes("plan.json", plan.to_vec());
        let input = BriefEchoInput::new(brief, plan);
        BriefEchoGate
            .check(input, &NoConfig {}, &Context::new())
            .await
    };
    let plan = b"{\"brief_echo\":\n{\"acceptance_criteria\": [\"It is pay\xe9\"]}}";

    let error = check(b"## Done when\n\n- It is pay\xe9", b"{}")
        .await
        .unwrap_err();
    assert!(
        error.to_string().contains("line 3 is not valid UTF-8"),
        "{error}"
    );

    let outcome = check("## Done when\n- It is payé".as_bytes(), plan)
        .await
        .unwrap();
    assert_eq!(outcome.verdict, Verdict::Fail);
    assert!(
        outcome
            .feedback
            .unwrap()
            .contains("line 2 is not valid UTF-8")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whatever_is_dropped_passes_once_it_is_restated_as_quoted(
        pieces in prop::collection::vec(prop::sample::select(&["\n- ", "\n  - ", "\n### ", "\n", "**", "`", "|", "not ", "é ", "3 s ", "< ", "{a,b} ", "AC-1: ", "Then ", "save the file ", "a/b.rs ", "---"][..]), 0..25),
    ) {
        let brief = format!("## Acceptance criteria\n{}", pieces.concat());
        let noisy = check(&brief, json!({"acceptance_criteria": [pieces.concat()], "referenced_files": pieces}));
        prop_assert_ne!(noisy.verdict, Verdict::Error);
        let restated = check(&brief, json!({"acceptance_criteria": briefs::criteria(&brief)}));
        let is_unchecked = restated.counts.contains_key("brief-echo/no-criteria");
        prop_assert!(restated.verdict.proceeds() || is_unchecked);
    }
}
