//! What is about to be booked, as claims: a bill, or a supplier's bank details.

mod quantity;
pub(crate) mod search;
mod title;

use std::{collections::BTreeMap, ops::Range};

use gate_core::{GateError, Location};
use gate_values::Amount;

use crate::claims::{Claim, Claims, MOST_CLAIMS};

const MOST_DRAFTS: usize = 1000;

/// The values drafted from one of a supplier's documents. They must all be in one source, which
/// must be that supplier's.
#[derive(Debug, Clone)]
pub struct Draft {
    /// The currency of a total that names none. The source may then print no other with it.
    pub home_currency: Option<String>,
    /// The quantity of each line, by its index. The source need not print it, and may print no
    /// other.
    pub quantities: BTreeMap<usize, Amount>,
    title: String,
    location: Location,
    supplier: Supplier,
    /// The first is the supplier's name.
    claims: Vec<Claim>,
}

/// Whom a [`Draft`] is booked to.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Supplier {
    /// The names under which it may be printed, its own first.
    pub names: Vec<String>,
    /// Its VAT id, which is surer than a name.
    pub vat_id: Option<String>,
    /// Other parties' names that hold its own, as `Dauvel Transports` holds `Dauvel`.
    pub namesakes: Vec<String>,
}

/// The claims of one draft, among those of a check.
#[derive(Debug)]
pub(crate) struct DraftClaims {
    pub title: String,
    pub supplier: Supplier,
    pub home_currency: Option<String>,
    pub quantities: BTreeMap<usize, Amount>,
    pub range: Range<usize>,
}

impl Draft {
    /// Messages call it by its `title`, such as a bill's number. `location` is where it is drafted.
    pub fn new(title: String, location: Location, supplier: Supplier) -> Result<Self, GateError> {
        let mut draft = Self {
            home_currency: None,
            quantities: BTreeMap::new(),
            title,
            location,
            supplier: Supplier::default(),
            claims: Vec::new(),
        };
        draft.claim("supplier", "text", &supplier.names, None)?;
        Ok(Self { supplier, ..draft })
    }

    /// Adds a value, with a name and a kind as in a file of claims. It anchors in any of its
    /// `spellings`, and with none it is reported as missing from the draft.
    ///
    /// The first value is the one that tells the draft's source from the others. A line's values
    /// are named as in `lines.0.amount`.
    pub fn claim(
        &mut self,
        name: &str,
        kind: &str,
        spellings: &[String],
        currency: Option<&str>,
    ) -> Result<(), GateError> {
        let title = &self.title;
        if self.claims.len() >= MOST_CLAIMS {
            let message = format!("{title} has more than {MOST_CLAIMS} values to anchor");
            return Err(GateError::Limit(message));
        }

        let mut claim = Claim::drafted(name, kind, spellings, currency, self.location.clone())
            .map_err(|why| GateError::Input(format!("{title}, {name}: {why}")))?;
        claim.draft = Some(title.clone());
        self.claims.push(claim);
        Ok(())
    }
}

impl Claims {
    pub(crate) fn of_drafts(drafts: Vec<Draft>) -> Result<Self, GateError> {
        if drafts.is_empty() {
            let message = "nothing is drafted, so there is nothing to check";
            return Err(GateError::Input(message.to_owned()));
        }
        if drafts.len() > MOST_DRAFTS {
            let message = format!("one check anchors {MOST_DRAFTS} bills and IBANs at most");
            return Err(GateError::Limit(message));
        }

        let mut claims = Self::default();
        for draft in drafts {
            let start = claims.fields.len();
            claims.fields.extend(draft.claims);
            claims.drafts.push(DraftClaims {
                title: draft.title,
                supplier: draft.supplier,
                home_currency: draft.home_currency,
                quantities: draft.quantities,
                range: start..claims.fields.len(),
            });
        }
        Ok(claims)
    }
}

/// `lines.0.amount` gives `ligne 1, montant`.
pub(crate) fn name_in_french(name: &str) -> Option<String> {
    if let Some((index, field)) = name
        .strip_prefix("lines.")
        .and_then(|rest| rest.split_once('.'))
    {
        let number = index.parse::<usize>().ok()?.checked_add(1)?;
        return Some(format!("ligne {number}, {}", name_in_french(field)?));
    }
    let french = match name {
        "supplier" => "fournisseur",
        "seller_vat" => "numéro de TVA",
        "iban" => "IBAN",
        "number" => "numéro",
        "issue_date" => "date",
        "due_date" => "échéance",
        "net_total" => "total HT",
        "vat_total" => "TVA",
        "total" => "total TTC",
        "description" => "désignation",
        "price" => "prix unitaire",
        "amount" => "montant",
        _ => return None,
    };
    Some(french.to_owned())
}
