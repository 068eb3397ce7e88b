//! Damaged FECs, flat and XML.

use gate_core::Artifact;
use gate_ledger_fc::{FecGate, FecInput};
use gate_testing::checked;
use serde_json::json;

const XML: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<comptabilite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="formatA47A-I-VII-1.xsd">
<exercice><DateCloture>2025-12-31</DateCloture><journal><JournalCode>BQ</JournalCode><JournalLib>Cr&#233;dit</JournalLib>
<ecriture><EcritureNum>1</EcritureNum><EcritureDate>2025-03-04</EcritureDate><EcritureLib>Thé</EcritureLib>
<PieceRef>B1</PieceRef><PieceDate>2025-03-04</PieceDate><ValidDate>2025-03-31</ValidDate>
<ligne><CompteNum>512</CompteNum><CompteLib>Banque</CompteLib><Debit>8.10</Debit></ligne>
<ligne><CompteNum>701</CompteNum><CompteLib>Ventes</CompteLib><Montant>8.1</Montant><Sens>C</Sens></ligne>
</ecriture></journal></exercice></comptabilite>"#;

pub fn seeds() -> Vec<Vec<u8>> {
    vec![
        include_bytes!("../../../../../examples/fec/sound/123456782FEC20251231.txt").into(),
        XML.into(),
    ]
}

pub fn read(bytes: &[u8]) -> bool {
    let name = if bytes.starts_with(b"<") {
        "123456782FEC20251231.xml"
    } else {
        "123456782FEC20251231.txt"
    };
    let Some(outcome) = checked(
        FecGate,
        FecInput::new([Artifact::from_bytes(name, bytes)]),
        json!({}),
    ) else {
        return false;
    };
    let lines = bytes.split(|byte| b"\r\n".contains(byte)).count() as u64;
    assert!(
        outcome
            .findings
            .iter()
            .all(|finding| finding.location.line.is_none_or(|line| line <= lines))
    );
    true
}

#[test]
fn every_finding_is_at_a_line_of_the_file() {
    gate_testing::mutate(&seeds(), 300, read);
}
