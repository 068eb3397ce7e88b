//! SWIFT MT940, and MT942, which has no balances.

mod narrative;

use gate_values::{Amount, Date, DecimalMark, read_date};

use crate::{Balance, Format, Statement, Transaction, error::Fault, field};

struct Field<'a> {
    line: u64,
    tag: &'a str,
    lines: Vec<&'a str>,
}

pub fn recognises(head: &str) -> bool {
    let fields = fields(head);
    let has = |tags: &[&str]| {
        fields
            .iter()
            .take(12)
            .any(|field| tags.contains(&field.tag))
    };
    fields.first().is_some_and(|first| first.line < 20)
        && has(&["25", "25P"])
        && has(&["28", "28C", "60F", "60M", "61", "34F"])
}

pub fn read(text: &str) -> Result<Statement, Fault> {
    let mut statement = Statement::new(Format::Mt940);
    let (mut account, mut currency) = (None, None);
    // The line of what a closing balance has yet to close.
    let mut open = None;
    let (mut is_interim, mut has_entries) = (false, false);
    let mut fields = fields(text).into_iter().peekable();
    while let Some(Field { line, tag, lines }) = fields.next() {
        let first = lines.first().map_or("", |first| first.trim());
        let is_cut = fields.peek().is_none() && !is_interim;
        match tag {
            "20" if open.is_some() && has_entries && !is_interim => {
                return Err(Fault::at(
                    line,
                    "the statement before it has no closing balance",
                ));
            }
            "20" => (open, is_interim, has_entries) = (Some(line), false, false),
            "25" | "25P" => account = field::filled(first),
            "34F" | "13D" => {
                (is_interim, currency) = (
                    true,
                    if tag == "34F" {
                        first.get(..3)
                    } else {
                        currency
                    },
                )
            }
            "60F" | "60M" | "61" if is_cut => open = open.or(Some(line)),
            "62F" | "62M" if is_cut && !first.contains([',', '.']) && text.ends_with(first) => {
                open = open.or(Some(line))
            }
            "60" | "60F" | "60M" | "62" | "62F" | "62M" => {
                let is_closing = tag.starts_with("62");
                let (date, code, amount) =
                    balance(first).ok_or_else(|| Fault::field(line, "balance", first))?;
                (currency, open) = (
                    code.or(currency),
                    (!is_closing).then(|| open.unwrap_or(line)),
                );
                statement.balances.push(Balance {
                    account: account.clone(),
                    date,
                    amount,
                    is_closing,
                });
            }
            "61" => {
                let mut transaction =
                    entry(first, line).ok_or_else(|| Fault::field(line, "entry", first))?;
                (transaction.account, transaction.currency) =
                    (account.clone(), currency.map(str::to_owned));
                for detail in lines.iter().skip(1) {
                    transaction.counterparty_iban = transaction
                        .counterparty_iban
                        .or_else(|| field::iban(detail));
                    transaction.describe(detail);
                }
                while let Some(narrative) = fields.next_if(|next| matches!(next.tag, "86" | "NS")) {
                    narrative::apply(&narrative.lines, &mut transaction);
                }
                statement.transactions.push(transaction.finish());
                (open, has_entries) = (open.or(Some(line)), true);
            }
            "90C" | "90D" if is_interim => open = None,
            _ => {}
        }
    }
    match open {
        Some(line) if !(is_interim && text.trim_end().ends_with(['-', '}'])) => Err(
            Fault::Truncated(format!("what opens at line {line} has no closing balance")),
        ),
        _ => Ok(statement),
    }
}

fn fields(text: &str) -> Vec<Field<'_>> {
    let mut fields = Vec::<Field>::new();
    let mut is_open = false;
    // Old German files write `@@` for a line break.
    for (line, text) in
        field::lines(text).flat_map(|(line, text)| text.split("@@").map(move |text| (line, text)))
    {
        let text = text.trim_matches(char::is_control);
        let text = text.split_once("{4:").map_or(text, |(_, body)| body);
        if let Some((tag, rest)) = split_tag(text) {
            fields.push(Field {
                line,
                tag,
                lines: vec![rest],
            });
            is_open = true;
        } else if text.trim_end() == "-" || text.starts_with("-}") {
            is_open = false;
        } else if let Some(field) = fields.last_mut().filter(|_| is_open) {
            field.lines.push(text);
        }
    }
    fields
}

/// Only known tags count, since a wrapped time of day can begin a line with `:12:`.
fn split_tag(line: &str) -> Option<(&str, &str)> {
    const TAGS: &str = "13D 20 21 25 25P 28 28C 34F 60 60F 60M 61 62 62F 62M 64 65 86 90C 90D NS";
    line.trim_start()
        .strip_prefix(':')?
        .split_once(':')
        .filter(|(tag, _)| TAGS.split(' ').any(|known| known == *tag))
}

/// `C250131EUR1234,56`
fn balance(text: &str) -> Option<(Option<Date>, Option<&str>, Amount)> {
    let (side, rest) = text
        .split_at_checked(1)
        .filter(|(side, _)| matches!(*side, "C" | "D"))?;
    let (day, rest) = rest.split_at_checked(6)?;
    let (currency, figure) = rest.split_at(rest.find(|c: char| !c.is_ascii_uppercase())?);
    let amount = field::signed(
        amount(figure.trim_end_matches(['-', '}']).trim())?,
        side == "D",
    );
    Some((
        date(day),
        Some(currency).filter(|code| !code.is_empty()),
        amount,
    ))
}

/// `2501310131DR12,50NTRFOURS//THEIRS`: the value date, the booking day, the side, the amount, a type and references.
fn entry(text: &str, line: u64) -> Option<Transaction> {
    let (value_date, rest) = text.split_at_checked(6)?;
    let value_date = date(value_date)?;
    let (booking_day, rest) = rest.split_at(rest.find(|c: char| c.is_ascii_alphabetic())?);
    // A reversed credit is money out. `E` marks what is only expected.
    let sides = [
        ("RC", true),
        ("RD", false),
        ("EC", false),
        ("ED", true),
        ("C", false),
        ("D", true),
    ];
    let (side, is_out) = sides.into_iter().find(|(side, _)| rest.starts_with(side))?;
    let rest = rest.strip_prefix(side)?;
    let rest = rest
        .strip_prefix(|funds: char| funds.is_ascii_alphabetic())
        .unwrap_or(rest)
        .trim_start();
    let (figure, rest) =
        rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != ',' && c != '.')?);
    // Otherwise a letter in the amount would pass for the start of the type.
    rest.strip_prefix(['N', 'F', 'S', ' '])
        .or_else(|| figure.contains(',').then_some(rest))?;
    let mut transaction = Transaction::new(field::signed(amount(figure)?, is_out), line);
    transaction.is_pending = side.starts_with('E');
    transaction.value_date = Some(value_date);
    transaction.date = Some(match booking_day.trim() {
        "" | "0000" => value_date,
        full if full.len() == 6 => date(full)?,
        // It has no year, and may be across New Year from the value date.
        day => (-1..=1)
            .filter_map(|step| date(&format!("{:02}{day}", (value_date.year() + step) % 100)))
            .min_by_key(|date| date.duration_since(value_date).abs())?,
    });
    rest.get(4..)
        .unwrap_or_default()
        .splitn(2, "//")
        .for_each(|reference| transaction.refer(reference));
    Some(transaction)
}

fn amount(figure: &str) -> Option<Amount> {
    [DecimalMark::Comma, DecimalMark::Point]
        .into_iter()
        .find_map(|mark| Amount::plain(figure.as_bytes(), mark))
}

/// `YYMMDD`. Interest is dated 30 February by banks that count months of 30 days.
fn date(text: &str) -> Option<Date> {
    let century = if text < "70" { 20 } else { 19 };
    let read = |text: &str| read_date(&format!("{century}{text}"), None).ok();
    read(text).or_else(|| {
        let year = text
            .strip_suffix("0229")
            .or_else(|| text.strip_suffix("0230"))?;
        Some(read(&format!("{year}0201"))?.last_of_month())
    })
}
