//! SWIFT MT940, and MT942, which has no balances.

mod narrative;

use gate_values::{Amount, Date, DecimalMark, WordList, read_date};

use crate::{Balance, Format, Statement, Transaction, error::Fault, field, pages::PageBreak};

static TAGS: WordList = word_list!("mt940/tags");

struct Field<'a> {
    line: u64,
    tag: &'a str,
    lines: Vec<&'a str>,
}

/// Whether fields begin near the top, and the first few give an account and a statement's start.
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
    let mut account = None;
    let mut currency = None;
    // The line of what a closing balance has yet to close.
    let mut opened_at = None;
    // MT942, which ends with totals in place of a balance.
    let mut is_interim = false;
    let mut has_entries = false;
    let mut page = None;
    // The opening balance, and how many transactions came before it.
    let mut opening = None;

    let mut fields = fields(text).into_iter().peekable();
    while let Some(Field { line, tag, lines }) = fields.next() {
        let first = lines.first().map_or("", |first| first.trim());
        // The last field of a file that is cut short may be partial, so it is not read.
        let may_be_cut = fields.peek().is_none() && !is_interim;
        match tag {
            "20" if opened_at.is_some() && has_entries && !is_interim => {
                return Err(Fault::at(
                    line,
                    "the statement before it has no closing balance",
                ));
            }
            "20" => {
                opened_at = Some(line);
                is_interim = false;
                has_entries = false;
                page = None;
                opening = None;
            }
            "28" | "28C" => page = page_number(first),
            "25" | "25P" => account = field::non_blank(first),
            "13D" => is_interim = true,
            "34F" => {
                is_interim = true;
                currency = first.get(..3);
            }
            "60F" | "60M" | "61" if may_be_cut => opened_at = opened_at.or(Some(line)),
            "62F" | "62M" if may_be_cut && !first.contains([',', '.']) && text.ends_with(first) => {
                opened_at = opened_at.or(Some(line));
            }
            "60" | "60F" | "60M" | "62" | "62F" | "62M" => {
                let is_closing = tag.starts_with("62");
                let (date, code, amount) =
                    balance(first).ok_or_else(|| Fault::field(line, "balance", first))?;
                currency = code.or(currency);
                opened_at = if is_closing {
                    None
                } else {
                    opened_at.or(Some(line))
                };
                // `M` marks the balance that one page hands to the next.
                let page_break = |after_page| PageBreak {
                    account: account.clone(),
                    shared: amount.to_string(),
                    after_page,
                };
                if tag == "62M" {
                    statement.pages.ends.push(page_break(page));
                } else if tag == "60M" {
                    let previous = page.filter(|page| *page > 1).map(|page| page - 1);
                    statement.pages.starts.push(page_break(previous));
                }
                if !is_closing {
                    opening = Some((amount.clone(), statement.transactions.len()));
                } else if let Some((opening, first)) = opening.take() {
                    statement.check_balance(&[opening], first, &amount, line);
                }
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
                transaction.account.clone_from(&account);
                transaction.currency = currency.map(str::to_owned);
                for detail in lines.iter().skip(1) {
                    if transaction.counterparty_iban.is_none() {
                        transaction.counterparty_iban = field::iban(detail);
                    }
                    transaction.add_description(detail);
                }
                while let Some(narrative) = fields.next_if(|next| matches!(next.tag, "86" | "NS")) {
                    narrative::apply(&narrative.lines, &mut transaction);
                }
                statement.transactions.push(transaction.finish());
                opened_at = opened_at.or(Some(line));
                has_entries = true;
            }
            "90C" | "90D" if is_interim => opened_at = None,
            _ => {}
        }
    }

    let ends_interim_report = is_interim && text.trim_end().ends_with(['-', '}']);
    match opened_at {
        Some(line) if !ends_interim_report => Err(Fault::unclosed(line)),
        _ => Ok(statement),
    }
}

fn fields(text: &str) -> Vec<Field<'_>> {
    let mut fields = Vec::<Field>::new();
    let mut is_open = false;
    // Old German files write `@@` for a line break.
    let lines =
        field::lines(text).flat_map(|(line, text)| text.split("@@").map(move |text| (line, text)));
    for (line, text) in lines {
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
    let tagged = line.trim_start().strip_prefix(':')?;
    tagged.split_once(':').filter(|(tag, _)| TAGS.contains(tag))
}

/// `00004/00002` is page 2 of statement 4.
fn page_number(text: &str) -> Option<u64> {
    text.split_once('/')?.1.trim().parse().ok()
}

/// `C250131EUR1234,56` gives 31 January 2025, `EUR` and 1234.56.
fn balance(text: &str) -> Option<(Option<Date>, Option<&str>, Amount)> {
    let rest = text.strip_prefix(['C', 'D'])?;
    let (day, rest) = rest.split_at_checked(6)?;
    let (currency, figure) = split_before(rest, |c| !c.is_ascii_uppercase())?;

    let amount = amount(figure.trim_end_matches(['-', '}']).trim())?;
    let currency = (!currency.is_empty()).then_some(currency);
    Some((
        date(day),
        currency,
        field::signed(amount, text.starts_with('D')),
    ))
}

/// `2501310131DR12,50NTRFOURS//THEIRS`: the value date, the booking day, the side, the amount, a
/// type and references.
fn entry(text: &str, line: u64) -> Option<Transaction> {
    // Each side, and whether it is money out. `R` marks a reversal, and `E` what is only expected.
    const SIDES: [(&str, bool); 6] = [
        ("RC", true),
        ("RD", false),
        ("EC", false),
        ("ED", true),
        ("C", false),
        ("D", true),
    ];

    let (value_date, rest) = text.split_at_checked(6)?;
    let value_date = date(value_date)?;
    let (booking_day, rest) = split_before(rest, |c| c.is_ascii_alphabetic())?;

    let (side, is_out) = SIDES.into_iter().find(|(side, _)| rest.starts_with(side))?;
    let rest = rest.strip_prefix(side)?;
    let rest = rest
        .strip_prefix(|funds_code: char| funds_code.is_ascii_alphabetic())
        .unwrap_or(rest)
        .trim_start();

    let (figure, rest) = split_before(rest, |c| !matches!(c, '0'..='9' | ',' | '.'))?;
    // Otherwise a letter in the amount would pass for the start of the type.
    if !rest.starts_with(['N', 'F', 'S', ' ']) && !figure.contains(',') {
        return None;
    }

    let mut transaction = Transaction::new(field::signed(amount(figure)?, is_out), line);
    transaction.is_pending = side.starts_with('E');
    transaction.value_date = Some(value_date);
    transaction.date = Some(booking_date(booking_day.trim(), value_date)?);
    let references = rest.get("NTRF".len()..).unwrap_or_default();
    for reference in references.splitn(2, "//") {
        transaction.add_reference(reference);
    }
    Some(transaction)
}

/// `MMDD` takes the year that is nearest to the value date: `0102`, beside 31 December 2024, is 2
/// January 2025.
fn booking_date(day: &str, value_date: Date) -> Option<Date> {
    match day {
        "" | "0000" => Some(value_date),
        _ if day.len() == 6 => date(day),
        _ => (-1..=1)
            .filter_map(|step| date(&format!("{:02}{day}", (value_date.year() + step) % 100)))
            .min_by_key(|date| date.duration_since(value_date).abs()),
    }
}

fn split_before(text: &str, is_boundary: fn(char) -> bool) -> Option<(&str, &str)> {
    text.find(is_boundary).map(|at| text.split_at(at))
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
