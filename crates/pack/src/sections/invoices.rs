use gate_core::{Lang, say};
use gate_dolibarr::{InvoiceKind, Side};
use gate_values::Date;

use super::{Contents, journal};
use crate::{
    gaps,
    invoices::{Clearing, Paid, Proof, Source, Trail},
    page::{Cell, Section, Span, Style::*, Table},
};

pub(super) fn title(side: Side, lang: Lang) -> &'static str {
    match side {
        Side::Customer => lang.pick("Customer invoices", "Factures clients"),
        Side::Supplier => lang.pick("Supplier invoices", "Factures fournisseurs"),
    }
}

pub(super) fn section(pack: &Contents<'_>) -> Section {
    let lang = pack.lang;
    let mut section = Section::new(
        "invoices",
        lang.pick("Invoices and payments", "Factures et règlements"),
    );
    section.text(Quiet.of(lang.pick(
        "The invoices and credit notes that are dated in the month or were paid in it, in the currency of the books.",
        "Les factures et avoirs datés du mois ou réglés dans le mois, dans la monnaie des comptes.",
    )));
    let head = lang.pick(
        "Invoice|Date|Party|Net|VAT|Total|Document|Payment and bank|Gaps",
        "Facture|Date|Tiers|HT|TVA|TTC|Pièce|Règlement et banque|Lacunes",
    );
    for side in [Side::Customer, Side::Supplier] {
        let row = |trail: &Trail<'_>| {
            let invoice = trail.invoice;
            let printed = pack.foreign(
                Quiet,
                invoice.supplier_reference.as_deref().unwrap_or_default(),
            );
            let foreign = invoice
                .foreign
                .iter()
                .map(|it| format!("{} {}", lang.number(&it.total), it.currency));
            let applied = trail.applied.iter().map(|(other, payment)| {
                let (amount, other) = (lang.number(&payment.amount), &other.reference);
                pack.foreign(
                    Plain,
                    &say!(
                        lang,
                        "{amount} applied to {other}",
                        "{amount} imputés sur {other}"
                    ),
                )
            });
            [
                Cell::from_iter([
                    pack.foreign(Short, &invoice.reference),
                    printed,
                    Quiet.of(kind(invoice.kind, lang)),
                ]),
                day(invoice.date, pack),
                pack.foreign(Plain, trail.party).into(),
                Number.of(&invoice.net).into(),
                Number.of(&invoice.vat).into(),
                [Number.of(&invoice.total)]
                    .into_iter()
                    .chain(foreign.map(|it| pack.foreign(Quiet, &it)))
                    .collect(),
                trail
                    .sources
                    .iter()
                    .flat_map(|found| source(found, pack))
                    .collect(),
                trail
                    .payments
                    .iter()
                    .flat_map(|paid| payment(paid, pack))
                    .chain(applied)
                    .collect(),
                lacks(trail, pack).unwrap_or_else(|| Good.of(lang.pick("none", "aucune")).into()),
            ]
        };
        section.table(
            title(side, lang),
            Table::new(
                head,
                pack.trails
                    .iter()
                    .filter(|it| it.invoice.side == side)
                    .map(row),
            ),
        );
    }
    section.or_else(match pack.books {
        Some(_) => lang.pick(
            "The snapshot holds no invoice of this month.",
            "L'instantané ne contient aucune facture de ce mois.",
        ),
        None => lang.pick(
            "With no snapshot, no invoice can be listed.",
            "Faute d'instantané, aucune facture ne peut être listée.",
        ),
    })
}

pub(super) fn sheet(pack: &Contents<'_>) -> Table {
    let row = |trail: &Trail<'_>| {
        let invoice = trail.invoice;
        let paths = trail.sources.iter().filter_map(|source| match source {
            Source::Found(copy, _) => copy.path().map(|path| Plain.of(path)),
            _ => None,
        });
        [
            Plain.of(title(invoice.side, pack.lang)).into(),
            pack.foreign(Plain, &invoice.reference).into(),
            pack.foreign(
                Plain,
                invoice.supplier_reference.as_deref().unwrap_or_default(),
            )
            .into(),
            day(invoice.date, pack),
            pack.foreign(Plain, trail.party).into(),
            Number.of(&invoice.net).into(),
            Number.of(&invoice.vat).into(),
            Number.of(&invoice.total).into(),
            Number.of(trail.balance()).into(),
            paths.collect(),
            lacks(trail, pack).unwrap_or_default(),
        ]
    };
    let head = pack.lang.pick(
        "Ledger|Invoice|Supplier's number|Date|Party|Net|VAT|Total|Left to settle|Document|Gaps",
        "Journal|Facture|Numéro du fournisseur|Date|Tiers|HT|TVA|TTC|Reste à régler|Pièce|Lacunes",
    );
    Table::new(head, pack.trails.iter().map(row))
}

pub(super) fn payments_sheet(pack: &Contents<'_>) -> Table {
    let text = |text: &Option<String>| {
        pack.foreign(Plain, text.as_deref().unwrap_or_default())
            .into()
    };
    let row = |(trail, paid): (&Trail<'_>, &Paid<'_>)| {
        [
            pack.foreign(Plain, &trail.invoice.reference).into(),
            text(&paid.payment.reference),
            day(paid.payment.date, pack),
            Number.of(&paid.payment.amount).into(),
            text(&paid.payment.mode),
            text(&paid.payment.num),
            text(&paid.line.map(|line| line.id.clone())),
            clearing(paid, pack).into_iter().collect(),
        ]
    };
    let head = pack.lang.pick(
        "Invoice|Payment|Date|Amount|Method|Number|Bank line|Reconciliation",
        "Facture|Règlement|Date|Montant|Mode|Numéro|Écriture de banque|Rapprochement",
    );
    Table::new(
        head,
        pack.trails
            .iter()
            .flat_map(|it| it.payments.iter().map(move |paid| (it, paid)))
            .map(row),
    )
}

fn day(day: Option<Date>, pack: &Contents<'_>) -> Cell {
    day.map(|day| Short.of(pack.day(day))).into_iter().collect()
}

fn kind(kind: InvoiceKind, lang: Lang) -> &'static str {
    match kind {
        InvoiceKind::CreditNote => lang.pick("credit note", "avoir"),
        InvoiceKind::Deposit => lang.pick("deposit", "acompte"),
        InvoiceKind::Proforma => "proforma",
        InvoiceKind::Replacement => lang.pick("replacement", "remplacement"),
        InvoiceKind::Situation => lang.pick("progress invoice", "situation"),
        _ => "",
    }
}

fn lacks(trail: &Trail<'_>, pack: &Contents<'_>) -> Option<Cell> {
    let lacks = gaps::of_invoice(trail, pack);
    (!lacks.is_empty()).then(|| {
        lacks
            .iter()
            .map(|(_, message)| pack.foreign(Warning, message))
            .collect()
    })
}

fn source(source: &Source<'_>, pack: &Contents<'_>) -> [Span; 2] {
    let lang = pack.lang;
    let (copy, proof) = match source {
        Source::Found(copy, proof) => (copy, proof),
        Source::Listed(name) | Source::Differs(name) => {
            return [
                pack.foreign(Plain, name),
                Quiet.of(lang.pick("in Dolibarr only", "dans Dolibarr seulement")),
            ];
        }
    };
    let proof = match proof {
        Proof::Checked(check, true) => Good
            .of(lang.pick("number and total found in it", "numéro et total retrouvés"))
            .to(journal::link(check)),
        Proof::Checked(check, false) => Warning
            .of(lang.pick("not confirmed", "non confirmée"))
            .to(journal::link(check)),
        Proof::Attached => Quiet.of(lang.pick("attached in Dolibarr", "jointe dans Dolibarr")),
        Proof::Named => Quiet.of(lang.pick("linked by its name only", "reliée par son seul nom")),
    };
    [pack.file(&copy.name, copy.digest), proof]
}

fn payment(paid: &Paid<'_>, pack: &Contents<'_>) -> Vec<Span> {
    let (lang, payment) = (pack.lang, paid.payment);
    let day = payment
        .date
        .map(|day| pack.day(day))
        .map(|day| say!(lang, " on {day}", " le {day}"));
    let bank = paid
        .line
        .map(|line| &line.id)
        .map(|id| say!(lang, "bank line {id}", "écriture de banque {id}"));
    let names = [&payment.reference, &payment.mode, &payment.num, &bank];
    let names = Vec::from_iter(names.into_iter().flatten().map(String::as_str)).join(", ");
    let head = [
        Short.of(lang.number(&payment.amount) + &day.unwrap_or_default()),
        pack.foreign(Quiet, &names),
    ];
    head.into_iter().chain(clearing(paid, pack)).collect()
}

fn clearing(paid: &Paid<'_>, pack: &Contents<'_>) -> Option<Span> {
    let lang = pack.lang;
    match &paid.clearing {
        _ if !paid.payment.is_cash => {
            Some(Quiet.of(lang.pick("credit note or deposit applied", "avoir ou acompte imputé")))
        }
        Clearing::Reconciled(check) => {
            let statement = check
                .input("bank")
                .map(|file| pack.file(&file.name, file.digest))?;
            let name = &statement.text;
            Some(Span {
                text: say!(lang, "reconciled with {name}", "rapproché avec {name}"),
                style: Good,
                ..statement
            })
        }
        Clearing::Absent(check, reason) => {
            let reason = reason
                .as_ref()
                .map(|reason| format!(" ({reason})"))
                .unwrap_or_default();
            Some(
                Warning
                    .of(say!(
                        lang,
                        "not on the statement{reason}",
                        "absent du relevé{reason}"
                    ))
                    .to(journal::link(check)),
            )
        }
        Clearing::Unchecked => None,
    }
}
