//! What to say of a value that a document lacks: why, and which of its own are nearest.

use gate_core::{Phrase, phrase};

use super::DocumentSearch;
use crate::{
    anchor::{self, Miss},
    claims::Claim,
    page::{PageText, Place, Span},
    rules::UNANCHORED,
    value::{self, Kind, Value},
};

/// Of the cells that are compared with a text.
const MOST_CELLS: usize = 2000;

/// A printed value, in the form of [`Value::spelling`].
pub(super) struct Spelling {
    pub text: String,
    place: Place,
}

impl Spelling {
    fn of_words(index: usize, page: &PageText, span: Span) -> Self {
        Self {
            text: value::without_spaces(page.folded(span.clone())),
            place: Place { page: index, span },
        }
    }
}

impl DocumentSearch<'_> {
    pub(super) fn absent(&self, claim: &Claim, value: &Value) -> Box<Miss> {
        if let Some(miss) = self.doubt(value) {
            return miss;
        }

        let mut miss = Miss::new(&UNANCHORED, self.why_absent(value), None);
        for place in self.candidates(claim, value) {
            miss.candidates.push(self.anchor(&place));
        }
        miss
    }

    fn why_absent(&self, value: &Value) -> Phrase {
        if let Value::Amount(amount, currency) = value {
            if let Some(currency) = currency
                && !self.find_amount(amount, None).is_empty()
            {
                return phrase!(
                    "is not in {currency} in the source",
                    "n'est pas en {currency} dans la pièce"
                );
            }
            if !self.find_amount(&-amount.clone(), None).is_empty() {
                return phrase!(
                    "has the other sign in the source",
                    "a le signe opposé dans la pièce"
                );
            }
        }

        if self.is_in_hidden_text(value) {
            phrase!(
                "is only in text that a person does not see",
                "ne figure que dans du texte invisible"
            )
        } else {
            phrase!("is not in the source", "ne figure pas dans la pièce")
        }
    }

    fn is_in_hidden_text(&self, value: &Value) -> bool {
        let lines = Vec::from_iter(self.document.hidden.iter().map(|own| own.text.as_str()));
        let hidden = PageText::of_text(&lines.join("\n"));
        match value {
            Value::Amount(amount, _) => hidden.amounts.iter().any(|printed| printed.may_be(amount)),
            Value::Number(number) => hidden.numbers().any(|printed| printed.may_be(number)),
            Value::Percent(rate) => hidden.percents().any(|printed| printed.may_be(rate)),
            Value::Date(date) => hidden.dates.iter().any(|printed| printed.date == *date),
            Value::Words(kind, wanted) => !hidden.find(*kind, wanted).is_empty(),
        }
    }

    /// For a wrong `total`, the amount that is labelled so. For any other, the nearest spellings.
    fn candidates(&self, claim: &Claim, value: &Value) -> Vec<Place> {
        if claim.kind == Kind::Amount
            && !self.document.format.is_xml()
            && let Some(role) = claim.role
            && let Some(best) = self.totals().best(role)
        {
            return vec![best];
        }

        let wanted = value.spelling();
        let spellings = match claim.kind {
            Kind::Text => &self.cell_spellings(2 * wanted.len()),
            kind => self.spellings(kind),
        };
        let spellings = spellings.iter().map(|own| (own.text.as_str(), &own.place));
        let nearest = anchor::nearest(&wanted, spellings);
        nearest.into_iter().cloned().collect()
    }

    /// All the document's values of a kind. References and codes are not told apart.
    pub(super) fn spellings(&self, kind: Kind) -> &[Spelling] {
        match kind {
            Kind::Amount => self.amount_spellings.get_or_init(|| self.spell_amounts()),
            Kind::Date => self.date_spellings.get_or_init(|| self.spell_dates()),
            _ => self
                .identifier_spellings
                .get_or_init(|| self.spell_identifiers()),
        }
    }

    fn spell_amounts(&self) -> Vec<Spelling> {
        self.amounts()
            .filter(|(_, printed)| printed.is_money)
            .map(|(place, printed)| Spelling {
                text: printed.amount.to_string(),
                place,
            })
            .collect()
    }

    fn spell_dates(&self) -> Vec<Spelling> {
        self.dates()
            .all()
            .map(|(place, printed)| Spelling {
                text: printed.date.to_string(),
                place,
            })
            .collect()
    }

    fn spell_identifiers(&self) -> Vec<Spelling> {
        let mut spellings = Vec::new();
        for (index, page) in self.pages.iter().enumerate() {
            for span in page.identifiers() {
                spellings.push(Spelling::of_words(index, page, span));
            }
        }
        spellings
    }

    fn cell_spellings(&self, longest: usize) -> Vec<Spelling> {
        let mut spellings = Vec::new();
        for (index, page) in self.pages.iter().enumerate() {
            let cells = (0..=page.row(page.len())).flat_map(|row| page.cells(row));
            let short = cells.filter(|cell| cell.len() <= longest);
            for cell in short.take(MOST_CELLS - spellings.len()) {
                spellings.push(Spelling::of_words(index, page, cell));
            }
        }
        spellings
    }
}
