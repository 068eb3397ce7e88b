//! Damaged verdicts and bars.

use gate_autonomy::{
    Bar,
    verification::{Conclusion, Reply},
};
use gate_testing::accepted;

pub fn seeds() -> Vec<Vec<u8>> {
    let seeds = [
        r#"{"verdict": "confirmed", "reasons": []}"#,
        "I looked.\n{\"verdict\": \"refuted\", \"reasons\": [\"le total est faussé\"]}",
        "```json\n{\"verdict\": \"Refuted\", \"reason\": \"not confirmed\"}\n```",
        "97.5 %",
    ];
    seeds.map(Vec::from).into()
}

pub fn read(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let reply = accepted(Reply::read(&text));
    match &reply {
        Some(reply) if reply.conclusion == Conclusion::Refuted => {
            assert!(!reply.reasons.is_empty())
        }
        Some(_) => assert!(text.to_lowercase().contains("confirmed") || text.contains('\\')),
        None => {}
    }
    reply.is_some() | accepted(text.parse::<Bar>()).is_some()
}

#[test]
fn nothing_confirms_without_saying_so() {
    gate_testing::mutate(&seeds(), 2000, read);
}
