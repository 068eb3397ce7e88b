//! Faults as findings.

use gate_core::{Finding, Lang, Location};
use gate_dolibarr::Invoice;

use super::{rules, series::Fault};

pub(super) fn finding(fault: &Fault<'_>, artifact: &str, lang: Lang) -> Finding {
    let date = |invoice: &Invoice| {
        invoice
            .date
            .map(|date| date.strftime(lang.pick("%Y-%m-%d", "%d/%m/%Y")).to_string())
            .unwrap_or_default()
    };
    let (rule, invoice, identity, message) = match *fault {
        Fault::Missing {
            series,
            from,
            to,
            next,
            is_start,
        } => {
            let (name, next_ref) = (&series.name, &next.reference);
            let message = match (lang, from == to) {
                (Lang::Fr, true) => format!("{name} : le numéro {from} manque avant {next_ref}"),
                (Lang::Fr, false) => {
                    format!("{name} : les numéros {from} à {to} manquent avant {next_ref}")
                }
                (_, true) => format!("{name}: number {from} is missing before {next_ref}"),
                (_, false) => {
                    format!("{name}: numbers {from} to {to} are missing before {next_ref}")
                }
            };
            (
                if is_start {
                    &rules::LATE_START
                } else {
                    &rules::GAP
                },
                next,
                from.to_string(),
                message,
            )
        }
        Fault::Duplicate { first, second } => {
            let [one, other] =
                [first, second].map(|invoice| format!("{} (id {})", invoice.reference, invoice.id));
            let message = lang.pick(
                format!("{other} has the same number as {one}"),
                format!("{other} a le même numéro que {one}"),
            );
            (
                &rules::DUPLICATE,
                second,
                format!("{one}\0{other}"),
                message,
            )
        }
        Fault::Backdated { previous, invoice } => {
            let (this, day, that, its_day) = (
                &invoice.reference,
                date(invoice),
                &previous.reference,
                date(previous),
            );
            let message = lang.pick(
                format!("{this} is dated {day}, and follows {that} of {its_day}"),
                format!("{this} est datée du {day}, et suit {that} du {its_day}"),
            );
            (&rules::BACKDATED, invoice, iso_date(invoice), message)
        }
        Fault::OtherMonth(invoice) => {
            let (this, day) = (&invoice.reference, date(invoice));
            let message = lang.pick(
                format!("{this} is dated {day}, outside the month in its ref"),
                format!("{this} est datée du {day}, hors du mois de sa référence"),
            );
            (&rules::OTHER_MONTH, invoice, iso_date(invoice), message)
        }
        Fault::Reopened(invoice) => {
            let says = lang.pick(
                "has a number, and is a draft",
                "porte un numéro, et est en brouillon",
            );
            (
                &rules::REOPENED,
                invoice,
                invoice.id.clone(),
                format!("{} {says}", invoice.reference),
            )
        }
        Fault::OutsideMask(invoice) => {
            let says = lang.pick(
                "fits no numbering mask",
                "ne suit aucun masque de numérotation",
            );
            (
                &rules::OUTSIDE_MASK,
                invoice,
                invoice.id.clone(),
                format!("{} {says}", invoice.reference),
            )
        }
        Fault::NotChecked(invoice, count) => {
            let this = &invoice.reference;
            let message = lang.pick(
                format!("supplier refs such as {this} fit no mask; not checked: {count}"),
                format!(
                    "les références fournisseurs telles que {this} ne suivent aucun masque ; non contrôlées : {count}"
                ),
            );
            (&rules::NOT_CHECKED, invoice, String::new(), message)
        }
    };
    Finding::worded(rule, message, lang)
        .at(Location::new(artifact).pointer(format!("{}/ref", invoice.pointer)))
        .identified_by(format!(
            "{:?}\0{}\0{identity}",
            invoice.side, invoice.reference
        ))
}

fn iso_date(invoice: &Invoice) -> String {
    invoice
        .date
        .map(|date| date.to_string())
        .unwrap_or_default()
}
