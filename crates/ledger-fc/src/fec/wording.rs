//! The messages for the faults of one line.

use gate_core::{Lang, say};

use super::{
    cell::{Day, shown},
    faults::Fault,
    field::Field::*,
    posting::{Cells, LineFault, Requirements},
    rules::{Kind, Repetition},
};

pub(super) fn of_line_fault(
    LineFault { kind, field }: LineFault,
    cells: &Cells<'_>,
    requirements: &Requirements,
    lang: Lang,
) -> Fault {
    let (name, value) = field.map_or(("", String::new()), |field| {
        (field.name(), shown(cells[field]))
    });
    let cell = |field| shown(cells[field]);
    let message = match kind {
        Kind::FieldEmpty => say!(lang, "{name} is blank", "{name} est vide"),
        Kind::Provisional => say!(
            lang,
            "a line has no validation date",
            "une ligne n'a pas de date de validation"
        ),
        Kind::TcdOnlyRejection if value.is_empty() => {
            let regime = requirements.regime;
            say!(
                lang,
                "{name} is blank, which the law allows under the {regime} regime and Test Compta \
                 Demat does not",
                "{name} est vide, ce que la loi permet au régime {regime} mais que Test Compta \
                 Demat refuse"
            )
        }
        Kind::TcdOnlyRejection => say!(
            lang,
            "{name} `{value}` holds `|`, which XML allows and Test Compta Demat takes for a \
             separator",
            "{name} « {value} » contient « | », permis en XML mais que Test Compta Demat prend \
             pour un séparateur"
        ),
        Kind::PipeInTabFile => say!(lang, "a field holds `|`", "un champ contient « | »"),
        Kind::AccountPrefix => {
            say!(
                lang,
                "account `{value}` does not start with three digits",
                "le compte « {value} » ne commence pas par trois chiffres"
            )
        }
        Kind::AmountDecimalPoint => {
            say!(
                lang,
                "an amount is written with a point, as in `{value}`",
                "un montant est écrit avec un point, comme « {value} »"
            )
        }
        Kind::AmountThousandsSeparator => {
            say!(
                lang,
                "{name} `{value}` has a thousands separator",
                "{name} « {value} » contient un séparateur de milliers"
            )
        }
        Kind::AmountFormat => {
            say!(
                lang,
                "{name} `{value}` is not a plain amount",
                "{name} « {value} » n'est pas un montant simple"
            )
        }
        Kind::AmountNegative => say!(
            lang,
            "{name} {value} is negative",
            "{name} {value} est négatif"
        ),
        Kind::AmountPrecision => {
            say!(
                lang,
                "{name} {value} has a fraction of a cent",
                "{name} {value} comporte une fraction de centime"
            )
        }
        Kind::SensValue => say!(lang, "Sens is `{value}`", "Sens vaut « {value} »"),
        Kind::LineZeroAmount => {
            say!(
                lang,
                "the line has neither a debit nor a credit",
                "la ligne n'a ni débit ni crédit"
            )
        }
        Kind::LineDebitAndCredit => {
            let credit = cell(Credit);
            say!(
                lang,
                "the line has both a debit of {value} and a credit of {credit}",
                "la ligne porte à la fois un débit de {value} et un crédit de {credit}"
            )
        }
        Kind::DateFormat => {
            say!(
                lang,
                "{name} `{value}` is not written YYYYMMDD",
                "{name} « {value} » n'est pas écrite AAAAMMJJ"
            )
        }
        Kind::DateInvalid => {
            say!(
                lang,
                "{name} {value} is not a day of the calendar",
                "{name} {value} n'existe pas au calendrier"
            )
        }
        Kind::DateYearRange => {
            say!(
                lang,
                "{name} {value} is outside 1900 to 2099",
                "{name} {value} est hors de la période 1900 à 2099"
            )
        }
        Kind::DateOutsideYear => match (requirements.opening, requirements.closing) {
            (Some(opening), _)
                if Day::lenient(cells[EcritureDate], requirements.day_order) < Some(opening) =>
            {
                say!(
                    lang,
                    "{name} {value} is before the opening date, {opening}",
                    "{name} {value} précède l'ouverture, le {opening}"
                )
            }
            (_, closing) => {
                let closing = closing
                    .map(|closing| closing.to_string())
                    .unwrap_or_default();
                say!(
                    lang,
                    "{name} {value} is after the closing date, {closing}",
                    "{name} {value} dépasse la clôture, le {closing}"
                )
            }
        },
        Kind::ValiddateBeforeEntry => {
            let date = cell(EcritureDate);
            say!(
                lang,
                "validated on {value}, before its EcritureDate, {date}",
                "validée le {value}, avant son EcritureDate, le {date}"
            )
        }
        Kind::AuxPair | Kind::LettragePair | Kind::CurrencyPair => {
            let other = match field {
                Some(CompAuxNum) => CompAuxLib,
                Some(CompAuxLib) => CompAuxNum,
                Some(EcritureLet) => DateLet,
                Some(DateLet) => EcritureLet,
                Some(Montantdevise) => Idevise,
                _ => Montantdevise,
            };
            let filled = cell(other);
            let other = other.name();
            say!(
                lang,
                "{other} is `{filled}`, and {name} is blank",
                "{other} vaut « {filled} », mais {name} est vide"
            )
        }
        _ => kind.rule().title.get(lang).to_owned(),
    };

    if kind.repetition() == Repetition::Once {
        return Fault::new(message);
    }
    let identifying = [
        JournalCode,
        EcritureNum,
        EcritureDate,
        CompteNum,
        CompAuxNum,
        Debit,
        Credit,
        Montant,
        Sens,
    ];
    let mut fault = Fault::new(message).identified_by(name);
    for field in identifying.into_iter().chain(field) {
        fault = fault.identified_by(cells[field]);
    }
    fault
}
