//! Field 86: free text, German `?20` subfields, or `/CODE/` pairs.

use gate_values::WordList;

use crate::{Transaction, field};

/// Lines hold 65 characters. Some banks count the tag in the first, and some stop one short.
const FULL_LINE: usize = 64;
const TAG_WIDTH: usize = ":86:".len();
const FULL_SUBFIELD: usize = 27;

static CODES: WordList = word_list!("mt940/codes");
static KEYWORDS: WordList = word_list!("mt940/keywords");

pub fn apply(lines: &[&str], transaction: &mut Transaction) {
    let joined = lines.concat();
    let text = joined.trim();
    if let Some((code, rest)) = text.split_at_checked(3)
        && field::is_digits(code)
        && rest.starts_with('?')
    {
        subfields(rest, transaction);
    } else if text.starts_with('/') && text.split('/').nth(1).is_some_and(is_code) {
        pairs(text, transaction);
    } else {
        free_text(lines, transaction);
    }
}

/// A full line goes on in the next, even within a word. A leading IBAN is the counterparty's.
fn free_text(lines: &[&str], transaction: &mut Transaction) {
    let mut text = String::new();
    for (index, line) in lines.iter().enumerate() {
        text.push_str(line);
        let tag_width = if index == 0 { TAG_WIDTH } else { 0 };
        if tag_width + line.chars().count() < FULL_LINE {
            text.push(' ');
        }
    }
    if transaction.counterparty_iban.is_none() {
        transaction.counterparty_iban = text.split_whitespace().next().and_then(field::iban);
    }
    transaction.add_description(&text);
}

/// `?20EREF+A1?21SVWZ+Rent?32ACME` gives the reference `A1`, the text `Rent` and the party `ACME`.
fn subfields(text: &str, transaction: &mut Transaction) {
    let mut purpose = String::new();
    let mut name = String::new();
    let mut others = String::new();
    for subfield in text.split('?').skip(1) {
        let (code, value) = subfield
            .split_at_checked(2)
            .filter(|(code, _)| field::is_digits(code))
            .unwrap_or(("", subfield));
        match code.parse::<u8>() {
            Ok(0) => transaction.add_description(value),
            // The bank's batch number, the counterparty's bank, and a text key.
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
            Some(("EREF" | "KREF" | "MREF" | "CRED", reference)) => {
                transaction.add_reference(reference)
            }
            Some(("SVWZ", text)) => transaction.add_description(text),
            _ => transaction.add_description(part),
        }
    }
    transaction.add_description(&others);
    transaction.counterparty = field::non_blank(&name);
}

/// `EREF+…`, or a bank's own `MTLG:…`.
fn split_keyword(text: &str) -> Option<(&str, &str)> {
    text.split_once(['+', ':'])
        .filter(|(keyword, _)| KEYWORDS.contains(keyword))
}

/// `/EREF/A1/NAME/ACME/REMI/Rent` gives the reference `A1`, the party `ACME` and the text `Rent`.
fn pairs(text: &str, transaction: &mut Transaction) {
    let parts = Vec::from_iter(text.split('/').skip(1));
    for pair in parts.chunk_by(|_, next| !is_code(next)) {
        let [code, values @ ..] = pair else { continue };
        let joined = values.join("/");
        let value = joined.trim_matches(['/', ' ']);
        match (*code, values) {
            ("EREF" | "PREF" | "MARF" | "IREF" | "CSID", _) => transaction.add_reference(value),
            ("NAME", _) if transaction.counterparty.is_none() => {
                transaction.counterparty = field::non_blank(value)
            }
            ("IBAN", _) if field::iban(value).is_some() => {
                transaction.counterparty_iban = field::iban(value)
            }
            ("CNTP", [account, _bic, name, ..]) => {
                transaction.counterparty_iban = field::iban(account);
                transaction.counterparty = field::non_blank(name);
            }
            ("REMI", ["STRD", _issuer, reference, ..]) => transaction.add_reference(reference),
            ("REMI", _) => transaction
                .add_description(value.trim_start_matches("USTD").trim_start_matches('/')),
            ("BIC" | "ISDT" | "TRCD", _) => {}
            _ => transaction.add_description(value),
        }
    }
}

fn is_code(text: &str) -> bool {
    CODES.contains(text)
}
