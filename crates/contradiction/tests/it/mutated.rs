//! Damaged decision records, which are also text for the tokenizer.

// The crate reaches it only through a model.
#[cfg(feature = "builtin")]
#[path = "../../src/embed/wordpiece.rs"]
mod wordpiece;

use gate_contradiction::Record;
use gate_core::Artifact;
use gate_testing::accepted;

pub fn seeds() -> Vec<Vec<u8>> {
    let seeds = [
        "# 4. Queue\n\nDate: 2024-03-05\n\n## Status\n\nSuperseded by [7](7.md)\n\n## Decision\n\nUse **one** `queue`.\n",
        "---\nstatus: \"accepted\"\ndate: 2024-03-05\n---\n# File d’attente\n\n## Decision Outcome\n\n<!-- é -->\nUne seule.\n",
        "ADR-004: Queue\n===\n\n* **Status:** accepted\n* Date: 5 March 2024\n\n## 2. DECISION\n\nOne.\n\n```\n# Status\n```\n",
        "+++\ndate = 2024-03-05\n+++\n# <%= title %>\n\n5 mars 2024\n\n## Proposed decision – one\n\n{% if é %}One.\n",
        "# Queue\n\n| Status | Date |\n|---|---|\n| Accepted | 2024-03-05 |\n\n**Decision**\n\nOne.\n",
    ];
    seeds.map(Vec::from).into()
}

pub fn read(bytes: &[u8]) -> bool {
    #[cfg(feature = "builtin")]
    tokens(&String::from_utf8_lossy(bytes));
    let record =
        |bytes: &[u8]| accepted(Record::read(&Artifact::from_bytes("4.md", bytes))).flatten();
    let Some(plain) = record(bytes) else {
        return false;
    };
    if let Some(text) = str::from_utf8(bytes)
        .ok()
        .filter(|text| !text.contains(['\0', '\u{feff}']))
    {
        assert_eq!(record(format!("\u{feff}{text}").as_bytes()), Some(plain));
    }
    true
}

/// They fit the model, lie between its two marks, and do not depend on the space around the text.
#[cfg(feature = "builtin")]
fn tokens(text: &str) {
    let vocab = r###"{"[CLS]": 1, "[SEP]": 2, "[UNK]": 3, "que": 4, "##u": 5, "##e": 6, "é": 7, "##é": 8, ".": 9}"###;
    for lowercase in [true, false] {
        let file = format!(
            r#"{{"normalizer": {{"lowercase": {lowercase}}}, "model": {{"vocab": {vocab}}}}}"#
        );
        let words = wordpiece::WordPiece::read(file.as_bytes()).unwrap();
        let ids = words.encode(text);
        assert!(
            matches!(ids.as_slice(), [1, inner @ .., 2] if inner.len() <= 510 && inner.iter().all(|id| *id > 2))
        );
        assert_eq!(words.encode(&format!(" {text}\n")), ids);
    }
}

#[test]
fn a_byte_order_mark_changes_no_record() {
    gate_testing::mutate(&seeds(), 1000, read);
}
