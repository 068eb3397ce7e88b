use bigdecimal::BigDecimal;
use gate_values::{Amount, AmountError, DecimalMark};
use proptest::prelude::*;

fn plain(text: &str) -> Option<String> {
    Amount::plain(text.as_bytes(), DecimalMark::Comma).map(|amount| amount.to_string())
}

#[test]
fn plain_amounts_are_exact() {
    for (text, value) in [
        ("0", "0.00"),
        ("-0,00", "0.00"),
        (",50", "0.50"),
        ("12,", "12.00"),
        ("+000000069,40", "69.40"),
        ("600,00-", "-600.00"),
        ("999999999999999999", "999999999999999999.00"),
        ("0000000000000000000001250,5000000000", "1250.50"),
        ("0,0000000000000000000000001", "0.0000000000000000000000001"),
        ("1000000000000000000000000", "1000000000000000000000000.00"),
    ] {
        assert_eq!(plain(text).as_deref(), Some(value), "{text}");
    }
    for text in [
        "",
        ",",
        "-",
        "+,",
        "-1-",
        "1,2,3",
        "1.5",
        "1 000",
        "1e3",
        &"7".repeat(201),
    ] {
        assert_eq!(plain(text), None, "{text}");
    }
}

#[test]
fn amounts_are_read_as_people_write_them() {
    for (text, value) in [
        ("1 234,50", "1234.50"),
        ("1\u{202f}234\u{202f}567,5 €", "1234567.50"),
        ("1.234,50", "1234.50"),
        ("$1,234.50", "1234.50"),
        ("CHF 1'234.50", "1234.50"),
        ("1,234,567", "1234567.00"),
        ("0.125", "0.125"),
        ("1234,567", "1234.567"),
        ("(12.00)", "-12.00"),
        ("-€12", "-12.00"),
        ("€ \u{2212}12", "-12.00"),
        ("12,00 EUR-", "-12.00"),
        ("1,2505E+3", "1250.50"),
        (".5", "0.50"),
    ] {
        assert_eq!(
            Amount::read(text, None)
                .map(|amount| amount.to_string())
                .as_deref(),
            Ok(value),
            "{text}"
        );
    }
    for text in [
        "",
        "n/a",
        "12 34",
        "1,23,4",
        "FA 12",
        "--1",
        "(1",
        "1.234 567",
        "1e999",
        "€ 1 $",
        "1-2",
    ] {
        assert_eq!(
            Amount::read(text, None),
            Err(AmountError::NotAnAmount),
            "{text}"
        );
    }
}

#[test]
fn three_digits_after_one_separator_need_the_mark() {
    assert_eq!(Amount::read("1.234", None), Err(AmountError::Ambiguous));
    assert_eq!(
        Amount::read("1.234", Some(DecimalMark::Comma)),
        Ok(Amount::from_cents(123_400))
    );
    assert_eq!(
        Amount::read("1.234", Some(DecimalMark::Point)),
        "1.234".parse()
    );
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn arithmetic_agrees_with_big_decimals(texts in prop::collection::vec(r"-?[0-9]{1,24}\.([0-9]{1,3}|[0-9]{17,22})", 1..6)) {
        let amounts: Vec<Amount> = texts.iter().map(|text| text.parse().unwrap()).collect();
        let expected: BigDecimal = texts.iter().map(|text| text.parse::<BigDecimal>().unwrap()).sum();
        let sum: Amount = amounts.iter().sum();
        prop_assert_eq!(sum.to_string().parse::<BigDecimal>().unwrap(), expected.clone());
        prop_assert_eq!(sum.is_negative(), expected < 0);
        prop_assert_eq!(sum.is_whole_cents(), expected.with_scale(2) == expected);
        prop_assert!(amounts.iter().fold(sum, |rest, amount| rest - amount).is_zero());
    }

    #[test]
    fn whole_cents_are_told_from_fractions(cents in any::<i32>(), mils in 0..10_u8) {
        let amount = Amount::from_cents(cents.into()) + &format!("0.00{mils}").parse().unwrap();
        prop_assert_eq!(amount.is_whole_cents(), mils == 0);
    }

    #[test]
    fn whatever_is_read_is_read_again_from_its_display(text in "[-+0-9.,' €eE()\u{a0}]{0,12}") {
        if let Ok(amount) = Amount::read(&text, Some(DecimalMark::Comma)) {
            prop_assert_eq!(amount.to_string().parse(), Ok(amount));
        }
    }
}

#[test]
fn any_listed_currency_may_stand_beside_an_amount() {
    for text in ["12 RON", "AU$12", "12 kr", "12 zł"] {
        assert_eq!(Amount::read(text, None).unwrap().to_string(), "12.00");
    }
    assert!(Amount::read("12 kg", None).is_err());
}
