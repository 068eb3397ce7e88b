const CODES: [&str; 32] = [
    "EUR", "USD", "GBP", "CHF", "CAD", "AUD", "NZD", "JPY", "CNY", "SEK", "NOK", "DKK", "PLN",
    "CZK", "HUF", "RON", "BGN", "INR", "BRL", "MXN", "SGD", "HKD", "ZAR", "AED", "MAD", "TND",
    "DZD", "XOF", "XAF", "XPF", "ILS", "KRW",
];
/// A sign that several currencies share stands for itself.
const SIGNS: [(&str, &str); 18] = [
    ("us$", "USD"),
    ("ca$", "CAD"),
    ("c$", "CAD"),
    ("a$", "AUD"),
    ("au$", "AUD"),
    ("nz$", "NZD"),
    ("hk$", "HKD"),
    ("r$", "BRL"),
    ("€", "EUR"),
    ("euro", "EUR"),
    ("euros", "EUR"),
    ("£", "GBP"),
    ("₹", "INR"),
    ("zł", "PLN"),
    ("sfr", "CHF"),
    ("$", "$"),
    ("¥", "¥"),
    ("kr", "kr"),
];
const SHARED: [(&str, &str); 3] = [
    ("$", "USD CAD AUD NZD SGD HKD MXN BRL"),
    ("¥", "JPY CNY"),
    ("kr", "SEK NOK DKK"),
];

/// `word` is in lower case.
pub(crate) fn named(word: &[char]) -> Option<&'static str> {
    let by_code = || {
        let code = <&[char; 3]>::try_from(word)
            .ok()?
            .map(|letter| u8::try_from(letter.to_ascii_uppercase()).unwrap_or(0));
        CODES.iter().copied().find(|known| known.as_bytes() == code)
    };
    let is_sign = |sign: &str| sign.chars().eq(word.iter().copied());
    by_code().or_else(|| {
        SIGNS
            .iter()
            .find(|(sign, _)| is_sign(sign))
            .map(|(_, code)| *code)
    })
}

pub(crate) fn agree(a: &str, b: &str) -> bool {
    let covers = |sign: &str, code: &str| {
        SHARED
            .iter()
            .any(|(shared, codes)| *shared == sign && codes.split(' ').any(|own| own == code))
    };
    a.eq_ignore_ascii_case(b) || covers(a, b) || covers(b, a)
}
