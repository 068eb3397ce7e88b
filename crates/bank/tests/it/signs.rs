use gate_bank::read;

use crate::{balances, entries, error, statement};

#[test]
fn marks_give_the_sign_of_amounts_that_have_none() {
    for (header, out, into) in [
        ("Type", "Expense", "Income"),
        ("Flow", "Money out", "Money in"),
        ("", "", "CR"),
        ("Flag", "", "Cr"),
    ] {
        let file = format!(
            "Date,Text,Amount,{header}\n2025-01-02,A,12.50,{out}\n2025-01-13,B,90.00,{into}\n"
        );
        let read = statement(&file);
        assert_eq!(
            entries(&read),
            "2025-01-02 -12.50, 2025-01-13 90.00",
            "{file}"
        );
    }
}

#[test]
fn marks_that_are_unknown_or_at_odds_with_the_signs_are_an_error() {
    for (header, first, second, cause) in [
        ("Type", "12.50,Card", "90.00,Deposit", "has no sign"),
        ("Type", "12.50,Debit", "-90.00,Credit", "disagree"),
        ("Dr/Cr", "12.50,DR", "-90.00,CR", "disagree"),
        ("Note", "12.50,", "-90.00 CR,", "disagree"),
    ] {
        let file =
            format!("Date,Text,Amount,{header}\n2025-01-02,A,{first}\n2025-01-13,B,{second}\n");
        assert!(error(&file).contains(cause), "{file}");
    }
}

#[test]
fn what_the_running_balance_contradicts_is_a_conflict() {
    for (title, second_row, conflicts) in [
        ("", "14/01/2025;B;-2,00;103,00", 0),
        ("", "14/01/2025;B;2,00;103,00", 1),
        ("", "13/01/2025;B;2,00;103,00", 1),
        ("Solde au 14/01/2025;103,00", "14/01/2025;B;-2,00;103,00", 0),
        ("Solde au 14/01/2025;130,00", "14/01/2025;B;-2,00;103,00", 1),
        ("Solde au 20/02/2025;130,00", "14/01/2025;B;-2,00;103,00", 0),
        (
            "Solde au 20/02/2025;-103,00",
            "14/01/2025;B;-2,00;103,00",
            1,
        ),
    ] {
        let file = format!(
            "{title}\nDate;Libellé;Montant;Solde\n13/01/2025;A;5,00;105,00\n{second_row}\n"
        );
        assert_eq!(statement(&file).conflicts.len(), conflicts, "{file}");
    }
}

#[test]
fn signs_that_the_stated_balances_contradict_are_a_conflict() {
    for (first, second, conflicts) in [
        ("-18.40", "10.00", 0),
        ("18.40", "10.00", 1),
        ("18.40", "-10.00", 1),
    ] {
        let file = format!(
            "Opening balance,100.00\nDate,Text,Amount\n2025-08-13,A,{first}\n2025-08-14,B,{second}\n\
             Closing balance,,91.60\n"
        );
        assert_eq!(statement(&file).conflicts.len(), conflicts, "{file}");
    }
}

#[test]
fn a_dash_that_stands_apart_is_a_minus_only_if_another_balance_shows_it() {
    for (other, running, wanted) in [
        ("", "95,00", "closing 95.00, opening 100.00"),
        ("", "-95,00", "closing -95.00, opening -90.00"),
        ("Ancien solde;100,00", "", "opening 100.00, closing 95.00"),
        ("", "", ""),
    ] {
        let file = format!(
            "{other}\nSolde au 31/01/2025 - 95,00\nDate;Libellé;Montant;Solde\n13/01/2025;A;-5,00;{running}\n"
        );
        assert_eq!(balances(&statement(&file)), wanted, "{file}");
    }
}

#[test]
fn a_statement_of_an_unusual_shape_is_read_or_refused() {
    let entry = |amount| format!("<STMTTRN><DTPOSTED>20250113<TRNAMT>{amount}</STMTTRN>");
    let ofx = format!("HTTP/1.1 200 OK\n\n<OFX>{}{}</OFX>", entry(-1), entry(2));
    assert_eq!(
        entries(&statement(ofx)),
        "2025-01-13 -1.00, 2025-01-13 2.00"
    );

    let camt = "<Document><BkToCstmrStmtV01><Stmt><Ntry><Amt>3</Amt><CdtDbtInd>DBIT</CdtDbtInd>\
        </Ntry></Stmt></BkToCstmrStmtV01></Document>";
    assert_eq!(entries(&statement(camt)), "undated -3.00");

    let app = "id,created,amount,currency\nt1,2025-01-13 09:30:00 +0000,-4,GBP\n";
    assert_eq!(entries(&statement(app)), "2025-01-13 -4.00");

    assert!(error("!Type:Bank\nD13/01/2025\nT-4.00\nPBaker\n^\n").contains("QIF"));
    assert!(read(b"An amount goes in <TRNAMT>, and <TRNAMT> has a sign.\n\n").is_none());
}

#[test]
fn entries_must_lead_from_the_opening_balance_to_the_closing_one() {
    let camt = |page: &str, closing: &str| {
        let balance = |code, amount| {
            format!(
                "<Bal><Tp><Cd>{code}</Cd></Tp><Amt>{amount}</Amt><CdtDbtInd>CRDT</CdtDbtInd></Bal>"
            )
        };
        let entry = |status| {
            format!("<Ntry><Amt>3</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts>{status}</Sts></Ntry>")
        };
        let parts = [
            balance("OPBD", "10"),
            balance("CLBD", closing),
            entry("BOOK"),
            entry("PDNG"),
        ];
        format!(
            "<BkToCstmrStmt><Stmt>{page}{}</Stmt></BkToCstmrStmt>",
            parts.concat()
        )
    };
    let first_page = "<StmtPgntn><PgNb>1</PgNb><LastPgInd>false</LastPgInd></StmtPgntn>";
    let mt940 = |side: &str| {
        format!(
            ":20:1\n:25:1\n:28C:1\n:60F:C260112EUR10,00\n:61:260113{side}3,00NTRFA\n:62F:C260113EUR7,00\n"
        )
    };
    let cfonb = |amount: &str| {
        let record = |code, amount| {
            format!(
                "{code}30004{:27}130126{:50}00000000000{amount}{:16}\n",
                "", "", ""
            )
        };
        [
            record("01", "10{"),
            record("04", amount),
            record("07", "07{"),
        ]
        .concat()
    };
    let ofx = |kind: &str| format!("<OFX><STMTTRN><TRNTYPE>{kind}<TRNAMT>3.00</STMTTRN></OFX>");
    let wise = |end: u8| {
        format!(
            r#"{{"transactions": [{{"type": "DEBIT", "amount": {{"value": -3}}}}],
            "startOfStatementBalance": {{"value": 10}}, "endOfStatementBalance": {{"value": {end}}}}}"#
        )
    };

    for (right, wrong) in [
        (camt("", "7"), camt("", "13")),
        (camt(first_page, "1"), camt("", "4")),
        (mt940("D").repeat(2), mt940("D") + &mt940("C")),
        (cfonb("03}"), cfonb("03{")),
        (ofx("FEE"), ofx("DEBIT")),
        (wise(7), wise(8)),
    ] {
        assert_eq!(statement(&right).conflicts, [""; 0], "{right}");
        assert_eq!(statement(&wrong).conflicts.len(), 1, "{wrong}");
    }
}
