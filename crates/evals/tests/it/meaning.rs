use serde_json::{Value, json};

use crate::{golden::score, raised};

async fn is_same(expected: &Value, actual: &Value, settings: Value) -> bool {
    let outcome = score(
        json!({"a": {"x": expected}}),
        json!({"a": {"x": actual}}),
        settings,
    )
    .await
    .unwrap();
    outcome.summary["documentAccuracy"] == 1.0
}

#[tokio::test]
async fn spellings_of_one_value_are_equal() {
    let pairs = json!([
        ["1234.56", "1\u{202f}234,56 €"],
        ["1234.56", "$1,234.56"],
        ["12.50", 12.5],
        [12, "12.00000000"],
        ["-12.00", "(12,00)"],
        ["12 EUR", "12,00 €"],
        ["20%", "20 %"],
        ["0.125", "0,1250"],
        ["+120.00", 120],
        ["+33612345678", "+33 6 12 34 56 78"],
        ["2026-03-14T00:30:00+01:00", "2026-03-13T23:30:00Z"],
        [1.25, "1.250"],
        ["0.00", "-0"],
        ["2026-03-14", "14 mars 2026"],
        ["2026-03-14", "03/14/2026"],
        ["2026-03-14", "20260314"],
        ["2026-03-14", "2026-03-14T00:00:00Z"],
        ["2026-03-14T09:30:00", "14/03/2026 9:30"],
        [
            "FR7630006000011234567890189",
            "fr76 3000 6000 0112 3456 7890 189"
        ],
        ["01234567800012", "012 345 678 00012"],
        ["12345678900012", "123 456 789 00012"],
        ["L'Été  SARL", " l’e\u{301}te\u{301}\nsarl"],
        [true, "True"],
        [null, ""],
        [[], null],
        [["a", "b"], ["B", "A"]]
    ]);
    for pair in pairs.as_array().unwrap() {
        assert!(is_same(&pair[0], &pair[1], json!({})).await, "{pair}");
    }
}

#[tokio::test]
async fn near_misses_are_not() {
    let pairs = json!([
        ["1234.56", "1234.57"], ["12.00", "-12.00"], ["12 €", "12 $"],
        ["20 %", "20 €"], ["007", "7"], [7, "007"],
        ["12000", "12E3"], ["1234", "1,234"], ["1.234", "1,234"],
        ["1234", "1.234"], ["FA-12", "FA12"], ["12", "FA 12"],
        ["2026-03-04", "04/03/2026"], ["2026-03-14T09:30:00", "2026-03-14T10:30:00"],
        ["2026-03-14T09:30:00", "2026-03-14"],
        ["2026-03-14T09:30:00Z", "2026-03-14T09:30:00+02:00"], ["pêche", "péché"], [0, null],
        [false, null], [false, 0],
        ["2026.10", "2026.1"], ["1.000", "1"], ["1.000", 1],
        ["1", "1.000"], ["20%", "20"], ["20", "20 %"],
        ["+33612345678", "33612345678"], [33612345678_u64, "+33612345678"],
        ["a", ["a"]], [{"b": 1}, 1],
        [[1, 1], [1]], ["12345678901234567890123", "12345678901234567890124"]
    ]);
    for pair in pairs.as_array().unwrap() {
        assert!(!is_same(&pair[0], &pair[1], json!({})).await, "{pair}");
    }
}

#[tokio::test]
async fn settings_settle_what_is_ambiguous() {
    let march = json!("2026-03-04");
    let written = json!("04/03/2026");
    assert!(is_same(&march, &written, json!({"dates": "day-first"})).await);
    assert!(!is_same(&march, &written, json!({"dates": "month-first"})).await);
    assert!(!is_same(&json!([1, 2]), &json!([2, 1]), json!({"ordered": "x"})).await);
    let outcome = score(
        json!({"a": {"x": march}}),
        json!({"a": {"x": written}}),
        json!({}),
    )
    .await
    .unwrap();
    assert!(
        outcome
            .findings
            .iter()
            .any(|found| found.message.contains("unless `dates` is set"))
    );
}

#[tokio::test]
async fn a_dropped_line_costs_only_its_own_fields() {
    let line = |name: &str, amount: &str| json!({"name": name, "amount": amount});
    let expected =
        json!({"a": {"lines": [line("ink", "1.00"), line("pen", "2.00"), line("pad", "3.00")]}});
    let actual = json!({"a": {"lines": [line("pad", "3,50"), line("pen", "2,00")]}});
    let outcome = score(
        expected,
        actual,
        json!({"critical": ["lines[].amount"], "bar": 0.3}),
    )
    .await
    .unwrap();
    assert_eq!(
        raised(&outcome),
        [
            "missing/lines/0/amount",
            "missing/lines/0/name",
            "wrong/lines/2/amount"
        ]
    );
    assert_eq!(outcome.summary["criticalAccuracy"], 1.0 / 3.0);
}

#[tokio::test]
async fn long_lists_are_paired_in_any_order() {
    let mut rng = fastrand::Rng::with_seed(1);
    let expected = Vec::from_iter((0..2000).map(|id| json!({"id": id, "tags": [id % 7, id % 3]})));
    let mut actual = expected.clone();
    actual
        .iter_mut()
        .step_by(100)
        .for_each(|item| item["tags"][0] = "other".into());
    rng.shuffle(&mut actual);
    let outcome = score(json!({"a": expected}), json!({"a": actual}), json!({}))
        .await
        .unwrap();
    assert_eq!(
        ["wrong", "missing", "invented"].map(|key| outcome.summary[key].as_u64().unwrap()),
        [20, 0, 0]
    );
}

#[tokio::test]
async fn a_fields_name_says_how_to_read_it_unless_the_settings_do() {
    for (name, expected, actual, kind, is_right) in [
        ("number", json!("12.10"), json!("12.1"), None, false),
        ("invoiceNo", json!("12"), json!("12 €"), None, false),
        (
            "numéro_facture",
            json!("14-03-26"),
            json!("14/03/26"),
            None,
            false,
        ),
        ("number", json!("12"), json!(12), None, true),
        (
            "ids",
            json!(["2026.10", "2026.1"]),
            json!(["2026.1", "2026.10"]),
            None,
            true,
        ),
        ("total", json!("2026.10"), json!("2026.1"), None, true),
        ("total", json!("1234.56"), json!("1 234,56 €"), None, true),
        ("account_balance", json!("12.10"), json!("12.1"), None, true),
        ("vat_rate", json!("20"), json!("20 %"), None, true),
        (
            "lot",
            json!("12.10"),
            json!("12.1"),
            Some("reference"),
            false,
        ),
        ("number", json!("1.000"), json!("1"), Some("amount"), true),
        (
            "code",
            json!("2026-03-14"),
            json!(20260314),
            Some("date"),
            true,
        ),
    ] {
        let kinds = kind.map_or(json!({}), |kind| json!({"lines": {name: kind}}));
        let [expected, actual] =
            [expected, actual].map(|value| json!({"a": {"lines": [{name: value}]}}));
        let outcome = score(expected, actual, json!({"kinds": kinds}))
            .await
            .unwrap();
        assert_eq!(
            outcome.summary["documentAccuracy"] == 1.0,
            is_right,
            "{name}"
        );
    }
    let slip = score(
        json!({"a": {"lot": 1}}),
        json!({}),
        json!({"kinds": {"lto": "reference"}}),
    )
    .await;
    assert!(
        slip.unwrap_err()
            .to_string()
            .contains("no case has the field `lto`")
    );
}
