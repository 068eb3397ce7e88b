//! Damaged statements of every format.

use gate_testing::accepted;

const CAMT: &str = r#"<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02"><BkToCstmrStmt><Stmt>
<Ntry><Amt Ccy="EUR">8.10</Amt><CdtDbtInd>CRDT</CdtDbtInd><Sts>BOOK</Sts><BookgDt><Dt>2025-03-04</Dt></BookgDt>
<NtryDtls><TxDtls><RmtInf><Ustrd>Thé &amp; café</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry></Stmt></BkToCstmrStmt></Document>"#;
const OFX: &str =
    "OFXHEADER:100\n\n<OFX><STMTRS><CURDEF>EUR<ACCTID>1<STMTTRN><DTPOSTED>20250304<TRNAMT>8.10<NAME>Th&#233;
</STMTTRN><LEDGERBAL><BALAMT>8.10<DTASOF>20250304</LEDGERBAL></STMTRS></OFX>";
const MT940: &str = ":20:1\n:25:1/2\n:28C:1\n:60F:C250301EUR1,\n:61:2503040304C8,1NTRFNONREF//B\n\
    :86:166?00THE?20EREF+E?21SVWZ+F 1?32Brume\n:61:250305D1,NMSCNONREF\n:86:/EREF/E//REMI/USTD//F 2/\n:62F:C250305EUR8,10\n-";
const QONTO: &str = r#"{"transactions": [{"transaction_id": "t", "amount_cents": 810, "side": "credit", "label": "Thé",
"status": "completed", "settled_at": "2025-03-04T10:00:00Z"}]}"#;
const WISE: &str = r#"{"transactions": [{"type": "CREDIT", "date": "2025-03-04T08:00:00Z", "referenceNumber": "C-1",
"amount": {"value": 8.1, "currency": "GBP"}}], "endOfStatementBalance": {"value": 8.1}}"#;
const TABLE: &str = "Solde au 31/03/2025 1 008,10 €\n\nDate;Libellé;Débit;Crédit;Solde\n04/03/2025;\"Thé\";;8,10;1 009,10\n\
    15/03/2025;Frais;1,00;;1 008,10\n;Total;1,00;8,10;\n";

/// Each reader has a fuzz target of its name.
pub fn seeds_of(reader: &str) -> Vec<Vec<u8>> {
    let record =
        |code, rest: String| format!("{code}11111    22222EUR2 00000000333  040325{rest:80}\n");
    let cfonb = [
        record("01", format!("{:50}0000000000000{{", "")),
        record("04", format!("  040325{:42}0000000000081{{REF", "VIR")),
        record("05", "     LCCFACTURE 1".to_owned()),
        record("07", format!("{:50}0000000000081{{", "")),
    ];
    let example = include_str!("../../../../examples/month_end/statement.csv");
    let cfonb = cfonb.concat();

    let texts: &[&str] = match reader {
        "bank-camt" => &[CAMT],
        "bank-cfonb" => &[&cfonb],
        "bank-json" => &[QONTO, WISE],
        "bank-mt940" => &[MT940],
        "bank-ofx" => &[OFX],
        "bank-table" => &[TABLE, example],
        _ => unreachable!("{reader} is no reader"),
    };
    texts.iter().copied().map(Vec::from).collect()
}

pub fn read(bytes: &[u8]) -> bool {
    let Some(statement) = gate_bank::read(bytes).and_then(accepted) else {
        return false;
    };
    if let Some(text) = str::from_utf8(bytes)
        .ok()
        .filter(|text| !text.contains('\0') && text.len() < 2000)
    {
        let marked = gate_bank::read(format!("\u{feff}{text}").as_bytes())
            .unwrap()
            .unwrap();
        assert_eq!(marked.transactions, statement.transactions);
    }
    true
}

#[test]
fn a_byte_order_mark_changes_no_statement() {
    let readers = ["camt", "cfonb", "json", "mt940", "ofx", "table"];
    let seeds = readers.map(|reader| seeds_of(&format!("bank-{reader}")));
    gate_testing::mutate(&seeds.concat(), 500, read);
}

#[test]
fn xml_that_would_overflow_the_stack_is_refused() {
    let deep = CAMT.replace("<Stmt>", &"<Stmt>".repeat(60_000));
    let error = gate_bank::read(deep.as_bytes()).unwrap().unwrap_err();
    assert!(error.to_string().contains("100 deep"), "{error}");
}
