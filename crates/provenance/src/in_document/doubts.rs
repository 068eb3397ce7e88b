//! What to say of a figure that the document prints, and that does not plainly have the claimed
//! value.

use gate_core::phrase;
use gate_values::Amount;

use super::DocumentSearch;
use crate::{
    anchor::Miss,
    page::{Place, PrintedAmount},
    rules::{DECIMAL_MARK, UNANCHORED},
    value::Value,
};

impl DocumentSearch<'_> {
    pub(super) fn doubt(&self, value: &Value) -> Option<Box<Miss>> {
        for (index, page) in self.pages.iter().enumerate() {
            let (wanted, figures) = match value {
                Value::Amount(amount, _) => (amount, Vec::from_iter(&page.amounts)),
                Value::Number(number) => (number, page.numbers().collect()),
                Value::Percent(rate) => (rate, page.percents().collect()),
                Value::Date(_) | Value::Words(..) => return None,
            };
            for printed in figures.into_iter().filter(|own| own.may_be(wanted)) {
                let place = Place::new(index, &printed.span);
                if let Some(miss) = self.doubt_at(&place, printed, wanted) {
                    return Some(miss);
                }
            }
        }
        None
    }

    fn doubt_at(
        &self,
        place: &Place,
        printed: &PrintedAmount,
        wanted: &Amount,
    ) -> Option<Box<Miss>> {
        let text = self.pages.get(place.page)?.printed(place.span.clone());
        let (rule, why) = match &printed.scaling {
            _ if printed.open_mark().is_some() => (
                &DECIMAL_MARK,
                phrase!(
                    "is one of two readings of \"{text}\": set `decimal_mark` to point or comma",
                    "est l'une des deux lectures de « {text} » : réglez `decimal_mark` sur \
                     `point` ou `comma`"
                ),
            ),
            Some(scaling) if !scaling.is_sure => (
                &UNANCHORED,
                phrase!(
                    "is one of two readings of \"{text}\", which \"{}\" may or may not scale: claim \
                     it as a text",
                    "est l'une des deux lectures de « {text} », selon que « {} » s'y applique ou \
                     non : annoncez-le comme un texte",
                    scaling.heading
                ),
            ),
            Some(scaling) if !printed.is(wanted) => (
                &UNANCHORED,
                phrase!(
                    "is under \"{}\", so \"{text}\" is {}",
                    "figure sous « {} » : « {text} » vaut donc {}",
                    scaling.heading,
                    printed.amount
                ),
            ),
            _ if self.is_spacing_open(place, printed) => (
                &UNANCHORED,
                phrase!(
                    "is one of two readings of figures that may be one amount, or a quantity and a \
                 price: give a source that keeps its columns, such as the PDF",
                    "est l'une des deux lectures de chiffres qui forment un montant, ou une \
                     quantité et un prix : donnez une pièce qui garde ses colonnes, comme le PDF"
                ),
            ),
            _ => return None,
        };
        Some(Miss::new(rule, why, Some(self.anchor(place))))
    }
}
