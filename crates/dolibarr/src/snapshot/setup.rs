//! The firm, its settings and its catalogue.

use std::collections::BTreeMap;

use gate_values::Amount;

use super::field::{Field, Place, rows};
use crate::DolibarrError;

/// The firm that keeps the books.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Firm {
    /// Empty if the setup gives none.
    pub name: String,
    /// As it was typed.
    pub siren: Option<String>,
    /// As it was typed.
    pub siret: Option<String>,
    /// Its intra-community VAT number, as it was typed.
    pub vat_id: Option<String>,
    /// Such as `FR`.
    pub country: Option<String>,
    /// The currency of its books, such as `EUR`.
    pub currency: Option<String>,
}

/// An item of the catalogue.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Product {
    /// What a line's `product` holds.
    pub id: String,
    /// Its short name.
    pub reference: String,
    /// Goods or a service.
    pub nature: Option<Nature>,
    /// In percent. Dolibarr's journal takes it for a reverse-charged line.
    pub vat_rate: Option<Amount>,
    /// The account that its purchases are bound to, if not the default one.
    pub purchase_account: Option<String>,
    /// The account that its sales are bound to, if not the default one.
    pub sales_account: Option<String>,
}

/// What is sold, which decides when its VAT is due.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Nature {
    /// Code 0.
    Goods,
    /// Code 1.
    Service,
}

rows! {
    CompanyRow { name idprof1 idprof2 tva_intra country_code currency_code }
    ProductRow { id r#ref r#type tva_tx accountancy_code_buy accountancy_code_sell }
}

pub(super) fn firm(row: CompanyRow) -> Firm {
    Firm {
        name: row.name.0.unwrap_or_default(),
        siren: row.idprof1.0,
        siret: row.idprof2.0,
        vat_id: row.tva_intra.0,
        country: row.country_code.0,
        currency: row.currency_code.0,
    }
}

pub(super) fn settings(fields: BTreeMap<String, Field>) -> BTreeMap<String, String> {
    fields
        .into_iter()
        .filter_map(|(name, field)| Some((name, field.0?)))
        .collect()
}

pub(super) fn product(row: ProductRow, at: Place<'_>) -> Result<Product, DolibarrError> {
    Ok(Product {
        id: at.required("id", row.id.0)?,
        reference: row.r#ref.0.unwrap_or_default(),
        nature: nature(&row.r#type),
        vat_rate: at.amount("tva_tx", row.tva_tx)?,
        purchase_account: row.accountancy_code_buy.0,
        sales_account: row.accountancy_code_sell.0,
    })
}

/// A title or a subtotal has another code, and no nature.
pub(super) fn nature(code: &Field) -> Option<Nature> {
    match code.0.as_deref() {
        Some("0") => Some(Nature::Goods),
        Some("1") => Some(Nature::Service),
        _ => None,
    }
}
