//! Faults as findings.

use gate_core::{Finding, Lang, Location, say};
use gate_dolibarr::Invoice;

use super::{rules, series::Fault};

pub(super) fn finding(fault: &Fault<'_>, artifact: &str, lang: Lang) -> Finding {
    // `detail` tells the finding from others of its rule on the same ref.
    let (rule, invoice, detail) = match *fault {
        Fault::Missing {
            from,
            next,
            is_start,
            ..
        } => {
            let rule = if is_start {
                &rules::LATE_START
            } else {
                &rules::GAP
            };
            (rule, next, from.to_string())
        }
        Fault::Duplicate { first, second } => {
            let detail = format!("{}\0{}", with_id(first), with_id(second));
            (&rules::DUPLICATE, second, detail)
        }
        Fault::Backdated { invoice, .. } => (&rules::BACKDATED, invoice, iso_date(invoice)),
        Fault::OtherMonth(invoice) => (&rules::OTHER_MONTH, invoice, iso_date(invoice)),
        Fault::Reopened(invoice) => (&rules::REOPENED, invoice, invoice.id.clone()),
        Fault::OutsideMask(invoice) => (&rules::OUTSIDE_MASK, invoice, invoice.id.clone()),
        Fault::NotChecked(invoice, _) => (&rules::NOT_CHECKED, invoice, String::new()),
    };
    Finding::worded(rule, message(fault, &invoice.reference, lang), lang)
        .at(Location::new(artifact).pointer(format!("{}/ref", invoice.pointer)))
        .identified_by(format!(
            "{:?}\0{}\0{detail}",
            invoice.side, invoice.reference
        ))
}

/// `this` is the ref of the invoice that the finding is placed on.
fn message(fault: &Fault<'_>, this: &str, lang: Lang) -> String {
    let date = |invoice: &Invoice| invoice.date.map(|date| lang.date(date)).unwrap_or_default();
    match *fault {
        Fault::Missing {
            series, from, to, ..
        } => {
            let name = &series.name;
            if from == to {
                say!(
                    lang,
                    "{name}: number {from} is missing before {this}",
                    "{name} : le numéro {from} manque avant {this}"
                )
            } else {
                say!(
                    lang,
                    "{name}: numbers {from} to {to} are missing before {this}",
                    "{name} : les numéros {from} à {to} manquent avant {this}"
                )
            }
        }
        Fault::Duplicate { first, second } => {
            let [first, second] = [first, second].map(with_id);
            say!(
                lang,
                "{second} has the same number as {first}",
                "{second} a le même numéro que {first}"
            )
        }
        Fault::Backdated { previous, invoice } => {
            let day = date(invoice);
            let that = &previous.reference;
            let its_day = date(previous);
            say!(
                lang,
                "{this} is dated {day}, and follows {that} of {its_day}",
                "{this} est datée du {day}, et suit {that} du {its_day}"
            )
        }
        Fault::OtherMonth(invoice) => {
            let day = date(invoice);
            say!(
                lang,
                "{this} is dated {day}, outside the month in its ref",
                "{this} est datée du {day}, hors du mois de sa référence"
            )
        }
        Fault::Reopened(_) => say!(
            lang,
            "{this} has a number, and is a draft",
            "{this} porte un numéro, et est en brouillon"
        ),
        Fault::OutsideMask(_) => say!(
            lang,
            "{this} fits no numbering mask",
            "{this} ne suit aucun masque de numérotation"
        ),
        Fault::NotChecked(_, count) => say!(
            lang,
            "supplier refs such as {this} fit no mask; not checked: {count}",
            "les références fournisseurs telles que {this} ne suivent aucun masque ; non \
             contrôlées : {count}"
        ),
    }
}

fn with_id(invoice: &Invoice) -> String {
    format!("{} (id {})", invoice.reference, invoice.id)
}

fn iso_date(invoice: &Invoice) -> String {
    invoice
        .date
        .map(|date| date.to_string())
        .unwrap_or_default()
}
