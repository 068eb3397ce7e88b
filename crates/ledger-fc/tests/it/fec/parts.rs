use super::*;

fn part(suffix: &str, lines: std::ops::RangeInclusive<usize>, file: &str) -> Artifact {
    let kept = file
        .split_inclusive('\n')
        .zip(1..)
        .filter(|(_, number)| *number == 1 || lines.contains(number));
    Artifact::from_bytes(
        format!("123456782FEC{suffix}.txt"),
        kept.map(|(line, _)| line).collect::<String>(),
    )
}

fn check_all<const N: usize>(parts: [Artifact; N]) -> Result<Outcome, GateError> {
    run(parts.into(), json!({}), &Context::new())
}

#[test]
fn parts_are_one_year_in_the_order_of_their_numbers() {
    let outcome = check_all([
        part("20251231_10", 6..=10, SOUND),
        part("20251231_9", 2..=5, SOUND),
    ])
    .unwrap();
    assert_eq!(raised(&outcome), "");
    assert_sound_totals(&outcome);
}

#[test]
fn a_finding_names_its_part_and_its_line_there() {
    let file = edit(&[9, 10], "|4|", "|5|");
    let outcome = check_all([
        part("20251231_1", 2..=6, &file),
        part("20251231_3", 7..=10, &file),
    ])
    .unwrap();
    assert_eq!(raised(&outcome), "part-missing:0 number-gap:4");
    assert_eq!(
        outcome.findings[1].location.to_string(),
        "123456782FEC20251231_3.txt:4:11"
    );
}

#[test]
fn two_years_or_one_part_twice_are_refused() {
    for (second, words) in [
        ("20261231_2", "two financial years"),
        ("20251231_1", "the same name"),
    ] {
        let error = check_all([
            part("20251231_1", 2..=6, SOUND),
            part(second, 7..=10, SOUND),
        ])
        .unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
    assert!(check_all([]).is_err());
}
