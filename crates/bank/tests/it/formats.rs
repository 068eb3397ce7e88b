use serde_json::json;

use crate::{balances, entries, error, statement};

pub const CAMT: &str = r#"<?xml version="1.0"?>
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08"><BkToCstmrStmt><Stmt>
<Acct><Id><IBAN>FR7600000000000000000000011</IBAN></Id></Acct>
<Bal><Tp><CdOrPrtry><Cd>OPBD</Cd></CdOrPrtry></Tp><Amt Ccy="EUR">5</Amt><CdtDbtInd>DBIT</CdtDbtInd></Bal>
<Ntry><Amt Ccy="EUR">12.5</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts><Cd>BOOK</Cd></Sts>
<BookgDt><DtTm>2025-01-31T23:30:00-05:00</DtTm></BookgDt><ValDt><Dt>2025-02-01+01:00</Dt></ValDt>
<NtryDtls><TxDtls><Refs><EndToEndId>E2E-1</EndToEndId><InstrId>NOTPROVIDED</InstrId></Refs>
<RltdPties><Dbtr><Pty><Nm>Us</Nm></Pty></Dbtr><Cdtr><Pty><Nm>Miel &amp; Fils</Nm></Pty></Cdtr>
<CdtrAcct><Id><IBAN>BE00000000000022</IBAN></Id></CdtrAcct></RltdPties>
<RmtInf><Ustrd>Honey</Ustrd><Ustrd>January</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>
<Ntry><Amt Ccy="EUR">30</Amt><CdtDbtInd>CRDT</CdtDbtInd><RvslInd>true</RvslInd><Sts><Cd>PDNG</Cd></Sts>
<NtryDtls><TxDtls><Amt>10</Amt></TxDtls><TxDtls><Amt>20</Amt></TxDtls></NtryDtls></Ntry>
</Stmt></BkToCstmrStmt></Document>"#;

pub const OFX: &str = "OFXHEADER:100\n\n<OFX><STMTRS><CURDEF>EUR<BANKACCTFROM><ACCTID>111</BANKACCTFROM><BANKTRANLIST>
<STMTTRN><DTPOSTED>20250131120000[-5:EST]<TRNAMT>-12,50<FITID>A1<NAME>M&S <3 &amp; co
<BANKACCTTO><ACCTID>999</BANKACCTTO></STMTTRN></BANKTRANLIST><LEDGERBAL><BALAMT>7.50<DTASOF>20250131</LEDGERBAL></STMTRS>
<CCSTMTRS><CURDEF>USD</CURDEF><ACCTID>222</ACCTID><STMTTRNP><DTTRAN>20250201</DTTRAN><TRNAMT>+1.250</TRNAMT><MEMO/>
<NAME><![CDATA[<Refund>]]></NAME></STMTTRNP></CCSTMTRS></OFX>";

pub const MT940: &str = "{1:F01}{4:\r\n:20:1\r\n:25:10020030/444\r\n:28C:1\r\n:60F:C241230EUR100,\r
:61:2412310102RCR12,5NTRFNONREF//B1\r
:86:166?00STORNO?20EREF+E-7?21SVWZ+Rechnung 2024-000000000?2217 Hon\r\nig?31DE00100200300000000555?32Imkerei Bie?33ne\r
:61:250230C3,NMSCNONREF\r\n:86:/EREF/E-8//CNTP/NL00BANK0000000066/BANKNL2A/De Bij///REMI/USTD//F 1/2/\r
:62F:C250228EUR90,50\r\n-}";

pub const QONTO: &str = r#"{"transactions": [
{"transaction_id": "t1", "amount": 12.5, "side": "debit", "label": "Miel", "status": "completed",
 "settled_at": "2025-01-31T10:00:00.000Z"},
{"amount_cents": 300, "side": "credit", "status": "declined", "settled_at": null, "emitted_at": "2025-02-01T10:00:00Z"}]}"#;

pub const WISE: &str = r#"{"transactions": [{"type": "DEBIT", "date": "2025-01-31T08:00:00Z", "referenceNumber": "CARD-1",
"amount": {"value": -12.5, "currency": "GBP"}, "details": {"merchant": {"name": "Hive"}}}],
"endOfStatementBalance": {"value": 7.5}}"#;

pub fn cfonb() -> String {
    let record =
        |code, rest: String| format!("{code}11111    22222EUR2 00000000333  310125{rest:80}\n");
    [
        record("01", format!("{:50}0000000001000{{", "")),
        record(
            "04",
            format!("  010225{:42}0000000000125}}REF-1", "PRLV MIEL"),
        ),
        record("05", "     NBEMIEL ET FILS".to_owned()),
        record("05", format!("     LCC{:>70}", "FACTURE 20")),
        record("05", "     LC225-17".to_owned()),
        record("07", format!("{:50}0000000000875{{", "")),
    ]
    .concat()
}

#[test]
fn camt_gives_one_transaction_for_each_entry() {
    let read = statement(CAMT);
    assert_eq!(
        (entries(&read), balances(&read)),
        (
            "2025-01-31 -12.50, undated 30.00".into(),
            "opening -5.00".into()
        )
    );
    assert!(read.transactions[1].is_pending);
    let expected = json!({
        "amount": "-12.50", "currency": "EUR", "date": "2025-01-31", "valueDate": "2025-02-01",
        "account": "FR7600000000000000000000011", "counterparty": "Miel & Fils", "counterpartyIban": "BE00000000000022",
        "references": ["E2E-1"], "description": "Honey January", "isPending": false, "line": 5,
    });
    assert_eq!(json!(read.transactions[0]), expected);
}

#[test]
fn a_dtd_is_refused() {
    assert!(error(CAMT.replace("?>", "?><!DOCTYPE Document [<!ENTITY a \"b\">]>")).contains("DTD"));
}

#[test]
fn ofx_keeps_accounts_apart() {
    let read = statement(OFX);
    assert_eq!(
        (entries(&read), balances(&read)),
        (
            "2025-01-31 -12.50, 2025-02-01 1.25".into(),
            "closing 7.50".into()
        )
    );
    let seen = read
        .transactions
        .iter()
        .map(|t| (t.account.as_deref(), t.description.as_str(), t.is_pending));
    assert_eq!(
        Vec::from_iter(seen),
        [
            (Some("111"), "M&S <3 & co", false),
            (Some("222"), "<Refund>", true)
        ]
    );
}

#[test]
fn mt940_undoes_wrapping_and_reads_odd_dates() {
    let read = statement(MT940);
    assert_eq!(entries(&read), "2025-01-02 -12.50, 2025-02-28 3.00");
    assert_eq!(balances(&read), "opening 100.00, closing 90.50");
    let [german, dutch] = read.transactions.as_slice() else {
        panic!()
    };
    assert_eq!(german.description, "STORNO Rechnung 2024-00000000017 Honig");
    assert_eq!(german.references, ["B1", "E-7"]);
    assert_eq!(german.counterparty.as_deref(), Some("Imkerei Biene"));
    assert_eq!(
        (dutch.counterparty.as_deref(), dutch.description.as_str()),
        (Some("De Bij"), "F 1/2")
    );
}

#[test]
fn cfonb_reads_with_and_without_line_breaks() {
    for file in [cfonb(), cfonb().replace('\n', "")] {
        let read = statement(file);
        assert_eq!(entries(&read), "2025-01-31 -12.50");
        assert_eq!(balances(&read), "opening 100.00, closing 87.50");
        assert_eq!(
            read.transactions[0].description,
            "PRLV MIEL FACTURE 2025-17"
        );
        assert_eq!(
            read.transactions[0].counterparty.as_deref(),
            Some("MIEL ET FILS")
        );
    }
}

#[test]
fn json_feeds_are_signed() {
    let qonto = statement(QONTO);
    assert_eq!(entries(&qonto), "2025-01-31 -12.50, 2025-02-01 3.00");
    assert_eq!(
        (qonto.transactions[1].is_pending, qonto.transactions[1].line),
        (true, Some(4))
    );
    assert_eq!(
        entries(&statement(
            r#"{"transactions": [], "meta": {"current_page": 1}}"#
        )),
        ""
    );
    let wise = statement(WISE);
    assert_eq!(
        (entries(&wise), balances(&wise)),
        ("2025-01-31 -12.50".into(), "closing 7.50".into())
    );
}

#[test]
fn an_unreadable_entry_names_its_line() {
    for (file, line) in [
        (CAMT.replace("12.5", "12.x"), 5),
        (OFX.replace("-12,50", ""), 4),
        (MT940.replace("C3,", "C3O,"), 9),
        (cfonb().replace("125}", "125?"), 2),
        (QONTO.replace("credit", "both"), 4),
    ] {
        assert!(
            error(&file).starts_with(&format!("line {line} ")),
            "{}",
            error(&file)
        );
    }
}
