//! Tells a spreadsheet's row of totals from a line that has lost fields. The advice is to remove
//! it, so it takes evidence.

use gate_values::WordList;

use crate::fec::{field::Field::*, posting::Cells};

static TOTAL_WORDS: WordList = WordList::new(include_str!("../../../data/fec-total-words.txt"));
static FILLERS: WordList = WordList::new(include_str!("../../../data/fec-total-fillers.txt"));

/// For a line with no valid date. One with `Total` for its account is a total, and so is one with
/// nothing but amounts. One with only the label `TOTAL ENERGIES` and a debit is not.
pub(super) fn is_total(cells: &Cells<'_>) -> bool {
    let has_any = |fields: &[_]| fields.iter().any(|field| !cells[*field].is_empty());
    // `512100 Total`, `Grand Total`, `Sous-total`: no entry has that word in a code.
    if [JournalCode, EcritureNum, EcritureDate, CompteNum]
        .iter()
        .any(|field| says_total(cells[*field]))
    {
        return ![EcritureNum, CompteNum]
            .iter()
            .all(|field| has_any(&[*field]) && !says_total(cells[*field]));
    }

    let is_amount = |field| cells[field].iter().any(|byte| matches!(byte, b'1'..=b'9'));
    let has_figure = [Debit, Credit, Montant]
        .iter()
        .any(|field| cells[*field].iter().any(u8::is_ascii_digit));
    if !has_figure || has_any(&[EcritureNum, EcritureDate, CompteNum]) {
        return false;
    }

    // A label may name a supplier, so it counts only if nothing else describes the line.
    let details = [
        CompteLib,
        CompAuxNum,
        CompAuxLib,
        PieceRef,
        PieceDate,
        EcritureLib,
        ValidDate,
    ];
    let mut texts = details
        .iter()
        .map(|field| cells[*field])
        .filter(|text| !text.is_empty());
    let has_both_sides = is_amount(Debit) && is_amount(Credit);
    match (texts.next(), texts.next()) {
        (None, _) => {
            has_both_sides || says_total(cells[JournalLib]) || !has_any(&[JournalCode, JournalLib])
        }
        (Some(label), None) => {
            says_total(label) && (has_both_sides || is_only_total(label, cells[JournalCode]))
        }
        _ => false,
    }
}

fn says_total(cell: &[u8]) -> bool {
    words(cell).any(is_total_word)
}

/// `Total du journal BQ`, though not `TOTAL ENERGIES`.
fn is_only_total(label: &[u8], journal: &[u8]) -> bool {
    words(label).all(|word| {
        is_total_word(word)
            || is_among(&FILLERS, word)
            || word == journal
            || word.iter().all(u8::is_ascii_digit)
    })
}

fn is_total_word(word: &[u8]) -> bool {
    is_among(&TOTAL_WORDS, word)
}

fn is_among(list: &WordList, word: &[u8]) -> bool {
    list.iter()
        .any(|known| known.as_bytes().eq_ignore_ascii_case(word))
}

fn words(cell: &[u8]) -> impl Iterator<Item = &[u8]> {
    cell.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
}
