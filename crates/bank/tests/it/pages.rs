use std::io::{Cursor, Write};

use gate_bank::{Missing, Statement};
use serde_json::json;
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{balances, entries, error, formats, statement};

fn camt(page: u64, is_last: bool) -> String {
    let pages = format!("<PgNb>{page}</PgNb><LastPgInd>{is_last}</LastPgInd>");
    formats::CAMT
        .replace("<Stmt>", &format!("<Stmt><StmtPgntn>{pages}</StmtPgntn>"))
        .replace("E2E-1", &format!("E2E-{page}"))
}

fn mt940(page: u64, is_last: bool) -> String {
    let opens = if page == 1 { 'F' } else { 'M' };
    let closes = if is_last { 'F' } else { 'M' };
    // The balance never moves, so only the numbers show a missing page.
    format!(":20:1\n:25:1/2\n:28C:7/{page}\n:60{opens}:C250301EUR5,\n:62{closes}:C250301EUR5,\n-")
}

fn qonto(page: u64, is_last: bool) -> String {
    let entry = json!({"id": page, "amount": 1, "side": "debit", "settled_at": "2025-03-04"});
    let next = (!is_last).then_some(page + 1);
    let meta = json!({"current_page": page, "next_page": next, "total_count": 3});
    json!({"transactions": [entry], "meta": meta}).to_string()
}

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_statement_is_whole_only_with_all_its_pages() {
    for write in [camt, mt940, qonto] {
        let missing = |pages: &[u64]| {
            let read = |page: &u64| (page.to_string(), statement(write(*page, *page == 3)));
            Statement::join(pages.iter().map(read))
                .unwrap()
                .missing(None)
        };
        assert_eq!(missing(&[1]), [Missing::Page(2)]);
        assert_eq!(missing(&[3]), [Missing::Page(2)]);
        assert_eq!(missing(&[1, 3]), [Missing::Page(2)]);
        assert_eq!(missing(&[2, 3]), [Missing::Page(1)]);
        assert_eq!(missing(&[1, 2, 2]), [Missing::Page(3)]);
        assert_eq!(missing(&[3, 1, 2]), []);
    }
    assert_eq!(statement(mt940(1, false)).missing(Some("another")), []);
    assert_eq!(
        statement(qonto(1, true)).missing(None),
        [Missing::Entries(2)]
    );

    let saved_again = qonto(1, false).replace("_page\":1", "_page\":1.0");
    assert_eq!(statement(saved_again).missing(None), [Missing::Page(2)]);

    let slurped = format!(
        "[{},{},{}]",
        qonto(1, false),
        qonto(2, false),
        qonto(3, true)
    );
    assert_eq!(statement(&slurped).missing(None), []);
    assert_eq!(statement(&slurped).transactions.len(), 3);
}

#[test]
fn a_zip_is_read_as_the_statements_in_it() {
    let inner = zip(&[("2.xml", camt(2, true).as_bytes())]);
    let read = statement(zip(&[
        ("xl/more.zip", &inner),
        ("1.xml", camt(1, false).as_bytes()),
        ("1.pdf", b"%PDF-1.4"),
        ("__MACOSX/._1.xml", b"\0\x05"),
    ]));
    assert_eq!(read.missing(None), []);
    let files = read
        .transactions
        .iter()
        .map(|entry| entry.file.as_deref().unwrap());
    assert_eq!(
        Vec::from_iter(files),
        ["1.xml", "1.xml", "xl/more.zip/2.xml", "xl/more.zip/2.xml"]
    );
    assert!(gate_bank::read(&zip(&[("notes.txt", b"Hello")])).is_none());
}

#[test]
fn a_zip_is_bounded_and_loses_no_member() {
    let page = camt(1, true);
    let good = ("a.xml", page.as_bytes());
    assert!(error(zip(&[good, ("b.xml", b"<Docum")])).starts_with("\"b.xml\" in the zip"));
    assert!(error(zip(&[good, ("b.xml", &page.as_bytes()[..300])])).contains("cut short"));

    let twice = zip(&[("inner.zip", &zip(&[good]))]);
    assert!(error(zip(&[("outer.zip", &twice)])).contains("over 2 deep"));

    let names = Vec::from_iter((0..2000).map(|number| format!("{number}/")));
    let mut many = vec![good];
    many.extend(names.iter().map(|name| (name.as_str(), b"".as_slice())));
    assert!(error(zip(&many)).contains("over 2000 files"));

    assert!(error(zip(&[good, ("b.xml", &vec![0; 64 << 20])])).contains("over 64 MiB"));
}

#[test]
fn a_period_ends_at_the_nearest_midnight() {
    let wise = |start: &str, end: &str| {
        let query = json!({"intervalStart": start, "intervalEnd": end});
        formats::WISE.replacen('{', &format!("{{\"query\": {query},"), 1)
    };
    let days = "<FrToDt><FrDtTm>2025-01-01T00:00:00+01:00</FrDtTm>\
                <ToDtTm>2025-01-31T23:59:59+01:00</ToDtTm></FrToDt><Acct>";
    for file in [
        wise("2025-01-01T00:00:00Z", "2025-02-01T00:00:00Z"),
        wise("2024-12-31T23:00:00Z", "2025-01-31T22:59:59.999Z"),
        formats::CAMT.replace("<Acct>", days),
        formats::OFX
            .replace("OFXHEADER:100", "DATA:OFXSGML")
            .replace(
                "<BANKTRANLIST>",
                "<BANKTRANLIST><DTSTART>20250101<DTEND>20250201",
            ),
        "Relevé du 01/01/2025 au 31/01/2025\nDate;Libellé;Montant\n15/01/2025;A;-1,00\n".to_owned(),
    ] {
        let periods = statement(&file).periods;
        let read = periods
            .iter()
            .map(|period| format!("{} {}", period.from, period.to));
        assert_eq!(Vec::from_iter(read), ["2025-01-01 2025-01-31"], "{file}");
    }
}

#[test]
fn interim_and_settled_balances_are_read() {
    let interim = "<Bal><Tp><CdOrPrtry><Cd>ITBD</Cd></CdOrPrtry></Tp><Amt>17.5</Amt>\
                   <CdtDbtInd>DBIT</CdtDbtInd></Bal></Stmt>";
    let report = statement(formats::CAMT.replace("</Stmt>", interim));
    assert_eq!(balances(&report), "opening -5.00, closing -17.50");

    let entry = |day: u8, amount: u8, left: u8| {
        let at = format!("2025-03-0{day}T09:00:00Z");
        json!({"amount": amount, "side": "debit", "settled_at": at, "settled_balance": left})
    };
    let shuffled = [
        entry(5, 1, 60),
        entry(4, 2, 88),
        entry(5, 27, 61),
        entry(4, 10, 90),
    ];
    let read = statement(json!({"transactions": shuffled}).to_string());
    assert_eq!(balances(&read), "opening 100.00, closing 60.00");
    assert!(entries(&read).starts_with("2025-03-05 -1.00"));
}
