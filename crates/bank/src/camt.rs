//! ISO 20022 camt.052, 053 and 054. Elements are found by their local names, which hold across
//! versions.

use std::collections::HashSet;

use gate_values::{Amount, Date};
use roxmltree::{Document, Error, Node};

use crate::{
    Balance, Format, Period, Statement, Transaction,
    error::Fault,
    field::{self, Lines},
};

const MESSAGES: [&str; 3] = ["BkToCstmrStmt", "BkToCstmrAcctRpt", "BkToCstmrDbtCdtNtfctn"];

pub fn recognises(head: &str) -> bool {
    let tags = head
        .split('<')
        .skip(1)
        .filter_map(|tag| tag.split(['>', ' ', '\t', '\r', '\n']).next());
    // An envelope may come first.
    tags.take(200)
        .filter_map(|name| name.rsplit(':').next())
        .any(is_message)
}

/// The first version has its number in the name: `BkToCstmrStmtV01`.
fn is_message(name: &str) -> bool {
    MESSAGES.contains(&name.strip_suffix("V01").unwrap_or(name))
}

pub fn read(text: &str) -> Result<Statement, Fault> {
    gate_values::xml::check_bounds(text).map_err(|limit| Fault::TooLarge(limit.to_string()))?;

    let lines = Lines::of(text);
    let body = text.trim_start();
    let line_of = |offset: usize| lines.at(offset + text.len() - body.len());
    let document = Document::parse(body.trim_end_matches(['\0', '\x1a']))
        .map_err(|error| xml_fault(&error, body, line_of(0)))?;

    let mut statement = Statement::new(Format::Camt);
    let mut message_page = None;
    let messages = document
        .descendants()
        .filter(|node| is_message(name(*node)));
    for part in messages.flat_map(|message| message.children()) {
        let line = line_of(part.range().start);
        if name(part) == "GrpHdr" {
            message_page = pagination(part, line)?;
            if let Some((page, is_last)) = message_page {
                statement.pages.add_numbered(None, "", page, is_last);
            }
        } else {
            read_report(part, message_page, &line_of, &mut statement)?;
        }
    }
    Ok(statement)
}

/// Adds what one `Stmt`, `Rpt` or `Ntfctn` says of its account.
fn read_report(
    report: Node,
    message_page: Option<(u64, bool)>,
    line_of: &impl Fn(usize) -> u64,
    statement: &mut Statement,
) -> Result<(), Fault> {
    let account = find(report, "Acct").and_then(account_id);
    let currency = text_at(report, "Acct/Ccy");
    let page = pagination(report, line_of(report.range().start))?;
    if let Some((page, is_last)) = page {
        let account = account.as_deref();
        statement.pages.add_numbered(account, "", page, is_last);
    }
    statement.periods.extend(Period::between(
        account.clone(),
        text_at(report, "FrToDt/FrDtTm"),
        text_at(report, "FrToDt/ToDtTm"),
    ));

    let balances = booked_balances(report);
    for &(node, is_closing) in &balances {
        let line = line_of(node.range().start);
        let mut date = date(node, "Dt", line)?;
        if is_closing {
            date = field::closing_day(text_at(node, "Dt/DtTm")).or(date);
        }
        statement.balances.push(Balance {
            account: account.clone(),
            amount: amount(node, line)?,
            date,
            is_closing,
        });
    }

    let first = statement.transactions.len();
    for node in report.children().filter(|node| name(*node) == "Ntry") {
        let mut transaction = entry(node, line_of(node.range().start))?;
        transaction.account.clone_from(&account);
        if transaction.currency.is_none() {
            transaction.currency = field::non_blank(currency);
        }
        statement.transactions.push(transaction.finish());
    }

    let is_page = page.or(message_page).is_some_and(|page| page != (1, true));
    if !lists_all_entries(report, &balances, is_page) {
        return Ok(());
    }
    let (closing, opening): (Vec<_>, Vec<_>) =
        balances.iter().partition(|(_, is_closing)| *is_closing);
    let read = |&(node, _): &(Node, bool)| amount(node, line_of(node.range().start));
    let openings = opening.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    if let Some(last) = closing.last() {
        let (node, _) = last;
        statement.check_balance(&openings, first, &read(last)?, line_of(node.range().start));
    }
    Ok(())
}

/// Whether a report has every entry between its balances. An intraday one may have only the new
/// entries, or none, and a page may repeat the balances of the whole statement.
fn lists_all_entries(report: Node, balances: &[(Node, bool)], is_page: bool) -> bool {
    let has_interim = balances.iter().any(|(node, _)| code(*node) == "ITBD");
    if name(report) == "Rpt" {
        !has_interim && !is_page && find(report, "Ntry").is_some()
    } else {
        has_interim || !is_page
    }
}

/// A balance's type. The first version has no `CdOrPrtry`.
fn code<'a>(balance: Node<'a, '_>) -> &'a str {
    let code = find(balance, "Tp/CdOrPrtry/Cd").or_else(|| find(balance, "Tp/Cd"));
    code.and_then(|code| code.text()).unwrap_or_default().trim()
}

/// The page's number, and whether it is the last, from `MsgPgntn`, `StmtPgntn` and their like.
fn pagination(parent: Node, line: u64) -> Result<Option<(u64, bool)>, Fault> {
    let Some(node) = parent
        .children()
        .find(|node| name(*node).ends_with("Pgntn"))
    else {
        return Ok(None);
    };
    let number = text_at(node, "PgNb");
    let page = number
        .parse()
        .map_err(|_| Fault::field(line, "PgNb", number))?;
    match text_at(node, "LastPgInd").to_ascii_lowercase().as_str() {
        "true" | "1" | "yes" => Ok(Some((page, true))),
        "false" | "0" | "no" => Ok(Some((page, false))),
        other => Err(Fault::field(line, "LastPgInd", other)),
    }
}

/// A report's booked balances, each with whether it closes. An interim one (`ITBD`) stands for an
/// end that has no other, as in an intraday report or on a page.
fn booked_balances<'a, 'input>(report: Node<'a, 'input>) -> Vec<(Node<'a, 'input>, bool)> {
    let mut balances = Vec::new();
    let mut interim = Vec::new();
    for node in report.children().filter(|node| name(*node) == "Bal") {
        match code(node) {
            "OPBD" | "PRCD" => balances.push((node, false)),
            "CLBD" => balances.push((node, true)),
            "ITBD" => interim.push(node),
            _ => {}
        }
    }

    if balances.iter().all(|(_, is_closing)| !is_closing) {
        balances.extend(interim.pop().map(|node| (node, true)));
    }
    if balances.iter().all(|(_, is_closing)| *is_closing)
        && let Some(first) = interim.first()
    {
        balances.insert(0, (*first, false));
    }
    balances
}

fn xml_fault(error: &Error, body: &str, first_line: u64) -> Fault {
    let is_cut = matches!(
        error,
        Error::UnclosedRootNode | Error::UnexpectedEndOfStream
    ) || !body.trim_end().ends_with('>');
    match error {
        Error::DtdDetected => Fault::at(1, "it declares a DTD, which is never read"),
        _ if is_cut => Fault::Truncated("its XML is never closed".into()),
        _ => Fault::at(
            first_line + u64::from(error.pos().row) - 1,
            error.to_string(),
        ),
    }
}

fn entry(node: Node, line: u64) -> Result<Transaction, Fault> {
    let mut transaction = Transaction::new(amount(node, line)?, line);
    transaction.currency = find(node, "Amt")
        .and_then(|amount| amount.attribute("Ccy"))
        .and_then(field::non_blank);
    transaction.date = date(node, "BookgDt", line)?;
    transaction.value_date = date(node, "ValDt", line)?;
    transaction.is_pending = [text_at(node, "Sts"), text_at(node, "Sts/Cd")]
        .iter()
        .any(|status| matches!(*status, "PDNG" | "FUTR" | "INFO"));

    let charges = ["Chrgs/TtlChrgsAndTaxAmt", "Chrgs/Rcrd/Amt", "Chrgs/Amt"]
        .iter()
        .find_map(|path| text_at(node, path).parse().ok());
    transaction.include_fee(&charges.unwrap_or_default());

    for part in node.descendants() {
        let text = part.text().unwrap_or_default();
        match (part.parent().map_or("", name), name(part)) {
            ("Btch", "MsgId" | "PmtInfId")
            | ("Refs", _)
            | (_, "NtryRef" | "AcctSvcrRef")
            | ("CdtrRefInf" | "Prtry", "Ref")
            | ("RfrdDocInf", "Nb") => transaction.add_reference(text),
            (_, "AddtlRmtInf" | "AddtlTxInf" | "AddtlNtryInf") | ("RtrInf", "AddtlInf") => {
                transaction.add_description(text)
            }
            (_, "RmtInf") => transaction.add_description(&unstructured(part)),
            _ => {}
        }
    }

    match counterparties(node).as_slice() {
        [(name, iban)] => {
            transaction.counterparty = field::non_blank(name);
            transaction.counterparty_iban = field::iban(iban);
        }
        several => {
            for (name, iban) in several {
                transaction.add_description(&format!("{name} {iban}"));
            }
        }
    }
    Ok(transaction)
}

/// The name and the IBAN of each other party of an entry, once. A batch may have several.
fn counterparties<'a>(entry: Node<'a, '_>) -> Vec<(&'a str, &'a str)> {
    // A reversal keeps the parties of the payment that it undoes.
    let is_reversal = matches!(text_at(entry, "RvslInd"), "true" | "1");
    let is_creditor = (text_at(entry, "CdtDbtInd") == "DBIT") != is_reversal;
    let (party, account) = if is_creditor {
        ("Cdtr", "CdtrAcct/Id/IBAN")
    } else {
        ("Dbtr", "DbtrAcct/Id/IBAN")
    };

    let mut seen = HashSet::new();
    entry
        .descendants()
        .filter(|node| name(*node) == "RltdPties")
        .map(|parties| {
            let name = find(parties, party).and_then(party_name);
            (name.unwrap_or_default(), text_at(parties, account))
        })
        .filter(|party| seen.insert(*party))
        .collect()
}

/// Later versions wrap the name in `Pty`.
fn party_name<'a>(party: Node<'a, '_>) -> Option<&'a str> {
    find(party, "Nm").or_else(|| find(party, "Pty/Nm"))?.text()
}

/// A line that fills its 140 characters goes on in the next.
fn unstructured(remittance: Node) -> String {
    let lines = remittance
        .children()
        .filter(|line| name(*line) == "Ustrd")
        .filter_map(|line| line.text());
    lines
        .flat_map(|line| [line, if line.chars().count() == 140 { "" } else { " " }])
        .collect()
}

/// The sign comes from the indicator alone, even on a reversal.
fn amount(node: Node, line: u64) -> Result<Amount, Fault> {
    let text = text_at(node, "Amt");
    let amount = text
        .parse()
        .map_err(|_| Fault::field(line, "amount", text))?;
    match text_at(node, "CdtDbtInd") {
        side @ ("CRDT" | "DBIT") => Ok(field::signed(amount, side == "DBIT")),
        other => Err(Fault::field(line, "CdtDbtInd", other)),
    }
}

fn date(node: Node, element: &str, line: u64) -> Result<Option<Date>, Fault> {
    let text = find(node, element).and_then(|choice| choice.first_element_child()?.text());
    text.map(|text| field::required_day(text, line)).transpose()
}

fn account_id(account: Node) -> Option<String> {
    ["Id/IBAN", "Id/Othr/Id", "Id/BBAN", "Id/PrtryAcct/Id"]
        .iter()
        .find_map(|path| field::non_blank(text_at(account, path)))
}

fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

fn find<'a, 'input>(node: Node<'a, 'input>, path: &str) -> Option<Node<'a, 'input>> {
    path.split('/').try_fold(node, |node, step| {
        node.children().find(|child| name(*child) == step)
    })
}

fn text_at<'a>(node: Node<'a, '_>, path: &str) -> &'a str {
    find(node, path)
        .and_then(|node| node.text())
        .unwrap_or_default()
        .trim()
}
