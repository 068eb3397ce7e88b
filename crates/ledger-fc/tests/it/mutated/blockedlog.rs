//! Damaged exports of both formats, whose row is signed and whose seal is wrong.

use gate_core::{Artifact, Verdict};
use gate_ledger_fc::blockedlog::{BlockedLogGate, BlockedLogInput};
use gate_testing::checked;
use serde_json::json;

const SIGNED_V1: &str = "d8a395d913336ed02893aa6559476f9a61f763ad594c895a246c40af4af39547";
const SIGNED_V2: &str = "453530a20511f39a2d4cbfa407c255e190132f7baa220c5bb9aafc987c7a1b1e";

pub fn seeds() -> Vec<Vec<u8>> {
    let hash = "0a".repeat(32);
    let at = "2025-10-02 10:00:00";
    let utc = "2025-10-02 08:00:00";
    let v1 = format!(
        "{}\n1;{at};Zoé;BILL_VALIDATE;facture;120;1;{at};FA1;{SIGNED_V1};Valid;PreviousFingerprint: {hash};22;{{}};\
         1759392000|BILL_VALIDATE|120|FA1|1759392000|Zoé\"\nEND - sha256={hash}",
        "title;".repeat(14)
    );
    let v2 = format!(
        "BEGIN - date=2025-11-03T08:00:00Z - entity=2{};NOTE - previoushash={hash}\n\
         ;1;{utc};BILL_VALIDATE;;;;120;FA1;{utc};Zoé;;;{{}};24;V2;{SIGNED_V2};Valid;\nEND - sha256={hash}",
        ";title".repeat(17)
    );
    vec![v1.into(), v2.into()]
}

pub fn read(bytes: &[u8]) -> bool {
    let input = BlockedLogInput::new(Artifact::from_bytes("log.csv", bytes), None);
    let gate = BlockedLogGate::with_secrets("20250102030405", "BLOCKEDLOGHMACinvented");
    let outcome = checked(gate, input, json!({"timezone": "Europe/Paris"}));
    assert!(
        outcome
            .iter()
            .all(|outcome| outcome.verdict != Verdict::Pass)
    );
    outcome.is_some()
}

#[test]
fn no_damage_makes_a_wrongly_sealed_log_pass() {
    gate_testing::mutate(&seeds(), 500, read);
}
