//! The findings, in English and French.

use std::collections::HashMap;

use gate_bank::{Unused, UnusedBalance};
use gate_core::{Finding, Findings, Lang, Location, say};

use super::{
    balances::Balances,
    line::{Line, Side, excess},
    matching::{How, Match, Recalled},
    rules,
};

const LONGEST_LABEL: usize = 80;
const MOST_NAMED: usize = 8;
/// How many earlier book lines of one amount are searched for a shared reference.
const MOST_EARLIER: usize = 32;

/// `earlier` holds, by date, the book lines from before the period that may not have cleared then.
pub(super) fn of_matches<'a>(
    matches: &[&Match<'_>],
    earlier: impl Iterator<Item = &'a Line>,
    lang: Lang,
    findings: &mut Findings,
) {
    let mut outstanding = HashMap::<_, Vec<&Line>>::new();
    earlier.for_each(|line| {
        outstanding
            .entry(line.amount.clone())
            .or_default()
            .push(line)
    });
    // A line that shares an id or a ref with a delta is its likely partner.
    let mut holders = HashMap::new();
    for found in matches {
        for line in &found.lines {
            for key in line.ids.iter().chain(&line.refs) {
                holders
                    .entry((line.side, key))
                    .or_insert((*line, found.how));
            }
        }
    }
    let cleared = matches
        .iter()
        .filter(|found| found.lines.len() > 1)
        .flat_map(|found| &found.lines);
    let cleared = cleared.filter(|line| line.side == Side::Books && !line.ids.is_empty());
    let originals = HashMap::<_, _>::from_iter(
        cleared.map(|line| ((&line.ids, &line.amount, line.day), &line.id)),
    );
    for Match { how, lines } in matches {
        let [line, parts @ ..] = lines.as_slice() else {
            continue;
        };
        let rule = match how {
            How::BankOnly => &rules::BANK_ONLY,
            How::BooksOnly => &rules::BOOKS_ONLY,
            How::OwnTransfer => &rules::OWN_TRANSFER,
            How::Fee => &rules::KNOWN_FEE,
            How::ClearedEarlier => &rules::CLEARED_EARLIER,
            How::Grouped => &rules::GROUPED,
            How::Split => &rules::SPLIT,
            How::Manual | How::AmountAndDate | How::Ref | How::Id => continue,
        };
        if findings.is_full(rule) {
            findings.count(rule, 1);
            continue;
        }
        let it = described(line, lang);
        let mut message = match how {
            How::BankOnly => say!(
                lang,
                "{it} is not in the books",
                "{it} manque dans les comptes"
            ),
            How::BooksOnly => say!(
                lang,
                "{it} is not on the statement",
                "{it} manque sur le relevé"
            ),
            How::OwnTransfer => say!(
                lang,
                "{it} is an own transfer",
                "{it} est un virement interne"
            ),
            How::Fee => say!(
                lang,
                "{it} is a known fee",
                "{it} correspond à des frais connus"
            ),
            How::ClearedEarlier => {
                say!(
                    lang,
                    "{it} is in the bank's opening balance",
                    "{it} est dans le solde d'ouverture de la banque"
                )
            }
            _ => {
                let named = parts
                    .iter()
                    .map(|part| format!("{} ({})", part.id, lang.number(&part.amount)));
                let more = (parts.len() > MOST_NAMED).then(|| "…".to_owned());
                let parts = Vec::from_iter(named.take(MOST_NAMED).chain(more)).join(", ");
                say!(
                    lang,
                    "{it} is the sum of {parts}",
                    "{it} est la somme de {parts}"
                )
            }
        };
        let partner = line
            .ids
            .iter()
            .chain(&line.refs)
            .find_map(|key| holders.get(&(line.side.other(), key)));
        let original = originals
            .get(&(&line.ids, &line.amount, line.day))
            .filter(|_| *how == How::BooksOnly);
        if let Some(original) = original {
            message += &say!(
                lang,
                "; it repeats {original}",
                " ; elle fait doublon avec {original}"
            );
        } else if let Some((partner, state)) =
            partner.filter(|_| matches!(how, How::BankOnly | How::BooksOnly))
        {
            let partner = described(partner, lang);
            message += &match state {
                How::BankOnly | How::BooksOnly => {
                    say!(
                        lang,
                        "; {partner} has the same reference",
                        " ; {partner} porte la même référence"
                    )
                }
                _ => say!(
                    lang,
                    "; {partner} has the same reference, and is matched with another line",
                    " ; {partner} porte la même référence, et une autre ligne lui correspond déjà"
                ),
            };
        }
        let mut help = rule.help.get(lang).to_owned();
        let alike = outstanding
            .get_mut(&line.amount)
            .filter(|_| *how == How::BankOnly);
        if let Some(book) = alike.and_then(|alike| take_likeliest(alike, line)) {
            let (it, bank, book) = (described(book, lang), &line.id, &book.id);
            message += &say!(
                lang,
                " for this period; {it} has the same amount, and was booked before it",
                " de la période ; {it} a le même montant, et lui est antérieure"
            );
            help = say!(
                lang,
                "If it is the same payment, run `gate match {bank} --with {book} --reason TEXT`. Otherwise book it.",
                "Si c'est le même règlement, lancez `gate match {bank} --with {book} --reason TEXTE`. Sinon, comptabilisez-la."
            );
        }
        findings.push(
            Finding::new(rule, message)
                .help(help)
                .at(line.place.clone())
                .identified_by(&line.id),
        );
    }
}

/// The latest that shares a reference with the bank line, else the latest.
fn take_likeliest<'a>(books: &mut Vec<&'a Line>, bank: &Line) -> Option<&'a Line> {
    let shares = |book: &Line| {
        book.ids.iter().any(|id| bank.ids.contains(id))
            || book.refs.iter().any(|key| bank.refs.contains(key))
    };
    let found = books
        .iter()
        .enumerate()
        .rev()
        .take(MOST_EARLIER)
        .find(|(_, book)| shares(book))
        .map(|(at, _)| at);
    found.map(|at| books.remove(at)).or_else(|| books.pop())
}

pub(super) fn of_other_invoices(
    matches: &[&Match<'_>],
    invoices: &HashMap<String, &str>,
    lang: Lang,
    findings: &mut Findings,
) {
    for found in matches.iter().filter(|found| found.how != How::Manual) {
        let books = Vec::from_iter(
            found
                .lines
                .iter()
                .copied()
                .filter(|line| line.side == Side::Books),
        );
        let Some(book) = books.first() else { continue };
        for line in found
            .lines
            .iter()
            .filter(|line| line.names_another_invoice(&books))
        {
            let named = line
                .invoices
                .iter()
                .filter_map(|key| invoices.get(key).copied());
            let named = Vec::from_iter(named.take(MOST_NAMED)).join(", ");
            let (it, other) = (described(line, lang), described(book, lang));
            let message = say!(
                lang,
                "{it} names {named}, but is matched with {other}",
                "{it} cite {named}, mais est rapprochée de {other}"
            );
            let raised =
                Finding::worded(&rules::OTHER_INVOICE, message, lang).at(line.place.clone());
            findings.push(raised.identified_by(format!("{}\0{}", line.id, book.id)));
        }
    }
}

pub(super) fn of_recalled(
    Recalled {
        manual,
        lines,
        missing,
    }: &Recalled<'_>,
    lang: Lang,
) -> Option<Finding> {
    let (id, gap) = (&manual.id, excess(lines.iter().copied()));
    let finding = if let Some(line) = missing.first() {
        let message = say!(
            lang,
            "the manual match {id} is not applied, since {line} is not in these files",
            "le rapprochement manuel {id} n'est pas appliqué, car {line} n'est pas dans ces fichiers"
        );
        Finding::worded(&rules::STALE_MATCH, message, lang)
    } else if gap.is_zero() {
        return None;
    } else {
        let (gap, reason) = (lang.number(gap), &manual.reason);
        let message = say!(
            lang,
            "in the manual match {id} ({reason}), the bank less the books is {gap}",
            "dans le rapprochement manuel {id} ({reason}), la banque moins les comptes donne {gap}"
        );
        Finding::worded(&rules::MATCH_DIFFERENCE, message, lang)
    };
    Some(finding.at(lines.first()?.place.clone()).identified_by(id))
}

pub(super) fn of_balances(
    balances: &Balances,
    account: &str,
    place: &Location,
    lang: Lang,
    findings: &mut Findings,
) {
    let mut raise = |rule, message: String, content: String| {
        findings.push(
            Finding::worded(rule, message, lang)
                .at(place.clone())
                .identified_by(format!("{account}\0{content}")),
        );
    };
    let Some(bank) = &balances.bank else {
        let message = say!(
            lang,
            "the statement gives no balance",
            "le relevé ne donne aucun solde"
        );
        return raise(&rules::NO_BALANCE, message, String::new());
    };
    if let Some([opening, moved, closing]) = &balances.unsound {
        let content = format!("{opening} {moved} {closing}");
        let reached = opening.clone() + moved;
        let [opening, moved, reached, closing] =
            [opening, moved, &reached, closing].map(|amount| lang.number(amount));
        let message = say!(
            lang,
            "the statement opens at {opening} and its lines total {moved}, which gives {reached}, yet it closes at {closing}",
            "le relevé ouvre à {opening} et ses lignes totalisent {moved}, soit {reached}, mais il clôt à {closing}"
        );
        raise(&rules::STATEMENT_SUM, message, content);
    }
    if !balances.gap.is_zero() {
        let ([bank_opening, bank_closing], [books_opening, books_closing]) =
            (bank, &balances.books);
        let (rule, verb, amounts) = if balances.has_opening {
            (
                &rules::OPENING_BALANCE,
                lang.pick("opens", "ouvre"),
                [bank_opening, books_opening, &balances.gap],
            )
        } else {
            (
                &rules::CLOSING_BALANCE,
                lang.pick("closes", "clôt"),
                [bank_closing, books_closing, &balances.gap],
            )
        };
        let [bank, books, gap] = amounts.map(|amount| lang.number(amount));
        let message = say!(
            lang,
            "the period {verb} at {bank} at the bank and {books} in the books, and no line explains {gap}",
            "la période {verb} à {bank} en banque et à {books} dans les comptes, et aucune ligne n'explique {gap}"
        );
        raise(rule, message, balances.gap.to_string());
    }
}

pub(super) fn label(line: &Line) -> String {
    gate_core::shortened(&line.label, LONGEST_LABEL)
}

fn described(line: &Line, lang: Lang) -> String {
    let (Line { id, date, .. }, amount, label) = (line, lang.number(&line.amount), label(line));
    let label = if label.is_empty() {
        label
    } else {
        format!(", {label}")
    };
    format!("{id} ({date}, {amount}{label})")
}

pub(super) fn of_unused(unused: &UnusedBalance, place: &Location, lang: Lang) -> Finding {
    let UnusedBalance {
        line, text, cause, ..
    } = unused;
    let (rule, in_french) = match cause {
        Unused::NotBooked => (&rules::OTHER_BALANCE, "ce n'est pas le solde comptable"),
        Unused::NoAmount => (&rules::OTHER_BALANCE, "elle n'a pas de montant"),
        Unused::UnknownWords => (
            &rules::UNREAD_BALANCE,
            "ses mots ne montrent pas que c'est le solde comptable",
        ),
        _ => (
            &rules::UNREAD_BALANCE,
            "son montant ou son signe est incertain",
        ),
    };
    let message = say!(
        lang,
        "the row `{text}` was not used: {cause}",
        "la ligne `{text}` n'a pas été retenue : {in_french}"
    );
    Finding::worded(rule, message, lang)
        .at(place.clone().line(*line))
        .identified_by(format!("{text} {cause}"))
}
