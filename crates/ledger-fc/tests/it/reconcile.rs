use std::{collections::HashSet, sync::Arc, time::Instant};

use gate_core::{Artifact, Lang, Report, Scope, Verdict, log::MemoryLog};
use gate_engine::{Check, Engine, Registry};
use gate_ledger_fc::reconcile::{ReconcileGate, manual};
use gate_values::{Amount, Date};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

/// The day, with 1 for the first of March; the amount in cents; the bank's memo, or the books'
/// transaction id.
type Row<'a> = (i64, i64, &'a str);

fn seconds(day: i64) -> i64 {
    1_803_859_200 + (day - 1) * 86_400
}

fn date(day: i64) -> Date {
    gate_core::Timestamp::from_second(seconds(day))
        .unwrap()
        .strftime("%F")
        .to_string()
        .parse()
        .unwrap()
}

fn statement(rows: &[Row]) -> String {
    let rows = rows.iter().map(|(day, cents, memo)| {
        format!("{};VIR {memo};{}\n", date(*day), Amount::from_cents(*cents))
    });
    format!("Date;Libellé;Montant\n{}", String::from_iter(rows))
}

fn book_lines(rows: &[Row], first_id: usize) -> Value {
    let line = |((day, cents, num), id): (&Row, usize)| {
        let amount = Amount::from_cents(*cents).to_string();
        json!({"id": id, "dateo": seconds(*day), "amount": amount, "num_chq": num, "fk_type": "VIR", "label": "Paid"})
    };
    rows.iter().zip(first_id..).map(line).collect()
}

/// Book line N pays the invoice `FA2703-000N`.
fn snapshot(rows: &[Row]) -> Value {
    let ids = 1..=rows.len();
    let invoices = Vec::from_iter(
        ids.clone()
            .map(|id| json!({"id": id, "ref": format!("FA2703-{id:04}"), "status": 2})),
    );
    let paid = |id| {
        (
            format!("invoices/{id}"),
            json!([{"amount": "1", "typeline": "payment", "fk_bank_line": id}]),
        )
    };
    let payments = serde_json::Map::from_iter(ids.map(paid));
    json!({"timezone": "UTC", "invoices": invoices, "payments": payments, "banklines": {"1": book_lines(rows, 1)}})
}

fn of_files(bank: &str, snapshot: &Value) -> Check {
    Check::new("reconcile")
        .input("bank", Artifact::from_bytes("bank.csv", bank))
        .input(
            "snapshot",
            Artifact::from_bytes("books.json", snapshot.to_string()),
        )
}

fn march(bank: &[Row], books: &[Row]) -> Check {
    of_files(&statement(bank), &snapshot(books))
        .set("from", "2027-03-01")
        .set("to", "2027-03-31")
        .set("opening", 0)
}

fn engine() -> Engine {
    Engine::new(Registry::new().with(ReconcileGate)).with_log(Arc::new(MemoryLog::default()))
}

fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap()
        .block_on(future)
}

fn run(check: Check) -> Report {
    block_on(engine().check(check, &Scope::default()))
}

fn rules(report: &Report) -> String {
    assert_eq!(report.error, None);
    Vec::from_iter(
        report
            .outcome
            .findings
            .iter()
            .map(|finding| finding.rule.replace("reconcile/", "")),
    )
    .join(" ")
}

fn line_id(report: &Report, rule: &str) -> Vec<String> {
    let found = report
        .outcome
        .findings
        .iter()
        .filter(|finding| finding.rule.ends_with(rule));
    found
        .map(|finding| finding.message.split(' ').next().unwrap().to_owned())
        .collect()
}

#[test]
fn ordinary_payments_match_and_deltas_do_not() {
    let cases: &[(&[Row], &[Row], &str)] = &[
        (&[(28, 500, "CHQ 0004711")], &[(2, 500, "4711")], ""),
        (&[(5, 500, "")], &[(2, 500, "")], ""),
        (&[(28, 500, "")], &[(2, 500, "")], "bank-only books-only"),
        (
            &[(5, 500, "T-1001")],
            &[(5, 501, "T-1001")],
            "bank-only books-only",
        ),
        (&[(5, -500, "")], &[(5, 500, "")], "bank-only books-only"),
        (
            &[(5, 500, "T-1001")],
            &[(5, 500, "T-1001"), (5, 500, "T-1001")],
            "books-only",
        ),
        (&[(5, 500, ""), (5, 500, "")], &[(5, 500, "")], "bank-only"),
        (
            &[(7, 500, ""), (13, 500, "")],
            &[(1, 500, ""), (7, 500, "")],
            "",
        ),
        (
            &[(9, 900, "")],
            &[(7, 200, ""), (8, 300, ""), (9, 400, ""), (9, 50, "")],
            "grouped books-only",
        ),
        (&[(7, -200, ""), (9, -300, "")], &[(8, -500, "")], "split"),
        (
            &[(25, 300, "FA27030001 fa2703 0002")],
            &[(3, 500, ""), (4, -200, "")],
            "grouped",
        ),
        (
            &[(3, 200, "FA27030001"), (20, 300, "FA27030001")],
            &[(3, 500, "")],
            "split",
        ),
        // Across the ends of the period: a cheque of February, a receipt booked in April, one
        // booked late in March.
        (&[(2, 500, "")], &[(-1, 500, "")], ""),
        (&[(31, 500, "")], &[(33, 500, ""), (40, 9, "")], ""),
    ];
    for (bank, books, wanted) in cases {
        assert_eq!(
            rules(&run(march(bank, books))),
            *wanted,
            "{bank:?} {books:?}"
        );
    }
    let cheques = Vec::from_iter((1..=30).map(|n| (4, 100 + n, "")).chain([(9, 7, "")]));
    assert_eq!(
        rules(&run(march(&[(5, 3465, "")], &cheques))),
        "grouped books-only"
    );
}

#[test]
fn the_surest_evidence_decides_which_line_is_left() {
    let left = |memo| {
        let report = run(march(
            &[(10, 500, memo)],
            &[(4, 500, "T-1001"), (7, 500, ""), (10, 500, "")],
        ));
        Vec::from_iter(
            report
                .outcome
                .findings
                .iter()
                .filter_map(|finding| finding.location.pointer.clone()),
        )
        .join(" ")
    };
    assert_eq!(left("t1001 FA27030002"), "/banklines/1/1 /banklines/1/2");
    assert_eq!(left("FA27030002"), "/banklines/1/0 /banklines/1/2");
    assert_eq!(left("FA270300021"), "/banklines/1/0 /banklines/1/1");
}

#[test]
fn of_a_payment_entered_twice_the_second_is_blamed() {
    let report = run(march(&[(7, 500, "")], &[(5, 500, "T-1001"); 2]));
    let finding = &report.outcome.findings[0];
    assert_eq!(finding.location.pointer.as_deref(), Some("/banklines/1/1"));
    assert!(finding.message.contains("it repeats book-"), "{finding:?}");
}

#[test]
fn a_memo_that_names_another_invoice_is_flagged_and_joins_no_sum() {
    let check = |bank: &[Row], books: &[Row]| {
        let mut books = snapshot(books);
        books["invoices"]
            .as_array_mut()
            .unwrap()
            .push(json!({"id": 77, "ref": "FA2703-0077", "status": 1}));
        run(of_files(&statement(bank), &books)
            .set("from", "2027-03-01")
            .set("opening", 0))
    };
    let cases: &[(&[Row], &[Row], &str)] = &[
        (&[(5, 500, "FA27030077")], &[(5, 500, "")], "other-invoice"),
        (
            &[(5, 500, "T-1001 FA27030077")],
            &[(5, 500, "T-1001")],
            "other-invoice",
        ),
        (&[(5, 500, "FA27030001 FA27030077")], &[(5, 500, "")], ""),
        (&[(5, 500, "FA27030099")], &[(5, 500, "")], ""),
        (
            &[(5, 300, "FA27030077"), (6, 200, "")],
            &[(5, 500, "")],
            "bank-only bank-only books-only",
        ),
        (
            &[(5, 300, "FA27030077"), (5, 200, "")],
            &[(5, 500, "")],
            "bank-only bank-only books-only",
        ),
        (
            &[(5, 500, "FA27030077")],
            &[(4, 300, ""), (5, 200, "")],
            "bank-only books-only books-only",
        ),
        (
            &[(5, 500, "FA27030001")],
            &[(4, 300, ""), (5, 200, "")],
            "grouped",
        ),
    ];
    for (bank, books, wanted) in cases {
        assert_eq!(rules(&check(bank, books)), *wanted, "{bank:?} {books:?}");
    }
    assert!(
        check(cases[0].0, cases[0].1).outcome.findings[0]
            .message
            .contains("names FA2703-0077, but")
    );
}

#[tokio::test]
async fn a_cheque_booked_before_the_period_is_named() {
    let engine = engine();
    let check = |opening: i64| march(&[(15, 500, "")], &[(-10, 500, "")]).set("opening", opening);
    let report = engine.check(check(0), &Scope::default()).await;
    assert_eq!(rules(&report), "opening-balance bank-only");
    let finding = &report.outcome.findings[1];
    let book = [finding
        .message
        .split(' ')
        .find(|word| word.starts_with("book-"))
        .unwrap()
        .to_owned()];
    let bank = line_id(&report, "bank-only");
    assert!(
        finding
            .help
            .contains(&format!("gate match {} --with {}", bank[0], book[0])),
        "{finding:?}"
    );
    // With equal opening balances, that line had already cleared.
    assert!(
        !engine
            .check(check(5), &Scope::default())
            .await
            .outcome
            .findings[0]
            .message
            .contains("book-")
    );
    engine
        .commit(|cx| manual::match_lines(cx, &bank, &book, "cashed late", "Ana"))
        .await
        .unwrap();
    assert_eq!(rules(&engine.check(check(0), &Scope::default()).await), "");
}

#[test]
fn a_running_balance_is_proved() {
    for (after, wanted) in [("5,00", ""), ("9,00", "opening-balance")] {
        let bank = format!("Date;Libellé;Montant;Solde\n2027-03-05;VIR;5,00;{after}\n");
        assert_eq!(
            rules(&run(of_files(&bank, &snapshot(&[(5, 500, "")])))),
            wanted
        );
    }
}

#[test]
fn balances_are_proved() {
    let bank = &[(5, 500, "")];
    let books = &[(-20, 1000, ""), (5, 500, "")];
    let with = |opening: Value, closing: Value| {
        rules(&run(march(bank, books)
            .set("opening", opening)
            .set("closing", closing)))
    };
    assert_eq!(with(json!("10,00"), json!(15)), "");
    assert_eq!(with(json!(10), json!(16)), "statement-sum");
    assert_eq!(with(json!(11), json!(16)), "opening-balance");
    assert_eq!(with(Value::Null, json!(16)), "closing-balance");
    assert_eq!(with(Value::Null, Value::Null), "no-balance");
    // February's line had cleared in February, so it cannot also be March's.
    assert_eq!(
        rules(&run(
            march(&[(2, 500, "")], &[(-1, 500, "")]).set("opening", 5)
        )),
        "opening-balance"
    );
    assert_eq!(
        rules(&run(
            march(bank, &[(2, 300, ""), (5, 500, "")]).set("opening", 3)
        )),
        "cleared-earlier"
    );
}

#[test]
fn the_period_and_the_balances_default_to_the_statements() {
    let mt940 = ":20:A\n:25:ACC1\n:60F:C270228EUR10,00\n:61:2703050305C5,00NTRFNONREF\n:86:x\n:62F:C270331EUR15,00\n";
    let mut books = snapshot(&[(5, 500, ""), (32, 70, "")]);
    let initial = json!({"id": 9, "dateo": seconds(1), "amount": "10", "fk_type": "SOLD"});
    books["banklines"]["1"]
        .as_array_mut()
        .unwrap()
        .push(initial);
    let report = run(of_files(mt940, &books));
    let summary = &report.outcome.summary;
    assert_eq!(
        (rules(&report).as_str(), &summary["from"], &summary["to"]),
        ("", &json!("2027-03-01"), &json!("2027-03-31"))
    );
    assert_eq!(
        report.outcome.tables[0].footer,
        ["Closing balance", "", "15.00", "", "15.00"]
    );

    let second = ":20:B\n:25:ACC2\n:60F:C270228EUR0,00\n:61:2703060306D8,00NTRFNONREF\n:62F:D270331EUR8,00\n";
    let both = mt940.replace(
        ":62F:C270331EUR15",
        ":61:2703070307C8,00NTRFNONREF\n:62F:C270331EUR23",
    ) + second;
    assert!(
        run(of_files(&both, &books))
            .error
            .unwrap()
            .contains("ACC1, ACC2")
    );
    assert_eq!(
        rules(&run(of_files(&both, &books).set("bank_account", "acc1"))),
        "own-transfer"
    );
}

#[test]
fn fees_and_own_transfers_are_explained() {
    let fees = json!(["cotisation prélevée", {"label": "frais", "max": 10}]);
    for (row, wanted) in [
        ((5, -900, "COTISATION PRELEVEE"), "known-fee"),
        ((5, -1000, "Frais"), "known-fee"),
        ((5, -1001, "Frais"), "bank-only"),
        ((5, -100, "Fraises"), "bank-only"),
        ((5, 100, "Frais"), "bank-only"),
        ((5, -7000, "vers Livret Pro"), "own-transfer"),
    ] {
        assert_eq!(
            rules(&run(march(&[row], &[])
                .set("fees", fees.clone())
                .set("own_accounts", json!(["livret pro"])))),
            wanted
        );
    }
    let mut books = snapshot(&[]);
    books["banklines"]["2"] = book_lines(&[(6, 7000, "")], 50);
    let check = of_files(&statement(&[(5, -7000, ""), (6, -7000, "")]), &books).set("opening", 0);
    assert_eq!(run(check.clone()).verdict(), Verdict::Error);
    assert_eq!(
        rules(&run(check.set("account", 1))),
        "own-transfer bank-only"
    );
}

#[test]
fn nothing_passes_on_nothing() {
    let sound = || march(&[(5, 500, "")], &[(5, 500, "")]);
    for check in [
        march(&[], &[]),
        march(&[(40, 500, "")], &[]),
        of_files("Dear customer", &snapshot(&[(5, 500, "")])),
        of_files(&statement(&[(5, 500, "")]), &json!({"invoices": []})),
        sound().set("account", "2"),
        sound().set("from", "2027-04-01"),
        sound().set("fees", json!([" "])),
    ] {
        assert_eq!(run(check).verdict(), Verdict::Error);
    }
}

#[tokio::test]
async fn a_manual_match_is_remembered_and_can_be_undone() {
    let engine = engine();
    let check = async |bank: &[Row], books: &[Row]| {
        engine.check(march(bank, books), &Scope::default()).await
    };
    let bank = [(28, 500, "late")];
    let books = [(2, 500, "")];
    let report = check(&bank, &books).await;
    let ours = line_id(&report, "bank-only");
    let theirs = line_id(&report, "books-only");
    let pair = async |bank: &[String], books: &[String]| {
        engine
            .commit(|cx| manual::match_lines(cx, bank, books, "cashed late", "Ana"))
            .await
    };
    assert!(pair(&theirs, &ours).await.is_err());
    assert!(pair(&[ours[0].replace('-', "-0")], &theirs).await.is_err());
    let made = pair(&ours, &theirs).await.unwrap();
    assert_eq!(pair(&ours, &theirs).await.unwrap().id, made.id);
    assert_eq!(
        rules(&check(&[(1, 9, ""), bank[0]], &[books[0], (1, 9, "")]).await),
        ""
    );

    let changed = check(&bank, &[(2, 490, "")]).await;
    assert_eq!(rules(&changed), "bank-only stale-match books-only");
    let edited = line_id(&changed, "books-only");
    assert!(pair(&ours, &edited).await.is_err());
    engine
        .commit(|cx| manual::undo(cx, &made.id, "Ana"))
        .await
        .unwrap();
    assert_eq!(manual::matches(&engine.reader()).await.unwrap(), []);
    assert_eq!(check(&bank, &books).await.verdict(), Verdict::Fail);
    pair(&ours, &edited).await.unwrap();
    assert_eq!(
        rules(&check(&bank, &[(2, 490, "")]).await),
        "match-difference"
    );
}

#[tokio::test]
async fn an_acknowledgement_covers_one_line_in_any_language_and_place() {
    let engine = engine();
    let mut french = Scope::default();
    french.lang = Lang::Fr;
    let report = engine
        .check(march(&[(5, -123_456, "X")], &[]), &french)
        .await;
    let finding = &report.outcome.findings[0];
    assert!(
        finding
            .message
            .ends_with("(2027-03-05, -1\u{a0}234,56, VIR X) manque dans les comptes"),
        "{finding:?}"
    );
    assert!(finding.help.starts_with("Comptabilisez-la"), "{finding:?}");
    engine.acknowledge(&finding.id, "disputed").await.unwrap();
    for (other, verdict) in [
        ((1, 5, ""), Verdict::Pass),
        ((5, -123_456, "X"), Verdict::Fail),
    ] {
        let books = if verdict == Verdict::Pass {
            vec![other]
        } else {
            Vec::new()
        };
        let report = engine
            .check(
                march(&[other, (5, -123_456, "X")], &books),
                &Scope::default(),
            )
            .await;
        assert_eq!(report.verdict(), verdict);
    }
}

#[test]
#[ignore = "a measure of time, for a quiet machine"]
fn time_is_near_linear() {
    type Shape = fn(i64) -> [Row<'static>; 2];
    let shapes: [(&str, Shape); 4] = [
        ("distinct", |n| {
            [(1 + n % 28, 100 + n, ""), (2 + n % 28, 100 + n, "")]
        }),
        ("equal", |n| [(1 + n % 28, 500, ""), (2 + n % 28, 500, "")]),
        ("one id", |n| {
            [(1 + n % 28, 500, "T-1001"), (2 + n % 28, 300, "T-1001")]
        }),
        ("no match", |n| {
            [
                (1 + n % 28, 30_001 + 2 * (n * 7919 % 5000), ""),
                (2 + n % 28, 2 + 2 * (n * 104_729 % 9000), ""),
            ]
        }),
    ];
    for (name, shape) in shapes {
        let [small, large] = [2_000, 20_000].map(|size| {
            let (bank, books): (Vec<_>, Vec<_>) =
                (0..size).map(|n| <(Row, Row)>::from(shape(n))).unzip();
            let check = march(&bank, &books);
            let start = Instant::now();
            assert_eq!(run(check).error, None);
            start.elapsed()
        });
        println!("{name}: {small:?}, {large:?}");
        assert!(large < small * 12, "{name}");
    }
}

fn rows(most: usize) -> impl Strategy<Value = Vec<Row<'static>>> {
    let cents = prop::sample::select(vec![-300, -200, -100, 100, 200, 300, 500]);
    prop::collection::vec(
        (
            1..=31_i64,
            cents,
            prop::sample::select(vec!["", "", "T-1001", "FA27030002"]),
        ),
        1..most,
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn each_line_is_used_once_and_every_match_balances(bank in rows(25), books in rows(25)) {
        let report = run(march(&bank, &books));
        let listed = &report.outcome.tables[1].rows;
        prop_assert_eq!(listed.len(), bank.len() + books.len());
        prop_assert_eq!(HashSet::<_>::from_iter(listed.iter().map(|row| &row[2])).len(), listed.len());
        for found in listed.chunk_by(|a, b| a[0] == b[0]).filter(|found| !found[0][1].ends_with("only")) {
            let side = |prefix| {
                let rows = found.iter().filter(|row| row[2].starts_with(prefix));
                rows.fold(Amount::ZERO, |total, row| total + &row[4].parse().unwrap())
            };
            prop_assert_eq!(side("bank"), side("book"));
        }
        let total = |rows: &[Row]| rows.iter().map(|row| row.1).sum::<i64>();
        prop_assert!(total(&bank) == total(&books) || report.verdict() == Verdict::Fail);
    }

    #[test]
    fn books_that_lag_by_a_few_days_pass_until_a_line_goes(lagged in rows(40), lags in prop::collection::vec(-7..=7_i64, 40)) {
        let bank = Vec::from_iter(lagged.iter().map(|(day, cents, _)| (*day, *cents, "")));
        let books = Vec::from_iter(bank.iter().zip(lags).map(|(row, lag)| ((row.0 + lag).clamp(1, 31), row.1, "")).rev());
        prop_assert_eq!(rules(&run(march(&bank, &books))), "");
        prop_assert_eq!(rules(&run(march(&bank, &books[1..]))), "bank-only");
    }
}

#[test]
fn a_warning_of_the_snapshot_flags_the_check() {
    let rows = [(15, 500, "")];
    let mut books = snapshot(&rows);
    books["warnings"] = json!(["a module is off"]);
    assert_eq!(
        rules(&run(of_files(&statement(&rows), &books).set("opening", 0))),
        "partial-snapshot"
    );
}

#[test]
fn a_balance_that_is_not_used_is_told_of() {
    let rows = [(3, 500, "A")];
    for (footer, rule, verdict) in [
        (
            "Solde disponible;9,00",
            "reconcile/other-balance",
            Verdict::Pass,
        ),
        (
            "Solde du livret;9,00",
            "reconcile/unread-balance",
            Verdict::Flag,
        ),
    ] {
        let check = of_files(&format!("{}{footer}\n", statement(&rows)), &snapshot(&rows))
            .set("opening", 0);
        let report = run(check);
        assert_eq!(report.verdict(), verdict, "{footer}");
        assert!(
            report
                .outcome
                .findings
                .iter()
                .any(|found| found.rule == rule),
            "{footer}"
        );
    }
}

#[test]
fn a_statement_reads_in_windows_1252_and_never_in_damaged_utf8() {
    let check = |bank: &[u8]| {
        let books = snapshot(&[(5, 120_000, "")]).to_string();
        run(Check::new("reconcile")
            .input("bank", Artifact::from_bytes("bank.csv", bank.to_vec()))
            .input("snapshot", Artifact::from_bytes("books.json", books))
            .set("opening", 0))
    };
    assert_eq!(
        rules(&check(
            b"Date;Libell\xe9;Montant\n2027-03-05;A;1\xa0200,00\n"
        )),
        ""
    );

    let refusals: [(&[u8], &str); 2] = [
        (
            b"Date;Texte;Montant\n2027-03-05;\xe9;1\xc2\xa0200,00\n",
            "line 2 of the CSV statement",
        ),
        (
            b"\xffate;Texte;\xffontant\n2027-03-05;A;1\xc2\xa0200,00\n",
            "line 1 is not valid UTF-8",
        ),
    ];
    for (bank, cause) in refusals {
        let error = format!("{:?}", check(bank).error);
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_fee_is_known_whatever_its_accents() {
    let check = march(&[(5, -900, "COMISIÓN Pre\u{301}le\u{300}vement")], &[]);
    assert_eq!(
        rules(&run(check.set("fees", "comision prélèvement"))),
        "known-fee"
    );
}

/// One debit of 10.00 on 4 March, as a page of three, from an account that opened at 30.00.
fn qonto_page(page: i64) -> Artifact {
    let entry = json!({
        "id": page, "amount": 10, "side": "debit", "settled_balance": (page - 1) * 10,
        "settled_at": format!("2027-03-04T0{}:00:00Z", 9 - page),
    });
    let meta = json!({"current_page": page, "total_pages": 3, "total_count": 3});
    let list = json!({"transactions": [entry], "meta": meta});
    Artifact::from_bytes(format!("{page}.json"), list.to_string())
}

#[test]
fn pages_reconcile_together_and_never_alone() {
    let check = |pages: &[i64], opening| {
        let debit = (4, -1000, "");
        let books = snapshot(&[(-40, opening, ""), debit, debit, debit]).to_string();
        let mut check = Check::new("reconcile").input("snapshot", Artifact::from_bytes("b", books));
        for page in pages {
            check = check.input("bank", qonto_page(*page));
        }
        rules(&run(check))
    };
    assert_eq!(check(&[2, 3, 1], 3000), "");
    assert_eq!(check(&[1, 2, 3], 2600), "opening-balance");
    assert_eq!(check(&[1], 3000), "incomplete-statement");
    assert_eq!(check(&[1, 3], 3000), "incomplete-statement");
}

#[test]
fn a_fee_must_be_booked_apart_or_with_its_payment() {
    let check =
        |bank: &str, books: &[Row]| rules(&run(of_files(bank, &snapshot(books)).set("opening", 0)));
    let on_top = "Date,Amount,Fee\n2027-03-04,100.00,1.50\n";
    assert_eq!(check(on_top, &[(4, 10000, "")]), "bank-only");
    assert_eq!(check(on_top, &[(4, 10000, ""), (4, -150, "")]), "");
    assert_eq!(check(on_top, &[(4, 9850, "")]), "split");

    let included = "Wise ID,Date,Amount,Total fees\nT-1,2027-03-04,98.50,1.50\n";
    assert_eq!(check(included, &[(4, 10000, "")]), "bank-only books-only");
    assert_eq!(check(included, &[(4, 10000, ""), (4, -150, "")]), "grouped");
}

#[test]
fn a_converted_payment_is_rounded_and_needs_its_exchange_difference() {
    let check = |debited, books: &[Row]| {
        let mut books = snapshot(books);
        books["banklines"]["1"][0]["amount"] = "-90.90909000".into();
        books["invoices"][0]["multicurrency_code"] = "USD".into();
        books["invoices"][0]["multicurrency_total_ttc"] = "100".into();
        let bank = statement(&[(4, debited, "")]);
        rules(&run(of_files(&bank, &books).set("opening", 0)))
    };
    let payment = (4, -9091, "");
    assert_eq!(check(-9091, &[payment]), "");
    assert_eq!(check(-9050, &[payment]), "bank-only books-only");
    assert_eq!(check(-9050, &[payment, (4, 41, "")]), "grouped");
}

#[test]
fn a_row_that_both_sides_lack_shows_in_the_running_balance() {
    let bank = "Date;Montant;Solde\n2027-03-04;10,00;10,00\n2027-03-09;5,00;12,00\n";
    let report = run(of_files(bank, &snapshot(&[(4, 1000, ""), (9, 500, "")])));
    assert_eq!(report.outcome.verdict, Verdict::Fail);
    assert!(rules(&report).contains("running-balance"));
}
