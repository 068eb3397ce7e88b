use gate_values::{Date, DateError, DayOrder, read_date};
use proptest::prelude::*;

#[test]
fn spellings_of_one_day() {
    for text in [
        "20250315",
        "2025-03-15",
        "2025/3/15",
        "15.03.2025",
        "3/15/25",
        "2025-03-15T23:00:00Z",
        "15/03/2025 0:00",
    ] {
        assert_eq!(
            read_date(text, None),
            Ok(Date::constant(2025, 3, 15)),
            "{text}"
        );
    }
    for text in [
        "",
        "250315",
        "20250230",
        "13/13/2025",
        "1/2/3/2025",
        "2025-03-15 ok",
        "1/2/025",
    ] {
        assert_eq!(read_date(text, None), Err(DateError::NotADate), "{text}");
    }
}

#[test]
fn a_year_of_two_digits_has_one_rule() {
    for text in ["17/11/98", "17 Nov 98", "Nov 17, 98", "17-Nov-98"] {
        assert_eq!(read_date(text, None), Ok(Date::constant(1998, 11, 17)));
    }
}

#[test]
fn the_order_comes_from_the_document() {
    assert_eq!(read_date("01/02/2025", None), Err(DateError::Ambiguous));
    let order = DayOrder::infer(["01/02/2025", "2025-01-20", "01/31/2025"]);
    assert_eq!(
        read_date("01/02/2025", order),
        Ok(Date::constant(2025, 1, 2))
    );
    assert_eq!(DayOrder::infer(["31/01/2025", "01/31/2025"]), None);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn whatever_is_read_is_read_again_from_its_display(text in "[0-9]{0,4}[-/.é]?[01]?[0-9][-/.]?[0-9]{0,4}") {
        if let Ok(date) = read_date(&text, Some(DayOrder::DayFirst)) {
            prop_assert_eq!(read_date(&date.to_string(), None), Ok(date));
        }
    }
}

#[test]
fn a_duration_needs_its_unit() {
    let millis = |text| {
        gate_values::read_duration(text)
            .ok()
            .map(|duration| duration.as_millis())
    };
    let read = ["500ms", "30s", " 5M ", "1h30m", "1.5h", "2d"].map(millis);
    assert_eq!(
        read,
        [500, 30_000, 300_000, 5_400_000, 5_400_000, 172_800_000].map(Some)
    );
    assert_eq!(
        ["", "5", "-5s", "1 month", "soon", "99999999999999999999d"].map(millis),
        [None; 6]
    );
}
