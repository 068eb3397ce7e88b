//! What a manifest drafts from suppliers' documents, for `provenance` to find in them.

use std::collections::{BTreeMap, HashMap};

use gate_core::{Artifact, Context, GateError, Lang};
use gate_values::Amount;

use crate::{
    cell::Cells,
    file::File,
    manifest::{self, Action, Step},
    pricing::{CONVERTED, HOME, one, percent},
    profile::Profile,
    projection::{Applied, Invoice, Party, Projection, compact, without_legal_form},
    snapshot::Snapshot,
    wording,
};

pub(crate) const IBAN_TITLE: &str = "IBAN";

/// How many decimals a bill may print of a unit price.
const PRINTED_DECIMALS: [u8; 4] = [2, 3, 4, 5];

/// The values that one of a supplier's documents should show: a bill, or bank details.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Draft {
    /// The bill's number, or `IBAN`.
    pub title: String,
    /// The JSON pointer of its first operation.
    pub pointer: String,
    /// The supplier's name in the books, then without its legal form, then its trade name.
    pub supplier_names: Vec<String>,
    /// The supplier's VAT number.
    pub supplier_vat_id: Option<String>,
    /// Other parties' names that hold the supplier's.
    pub namesakes: Vec<String>,
    /// The books' currency, if the snapshot names it. An amount with no other is in it.
    pub home_currency: Option<String>,
    /// The number or the IBAN comes first.
    pub values: Vec<DraftedValue>,
    /// The quantity of each line that has an amount, by the line's index.
    pub quantities: BTreeMap<usize, Amount>,
}

/// One value that a document should show.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct DraftedValue {
    /// As in a file of claims, such as `total` or `lines.0.amount`.
    pub name: String,
    /// As in a file of claims, such as `amount`.
    pub kind: &'static str,
    /// The ways in which it may be printed. There is none if the draft lacks it.
    pub spellings: Vec<String>,
    /// Set for an amount in a currency that the draft names.
    pub currency: Option<String>,
}

/// Each bill that a manifest creates, edits or validates, and each IBAN that it sets.
///
/// It is an error if there is none, or if an operation cannot be followed, since the rest would
/// then look checked.
pub fn drafts(
    manifest: &Artifact,
    snapshot: &Artifact,
    profile: Option<&Artifact>,
    cx: &Context,
) -> Result<Vec<Draft>, GateError> {
    let profile = Profile::load(profile)?;
    let snapshot = Snapshot::read(&File::snapshot(snapshot)?, &profile, cx)?;
    let file = File::manifest(manifest)?;
    let steps = manifest::read(&file, &profile, &snapshot.zone)?;
    let refused =
        |step: &Step, why: &str| file.refused(format!("operation {}: {why}", step.number()));
    for step in &steps {
        if let Err(error) = &step.action {
            return Err(refused(step, &wording::step_error(error, Lang::En)));
        }
    }

    let applied = Applied::default();
    let books = Projection::new(&steps, Some(&snapshot), &applied, &profile);
    let drafter = Drafter::new(&books);
    let mut drafts = Vec::new();
    for bill in books.invoices() {
        if let Some(step) = bill.step
            && bill.is_bill(&profile)
        {
            drafts.push(
                drafter
                    .bill(step, bill)
                    .map_err(|why| refused(step, &why))?,
            );
        }
    }
    for (step, action) in books.actions() {
        match action {
            Action::CreatePartyAccount(_, cells) | Action::EditPartyAccount(_, cells)
                if cells.is_set("iban") =>
            {
                drafts.push(
                    drafter
                        .iban(step, cells)
                        .map_err(|why| refused(step, &why))?,
                );
            }
            Action::OnInvoice(key, _) if books.invoice(key).is_none() => {
                let why = format!("{} is not in the snapshot", books.name(key));
                return Err(refused(step, &why));
            }
            _ => {}
        }
    }

    if drafts.is_empty() {
        let why = "it drafts no supplier's bill and no IBAN, so there is nothing to anchor";
        return Err(file.refused(why));
    }
    Ok(drafts)
}

/// What a bill's draft is called.
pub(crate) fn title<'p>(bill: &Invoice<'_, 'p>, books: &Projection<'_, 'p>) -> String {
    match bill.cells.text("supplier_ref") {
        "" => books.name(&bill.key),
        number => wording::shortened(number),
    }
}

struct Drafter<'b, 'a, 'p> {
    books: &'b Projection<'a, 'p>,
    /// The parties with each word in their name.
    by_word: HashMap<String, Vec<&'b Party<'a, 'p>>>,
}

impl<'b, 'a, 'p> Drafter<'b, 'a, 'p> {
    fn new(books: &'b Projection<'a, 'p>) -> Self {
        let mut by_word = HashMap::<_, Vec<_>>::new();
        for party in &books.parties.all {
            for word in words(party.cells.text("name")) {
                by_word.entry(word).or_default().push(party);
            }
        }
        Self { books, by_word }
    }

    fn bill(&self, step: &Step<'p>, bill: &Invoice<'a, 'p>) -> Result<Draft, String> {
        if bill.has_unknown_lines {
            return Err("a later operation changes a line that cannot be told by its id".into());
        }

        let cells = &bill.cells;
        let mut draft = self.draft(title(bill, self.books), step, cells)?;
        draft.add("number", "reference", cells.text("supplier_ref"));
        draft.add("issue_date", "date", cells.text("date"));
        // In a stored draft, the ERP has worked the due date out from the payment terms.
        let stored_due_date = bill.stored.map(|stored| stored.cells.text("due_date"));
        if cells.is_set("due_date") && stored_due_date != Some(cells.text("due_date")) {
            draft.add("due_date", "date", cells.text("due_date"));
        }
        draft.add_amounts(bill, bill.is_credit_note(self.books.profile));

        // What the manifest itself says of the supplier comes from the same document.
        if let Some(party) = self.books.party_of(cells)
            && party.step.is_some()
            && party.cells.is_set("vat_number")
        {
            draft.add("seller_vat", "vat_id", party.cells.text("vat_number"));
            draft.supplier_vat_id = None;
        }
        Ok(draft)
    }

    fn iban(&self, step: &Step<'p>, account: &Cells<'p>) -> Result<Draft, String> {
        let mut draft = self.draft(IBAN_TITLE.to_owned(), step, account)?;
        draft.add("iban", "iban", account.text("iban"));
        Ok(draft)
    }

    fn draft(&self, title: String, step: &Step<'p>, cells: &Cells<'p>) -> Result<Draft, String> {
        let Some(party) = self.books.party_of(cells) else {
            let named = wording::shortened(cells.text("party"));
            return Err(format!("`{named}` is not one party of the snapshot"));
        };

        let name = party.cells.text("name");
        let bare_name = without_legal_form(name);
        let namesakes = self.namesakes(party, &bare_name);
        let mut supplier_names = vec![name.to_owned(), bare_name];
        supplier_names.push(party.cells.text("trade_name").to_owned());
        supplier_names.retain(|name| !name.is_empty());
        supplier_names.dedup();

        let home_currency = self.books.snapshot.and_then(Snapshot::home_currency);
        let vat_id = party.cells.text("vat_number");
        Ok(Draft {
            title,
            pointer: format!("/{}", step.index),
            supplier_names,
            supplier_vat_id: (!vat_id.is_empty()).then(|| vat_id.to_owned()),
            namesakes,
            home_currency: home_currency.map(str::to_owned),
            values: Vec::new(),
            quantities: BTreeMap::new(),
        })
    }

    /// For `Dauvel SARL`, the `Scierie Dauvel` of another party.
    fn namesakes(&self, party: &Party<'a, 'p>, bare_name: &str) -> Vec<String> {
        let own = words(bare_name);
        let sharing = own.iter().filter_map(|word| self.by_word.get(word));
        let Some(candidates) = sharing.min_by_key(|parties| parties.len()) else {
            return Vec::new();
        };

        let mut names = Vec::new();
        for other in candidates.iter().filter(|other| other.id != party.id) {
            let name = without_legal_form(other.cells.text("name"));
            let longer = words(&name);
            if longer.len() > own.len() && longer.windows(own.len()).any(|part| part == own) {
                names.push(name);
            }
        }
        names
    }
}

fn words(name: &str) -> Vec<String> {
    let words = name.split([' ', '-', '\'']).map(compact);
    words.filter(|word| !word.is_empty()).collect()
}

/// A unit price as drafted, then as a bill may print it with tax or without. 19.99 with 20 % of tax
/// gives 16.66, 16.658, 16.6583 and 16.65833.
fn unit_prices(drafted: Amount, net: Option<&Amount>, rate: Amount) -> Vec<Amount> {
    let other = match net {
        Some(net) if *net != drafted => net.clone(),
        _ => drafted.clone() * &(one() + &percent(rate)),
    };

    let mut prices = vec![drafted];
    if !prices.contains(&other) {
        prices.extend(PRINTED_DECIMALS.map(|decimals| other.round_half_up(decimals)));
        prices.dedup();
    }
    prices
}

impl Draft {
    fn add(&mut self, name: &str, kind: &'static str, value: &str) {
        self.values.push(DraftedValue {
            name: name.to_owned(),
            kind,
            spellings: Vec::from_iter((!value.is_empty()).then(|| value.to_owned())),
            currency: None,
        });
    }

    /// The lines and the totals, in the bill's own currency.
    fn add_amounts(&mut self, bill: &Invoice<'_, '_>, is_credit_note: bool) {
        let [net_price, net, tax, total] = if bill.is_foreign() { CONVERTED } else { HOME };
        // To name the books' own currency is to name none, and a source need not print it.
        let currency = bill.cells.text("currency");
        let is_other = match &self.home_currency {
            Some(home) => currency != home,
            None => bill.is_foreign(),
        };
        let currency = (is_other && !currency.is_empty()).then_some(currency);

        for (index, line) in bill.lines.iter().enumerate() {
            if line.is_set("description") {
                let name = format!("lines.{index}.description");
                self.add(&name, "text", line.text("description"));
            }
            // A title or a free item prints no amount.
            if !line.is_set(net) {
                continue;
            }
            let quantity = line.number("quantity").map_or_else(one, Amount::abs);
            if quantity != one()
                && let Some(Some(price)) = bill.drafted_prices.get(index)
            {
                let signed = if is_credit_note {
                    -price.abs()
                } else {
                    price.clone()
                };
                let prices = unit_prices(signed, line.number(net_price), line.amount("rate"));
                let prices = Vec::from_iter(prices.iter().map(Some));
                self.add_amount(format!("lines.{index}.price"), &prices, true, None);
            }
            self.quantities.insert(index, quantity);

            // A bill prints its lines with tax or without.
            let amounts = [line.number(net), line.number(total)];
            self.add_amount(format!("lines.{index}.amount"), &amounts, true, None);
        }

        let mut totals = Vec::new();
        if bill.cells.is_set(tax) {
            totals.extend([("net_total", net), ("vat_total", tax)]);
        }
        totals.push(("total", total));
        for (name, field) in totals {
            let amount = [bill.cells.number(field)];
            self.add_amount(name.to_owned(), &amount, is_credit_note, currency);
        }
    }

    /// A credit note and a discount are stored negative, and printed with the sign or without.
    fn add_amount(
        &mut self,
        name: String,
        amounts: &[Option<&Amount>],
        may_lack_sign: bool,
        currency: Option<&str>,
    ) {
        let mut spellings = Vec::new();
        for amount in amounts.iter().flatten() {
            spellings.push(amount.to_string());
            if may_lack_sign && amount.is_negative() {
                spellings.push(amount.abs().to_string());
            }
        }
        self.values.push(DraftedValue {
            name,
            kind: "amount",
            spellings,
            currency: currency.map(str::to_owned),
        });
    }
}
