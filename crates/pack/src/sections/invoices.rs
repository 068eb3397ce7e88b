//! The month's invoices, each with its document, its payments and its gaps.

use gate_core::{Lang, Text, say};
use gate_dolibarr::{InvoiceKind, Side};
use gate_values::Date;

use super::{Contents, bank, journal};
use crate::{
    gaps,
    invoices::{Basis, LinkedInvoice, LinkedPayment, Source, is_movement},
    page::{Cell, PageSection, Span, Style::*, Table},
};

const PAGE_COLUMNS: [Text; 9] = [
    Text::new("Invoice", "Facture"),
    Text::new("Date", "Date"),
    Text::new("Party", "Tiers"),
    Text::new("Net", "HT"),
    Text::new("VAT", "TVA"),
    Text::new("Total", "TTC"),
    Text::new("Document", "Pièce"),
    Text::new("Payment and bank", "Règlement et banque"),
    Text::new("Gaps", "Lacunes"),
];
const SHEET_COLUMNS: [Text; 11] = [
    Text::new("Ledger", "Journal"),
    Text::new("Invoice", "Facture"),
    Text::new("Supplier's number", "Numéro du fournisseur"),
    Text::new("Date", "Date"),
    Text::new("Party", "Tiers"),
    Text::new("Net", "HT"),
    Text::new("VAT", "TVA"),
    Text::new("Total", "TTC"),
    Text::new("Left to settle", "Reste à régler"),
    Text::new("Document", "Pièce"),
    Text::new("Gaps", "Lacunes"),
];
const PAYMENT_COLUMNS: [Text; 8] = [
    Text::new("Invoice", "Facture"),
    Text::new("Payment", "Règlement"),
    Text::new("Date", "Date"),
    Text::new("Amount", "Montant"),
    Text::new("Method", "Mode"),
    Text::new("Number", "Numéro"),
    Text::new("Bank line", "Écriture de banque"),
    Text::new("Reconciliation", "Rapprochement"),
];

pub(super) fn title(side: Side, lang: Lang) -> String {
    match side {
        Side::Customer => say!(lang, "Customer invoices", "Factures clients"),
        Side::Supplier => say!(lang, "Supplier invoices", "Factures fournisseurs"),
    }
}

pub(super) fn section(pack: &Contents<'_>) -> PageSection {
    let lang = pack.lang;
    let heading = say!(lang, "Invoices and payments", "Factures et règlements");
    let mut section = PageSection::new("invoices", heading);
    section.paragraph(Quiet.of(say!(
        lang,
        "The invoices and credit notes that are dated in the month or were paid in it, in the \
         currency of the books.",
        "Les factures et avoirs datés du mois ou réglés dans le mois, dans la monnaie des \
         comptes."
    )));
    for side in [Side::Customer, Side::Supplier] {
        let rows = pack
            .invoices
            .iter()
            .filter(|linked| linked.invoice.side == side)
            .map(|linked| page_row(linked, pack));
        section.titled_table(title(side, lang), Table::new(PAGE_COLUMNS, lang, rows));
    }
    section.if_no_table(match pack.books {
        Some(_) => say!(
            lang,
            "The snapshot holds no invoice of this month.",
            "L'instantané ne contient aucune facture de ce mois."
        ),
        None => say!(
            lang,
            "With no snapshot, no invoice can be listed.",
            "Faute d'instantané, aucune facture ne peut être listée."
        ),
    });
    section
}

fn page_row(linked: &LinkedInvoice<'_>, pack: &Contents<'_>) -> [Cell; 9] {
    let lang = pack.lang;
    let invoice = linked.invoice;

    let mut names = Cell::from(pack.masked(Short, &invoice.reference));
    if let Some(printed) = &invoice.supplier_reference {
        names.push(pack.masked(Quiet, printed));
    }
    if let Some(kind) = unusual_kind(invoice.kind) {
        names.push(Quiet.of(kind.get(lang)));
    }

    let mut vat = Cell::from(Number.of(&invoice.vat));
    if invoice.is_reverse_charged {
        vat.push(Quiet.of(say!(lang, "reverse charge", "autoliquidation")));
    }

    let mut total = Cell::from(Number.of(&invoice.total));
    // Dolibarr gives a supplier's credit note two totals in one currency, of opposite signs.
    if let Some(foreign) = &invoice.foreign
        && foreign.total.abs() != invoice.total.abs()
    {
        let billed = format!("{} {}", lang.number(&foreign.total), foreign.currency);
        total.push(pack.masked(Quiet, &billed));
    }

    let mut gaps = gap_messages(linked, pack);
    if gaps.0.is_empty() {
        gaps.push(Good.of(say!(lang, "none", "aucune")));
    }
    let sources = linked
        .sources
        .iter()
        .flat_map(|source| source_lines(source, pack));
    [
        names,
        day(invoice.date, lang),
        pack.masked(Plain, linked.party).into(),
        Number.of(&invoice.net).into(),
        vat,
        total,
        sources.collect(),
        settlement(linked, pack),
        gaps,
    ]
}

pub(super) fn sheet(pack: &Contents<'_>) -> Table {
    let rows = pack.invoices.iter().map(|linked| sheet_row(linked, pack));
    Table::new(SHEET_COLUMNS, pack.lang, rows)
}

fn sheet_row(linked: &LinkedInvoice<'_>, pack: &Contents<'_>) -> [Cell; 11] {
    let invoice = linked.invoice;
    let paths = linked.sources.iter().filter_map(Source::path);
    [
        Plain.of(title(invoice.side, pack.lang)).into(),
        pack.masked(Plain, &invoice.reference).into(),
        optional(invoice.supplier_reference.as_deref(), pack),
        day(invoice.date, pack.lang),
        pack.masked(Plain, linked.party).into(),
        Number.of(&invoice.net).into(),
        Number.of(&invoice.vat).into(),
        Number.of(&invoice.total).into(),
        Number.of(linked.balance()).into(),
        paths.map(|path| Plain.of(path)).collect(),
        gap_messages(linked, pack),
    ]
}

pub(super) fn payments_sheet(pack: &Contents<'_>) -> Table {
    let mut rows = Vec::new();
    for linked in &pack.invoices {
        for paid in &linked.payments {
            let payment = paid.payment;
            rows.push([
                pack.masked(Plain, &linked.invoice.reference).into(),
                optional(payment.reference.as_deref(), pack),
                day(payment.date, pack.lang),
                Number.of(&payment.amount).into(),
                optional(payment.mode.as_deref(), pack),
                optional(payment.num.as_deref(), pack),
                optional(paid.line.map(|line| line.id.as_str()), pack),
                bank_status(paid, pack),
            ]);
        }
    }
    Table::new(PAYMENT_COLUMNS, pack.lang, rows)
}

fn optional(text: Option<&str>, pack: &Contents<'_>) -> Cell {
    pack.masked(Plain, text.unwrap_or_default()).into()
}

fn day(day: Option<Date>, lang: Lang) -> Cell {
    Cell::from_iter(day.map(|day| Short.of(lang.date(day))))
}

fn unusual_kind(kind: InvoiceKind) -> Option<Text> {
    match kind {
        InvoiceKind::CreditNote => Some(Text::new("credit note", "avoir")),
        InvoiceKind::Deposit => Some(Text::new("deposit", "acompte")),
        InvoiceKind::Proforma => Some(Text::english("proforma")),
        InvoiceKind::Replacement => Some(Text::new("replacement", "remplacement")),
        InvoiceKind::Situation => Some(Text::new("progress invoice", "situation")),
        _ => None,
    }
}

fn gap_messages(linked: &LinkedInvoice<'_>, pack: &Contents<'_>) -> Cell {
    let gaps = gaps::of_invoice(linked, pack);
    gaps.iter()
        .map(|gap| pack.masked(Warning, &gap.message))
        .collect()
}

/// A document's name, and why it is taken for the invoice's.
fn source_lines(source: &Source<'_>, pack: &Contents<'_>) -> [Span; 2] {
    let lang = pack.lang;
    match source {
        Source::Found(copy, basis) => {
            [pack.file(&copy.name, copy.digest), basis_line(*basis, lang)]
        }
        Source::Listed(name) | Source::Differs(name) => [
            pack.masked(Plain, name),
            Quiet.of(say!(lang, "in Dolibarr only", "dans Dolibarr seulement")),
        ],
    }
}

fn basis_line(basis: Basis<'_>, lang: Lang) -> Span {
    match basis {
        Basis::Confirmed(check) => {
            let text = say!(
                lang,
                "number and total found in it",
                "numéro et total retrouvés"
            );
            Good.of(text).linked_to(journal::link(check.entry))
        }
        Basis::Unconfirmed(check) => {
            let text = say!(lang, "not confirmed", "non confirmée");
            Warning.of(text).linked_to(journal::link(check.entry))
        }
        Basis::Attached => Quiet.of(say!(lang, "attached in Dolibarr", "jointe dans Dolibarr")),
        Basis::Named => Quiet.of(say!(
            lang,
            "linked by its name only",
            "reliée par son seul nom"
        )),
    }
}

/// What was deducted from an invoice and paid against it, where a credit note or a deposit went,
/// and what is not due yet.
fn settlement(linked: &LinkedInvoice<'_>, pack: &Contents<'_>) -> Cell {
    let lang = pack.lang;
    let mut cell = Cell::default();
    for deduction in &linked.deductions {
        let amount = lang.number(&deduction.amount);
        let text = match deduction.source {
            Some(source) => {
                let kind = unusual_kind(source.kind).unwrap_or(Text::new("credit", "crédit"));
                let name = format!("{} {}", kind.get(lang), source.reference);
                say!(
                    lang,
                    "{amount} deducted in its total: {name}",
                    "{amount} déduits dans son total\u{a0}: {name}"
                )
            }
            None => say!(
                lang,
                "{amount} deducted, from a source that the snapshot does not name",
                "{amount} déduits, d'une origine que l'instantané ne précise pas"
            ),
        };
        cell.push(pack.masked(Plain, &text));
    }
    for paid in &linked.payments {
        cell.extend(payment_lines(paid, pack));
        cell.extend(bank_status(paid, pack).0);
    }
    for credit in &linked.applied {
        let amount = lang.number(&credit.amount);
        let other = &credit.invoice.reference;
        let text = say!(
            lang,
            "{amount} applied to {other}",
            "{amount} imputés sur {other}"
        );
        cell.push(pack.masked(Plain, &text));
    }
    if let Some(day) = linked.due_after(pack.period.month) {
        let left = lang.number(linked.balance().abs());
        let day = lang.date(day);
        cell.push(Plain.of(say!(
            lang,
            "{left} not due until {day}",
            "{left} à échoir le {day}"
        )));
    }
    cell
}

/// How much was paid and when, what identifies the payment, and its line in the books' account.
fn payment_lines(paid: &LinkedPayment<'_>, pack: &Contents<'_>) -> Vec<Span> {
    let lang = pack.lang;
    let payment = paid.payment;
    let mut amount = lang.number(&payment.amount);
    if let Some(day) = payment.date {
        amount += &say!(lang, " on {}", " le {}", lang.date(day));
    }

    let names = [&payment.reference, &payment.mode, &payment.num];
    let names: Vec<&str> = names.into_iter().flatten().map(String::as_str).collect();
    let mut lines = vec![Short.of(amount), pack.masked(Quiet, &names.join(", "))];
    if let Some(line) = paid.line {
        let text = say!(lang, "bank line {}", "écriture de banque {}", line.id);
        let mut span = pack.masked(Quiet, &text);
        if pack.period.month.holds(line.date) && is_movement(line) {
            span = span.linked_to(format!("#{}", bank::anchor(line)));
        }
        lines.push(span);
    }
    lines
}

fn bank_status(paid: &LinkedPayment<'_>, pack: &Contents<'_>) -> Cell {
    if paid.payment.is_cash {
        return bank::status(paid.status, pack);
    }
    let text = say!(
        pack.lang,
        "credit note or deposit applied",
        "avoir ou acompte imputé"
    );
    Quiet.of(text).into()
}
