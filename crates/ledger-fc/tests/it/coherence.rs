//! A sound month, and each way in which its FEC can depart from it.

use std::collections::BTreeSet;

use gate_core::{Artifact, Context, Gate, GateError, Lang, Outcome, Scope, Verdict};
use gate_ledger_fc::coherence::{CoherenceGate, CoherenceInput};
use serde_json::{Value, json};

const NAME: &str = "123456782FEC20251231.txt";
const HEADER: &str = "JournalCode|JournalLib|EcritureNum|EcritureDate|CompteNum|CompteLib|\
    CompAuxNum|CompAuxLib|PieceRef|PieceDate|EcritureLib|Debit|Credit|EcritureLet|DateLet|\
    ValidDate|Montantdevise|Idevise\n";

// An entry is its journal, day, voucher and lines. A line is an account, perhaps a party, and a
// debit.
const SALE: &str = "VT; 0303; FA1; 411/C1/Hotel du Parc 120; 706 -100; 44571 -20";
const CREDIT_NOTE: &str = "VT; 0304; AV1; 411/C2/Cave Morel -12; 706 10; 44571 2";
const BILL: &str = "HA; 0305; SI1; 401/F1/Forge Weber -700; 604 700; 4452 -140; 44566 140";
const RECEIPT: &str = "BQ; 0310; Bank line ID 1 - Invoice FA1; 5121 120; 411/C1/Hotel du Parc -120";
const PAYMENT: &str = "BQ; 0311; R7; 5121 -700; 401/F1/Forge Weber 700";
const TRANSFER_OUT: &str = "BQ; 0312; ID de ligne bancaire 3 - Virement; 5121 -50; 58 50";
const TRANSFER_IN: &str = "B2; 0312; R8; 512200 50; 58 -50";
const MONTH: [&str; 7] = [
    SALE,
    CREDIT_NOTE,
    BILL,
    RECEIPT,
    PAYMENT,
    TRANSFER_OUT,
    TRANSFER_IN,
];

fn books() -> Value {
    let invoice = |id: u32, reference, party: u32, day: &str, [net, vat]: [i32; 2]| {
        json!({
            "id": id, "ref": reference, "socid": party, "status": 1, "date": format!("2025-{day}"),
            "total_ht": net, "total_tva": vat, "total_ttc": net + vat,
        })
    };
    let mut draft = invoice(3, "FA2", 1, "03-06", [10, 2]);
    draft["status"] = json!(0);
    let mut bill = invoice(1, "SI1", 3, "03-05", [700, 0]);
    bill["vat_reverse_charge"] = json!(1);
    bill["ref_supplier"] = json!("W-88");
    let line = |id: u32, day: &str, amount: f64| json!({"id": id, "dateo": format!("2025-{day}"), "amount": amount, "label": "Virement"});
    json!({
        "company": {"name": "Atelier", "idprof1": "123456782"},
        "thirdparties": [
            {"id": 1, "name": "Hôtel du Parc", "code_compta_client": "C1"},
            {"id": 2, "name": "Cave Morel", "code_compta_client": "C2"},
            {"id": 3, "name": "Forge Weber"},
        ],
        "invoices": [invoice(1, "FA1", 1, "03-03", [100, 20]), invoice(2, "AV1", 2, "03-04", [-10, -2]), draft],
        "supplierinvoices": [bill],
        "payments": {
            "invoices/1": [{"amount": 120, "date": "2025-03-10", "fk_bank_line": 1}],
            "supplierinvoices/1": [{"amount": 700, "date": "2025-03-11", "fk_bank_line": 2}],
        },
        "bankaccounts": [{"id": 1, "account_number": "5121"}, {"id": 2, "account_number": "5122"}],
        "banklines": {
            "1": [line(1, "03-10", 120.0), line(2, "03-11", -699.99909), line(3, "03-12", -50.0)],
            "2": [line(4, "03-12", 50.0)],
        },
    })
}

fn flat(entries: &[impl AsRef<str>]) -> String {
    let mut file = HEADER.to_owned();
    for (entry, number) in entries.iter().zip(1..) {
        let parts: Vec<&str> = entry.as_ref().split("; ").collect();
        let [journal, day, voucher, ref lines @ ..] = parts[..] else {
            panic!("{parts:?}")
        };
        let date = if day.len() == 4 {
            format!("2025{day}")
        } else {
            day.to_owned()
        };
        for line in lines {
            let (account, amount) = line.rsplit_once(' ').unwrap();
            let (account, party) = account.split_once('/').unwrap_or((account, "/"));
            let party = party.replace('/', "|");
            let sides = amount
                .strip_prefix('-')
                .map_or(format!("{amount}|0"), |credit| format!("0|{credit}"));
            file += &format!(
                "{journal}|J|{number}|{date}|{account}|Compte|{party}|{voucher}|{date}|Libellé|{sides}|||||\n"
            );
        }
    }
    file
}

fn run(
    fec: Vec<Artifact>,
    books: &Value,
    settings: Value,
    lang: Lang,
) -> Result<Outcome, GateError> {
    let mut scope = Scope::default();
    scope.lang = lang;
    let input = CoherenceInput::new(fec, Artifact::from_bytes("books.json", books.to_string()));
    let config = serde_json::from_value(settings).unwrap();
    tokio::runtime::Builder::new_current_thread()
        .build()
        .unwrap()
        .block_on(CoherenceGate.check(input, &config, &Context::new().with_scope(scope)))
}

fn check_as(name: &str, fec: String, books: &Value, settings: Value) -> Result<Outcome, GateError> {
    run(
        vec![Artifact::from_bytes(name, fec)],
        books,
        settings,
        Lang::En,
    )
}

fn raised(outcome: &Outcome) -> String {
    let rules = outcome
        .findings
        .iter()
        .map(|finding| finding.rule.trim_start_matches("coherence/"));
    Vec::from_iter(rules).join(" ")
}

fn without(entry: &str) -> Vec<String> {
    MONTH
        .iter()
        .filter(|other| **other != entry)
        .map(ToString::to_string)
        .collect()
}

fn with(entries: &[&str]) -> Vec<String> {
    MONTH
        .iter()
        .chain(entries)
        .map(ToString::to_string)
        .collect()
}

fn changed(entry: &str, from: &str, to: &str) -> Vec<String> {
    assert!(entry.contains(from), "{from}");
    let mut month = without(entry);
    month.push(entry.replace(from, to));
    month
}

#[rustfmt::skip]
fn cases() -> Vec<(Vec<String>, &'static str)> {
    let reversal = "OD; 0320; FA1; 411/C1/Hotel du Parc -120; 706 100; 44571 20";
    vec![
        (with(&[]), ""),
        (without(SALE), "missing-invoice"),
        (without(CREDIT_NOTE), "missing-invoice"),
        (without(BILL), "missing-invoice"),
        (without(RECEIPT), "missing-bank-line"),
        (without(PAYMENT), "missing-bank-line"),
        (without(TRANSFER_IN), "transfer missing-bank-line"),
        (with(&[SALE]), "booked-twice"),
        (with(&[RECEIPT]), "booked-twice"),
        (with(&[PAYMENT]), "booked-twice"),
        (with(&[reversal]), "other-amount"),
        (with(&[reversal, SALE]), ""),
        (with(&["VT; 0306; FA9; 411/C1/Hotel du Parc 12; 706 -10; 44571 -2"]), "extra-invoice"),
        (with(&["VT; 0306; FA2; 411/C1/Hotel du Parc 12; 706 -10; 44571 -2"]), "extra-invoice"),
        (with(&["BQ; 0315; R9; 5121 -9; 627 9"]), "extra-bank-line"),
        (changed(SALE, "120; 706 -100", "121; 706 -101"), "other-amount"),
        (changed(SALE, "706 -100", "706 -10"), "other-amount"),
        (changed(SALE, "-100; 44571 -20", "-110; 44571 -10"), "other-vat"),
        (changed(BILL, "; 4452 -140; 44566 140", ""), "reverse-charge"),
        (changed(SALE, "44571", "44566"), "other-vat"),
        (changed(SALE, "44571", "44551"), "other-vat"),
        (changed(SALE, "44571", "445870"), ""),
        (changed(SALE, "706 -100", "706 -60; 455 -40"), "other-account"),
        (changed(SALE, "706 -100", "706 -60; 487 -40"), ""),
        (changed(BILL, "604", "707"), "other-account"),
        (changed(BILL, "604", "2183"), ""),
        (with(&["OD; 0331; X; 706 50; 455 -50"]), "unexplained-entry"),
        (with(&["OD; 0331; X; 44571 18; 758 -18"]), "unexplained-entry"),
        (with(&["OD; 0331; X; 706 50; 707 -50", "OD; 1231; PCA; 706 50; 487 -50"]), ""),
        (with(&["OD; 0331; CA3; 44571 18.40; 44551 -18; 758 -0.40"]), ""),
        (changed(SALE, "0303", "0403"), "other-date"),
        (changed(SALE, "C1/", "C2/"), "other-party"),
        (changed(SALE, "Hotel du Parc", "Cave Morel"), "other-party"),
        (changed(BILL, "Forge Weber", "Garage Lenoir"), "other-party"),
        (changed(SALE, "/C1/Hotel du Parc", ""), "not-checked"),
        (changed(RECEIPT, "120", "102"), "other-amount"),
        (changed(PAYMENT, "700", "70"), "other-amount"),
        (changed(RECEIPT, "-120", "-110; 758 -10"), "other-amount"),
        (changed(RECEIPT, "0310", "0410"), "other-date"),
        (changed(PAYMENT, "0311", "0411"), "other-date"),
        (changed(RECEIPT, "C1/Hotel du Parc", "C2/Cave Morel"), "other-party"),
        (changed(RECEIPT, "411/C1/Hotel du Parc", "706"), "other-party"),
        (changed(PAYMENT, "5121", "5122"), "other-bank"),
        (with(&["OD; 0315; X; 471 9; 758 -9"]), "suspense"),
        (with(&["OD; 0315; X; 471 9; 758 -9", "OD; 0316; Y; 471 -9; 627 9"]), ""),
        // Other software's vouchers and labels.
        (changed(BILL, "SI1", "W-88"), ""),
        (changed(SALE, "FA1", "000042"), ""),
        (changed(BILL, "Forge Weber", "FORGE WEBER GMBH"), ""),
        (changed(SALE, "Hotel du Parc", "Former name"), ""),
        ([without(SALE), vec!["VT; 0303; FA1; 411/C1/Hotel du Parc 120".to_owned(), "OD; 0303; FA1; 706 -100; 44571 -20".to_owned()]].concat(), ""),
        // Entries that no document explains.
        (with(&["OD; 0331; PAIE; 641 2000; 421 -1500; 431 -500", "OD; 1231; FNP; 607 80; 408 -80"]), ""),
        (with(&["OD; 0331; FA1; 411/C1/Hotel du Parc -1; 658 1"]), "unexplained-entry"),
        (with(&["CA; 0331; K1; 530 -5; 606 5"]), "unexplained-entry"),
        (with(&["AN; 0101; AN; 411/C1/Hotel du Parc 30; 5121 70; 101 -100"]), "opening-balance opening-balance"),
        (with(&["OD; 0101; AN; 5121 70; 101 -70"]), "opening-balance"),
        (with(&["OD; 20240601; X; 681 5; 281 -5"]), "not-checked"),
    ]
}

#[test]
fn each_departure_gives_its_rule_alone_in_both_languages() {
    let mut tested =
        BTreeSet::from(["coherence/other-opening", "coherence/partial-snapshot"].map(String::from));
    let mut wrong = Vec::new();
    for (entries, expected) in cases() {
        let [english, french] = [Lang::En, Lang::Fr].map(|lang| {
            run(
                vec![Artifact::from_bytes(NAME, flat(&entries))],
                &books(),
                json!({}),
                lang,
            )
            .unwrap()
        });
        if raised(&english) != expected {
            wrong.push(format!(
                "{:?}: wanted `{expected}`, got `{}`",
                entries.last(),
                raised(&english)
            ));
        }
        for (english, french) in english.findings.into_iter().zip(french.findings) {
            assert!(
                english.id == french.id && english.message != french.message,
                "{english:?}"
            );
            tested.insert(english.rule);
        }
    }
    assert_eq!(wrong, [""; 0]);
    assert_eq!(
        tested,
        CoherenceGate::ABOUT
            .rules
            .iter()
            .map(|rule| rule.id.to_owned())
            .collect()
    );
}

#[test]
fn a_reverse_charge_is_at_its_products_rate() {
    let mut books = books();
    books["products"] = json!([{"id": 1, "ref": "P", "tva_tx": 20}]);
    books["supplierinvoices"][0]["lines"] =
        json!([{"fk_product": 1, "total_ht": 700, "total_tva": 0, "total_ttc": 700}]);
    for (vat, expected) in [("140", ""), ("70", "reverse-charge")] {
        let fec = flat(&changed(BILL, "140", vat));
        let outcome = check_as(NAME, fec, &books, json!({})).unwrap();
        assert_eq!(raised(&outcome), expected);
    }
}

#[test]
fn an_invoice_left_out_is_named() {
    let outcome = check_as(NAME, flat(&without(SALE)), &books(), json!({})).unwrap();
    let finding = &outcome.findings[0];
    assert_eq!(outcome.verdict, Verdict::Fail);
    assert!(
        finding.message.starts_with("invoice FA1 (Hôtel du Parc, "),
        "{finding:?}"
    );
    assert_eq!(finding.location.pointer.as_deref(), Some("/invoices/0"));
    let counts = ["invoices", "invoicesTied", "bankLines", "bankLinesTied"];
    assert_eq!(counts.map(|key| outcome.summary[key].clone()), [3, 2, 4, 4]);
}

#[test]
fn earlier_documents_are_not_sought_but_make_the_opening_balances() {
    let mut books = books();
    books["invoices"][1]["date"] = json!("2024-12-20");
    books["warnings"] = json!(["a module is off"]);
    for (balance, expected) in [
        ("12", "partial-snapshot"),
        ("13", "other-opening partial-snapshot"),
    ] {
        let mut entries = without(CREDIT_NOTE);
        entries.push(format!(
            "AN; 0101; AN; 411/C2/Cave Morel -{balance}; 110 {balance}"
        ));
        assert_eq!(
            raised(&check_as(NAME, flat(&entries), &books, json!({})).unwrap()),
            expected
        );
    }
}

#[test]
fn the_period_comes_from_the_settings_or_else_from_the_entries() {
    let early = flat(&[SALE, CREDIT_NOTE]);
    let cut = check_as(
        NAME,
        early.clone(),
        &books(),
        json!({"closing": "2025-03-04"}),
    )
    .unwrap();
    assert_eq!(cut.verdict, Verdict::Pass);

    let unnamed = check_as("export.txt", early, &books(), json!({})).unwrap();
    assert_eq!(unnamed.summary["closing"], "2025-12-31");
    assert_eq!(unnamed.counts["coherence/missing-invoice"], 1);
}

#[test]
fn parts_xml_and_a_spreadsheet_give_the_same_answer() {
    let part = |suffix: &str, entries: &[&str]| {
        Artifact::from_bytes(format!("123456782FEC20251231_{suffix}.txt"), flat(entries))
    };
    let parts = vec![part("2", &MONTH[3..]), part("1", &MONTH[..3])];
    assert_eq!(
        raised(&run(parts, &books(), json!({}), Lang::En).unwrap()),
        ""
    );

    let saved = format!("\u{feff}Export\n{}", flat(&MONTH).replace('|', ";"));
    assert_eq!(
        raised(&check_as(NAME, saved, &books(), json!({})).unwrap()),
        ""
    );

    let xml = "<comptabilite><exercice><DateCloture>2025-03-03</DateCloture><journal><ecriture>\
        <EcritureNum>1</EcritureNum><EcritureDate>2025-03-03</EcritureDate><PieceRef>FA1</PieceRef>\
        <ligne><CompteNum>411</CompteNum><CompAuxNum>C1</CompAuxNum><Debit>120</Debit></ligne>\
        <ligne><CompteNum>706</CompteNum><Credit>100</Credit></ligne>\
        <ligne><CompteNum>44571</CompteNum><Credit>20.0</Credit></ligne>\
        </ecriture></journal></exercice></comptabilite>";
    let outcome = check_as("-", xml.to_owned(), &books(), json!({})).unwrap();
    assert_eq!(
        (outcome.verdict, &outcome.summary["invoicesTied"]),
        (Verdict::Pass, &json!(1))
    );
}

#[test]
fn what_cannot_be_compared_is_an_error() {
    let sound = flat(&MONTH);
    for (name, fec, words) in [
        (
            NAME,
            sound.replacen("|120|", "|cent|", 1),
            ".txt:2: the line's date",
        ),
        (NAME, HEADER.to_owned(), "no line of accounts"),
        (NAME, "<comptabilite><exercice>".to_owned(), "to its end"),
        ("000000018FEC20251231.txt", sound, "SIREN 000000018"),
    ] {
        let error = check_as(name, fec, &books(), json!({})).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}
