use gate_core::{Artifact, Context, Gate, GateError, Lang, Outcome, Scope, Verdict};
use gate_ledger_fc::numbering::{NumberingGate, NumberingInput};
use serde_json::{Value, json};

/// Each word is a ref, then perhaps `@` and a date. A `?` in front makes a draft.
fn list(words: &str) -> Value {
    let invoice = |(word, id): (&str, u32)| {
        let (reference, date) = word.split_once('@').unwrap_or((word, ""));
        json!({"id": id, "ref": reference.trim_start_matches('?'), "date": date, "status": u8::from(!word.starts_with('?'))})
    };
    words.split_whitespace().zip(1..).map(invoice).collect()
}

fn run(books: Value, masks: Value, lang: Lang) -> Result<Outcome, GateError> {
    let mut scope = Scope::default();
    scope.lang = lang;
    let input = NumberingInput::new(Artifact::from_bytes("books.json", books.to_string()));
    let config = serde_json::from_value(json!({"masks": masks})).unwrap();
    let cx = Context::new().with_scope(scope);
    tokio::runtime::Builder::new_current_thread()
        .build()
        .unwrap()
        .block_on(NumberingGate.check(input, &config, &cx))
}

fn raised(outcome: &Outcome) -> String {
    Vec::from_iter(
        outcome
            .findings
            .iter()
            .map(|finding| finding.rule.trim_start_matches("numbering/")),
    )
    .join(" ")
}

#[test]
fn each_series_is_judged_by_its_counter() {
    for (masks, refs, rules) in [
        (
            "",
            "FA2601-0003 FA2512-0001 AV2512-0001 FA2512-0002 ?(PROV9)",
            "",
        ),
        ("", "FA2501-0001 FA2501-0004 AV2501-0001", "gap"),
        ("", "FA2501-0001 FA2502-0001", "duplicate"),
        ("", "FA2501-9999 FA2501-10000", "late-start"),
        (
            "",
            "FA2501-0001 FA2501-00002 FA2513-0002 (PROV4) É",
            "outside-mask outside-mask outside-mask outside-mask",
        ),
        (
            "",
            "FA2501-0001 FA2501-99999999999999999999999",
            "outside-mask",
        ),
        ("", "FA2501-0001 ?FA2501-0002 FA2501-0003", "reopened"),
        (
            "",
            "FA2502-0001@2025-02-10 FA2501-0002@2025-01-31",
            "backdated",
        ),
        ("", "FA2502-0001@2025-03-01", "other-month"),
        ("F{yyyy}{000@1}", "F2025001 F2025002 F2026001", ""),
        ("F{yyyy}{000@1}", "F2025001 F2026002", "gap"),
        ("F{yyyy}{000}", "F2025001 F2026001", "duplicate"),
        ("F{yy}{mm}{00@7}", "F250701 F260602 F260701", ""),
        ("F{yy}{mm}{00@99+10}", "F250711 F250712 F250811", ""),
        (
            "N°{00}-{cccc00}/{t}",
            "N°01-DUPO01/A N°02-LI##01/B N°03-DUPO02/A",
            "",
        ),
        (
            "F{yy}{000} F{yyyy}{000}",
            "F25001 F2025001 F2025002 FA2501-0001",
            "outside-mask",
        ),
    ] {
        let outcome = run(list(refs), masks.split_whitespace().collect(), Lang::En).unwrap();
        assert_eq!(raised(&outcome), rules, "{refs}");
    }
}

#[test]
fn suppliers_count_apart_and_in_any_order_of_dates() {
    let check = |bills| {
        let books = json!({"invoices": list("F1 F2"), "supplierinvoices": list(bills)});
        raised(&run(books, json!("F{0}"), Lang::En).unwrap())
    };
    assert_eq!(
        check("SI2502-0001@2025-02-10 SI2501-0002@2025-01-05 F1"),
        ""
    );
    assert_eq!(check("SI2502-0001 SI2502-0003"), "gap");
    assert_eq!(check("ACH-1 ACH-2"), "not-checked");
}

#[test]
fn a_gap_keeps_its_id_in_later_books_and_in_french() {
    let now = run(list("FA2501-0001 FA2501-0005"), json!([]), Lang::En).unwrap();
    let later = run(
        list("FA2502-0006 FA2501-0001 FA2501-0005"),
        json!([]),
        Lang::Fr,
    )
    .unwrap();
    assert_eq!(
        (now.verdict, now.findings[0].location.to_string().as_str()),
        (Verdict::Fail, "books.json (/1/ref)")
    );
    assert_eq!(
        now.findings[0].message,
        "FA{yy}{mm}-{0000}: numbers 2 to 4 are missing before FA2501-0005"
    );
    assert!(
        later.findings[0]
            .message
            .contains("les numéros 2 à 4 manquent")
    );
    assert_eq!(now.findings[0].id, later.findings[0].id);
}

#[test]
fn nothing_to_check_is_an_error() {
    for refs in ["", "?(PROV1)", "F-1 F-2"] {
        assert!(
            matches!(
                run(list(refs), json!([]), Lang::En),
                Err(GateError::Input(_))
            ),
            "{refs}"
        );
    }
    for mask in [
        "F",
        "F{000",
        "{00}{00}",
        "{00@1}",
        "{yy}{00@13}",
        "{yy}{00@99}",
        "{zz}{00}",
        "{}",
        "{00+é}",
    ] {
        assert!(
            matches!(
                run(list("F1"), json!(mask), Lang::En),
                Err(GateError::Setting(_))
            ),
            "{mask}"
        );
    }
}

#[test]
fn a_warning_of_the_snapshot_flags_the_check() {
    let books = json!({"invoices": list("FA2501-0001"), "warnings": ["a module is off"]});
    let outcome = run(books, json!([]), Lang::En).unwrap();
    assert_eq!(
        (outcome.verdict, raised(&outcome).as_str()),
        (Verdict::Flag, "partial-snapshot")
    );
    assert_eq!(
        outcome.findings[0].message,
        "the snapshot notes: a module is off"
    );
}
