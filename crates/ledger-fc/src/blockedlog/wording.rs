//! Faults as findings.

use gate_core::{Finding, Lang, Location};
use gate_dolibarr::{
    Invoice,
    blockedlog::{Row, Seal},
};

use super::{faults::Fault, rules};

/// `export` and `snapshot` are the artifacts' names.
pub(super) fn finding(fault: &Fault<'_>, export: &str, snapshot: &str, lang: Lang) -> Finding {
    let on = |row: &Row| Location::new(export).line(row.line);
    let field = |invoice: &Invoice, key: &str| {
        Location::new(snapshot).pointer(format!("{}/{key}", invoice.pointer))
    };
    let plain = |row: &Row| {
        row.amount
            .as_ref()
            .map(ToString::to_string)
            .unwrap_or_default()
    };
    let (rule, at, identity, english, french) = match *fault {
        Fault::Signature { row, before } => {
            let (id, what) = (row.id, format!("{} {}", row.action, row.reference));
            let jump = before
                .map(|before| before.id)
                .filter(|before| before.saturating_add(1) < id);
            (
                &rules::SIGNATURE,
                on(row),
                // A second edit of an acknowledged row must show again.
                format!(
                    "{}\0{}\0{:?}\0{:?}\0{}",
                    before.map_or("", |before| &before.signature),
                    row.signature,
                    row.logged.map(|time| time.to_string()),
                    row.dated.map(|time| time.to_string()),
                    row.signed_text(None, None)
                ),
                format!("row {id} ({what}) does not match its signature")
                    + &jump
                        .map(|before| format!(", and directly follows row {before}"))
                        .unwrap_or_default(),
                format!("la ligne {id} ({what}) ne correspond pas à sa signature")
                    + &jump
                        .map(|before| format!(", et suit directement la ligne {before}"))
                        .unwrap_or_default(),
            )
        }
        Fault::Truncated { head, last } => (
            &rules::TRUNCATED,
            on(last),
            head.to_owned(),
            format!(
                "the signature {head:.12}… is not in this export, which ends at row {}",
                last.id
            ),
            format!(
                "la signature {head:.12}… n'est pas dans cet export, qui finit à la ligne {}",
                last.id
            ),
        ),
        Fault::Checksum { export: file, last } => {
            let (english, french) = match file.seal {
                Seal::Missing => (
                    "the file stops before its END line",
                    "le fichier s'arrête avant sa ligne END",
                ),
                _ => (
                    "the file does not match its own checksum",
                    "le fichier ne correspond pas à sa somme de contrôle",
                ),
            };
            let at = Location::new(export).line(file.last_line);
            (
                &rules::CHECKSUM,
                at,
                last.signature.clone(),
                english.to_owned(),
                french.to_owned(),
            )
        }
        Fault::Revalidated { first, again } => {
            let (name, was, is) = (
                &again.reference,
                lang.number(plain(first)),
                lang.number(plain(again)),
            );
            (
                &rules::REVALIDATED,
                on(again),
                again.signature.clone(),
                format!(
                    "{name} was validated for {was} in row {}, and again for {is} in row {}",
                    first.id, again.id
                ),
                format!(
                    "{name} a été validée pour {was} à la ligne {}, puis pour {is} à la ligne {}",
                    first.id, again.id
                ),
            )
        }
        Fault::Unlogged(invoice) => {
            let (name, total) = (&invoice.reference, lang.number(&invoice.total));
            (
                &rules::UNLOGGED,
                field(invoice, "ref"),
                format!("{name}\0{}", invoice.total),
                format!("{name}, of {total}, is validated and has no row in the log"),
                format!("{name}, de {total}, est validée et n'a pas de ligne dans le journal"),
            )
        }
        Fault::OtherAmount { row, invoice } => {
            let (name, was, is) = (
                &invoice.reference,
                lang.number(plain(row)),
                lang.number(&invoice.total),
            );
            (
                &rules::OTHER_AMOUNT,
                field(invoice, "total_ttc"),
                format!("{name}\0{}\0{}", plain(row), invoice.total),
                format!("{name}: {was} in row {} of the log became {is}", row.id),
                format!(
                    "{name} : {was} à la ligne {} du journal est devenu {is}",
                    row.id
                ),
            )
        }
        Fault::OtherDate {
            invoice,
            logged,
            now,
        } => {
            let (name, was, is) = (
                &invoice.reference,
                logged.strftime("%d/%m/%Y"),
                now.strftime("%d/%m/%Y"),
            );
            (
                &rules::OTHER_DATE,
                field(invoice, "date"),
                format!("{name}\0{logged}\0{now}"),
                format!("{name}: the logged date {logged} became {now}"),
                format!("{name} : la date du journal, le {was}, est devenue le {is}"),
            )
        }
        Fault::Vanished { row, is_draft } => {
            let (name, id) = (&row.reference, row.id);
            let (state, etat) = match is_draft {
                true => ("is a draft again", "est de nouveau en brouillon"),
                false => ("is not in the snapshot", "n'est pas dans l'instantané"),
            };
            (
                &rules::VANISHED,
                on(row),
                format!("{}\0{is_draft}", row.signature),
                format!("{name} was validated in row {id}, and {state}"),
                format!("{name} a été validée à la ligne {id}, et {etat}"),
            )
        }
        Fault::NotVerified(last) => (
            &rules::NOT_VERIFIED,
            Location::new(export),
            last.signature.clone(),
            "the signatures were skipped, so an edited or removed row would not show".to_owned(),
            "les signatures ont été ignorées : une ligne modifiée ou supprimée ne se verrait pas"
                .to_owned(),
        ),
    };
    Finding::worded(rule, lang.pick(english, french), lang)
        .at(at)
        .identified_by(identity)
}
