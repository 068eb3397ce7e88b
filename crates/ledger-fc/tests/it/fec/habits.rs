//! A fault that runs through a file is one finding.

use gate_core::{Policy, Verdict};

use super::*;

/// So many entries of two lines, with no validation date. `credit` balances them if it is 5.
fn year(entries: u32, credit: u32) -> String {
    let mut file = format!("{}\n", SOUND.lines().next().unwrap());
    for number in 1..=entries {
        file += &format!("BQ|Banque|{number}|20250420|627|Frais|||R|20250420|Frais|5|0|||||\n");
        file +=
            &format!("BQ|Banque|{number}|20250420|512|Banque|||R|20250420|Frais|0|{credit}|||||\n");
    }
    file
}

fn check_after_acknowledging(earlier: &Outcome, file: String) -> Outcome {
    let mut policy = Policy::default();
    for finding in &earlier.findings {
        policy
            .acknowledged
            .insert(finding.id.clone(), "known".to_owned());
    }
    let cx = Context::new().with_policy(policy);
    run(vec![Artifact::from_bytes(NAME, file)], json!({}), &cx).unwrap()
}

#[test]
fn a_habit_has_its_count_and_examples() {
    let outcome = check(year(1500, 5));
    assert_eq!(raised(&outcome), "field-empty:2");
    assert_eq!(outcome.counts["fec/field-empty"], 3000);
    assert_eq!(
        outcome.findings[0].message,
        "ValidDate is blank (3,000 in all; next, line 3; line 4; line 5)"
    );
}

#[test]
fn a_few_faults_are_listed_and_so_are_many_on_request() {
    assert_eq!(check(year(10, 5)).findings.len(), 20);
    let outcome = check_as(NAME, year(1500, 5), json!({"every_fault": true}));
    assert_eq!(
        (outcome.findings.len(), outcome.counts["fec/field-empty"]),
        (100, 3000)
    );
}

#[test]
fn an_acknowledged_habit_covers_a_later_export_and_hides_no_other_field() {
    let earlier = check(year(200, 5));
    assert_eq!(
        check_after_acknowledging(&earlier, year(300, 5)).verdict,
        Verdict::Pass
    );

    let later = year(300, 5).replace("|300|20250420|512|Banque", "|300|20250420|512|");
    assert_eq!(
        raised(&check_after_acknowledging(&earlier, later)),
        "field-empty:601"
    );
}

#[test]
fn acknowledging_many_unbalanced_entries_covers_no_new_one() {
    let earlier = check(year(200, 4));
    assert_eq!(
        raised(&earlier),
        "file-unbalanced:0 entry-unbalanced:2 field-empty:2"
    );
    let later = check_after_acknowledging(&earlier, year(201, 4));
    assert_eq!(raised(&later), "file-unbalanced:0 entry-unbalanced:2");
}

#[test]
fn a_number_used_twice_in_one_sequence_is_one_finding() {
    let mut file = format!("{}\n", SOUND.lines().next().unwrap());
    for (rank, number) in [1, 2, 3, 4, 4, 5, 6, 7, 8].into_iter().enumerate() {
        let journal = ["A", "B"][rank % 2];
        for sides in ["5|0", "0|5"] {
            file += &format!(
                "{journal}|J|{number}|20250420|512|B|||R{rank}|20250420|L|{sides}|||20250430||\n"
            );
        }
    }
    assert_eq!(raised(&check(file.clone())), "number-gap:10");
    // With one voucher, the two are one entry across two journals.
    assert_eq!(raised(&check(file.replace("R4", "R3"))), "");
}
