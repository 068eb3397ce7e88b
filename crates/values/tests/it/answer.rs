use gate_values::answer::{Missing, find, whole};
use proptest::prelude::*;
use serde_json::{Value, json};

const GOOD: &str = r#"{"plan": {"steps": ["a \"b\", c", "é"]}}"#;
const DRAFT: &str = r#"{"plan": {"steps": ["draft"]}}"#;

fn plan(text: &str) -> Result<Value, Missing> {
    find(text, "plan", &|value| value["steps"].is_array()).map(|found| found.value)
}

#[test]
fn no_wrapper_changes_the_value() {
    let envelope = |message: Value| json!({"choices": [{"message": message}]}).to_string();
    for text in [
        format!("Here's the 5\" plan: {{oops [\n```json\n{GOOD}\n```\nAny {{details}}?"),
        format!("<think>{DRAFT}</think>{GOOD}"),
        format!("so \"maybe {DRAFT}\n</THINK>\n{GOOD}"),
        format!("[THINK]{DRAFT}[/THINK]{GOOD}"),
        format!("<|channel|>analysis<|message|>{DRAFT}<|end|><|channel|>final<|message|>{GOOD}"),
        format!("The form is {DRAFT}. Mine: {GOOD} As the plan: says."),
        format!("{GOOD} I left out the `</think>` tag."),
        GOOD.replace("]}}", r#"]}, "note": "strip </think> tags", "more": ["cut"#),
        GOOD.replace("]}}", ",], // done\n},}"),
        GOOD.replace('é', r"\u00e9").replace(r#"\""#, "\""),
        "{“plan”: {“steps”: [“a \\\"b\\\", c”, “é”]}}".to_owned(),
        "{'plan': {steps: ['a \"b\", c'\n 'é']}}".to_owned(),
        json!(json!(GOOD).to_string()).to_string(),
        json!({"plan": json!({"steps": ["a \"b\", c", "é"]}).to_string()}).to_string(),
        envelope(
            json!({"content": format!("<think>{DRAFT}</think>```\n{GOOD}\n```"), "reasoning_content": DRAFT}),
        ),
        format!(
            "```json\n{}\n```",
            envelope(json!({"tool_calls": [{"function": {"arguments": GOOD}}]}))
        ),
    ] {
        assert_eq!(
            plan(&text),
            Ok(json!({"steps": ["a \"b\", c", "é"]})),
            "{text}"
        );
    }
}

#[test]
fn what_is_missing_is_named() {
    for (text, missing) in [
        ("no plan here".to_owned(), Missing::Absent),
        (format!("<think>{GOOD}"), Missing::OnlyInReasoning),
        (
            json!({"reasoning": GOOD, "text": ""}).to_string(),
            Missing::OnlyInReasoning,
        ),
        (
            r#"{"properties": {"plan": {"type": "object"}}}"#.to_owned(),
            Missing::Malformed,
        ),
        (
            format!("{DRAFT} or rather {}", GOOD.trim_end_matches('}')),
            Missing::Unclosed,
        ),
        (
            json!({"content": GOOD.trim_end_matches(['}', ']'])}).to_string(),
            Missing::Unclosed,
        ),
    ] {
        assert_eq!(plan(&text), Err(missing), "{text}");
    }
}

#[test]
fn a_whole_answer_may_be_fenced() {
    assert_eq!(
        whole("<think>x</think>Sure:\n```json\n[1,]\n```"),
        Some(json!([1]))
    );
    assert_eq!(whole("[a link](x) and prose"), None);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn strict_json_reads_as_it_is_and_no_cut_of_it_reads(steps in prop::collection::vec(r#"[a-c "“”'\\,:\]}<>/\n😀]{0,12}"#, 0..4)) {
        let value = json!({"steps": steps});
        let text = format!(r#"{{"plan": {value}"#);
        prop_assert_eq!(plan(&text), Ok(value));
        for (cut, _) in text.char_indices() {
            prop_assert!(plan(text.get(..cut).unwrap()).is_err());
        }
    }

    #[test]
    fn noise_never_panics(pieces in prop::collection::vec(prop::sample::select(&["plan", "\"", "\\", "\\u", "d83d", ":", "{", "[", "“", "é", "</think>", "<think>", "\n", "/*"][..]), 0..30)) {
        prop_assert!(plan(&pieces.concat()).is_err());
        whole(&pieces.concat());
    }
}
