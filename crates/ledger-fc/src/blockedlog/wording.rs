//! Faults as findings.

use gate_core::{Finding, Lang, Location, Rule, say};
use gate_dolibarr::{
    Invoice,
    blockedlog::{Checksum, Row},
};

use super::{faults::Fault, rules};

/// `export` and `snapshot` are the artifacts' names.
pub(super) fn finding(fault: &Fault<'_>, export: &str, snapshot: &str, lang: Lang) -> Finding {
    Finding::worded(rule(fault), message(fault, lang), lang)
        .at(location(fault, export, snapshot))
        .identified_by(identity(fault))
}

fn rule(fault: &Fault<'_>) -> &'static Rule {
    match fault {
        Fault::Signature { .. } => &rules::SIGNATURE,
        Fault::Truncated { .. } => &rules::TRUNCATED,
        Fault::Checksum { .. } => &rules::CHECKSUM,
        Fault::Revalidated { .. } => &rules::REVALIDATED,
        Fault::Unlogged(_) => &rules::UNLOGGED,
        Fault::OtherAmount { .. } => &rules::OTHER_AMOUNT,
        Fault::OtherDate { .. } => &rules::OTHER_DATE,
        Fault::Vanished { .. } => &rules::VANISHED,
        Fault::NotVerified(_) => &rules::NOT_VERIFIED,
    }
}

fn location(fault: &Fault<'_>, export_name: &str, snapshot_name: &str) -> Location {
    let field = |invoice: &Invoice, key: &str| {
        Location::new(snapshot_name).pointer(format!("{}/{key}", invoice.pointer))
    };
    match *fault {
        Fault::Signature { row, .. }
        | Fault::Truncated { last: row, .. }
        | Fault::Revalidated { again: row, .. }
        | Fault::Vanished { row, .. } => Location::new(export_name).line(row.line),
        Fault::Checksum { export, .. } => Location::new(export_name).line(export.last_line),
        Fault::NotVerified(_) => Location::new(export_name),
        Fault::Unlogged(invoice) => field(invoice, "ref"),
        Fault::OtherAmount { invoice, .. } => field(invoice, "total_ttc"),
        Fault::OtherDate { invoice, .. } => field(invoice, "date"),
    }
}

/// What an acknowledgement is stored under.
fn identity(fault: &Fault<'_>) -> String {
    match *fault {
        // A second edit of an acknowledged row must show again.
        Fault::Signature { row, before } => format!(
            "{}\0{}\0{:?}\0{:?}\0{}",
            before.map_or("", |before| &before.signature),
            row.signature,
            row.logged.map(|time| time.to_string()),
            row.dated.map(|time| time.to_string()),
            row.signed_text(None, None)
        ),
        Fault::Truncated { head, .. } => head.to_owned(),
        Fault::Checksum { last: row, .. }
        | Fault::Revalidated { again: row, .. }
        | Fault::NotVerified(row) => row.signature.clone(),
        Fault::Unlogged(invoice) => format!("{}\0{}", invoice.reference, invoice.total),
        Fault::OtherAmount { row, invoice } => {
            format!("{}\0{}\0{}", invoice.reference, amount(row), invoice.total)
        }
        Fault::OtherDate {
            invoice,
            logged,
            now,
        } => format!("{}\0{logged}\0{now}", invoice.reference),
        Fault::Vanished { row, is_draft } => format!("{}\0{is_draft}", row.signature),
    }
}

fn message(fault: &Fault<'_>, lang: Lang) -> String {
    match *fault {
        Fault::Signature { row, before } => broken_signature(row, before, lang),
        Fault::Truncated { head, last } => say!(
            lang,
            "the signature {head:.12}… is not in this export, which ends at row {}",
            "la signature {head:.12}… n'est pas dans cet export, qui finit à la ligne {}",
            last.id
        ),
        Fault::Checksum { export, .. } if export.checksum == Checksum::Missing => {
            say!(
                lang,
                "the file stops before its END line",
                "le fichier s'arrête avant sa ligne END"
            )
        }
        Fault::Checksum { .. } => say!(
            lang,
            "the file does not match its own checksum",
            "le fichier ne correspond pas à sa somme de contrôle"
        ),
        Fault::Revalidated { first, again } => {
            let name = &again.reference;
            let was = lang.number(amount(first));
            let is = lang.number(amount(again));
            say!(
                lang,
                "{name} was validated for {was} in row {}, and again for {is} in row {}",
                "{name} a été validée pour {was} à la ligne {}, puis pour {is} à la ligne {}",
                first.id,
                again.id
            )
        }
        Fault::Unlogged(invoice) => {
            let name = &invoice.reference;
            let total = lang.number(&invoice.total);
            say!(
                lang,
                "{name}, of {total}, is validated and has no row in the log",
                "{name}, de {total}, est validée et n'a pas de ligne dans le journal"
            )
        }
        Fault::OtherAmount { row, invoice } => {
            let name = &invoice.reference;
            let was = lang.number(amount(row));
            let is = lang.number(&invoice.total);
            say!(
                lang,
                "{name}: {was} in row {} of the log became {is}",
                "{name} : {was} à la ligne {} du journal est devenu {is}",
                row.id
            )
        }
        Fault::OtherDate {
            invoice,
            logged,
            now,
        } => {
            let name = &invoice.reference;
            let was = lang.date(logged);
            let is = lang.date(now);
            say!(
                lang,
                "{name}: the logged date {was} became {is}",
                "{name} : la date du journal, le {was}, est devenue le {is}"
            )
        }
        Fault::Vanished { row, is_draft } => {
            let Row { id, reference, .. } = row;
            let state = if is_draft {
                say!(lang, "is a draft again", "est de nouveau en brouillon")
            } else {
                say!(
                    lang,
                    "is not in the snapshot",
                    "n'est pas dans l'instantané"
                )
            };
            say!(
                lang,
                "{reference} was validated in row {id}, and {state}",
                "{reference} a été validée à la ligne {id}, et {state}"
            )
        }
        Fault::NotVerified(_) => say!(
            lang,
            "the signatures were skipped, so an edited or removed row would not show",
            "les signatures ont été ignorées : une ligne modifiée ou supprimée ne se verrait pas"
        ),
    }
}

fn broken_signature(row: &Row, before: Option<&Row>, lang: Lang) -> String {
    let Row {
        id,
        action,
        reference,
        ..
    } = row;
    let mut message = say!(
        lang,
        "row {id} ({action} {reference}) does not match its signature",
        "la ligne {id} ({action} {reference}) ne correspond pas à sa signature"
    );
    // A jump in the ids suggests a removed row rather than an edited one.
    if let Some(before) = before
        && before.id.saturating_add(1) < *id
    {
        message += &say!(
            lang,
            ", and directly follows row {}",
            ", et suit directement la ligne {}",
            before.id
        );
    }
    message
}

fn amount(row: &Row) -> String {
    row.amount
        .as_ref()
        .map(ToString::to_string)
        .unwrap_or_default()
}
