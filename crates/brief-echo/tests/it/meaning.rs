use serde_json::json;

use crate::check;

/// The errors raised, without their prefix and suffix.
fn errors(asked: &[&str], echoed: &[&str]) -> String {
    let outcome = check(
        &json!({"acceptance_criteria": asked}).to_string(),
        json!({"acceptance_criteria": echoed}),
    );
    let errors = outcome
        .findings
        .iter()
        .filter(|finding| finding.severity == gate_core::Severity::Error);
    errors
        .map(|finding| {
            finding
                .rule
                .trim_start_matches("brief-echo/")
                .trim_end_matches("-criterion")
        })
        .collect::<Vec<_>>()
        .join(" ")
}

fn misjudged(cases: &str, expected: &str) -> Vec<String> {
    let judge = |line: &str| {
        let (asked, echoed) = line.split_once(" | ").unwrap();
        Some(format!("{line}: {}", errors(&[asked], &[echoed])))
            .filter(|_| errors(&[asked], &[echoed]) != expected)
    };
    cases
        .lines()
        .filter(|line| !line.is_empty())
        .filter_map(judge)
        .collect()
}

#[test]
fn a_rewording_passes() {
    assert_eq!(misjudged(include_str!("reworded.txt"), ""), [""; 0]);
}

#[test]
fn a_change_of_meaning_is_an_alteration() {
    assert_eq!(misjudged(include_str!("altered.txt"), "altered"), [""; 0]);
}

#[test]
fn criteria_may_be_split_joined_or_added_to_and_a_twin_hides_no_drop() {
    let twins = [
        "Free accounts keep 7 days of history",
        "Paid accounts keep 90 days of history",
    ];
    assert_eq!(errors(&twins, &[twins[1]]), "dropped");
    assert_eq!(errors(&twins, &[twins[1], twins[1]]), "dropped");
    assert_eq!(
        errors(&twins, &[twins[1], "Add a changelog entry", twins[0]]),
        ""
    );
    assert_eq!(
        errors(&twins, &["Free accounts keep 90 days of history", twins[1]]),
        "altered"
    );
    let apart = [
        "The token is never logged",
        "The session expires after 20 minutes",
    ];
    let joined = "The token is never logged, and the session expires after 20 minutes";
    assert_eq!(
        [errors(&apart, &[joined]), errors(&[joined], &apart)],
        ["", ""]
    );
    assert_eq!(errors(&apart, &[&joined.replace("20", "25")]), "altered");
    assert_eq!(
        errors(&apart, &[apart[0], "Write the user guide"]),
        "dropped"
    );
}

#[test]
fn two_criteria_may_not_trade_their_numbers() {
    let asked = [
        "Creating an order returns 201",
        "Cancelling an order returns 204",
    ];
    let traded = [
        "Cancelling an order returns 201",
        "Creating an order returns 204",
    ];
    assert_eq!(errors(&asked, &traded), "altered altered");
    assert_eq!(errors(&asked, &[&traded.join(", and ")]), "altered");
}

#[test]
fn twins_with_the_same_terms_may_be_echoed_in_any_order() {
    let other = "Errors are written to the log";
    let reworded = "Each error is written to the log";
    for [one, twin] in [
        [
            "The cache is cleared before the import",
            "The cache is cleared after the import",
        ],
        ["It converts CSV to JSON", "It converts JSON to CSV"],
    ] {
        assert_eq!(
            errors(&[one, twin, other], &[twin, one, reworded]),
            "",
            "{one}"
        );
        assert_eq!(
            errors(&[one, twin, other], &[twin, reworded]),
            "dropped",
            "{one}"
        );
    }
}

#[test]
fn twins_may_be_reworded_and_reordered_at_once() {
    let twins = ["Convert CSV to JSON", "Convert JSON to CSV"];
    assert_eq!(
        errors(
            &twins,
            &[
                "The tool must convert JSON to CSV",
                "The tool must convert CSV to JSON"
            ]
        ),
        ""
    );
    assert_eq!(
        errors(
            &twins,
            &["Converts JSON into CSV", "Converts CSV into JSON"]
        ),
        ""
    );
    assert_eq!(
        errors(
            &twins,
            &[
                "Converts JSON into CSV",
                "The tool must convert JSON to CSV"
            ]
        ),
        "altered"
    );
}
