//! One check, from the two files to the outcome.

use std::collections::HashSet;

use gate_core::{Context, Finding, GateError, Lang, Outcome, say};
use gate_events::summaries::{
    self, Cleared, ClearedLines, Days, Reconciled, StatementLine, SummaryPart,
};

use super::{
    ReconcileConfig, ReconcileInput,
    balances::{self, Balances},
    bank::{self, Bank},
    books,
    explain::{Legs, explain},
    files::{self, BankFiles},
    keys::key,
    line::{Line, Period, Side},
    manual::ManualMatch,
    matching::{Match, MatchKind, Matching},
    rules, tables, wording,
};
use crate::snapshot;

/// The summary is recorded, so it lists no more matches than this.
const MOST_CLEARED: usize = 2000;

pub(super) fn check(
    input: &ReconcileInput,
    config: &ReconcileConfig,
    manual: &[ManualMatch],
    cx: &Context,
) -> Result<Outcome, GateError> {
    let fee_labels = config.fees.iter().map(|fee| &fee.label);
    if fee_labels
        .chain(&config.own_accounts)
        .any(|words| key(words).is_empty())
    {
        return Err(GateError::Setting(
            "a blank item in `fees` or `own_accounts` would explain every line".to_owned(),
        ));
    }

    let lang = cx.scope().lang;
    let BankFiles {
        statement,
        place: at_bank,
        digest,
    } = files::read(&input.bank)?;
    let in_books = input.snapshot.location();
    let snapshot = snapshot::read(&input.snapshot)?;

    let account = books::account(&snapshot, config.account.as_deref(), &statement)?;
    let chosen = bank::choose(&statement, account, config)?;
    let incomplete = wording::of_missing(&statement.missing(chosen), digest, &at_bank, lang);
    if let Some(finding) = &incomplete {
        // Every other finding could be its consequence, so they wait until it is settled.
        let mut alone = cx.findings();
        alone.push(finding.clone());
        let outcome: Outcome = Outcome::from(alone);
        if !outcome.verdict.proceeds() {
            return Ok(outcome);
        }
    }

    let bank = Bank::of(&statement, chosen, account, config, &at_bank)?;
    let refs = books::refs(&snapshot);
    let invoices = books::invoices(&snapshot);
    let known = HashSet::from_iter(invoices.keys().map(String::as_str));
    let book_lines = books::lines(&snapshot, account, &refs, &known, bank.period, &in_books);
    let bank_lines = bank.lines(account, &book_lines, &known, &at_bank);
    let lines = [bank_lines.as_slice(), book_lines.as_slice()];
    let Period { from, to } = bank.period;
    // A month with no movement still proves its balance, if the statement is of that month.
    let closes_in_period = statement
        .balances
        .iter()
        .any(|balance| balance.date.is_some_and(|date| bank.period.holds(date)));
    let is_stated = statement
        .periods
        .iter()
        .any(|stated| stated.from <= to && from <= stated.to);
    if !closes_in_period && !is_stated && !bank_lines.iter().any(|line| line.is_in_period) {
        return Err(GateError::Input(format!(
            "{at_bank} holds no line and no balance from {from} to {to}"
        )));
    }

    let days = i64::from(config.days);
    let mut matching = Matching::new(&bank_lines, &book_lines);
    let manual_lines = matching.apply_manual(manual);
    matching.run(days, cx)?;
    let others = snapshot
        .bank_accounts
        .iter()
        .filter(|other| other.id != account.id);
    let own_ibans = Vec::from_iter(
        others
            .filter_map(|other| other.iban.as_deref())
            .filter(|iban| !key(iban).is_empty()),
    );
    let legs = [
        Legs::at_bank(&bank),
        Legs::in_books(&snapshot, account, &refs),
    ];
    explain(&mut matching, lines, legs, &own_ibans, config);
    let balances = balances::prove(&bank, account, lines, &mut matching, days);
    matching.mark_unmatched();

    let mut findings = cx.findings();
    if let Some(finding) = incomplete {
        findings.push(finding);
    }
    let mut matches = Vec::from_iter(
        matching
            .matches()
            .iter()
            .filter(|found| found.is_in_period()),
    );
    matches.sort_by_key(|found| (found.kind, found.lines.first().map(|line| line.order())));
    wording::of_balances(&balances, &account.id, &at_bank, lang, &mut findings);
    for unused in &statement.unused_balances {
        findings.push(wording::of_unused(unused, &at_bank, lang));
    }
    // If the balances agree, every earlier book line had cleared.
    let may_be_outstanding = balances.bank.is_none() || !balances.gap.is_zero();
    let earlier = matching
        .free()
        .into_iter()
        .filter(|line| line.side == Side::Books && line.date < from);
    wording::of_matches(
        &matches,
        earlier.filter(|_| may_be_outstanding),
        lang,
        &mut findings,
    );
    wording::of_other_invoices(&matches, &invoices, lang, &mut findings);
    for lines in &manual_lines {
        if let Some(finding) = wording::of_manual_match(lines, lang) {
            findings.push(finding);
        }
    }
    snapshot::report_warnings(
        &snapshot,
        &input.snapshot,
        &rules::PARTIAL_SNAPSHOT,
        lang,
        &mut findings,
    );

    let period = say!(lang, "{from} to {to}", "du {from} au {to}");
    if statement.is_day_order_guessed {
        let message = say!(
            lang,
            "the period was read as {period}",
            "la période retenue va {period}"
        );
        findings.push(
            Finding::worded(&rules::DAY_ORDER, message, lang)
                .at(at_bank)
                .identified_by(format!("{from} {to}")),
        );
    }

    let outcome = Days { from, to }
        .add_to(Outcome::from(findings))
        .summary("pending", bank.pending)
        .highlight(say!(lang, "Account", "Compte"), books::name(account))
        .highlight(say!(lang, "Period", "Période"), period);
    Ok(with_figures(
        outcome,
        &account.id,
        &matches,
        &balances,
        lang,
    ))
}

fn cleared(matches: &[&Match<'_>]) -> Cleared {
    let in_statement = |line: &Line| StatementLine {
        file: line.place.artifact.clone().unwrap_or_default(),
        line: line.place.line,
        date: line.date,
        amount: line.amount.to_string(),
    };
    let mut cleared = Vec::new();
    for found in matches.iter().filter(|found| !found.kind.is_unmatched()) {
        let (bank, books): (Vec<&Line>, Vec<&Line>) =
            found.lines.iter().partition(|line| line.side == Side::Bank);
        if !books.is_empty() && cleared.len() < MOST_CLEARED {
            let pointers = books.iter().filter_map(|line| line.place.pointer.clone());
            cleared.push(ClearedLines {
                books: pointers.collect(),
                bank: bank.into_iter().map(in_statement).collect(),
            });
        }
    }
    Cleared { cleared }
}

fn with_figures(
    outcome: Outcome,
    account: &str,
    matches: &[&Match<'_>],
    balances: &Balances,
    lang: Lang,
) -> Outcome {
    let count = |kinds: &[MatchKind]| {
        matches
            .iter()
            .filter(|found| kinds.contains(&found.kind))
            .count()
    };
    let lines = |side| {
        matches
            .iter()
            .flat_map(|found| &found.lines)
            .filter(|line| line.side == side && line.is_in_period)
            .count()
    };
    let ends = |[opening, closing]: &[gate_values::Amount; 2]| summaries::Balances {
        opening: opening.to_string(),
        closing: closing.to_string(),
    };
    let unexplained = count(&[MatchKind::BankOnly, MatchKind::BooksOnly]);
    let reconciled = Reconciled {
        account: account.to_owned(),
        unexplained,
        bank_balance: balances.bank.as_ref().map(ends),
        book_balance: ends(&balances.books),
    };
    reconciled
        .add_to(cleared(matches).add_to(outcome))
        .summary("bankLines", lines(Side::Bank))
        .summary("bookLines", lines(Side::Books))
        .summary(
            "matches",
            count(&[
                MatchKind::Manual,
                MatchKind::Id,
                MatchKind::Ref,
                MatchKind::AmountAndDate,
                MatchKind::Grouped,
                MatchKind::Split,
            ]),
        )
        .summary(
            "explained",
            count(&[
                MatchKind::OwnTransfer,
                MatchKind::Fee,
                MatchKind::ClearedEarlier,
            ]),
        )
        .highlight(
            say!(lang, "Unexplained lines", "Lignes inexpliquées"),
            lang.number(unexplained),
        )
        .table(tables::overview(matches, balances, lang))
        .table(tables::lines(matches, lang))
}
