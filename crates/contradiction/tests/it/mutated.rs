//! Damaged decision records.

use gate_contradiction::Record;
use gate_core::Artifact;

use crate::mutator::accepted;

pub fn seeds() -> Vec<Vec<u8>> {
    let seeds = [
        "# 4. Queue\n\nDate: 2024-03-05\n\n## Status\n\nSuperseded by [7](7.md)\n\n## Decision\n\nUse **one** `queue`.\n",
        "---\nstatus: \"accepted\"\ndate: 2024-03-05\n---\n# File d’attente\n\n## Decision Outcome\n\n<!-- é -->\nUne seule.\n",
        "ADR-004: Queue\n===\n\n* **Status:** accepted\n* Date: 5 March 2024\n\n## 2. DECISION\n\nOne.\n\n```\n# Status\n```\n",
        "# Queue\n\n| Status | Date |\n|---|---|\n| Accepted | 2024-03-05 |\n\n**Decision**\n\nOne.\n",
    ];
    seeds.map(Vec::from).into()
}

pub fn read(bytes: &[u8]) -> bool {
    let record = |bytes: &[u8]| accepted(Record::read(&Artifact::from_bytes("4.md", bytes))).flatten();
    let Some(plain) = record(bytes) else { return false };
    if let Some(text) = str::from_utf8(bytes).ok().filter(|text| !text.contains(['\0', '\u{feff}'])) {
        assert_eq!(record(format!("\u{feff}{text}").as_bytes()), Some(plain));
    }
    true
}

#[test]
fn a_byte_order_mark_changes_no_record() {
    crate::mutator::mutate(&seeds(), 1000, read);
}
