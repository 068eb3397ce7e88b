//! Of the places at which a value stands, those where it has its role.

use gate_core::phrase;
use gate_documents::{Element, Field};
use gate_values::Amount;

use super::{DocumentSearch, currency::column_heading};
use crate::{
    anchor::Anchor,
    page::{PageText, Place, Span},
    role::{self, LooseRole, Role, WrongRole},
    value::{Kind, Value},
};

/// How the path ends of an e-invoice's sum of its lines, in CII and in UBL.
const SUMS_OF_LINES: [&str; 2] = [
    "HeaderMonetarySummation/LineTotalAmount",
    "LegalMonetaryTotal/LineExtensionAmount",
];

impl DocumentSearch<'_> {
    /// Whether the value is printed with that role.
    pub(crate) fn shows(&self, role: Role, value: &Value) -> bool {
        let mut places = self.places(value);
        !places.is_empty() && self.keep_in_role(role, value, &mut places).is_ok()
    }

    /// The amount that is the total beyond doubt, if one is.
    pub(crate) fn certain_total(&self) -> Option<Anchor> {
        let place = self.totals().certain(Role::Total)?;
        Some(self.anchor(&place))
    }

    /// Keeps the places at which the value has the role, best first. Returns `false` for an amount
    /// or a date that has it only because nothing speaks against it.
    pub(super) fn keep_in_role(
        &self,
        role: Role,
        value: &Value,
        places: &mut Vec<Place>,
    ) -> Result<bool, WrongRole> {
        if self.document.format.is_xml() {
            self.keep_in_field(role, places)?;
            return Ok(true);
        }

        places.retain(|place| {
            let page = self.pages.get(place.page);
            !matches!(value, Value::Amount(..))
                || !page.is_some_and(|page| page.may_be_half(&place.span))
        });
        if places.is_empty() {
            return Err(WrongRole {
                why: phrase!(
                    "it may be one amount with the figures beside it",
                    "il forme peut-être un seul montant avec les chiffres voisins"
                ),
                rival: None,
            });
        }

        let labelled = match value {
            Value::Amount(amount, _) => self.totals().check(role, amount)?,
            Value::Number(_) | Value::Percent(_) => None,
            Value::Date(date) => self.dates().check(role, *date)?,
            Value::Words(_, code) => {
                self.keep_code_in_role(role, code, places)?;
                return Ok(true);
            }
        };
        places.sort_by_key(|place| Some(place) != labelled.as_ref());
        Ok(labelled.is_some())
    }

    /// As [`Self::keep_in_role`], for an amount.
    pub(super) fn keep_in_loose_role(
        &self,
        role: LooseRole,
        amount: &Amount,
        places: &mut Vec<Place>,
    ) -> Result<bool, WrongRole> {
        if self.document.format.is_xml() {
            self.keep_in_loose_field(role, places)?;
            return Ok(true);
        }

        // In a file of rows, each row has a `tax` of its own.
        let is_in_own_column = |place: &Place| {
            let page = self.pages.get(place.page);
            let heading =
                page.and_then(|page| Some(page.printed(column_heading(page, &place.span)?)));
            heading.is_some_and(|heading| LooseRole::named(&heading) == Some(role))
        };
        if self.document.format.is_rows() && places.iter().any(is_in_own_column) {
            places.retain(is_in_own_column);
            return Ok(true);
        }

        let labelled = self.totals().check_loose(role, amount)?;
        places.sort_by_key(|place| Some(place) != labelled.as_ref());
        Ok(labelled.is_some())
    }

    fn keep_in_loose_field(
        &self,
        role: LooseRole,
        places: &mut Vec<Place>,
    ) -> Result<(), WrongRole> {
        let is_own = |element: &Element| match role {
            LooseRole::Subtotal => SUMS_OF_LINES.iter().any(|end| element.path.ends_with(end)),
            LooseRole::Tax => false,
            LooseRole::AmountDue => element.field == Some(Field::Payable),
        };
        let is_at_own = |place: &Place| self.element(place).is_some_and(is_own);

        if places.iter().any(is_at_own) {
            places.retain(is_at_own);
            return Ok(());
        }
        if role == LooseRole::AmountDue && self.document.elements.iter().any(is_own) {
            return Err(WrongRole {
                why: phrase!(
                    "another amount is payable",
                    "c'est un autre montant qui est à payer"
                ),
                rival: None,
            });
        }
        self.keep_in_field(role.usual(), places)
    }

    /// Whether the value has its role by more than the lack of an objection. `is_labelled` is what
    /// [`Self::keep_in_role`] returned.
    pub(super) fn confirms(&self, role: Role, value: &Value, is_labelled: bool) -> bool {
        match value {
            _ if self.document.format.is_xml() => true,
            Value::Amount(amount, _) => self.totals().confirms(role, amount),
            Value::Date(date) => is_labelled || self.dates().is_alone(role, *date),
            _ => true,
        }
    }

    fn keep_code_in_role(
        &self,
        role: Role,
        code: &[char],
        places: &mut Vec<Place>,
    ) -> Result<(), WrongRole> {
        let mut first_objection = None;
        places.retain(|place| {
            let objection = self.pages.get(place.page).and_then(|page| {
                role::why_other_role(role, page, &place.span, || self.has_other_vat_id(code))
            });
            let is_kept = objection.is_none();
            first_objection = first_objection.take().or(objection);
            is_kept
        });
        let has_other_label = first_objection.is_some();
        if places.is_empty()
            && let Some(why) = first_objection
        {
            return Err(WrongRole { why, rival: None });
        }

        if role == Role::Number
            && let Some(rival) = self.other_invoice_number(places, has_other_label)
        {
            return Err(WrongRole {
                why: phrase!("another reference is", "c'est une autre référence"),
                rival: Some(rival),
            });
        }
        Ok(())
    }

    fn has_other_vat_id(&self, own: &[char]) -> bool {
        let own = String::from_iter(own);
        self.spellings(Kind::VatId)
            .iter()
            .any(|other| looks_like_vat_id(&other.text) && other.text != own)
    }

    /// A reference on the first page that is labelled as the invoice's number, if none of these is.
    /// For `Ref. A-7` beside `Invoice no. FA-42`, it is `FA-42`.
    /// An instalment's number yields to an invoice's, and to that of an instalment above it.
    /// So does one that is also labelled as an order's, to an invoice's above it.
    fn other_invoice_number(&self, own: &[Place], has_other_label: bool) -> Option<Place> {
        let is_called = |place: &Place, test: fn(&PageText, &Span) -> bool| {
            let page = self.pages.get(place.page);
            page.is_some_and(|page| test(page, &place.span))
        };
        let is_instalment = |place: &Place| is_called(place, role::is_called_instalment);
        let is_invoice = |place: &Place| is_called(place, role::is_called_invoice);
        let as_invoice = own
            .iter()
            .find(|place| is_invoice(place) && !is_instalment(place));
        if as_invoice.is_some() && !has_other_label {
            return None;
        }

        let first_instalment = own.iter().find(|place| is_instalment(place));
        let may_be_rival = |other: &Place| match (as_invoice, first_instalment) {
            (Some(first), _) => {
                let is_above = first.page > 0 || other.span.start < first.span.start;
                is_above && other.span.len() > 2 && !is_instalment(other)
            }
            (None, Some(first)) => {
                first.page > 0 || other.span.start < first.span.start || !is_instalment(other)
            }
            (None, None) => other.span.len() > 2,
        };

        let first_page = self.pages.first()?;
        first_page
            .identifiers()
            .into_iter()
            .map(|span| Place { page: 0, span })
            .filter(|other| may_be_rival(other) && !own.iter().any(|own| own.overlaps(other)))
            .find(|other| role::is_called_invoice_number(first_page, &other.span))
    }

    /// An e-invoice names its fields. Only one that it lacks is looked for elsewhere: a total in
    /// what is payable, and any other in the notes.
    fn keep_in_field(&self, role: Role, places: &mut Vec<Place>) -> Result<(), WrongRole> {
        let mut elements = self.document.elements.iter();
        let own_row = elements.position(|element| element.field == Some(role.field()));
        let wanted = match own_row {
            Some(_) => role.field(),
            None if role == Role::Total => Field::Payable,
            None => Field::Note,
        };

        let first = places.first().and_then(|place| self.element(place));
        places.retain(|place| {
            self.element(place)
                .is_some_and(|own| own.field == Some(wanted))
        });
        if !places.is_empty() {
            return Ok(());
        }

        let path = first.map_or("", |element| &element.path);
        let rival = own_row.zip(self.pages.first());
        Err(WrongRole {
            why: phrase!("it is the element {path}", "c'est l'élément {path}"),
            rival: rival.map(|(row, page)| Place::new(0, &page.row_span(row))),
        })
    }
}

/// `de123456789` does, and `fa-2026-0042` does not.
fn looks_like_vat_id(spelling: &str) -> bool {
    (10..=14).contains(&spelling.len())
        && spelling.chars().take(2).all(char::is_alphabetic)
        && !spelling.contains('-')
}
