//! Whether a document is from the supplier that a draft is booked to.

use gate_core::{Phrase, phrase};

use super::DocumentSearch;
use crate::{
    anchor::{Found, Miss},
    claims::Claim,
    drafts::Supplier,
    page::{self, Place},
    role::{self, Role},
    rules::{MISPLACED, UNANCHORED},
    value::{Kind, Value},
};

/// The elements of an e-invoice that describe its seller.
const SELLER_ELEMENTS: [&str; 2] = ["SellerTradeParty", "AccountingSupplierParty"];

impl DocumentSearch<'_> {
    /// By its VAT id if the document gives the seller's, and else by one of its names.
    pub(crate) fn find_supplier(&self, claim: &Claim, supplier: &Supplier) -> Found {
        let vat_id = supplier.vat_id.as_deref();
        if let Some(vat_id) = vat_id.and_then(|text| Value::read(Kind::VatId, text, None)) {
            if let Some(place) = self.as_seller(&vat_id) {
                return Ok(self.anchor(&place));
            }
            if let Some(place) = self.other_seller(&vat_id) {
                let own = vat_id.spelling().to_uppercase();
                let why = phrase!(
                    "has the VAT id {own}, and the seller another",
                    "a le numéro de TVA {own}, et le vendeur un autre"
                );
                return Err(Miss::new(&MISPLACED, why, Some(self.anchor(&place))));
            }
        }

        let mut first_miss = None;
        for place in claim.values().flat_map(|name| self.places(name)) {
            let anchor = self.anchor(&place);
            let Some(why) = self.why_not_seller(&place, supplier) else {
                return Ok(anchor);
            };
            let why = phrase!("is not the seller: {why}", "n'est pas le vendeur : {why:#}");
            first_miss.get_or_insert(Miss::new(&MISPLACED, why, Some(anchor)));
        }
        Err(match (first_miss, &claim.value) {
            (Some(miss), _) => miss,
            (None, Some(name)) => self.absent(claim, name),
            (None, None) => Miss::new(
                &UNANCHORED,
                phrase!("is missing from the draft", "manque dans la saisie"),
                None,
            ),
        })
    }

    fn as_seller(&self, vat_id: &Value) -> Option<Place> {
        let mut places = self.places(vat_id);
        self.keep_in_role(Role::SellerVat, vat_id, &mut places)
            .ok()?;
        places.into_iter().next()
    }

    /// A VAT id of the same country and length, which the document does not give as the buyer's.
    fn other_seller(&self, vat_id: &Value) -> Option<Place> {
        let own = vat_id.spelling();
        let country = own.get(..2)?;
        let alike = self
            .spellings(Kind::VatId)
            .iter()
            .filter(|other| other.text.len() == own.len() && other.text.starts_with(country))
            .filter(|other| other.text.chars().all(char::is_alphanumeric));
        alike
            .filter_map(|other| Value::read(Kind::VatId, &other.text, None))
            .find_map(|other| self.as_seller(&other))
    }

    /// `Acme` is not the seller in `Bill to: Acme`, nor in `Acme Freight` if the books have both.
    fn why_not_seller(&self, place: &Place, supplier: &Supplier) -> Option<Phrase> {
        for namesake in &supplier.namesakes {
            let longer = self.find_words(Kind::Text, &page::folded(namesake));
            if longer.iter().any(|longer| longer.overlaps(place)) {
                return Some(phrase!(
                    "it is part of {namesake}, another party",
                    "ce nom fait partie de {namesake}, un autre tiers"
                ));
            }
        }

        if let Some(element) = self.element(place) {
            let path = &element.path;
            let is_sellers = SELLER_ELEMENTS.iter().any(|name| path.contains(name));
            return (!is_sellers)
                .then(|| phrase!("it is the element {path}", "c'est l'élément {path}"));
        }

        // A name stands under the same labels as a VAT id.
        let page = self.pages.get(place.page)?;
        role::why_other_role(Role::SellerVat, page, &place.span, || false)
    }
}
