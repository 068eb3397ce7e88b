//! Field 86: free text, German `?20` subfields, or `/CODE/` pairs.

use crate::{Transaction, field};

/// Lines hold 65 characters. Some banks count the tag in the first, and some stop one short.
const FULL_LINE: usize = 64;
const TAG_WIDTH: usize = ":86:".len();
const FULL_SUBFIELD: usize = 27;

const CODES: &str = "ADDR BENM BIC CNTP CSID EREF IBAN ID IREF ISDT MARF NAME ORDP PREF PURP REMI RTRN SVCL TRCD TRTP \
                     ULTB ULTC ULTD";

pub fn apply(lines: &[&str], transaction: &mut Transaction) {
    let joined = lines.concat();
    let text = joined.trim();
    match text.split_at_checked(3) {
        Some((code, rest)) if field::is_digits(code) && rest.starts_with('?') => {
            subfields(rest, transaction)
        }
        _ if text
            .strip_prefix('/')
            .and_then(|rest| rest.split('/').next())
            .is_some_and(is_code) =>
        {
            pairs(text, transaction)
        }
        _ => free(lines, transaction),
    }
}

fn free(lines: &[&str], transaction: &mut Transaction) {
    let mut text = String::new();
    for (index, line) in lines.iter().enumerate() {
        text.push_str(line);
        if line.chars().count() + if index == 0 { TAG_WIDTH } else { 0 } < FULL_LINE {
            text.push(' ');
        }
    }
    if transaction.counterparty_iban.is_none() {
        transaction.counterparty_iban = text.split_whitespace().next().and_then(field::iban);
    }
    transaction.describe(&text);
}

fn subfields(text: &str, transaction: &mut Transaction) {
    let (mut purpose, mut name, mut others) = (String::new(), String::new(), String::new());
    for subfield in text.split('?').skip(1) {
        let (code, value) = subfield
            .split_at_checked(2)
            .filter(|(code, _)| field::is_digits(code))
            .unwrap_or(("", subfield));
        match code.parse::<u8>() {
            Ok(0) => transaction.describe(value),
            Ok(10 | 30 | 34) => {}
            Ok(31 | 38) if field::iban(value).is_some() => {
                transaction.counterparty_iban = field::iban(value)
            }
            Ok(32 | 33) => name.push_str(value),
            Ok(20..=29 | 60..=63) => {
                // A line break sets each keyword's value apart.
                if split_keyword(value).is_some() {
                    purpose.push('\n');
                }
                purpose.push_str(value);
                if value.chars().count() < FULL_SUBFIELD {
                    purpose.push(' ');
                }
            }
            Ok(_) => others.extend([" ", value]),
            Err(_) => purpose.extend(["?", value]),
        }
    }
    for part in purpose.lines() {
        match split_keyword(part) {
            Some(("EREF" | "KREF" | "MREF" | "CRED", reference)) => transaction.refer(reference),
            Some(("SVWZ", text)) => transaction.describe(text),
            _ => transaction.describe(part),
        }
    }
    transaction.describe(&others);
    transaction.counterparty = field::filled(&name);
}

/// `EREF+…`, or a bank's own `MTLG:…`.
fn split_keyword(text: &str) -> Option<(&str, &str)> {
    const KEYWORDS: &str = "ABWA ABWE BIC COAM CRED DEBT EREF IBAN KREF MREF MTLG OAMT PURP SVWZ";
    text.split_once(['+', ':'])
        .filter(|(keyword, _)| KEYWORDS.split(' ').any(|known| known == *keyword))
}

fn pairs(text: &str, transaction: &mut Transaction) {
    let parts = Vec::from_iter(text.split('/').skip(1));
    for pair in parts.chunk_by(|_, next| !is_code(next)) {
        let [code, values @ ..] = pair else { continue };
        let joined = values.join("/");
        let value = joined.trim_matches(['/', ' ']);
        match (*code, values) {
            ("EREF" | "PREF" | "MARF" | "IREF" | "CSID", _) => transaction.refer(value),
            ("NAME", _) if transaction.counterparty.is_none() => {
                transaction.counterparty = field::filled(value)
            }
            ("IBAN", _) if field::iban(value).is_some() => {
                transaction.counterparty_iban = field::iban(value)
            }
            ("CNTP", [account, _bic, name, ..]) => {
                (transaction.counterparty_iban, transaction.counterparty) =
                    (field::iban(account), field::filled(name));
            }
            ("REMI", ["STRD", _issuer, reference, ..]) => transaction.refer(reference),
            ("REMI", _) => {
                transaction.describe(value.trim_start_matches("USTD").trim_start_matches('/'))
            }
            ("BIC" | "ISDT" | "TRCD", _) => {}
            _ => transaction.describe(value),
        }
    }
}

fn is_code(text: &str) -> bool {
    CODES.split(' ').any(|code| code == text)
}
