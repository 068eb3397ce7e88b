//! Which field each column of a header holds, and what is wrong with its names.

use gate_core::say;

use crate::fec::{
    Regime,
    cell::{self, Day},
    faults::{Fault, Faults, Line},
    field::{
        Field::{self, *},
        Fields,
    },
    rules::Kind,
    tcd,
};

/// A line with this many legal names is the header.
pub(super) const FEWEST_NAMES: usize = 3;

/// The field in each column. `is_data` tells that the line is a first entry, and no header.
pub(super) fn assign(
    names: &[&[u8]],
    is_data: bool,
    regime: Regime,
    closing: Option<Day>,
    at: Line,
    faults: &mut Faults,
) -> Vec<Option<Field>> {
    let named: Vec<Option<Field>> = names
        .iter()
        .map(|name| Field::named(&cell::text(name)))
        .collect();
    if named.iter().flatten().count() < FEWEST_NAMES {
        report_unnamed(at, faults);
        return by_position(names, is_data, regime);
    }

    let has = |field| named.contains(&Some(field));
    let by_sens = !(has(Debit) && has(Credit)) && (has(Montant) || has(Sens));
    let legal: Vec<Field> = regime.columns(by_sens).collect();

    let mut columns: Vec<Option<Field>> = Vec::new();
    // The columns without the repeated ones, whose order is checked.
    let mut sequence = Vec::new();
    for (rank, (name, field)) in names.iter().zip(&named).enumerate() {
        let name = cell::shown(name);
        let column = rank + 1;
        let field = field.filter(|field| legal.contains(field));
        if field.is_some() && columns.contains(&field) {
            report_repeated(&name, column, at, faults);
            columns.push(None);
            continue;
        }

        let misspelt = legal
            .get(rank)
            .copied()
            .filter(|due| field.is_none() && !has(*due) && resembles(&name, *due));
        let is_final_separator = name.is_empty() && column == names.len();
        if field.or(misspelt).is_none() && !is_final_separator {
            report_extra(&name, column, regime, at, faults);
        }
        columns.push(field.or(misspelt));
        sequence.push(field);
    }

    let missing: Fields = legal.iter().copied().filter(|field| !has(*field)).collect();
    if missing.is_empty() {
        report_order(&sequence, &legal, at, faults);
    } else if !tcd::accepts_missing(missing, closing) {
        faults.tcd.reject(Kind::HeaderMissingField);
    }
    for field in missing.iter() {
        let column = columns.iter().position(|column| *column == Some(field));
        let misspelling = column.and_then(|column| names.get(column));
        report_missing(
            field,
            misspelling.map(|name| cell::shown(name)),
            regime,
            at,
            faults,
        );
    }
    columns
}

/// The legal order. `D` or `C` where the credit would be shows Montant and Sens.
fn by_position(cells: &[&[u8]], is_data: bool, regime: Regime) -> Vec<Option<Field>> {
    let credit = cells.get(Credit as usize).copied();
    let by_sens = is_data && matches!(credit, Some(b"D" | b"C" | b"+1" | b"-1"));
    let mut columns: Vec<_> = regime.columns(by_sens).map(Some).collect();
    columns.resize(cells.len(), None);
    columns
}

/// `EcritureNumero` resembles EcritureNum.
fn resembles(name: &str, field: Field) -> bool {
    strsim::jaro_winkler(&name.to_lowercase(), &field.name().to_lowercase()) > 0.9
}

fn report_unnamed(at: Line, faults: &mut Faults) {
    faults.reject(Kind::HeaderMissingField, |lang| {
        let message = say!(
            lang,
            "no line names the fields as the law does; the columns were read in the legal order",
            "aucune ligne ne porte les noms légaux des champs ; les colonnes ont été lues dans \
             l'ordre légal"
        );
        Fault::new(message).at(at, None)
    });
}

fn report_repeated(name: &str, column: usize, at: Line, faults: &mut Faults) {
    faults.raise(Kind::HeaderDuplicateField, |lang| {
        let message = say!(
            lang,
            "{name} is repeated in column {column}",
            "{name} est répété en colonne {column}"
        );
        Fault::new(message).at(at, None).identified_by(name)
    });
}

fn report_extra(name: &str, column: usize, regime: Regime, at: Line, faults: &mut Faults) {
    faults.raise(Kind::HeaderExtraField, |lang| {
        let message = say!(
            lang,
            "column {column}, `{name}`, is not a field of the {regime} regime",
            "la colonne {column}, « {name} », n'est pas un champ du régime {regime}"
        );
        Fault::new(message).at(at, None).identified_by(name)
    });
}

fn report_missing(
    field: Field,
    misspelling: Option<String>,
    regime: Regime,
    at: Line,
    faults: &mut Faults,
) {
    faults.raise(Kind::HeaderMissingField, |lang| {
        let name = field.name();
        let message = match misspelling {
            Some(found) => say!(
                lang,
                "the header has `{found}` in place of {name}",
                "l'en-tête porte « {found} » au lieu de {name}"
            ),
            None => say!(
                lang,
                "the header lacks {name}, a field of the {regime} regime",
                "il manque à l'en-tête {name}, champ du régime {regime}"
            ),
        };
        Fault::new(message).at(at, field).identified_by(name)
    });
}

/// Reports the first field that is out of place.
fn report_order(sequence: &[Option<Field>], legal: &[Field], at: Line, faults: &mut Faults) {
    for (column, (found, due)) in (1..).zip(sequence.iter().zip(legal)) {
        if *found != Some(*due) {
            let name = due.name();
            return faults.raise(Kind::HeaderOrder, |lang| {
                let message = say!(
                    lang,
                    "{name} must be column {column}",
                    "{name} doit être en colonne {column}"
                );
                Fault::new(message).at(at, *due).identified_by(name)
            });
        }
    }
}
