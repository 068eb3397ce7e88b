const CODES: [&str; 32] = [
    "EUR", "USD", "GBP", "CHF", "CAD", "AUD", "NZD", "JPY", "CNY", "SEK", "NOK", "DKK", "PLN", "CZK", "HUF", "RON",
    "BGN", "INR", "BRL", "MXN", "SGD", "HKD", "ZAR", "AED", "MAD", "TND", "DZD", "XOF", "XAF", "XPF", "ILS", "KRW",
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
const SHARED: [(&str, &str); 3] = [("$", "USD CAD AUD NZD SGD HKD MXN BRL"), ("¥", "JPY CNY"), ("kr", "SEK NOK DKK")];

/// `word` is in lower case.
pub(crate) fn named(word: &str) -> Option<&'static str> {
    let by_sign = || SIGNS.iter().find(|(sign, _)| *sign == word).map(|(_, code)| *code);
    CODES.iter().copied().find(|code| code.eq_ignore_ascii_case(word)).or_else(by_sign)
}

pub(crate) fn agree(a: &str, b: &str) -> bool {
    let covers = |sign: &str, code: &str| {
        SHARED.iter().any(|(shared, codes)| *shared == sign && codes.split(' ').any(|own| own == code))
    };
    a.eq_ignore_ascii_case(b) || covers(a, b) || covers(b, a)
}
