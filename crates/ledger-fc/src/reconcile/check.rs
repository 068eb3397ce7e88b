//! One check, from the two files to the outcome.

use std::collections::HashSet;

use gate_bank::Statement;
use gate_core::{Artifact, Context, Finding, GateError, Lang, Outcome, say};
use gate_events::summaries::{self, Days, Reconciled, SummaryPart};
use gate_values::text::{self, NotText};

use super::{
    ReconcileConfig, ReconcileInput,
    balances::{self, Balances},
    bank::Bank,
    books,
    explain::{Legs, explain},
    keys::key,
    line::{Period, Side},
    manual::ManualMatch,
    matching::{Match, MatchKind, Matching},
    rules, tables, wording,
};
use crate::snapshot;

const FORMATS: &str = "CAMT, OFX, MT940, CFONB 120, Qonto or Wise JSON, or CSV or xlsx under a \
                       header such as Date;Libellé;Montant";
const MOST_BANK_BYTES: u64 = 64 << 20;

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

    let at_bank = input.bank.location();
    let in_books = input.snapshot.location();
    let statement = read_statement(&input.bank)?;
    let snapshot = snapshot::read(&input.snapshot)?;

    let account = books::account(&snapshot, config.account.as_deref(), &statement)?;
    let bank = Bank::of(&statement, account, config, &at_bank)?;
    let refs = books::refs(&snapshot);
    let invoices = books::invoices(&snapshot);
    let known = HashSet::from_iter(invoices.keys().map(String::as_str));
    let book_lines = books::lines(account, &refs, &known, bank.period, &in_books);
    let bank_lines = bank.lines(account, &book_lines, &known, &at_bank);
    let lines = [bank_lines.as_slice(), book_lines.as_slice()];
    let Period { from, to } = bank.period;
    // A month with no movement still proves its balance, if the statement is of that month.
    let closes_in_period = statement
        .balances
        .iter()
        .any(|balance| balance.date.is_some_and(|date| bank.period.holds(date)));
    if !closes_in_period && !bank_lines.iter().any(|line| line.is_in_period) {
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

    let lang = cx.scope().lang;
    let mut findings = cx.findings();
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

fn read_statement(artifact: &Artifact) -> Result<Statement, GateError> {
    let place = artifact.location();
    let bytes = artifact.read(MOST_BANK_BYTES)?;
    if let Some(result) = gate_bank::read(&bytes) {
        return result.map_err(|error| GateError::Input(format!("{place}: {error}")));
    }

    let mut why = format!("{place} is not a bank statement in a known format: {FORMATS}");
    // A stray byte in the header may be what hides the format.
    if let Err(error @ NotText::Invalid { .. }) = text::decode(&bytes) {
        why += &format!("; {error}");
    }
    Err(GateError::Input(why))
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
        .add_to(outcome)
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
