//! The findings, in English and French.

use std::collections::HashMap;

use gate_bank::{Missing, Unused, UnusedBalance};
use gate_core::{Digest, Finding, Findings, Lang, Location, Rule, Text, say};

use super::{
    balances::Balances,
    files,
    hints::Hints,
    line::{Difference, Line, Side, excess},
    matching::{ManualLines, Match, MatchKind},
    rules,
};

const LONGEST_LABEL: usize = 80;
const MOST_NAMED: usize = 8;

/// `earlier` holds, by date, the book lines from before the period that may not have cleared then.
pub(super) fn of_matches<'a>(
    matches: &[&Match<'a>],
    earlier: impl Iterator<Item = &'a Line>,
    lang: Lang,
    findings: &mut Findings,
) {
    let mut hints = Hints::new(matches, earlier);
    for Match { kind, lines } in matches {
        let (Some(rule), [line, parts @ ..]) = (rule_for(*kind), lines.as_slice()) else {
            continue;
        };
        if findings.is_full(rule) {
            findings.count(rule, 1);
            continue;
        }

        let mut message = statement_of(*kind, line, parts, lang);
        if *kind == MatchKind::BooksOnly
            && let Some(original) = hints.original_of(line)
        {
            message += &say!(
                lang,
                "; it repeats {}",
                " ; elle fait doublon avec {}",
                original.id
            );
        } else if kind.is_unmatched()
            && let Some((partner, partner_kind)) = hints.partner_of(line)
        {
            message += &same_reference(partner, partner_kind, lang);
        }

        if kind.is_unmatched() {
            message += &likely_difference(line, lang);
        }

        let mut help = rule.help.get(lang).to_owned();
        if *kind == MatchKind::BankOnly
            && let Some(book) = hints.take_outstanding(line)
        {
            let it = described(book, lang);
            message += &say!(
                lang,
                " for this period; {it} has the same amount, and was booked before it",
                " de la période ; {it} a le même montant, et lui est antérieure"
            );
            help = say!(
                lang,
                "If it is the same payment, run `gate match {} --with {} --reason TEXT`. \
                 Otherwise book it.",
                "Si c'est le même règlement, lancez `gate match {} --with {} --reason TEXTE`. \
                 Sinon, comptabilisez-la.",
                line.id,
                book.id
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

/// A plain pair of lines gives no finding.
fn rule_for(kind: MatchKind) -> Option<&'static Rule> {
    match kind {
        MatchKind::BankOnly => Some(&rules::BANK_ONLY),
        MatchKind::BooksOnly => Some(&rules::BOOKS_ONLY),
        MatchKind::OwnTransfer => Some(&rules::OWN_TRANSFER),
        MatchKind::Fee => Some(&rules::KNOWN_FEE),
        MatchKind::ClearedEarlier => Some(&rules::CLEARED_EARLIER),
        MatchKind::Grouped => Some(&rules::GROUPED),
        MatchKind::Split => Some(&rules::SPLIT),
        MatchKind::Manual | MatchKind::AmountAndDate | MatchKind::Ref | MatchKind::Id => None,
    }
}

fn statement_of(kind: MatchKind, line: &Line, parts: &[&Line], lang: Lang) -> String {
    let it = described(line, lang);
    match kind {
        MatchKind::BankOnly => say!(
            lang,
            "{it} is not in the books",
            "{it} manque dans les comptes"
        ),
        MatchKind::BooksOnly => say!(
            lang,
            "{it} is not on the statement",
            "{it} manque sur le relevé"
        ),
        MatchKind::OwnTransfer => say!(
            lang,
            "{it} is an own transfer",
            "{it} est un virement interne"
        ),
        MatchKind::Fee => say!(
            lang,
            "{it} is a known fee",
            "{it} correspond à des frais connus"
        ),
        MatchKind::ClearedEarlier => say!(
            lang,
            "{it} is in the bank's opening balance",
            "{it} est dans le solde d'ouverture de la banque"
        ),
        _ => {
            let mut named: Vec<_> = parts
                .iter()
                .take(MOST_NAMED)
                .map(|part| format!("{} ({})", part.id, lang.number(&part.amount)))
                .collect();
            if parts.len() > MOST_NAMED {
                named.push("…".to_owned());
            }
            let parts = named.join(", ");
            say!(
                lang,
                "{it} is the sum of {parts}",
                "{it} est la somme de {parts}"
            )
        }
    }
}

fn likely_difference(line: &Line, lang: Lang) -> String {
    match &line.difference {
        Difference::IncludesFee(fee) => say!(
            lang,
            "; it includes a fee of {}",
            " ; elle comprend {} de frais",
            lang.number(fee)
        ),
        Difference::Converted => say!(
            lang,
            "; it pays an invoice in another currency, so an exchange difference may be left to \
             book",
            " ; elle règle une facture en devise : un écart de change reste peut-être à \
             comptabiliser"
        ),
        Difference::None | Difference::IsFee => String::new(),
    }
}

fn same_reference(partner: &Line, kind: MatchKind, lang: Lang) -> String {
    let partner = described(partner, lang);
    if kind.is_unmatched() {
        say!(
            lang,
            "; {partner} has the same reference",
            " ; {partner} porte la même référence"
        )
    } else {
        say!(
            lang,
            "; {partner} has the same reference, and is matched with another line",
            " ; {partner} porte la même référence, et une autre ligne lui correspond déjà"
        )
    }
}

pub(super) fn of_other_invoices(
    matches: &[&Match<'_>],
    invoices: &HashMap<String, &str>,
    lang: Lang,
    findings: &mut Findings,
) {
    for found in matches
        .iter()
        .filter(|found| found.kind != MatchKind::Manual)
    {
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
            let it = described(line, lang);
            let other = described(book, lang);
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

pub(super) fn of_manual_match(found: &ManualLines<'_>, lang: Lang) -> Option<Finding> {
    let ManualLines {
        manual,
        lines,
        missing,
    } = found;
    let id = &manual.id;
    let gap = excess(lines.iter().copied());
    let finding = if let Some(line) = missing.first() {
        let message = say!(
            lang,
            "the manual match {id} is not applied, since {line} is not in these files",
            "le rapprochement manuel {id} n'est pas appliqué, car {line} n'est pas dans ces \
             fichiers"
        );
        Finding::worded(&rules::STALE_MATCH, message, lang)
    } else if gap.is_zero() {
        return None;
    } else {
        let gap = lang.number(gap);
        let reason = &manual.reason;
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
            "the statement opens at {opening} and its lines total {moved}, which gives \
             {reached}, yet it closes at {closing}",
            "le relevé ouvre à {opening} et ses lignes totalisent {moved}, soit {reached}, mais \
             il clôt à {closing}"
        );
        raise(&rules::STATEMENT_SUM, message, content);
    }
    if !balances.gap.is_zero() {
        let [bank_opening, bank_closing] = bank;
        let [books_opening, books_closing] = &balances.books;
        let (rule, verb, amounts) = if balances.has_opening {
            (
                &rules::OPENING_BALANCE,
                say!(lang, "opens", "ouvre"),
                [bank_opening, books_opening, &balances.gap],
            )
        } else {
            (
                &rules::CLOSING_BALANCE,
                say!(lang, "closes", "clôt"),
                [bank_closing, books_closing, &balances.gap],
            )
        };
        let [bank, books, gap] = amounts.map(|amount| lang.number(amount));
        let message = say!(
            lang,
            "the period {verb} at {bank} at the bank and {books} in the books, and no line \
             explains {gap}",
            "la période {verb} à {bank} en banque et à {books} dans les comptes, et aucune ligne \
             n'explique {gap}"
        );
        raise(rule, message, balances.gap.to_string());
    }
}

pub(super) fn label(line: &Line) -> String {
    gate_core::shortened(&line.label, LONGEST_LABEL)
}

fn described(line: &Line, lang: Lang) -> String {
    let Line { id, date, .. } = line;
    let amount = lang.number(&line.amount);
    match label(line).as_str() {
        "" => format!("{id} ({date}, {amount})"),
        label => format!("{id} ({date}, {amount}, {label})"),
    }
}

pub(super) fn of_missing(
    missing: &[Missing],
    files: Digest,
    place: &Location,
    lang: Lang,
) -> Option<Finding> {
    if missing.is_empty() {
        return None;
    }
    let name = |missing: &Missing| match missing {
        Missing::Page(number) => say!(lang, "page {number}", "la page {number}"),
        Missing::EarlierPage => say!(lang, "an earlier page", "une page précédente"),
        Missing::LaterPage => say!(lang, "a later page", "une page suivante"),
        Missing::Entries(count) => {
            say!(lang, "{count} of its entries", "{count} de ses opérations")
        }
    };
    let named = Vec::from_iter(missing.iter().take(MOST_NAMED).map(name)).join(", ");
    let message = say!(
        lang,
        "the statement is not whole: it lacks at least {named}",
        "le relevé est incomplet : il manque au moins {named}"
    );
    let finding = Finding::worded(&rules::INCOMPLETE_STATEMENT, message, lang);
    Some(finding.at(place.clone()).identified_by(files.to_string()))
}

pub(super) fn of_unused(unused: &UnusedBalance, place: &Location, lang: Lang) -> Finding {
    let UnusedBalance {
        file,
        line,
        text,
        cause,
        ..
    } = unused;
    let rule = match cause {
        Unused::NotBooked | Unused::NoAmount => &rules::OTHER_BALANCE,
        Unused::OutOfStep => &rules::RUNNING_BALANCE,
        _ => &rules::UNREAD_BALANCE,
    };
    let why = match cause {
        Unused::NotBooked => Text::new(
            "it is not the booked balance",
            "ce n'est pas le solde comptable",
        ),
        Unused::NoAmount => Text::new("it has no amount", "elle n'a pas de montant"),
        Unused::UnknownWords => Text::new(
            "its words do not show that it is the booked balance",
            "ses mots ne montrent pas que c'est le solde comptable",
        ),
        Unused::OutOfStep => Text::new(
            "its balance does not follow from the amounts",
            "son solde ne découle pas des montants",
        ),
        _ => Text::new(
            "its amount or its sign is unclear",
            "son montant ou son signe est incertain",
        ),
    };
    let why = why.get(lang);
    let message = if *cause == Unused::OutOfStep {
        say!(lang, "the row `{text}`: {why}", "la ligne `{text}` : {why}")
    } else {
        say!(
            lang,
            "the row `{text}` was not used: {why}",
            "la ligne `{text}` n'a pas été retenue : {why}"
        )
    };
    Finding::worded(rule, message, lang)
        .at(files::place_in(file.as_deref(), Some(*line), place))
        .identified_by(format!("{text} {cause}"))
}
