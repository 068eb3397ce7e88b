//! What hangs from an invoice, a third party or a bank line, and salaries.

use std::collections::HashMap;

use gate_values::{Amount, Date};
use jiff::tz::TimeZone;

use super::{
    Nature, Payment,
    field::{Field, Place, each, each_if_read, rows},
    setup::nature,
};
use crate::DolibarrError;

/// A line of an invoice. Its amounts are in the firm's currency.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// Where it is in the file, as a JSON pointer.
    pub pointer: String,
    /// Unique within its side.
    pub id: Option<String>,
    /// As it is stored, with HTML tags and entities.
    pub description: String,
    /// A deducted deposit is stored as goods, whatever it was paid for.
    pub nature: Option<Nature>,
    /// In percent.
    pub vat_rate: Option<Amount>,
    /// The code that tells two equal rates apart.
    pub vat_code: Option<String>,
    /// The total before tax.
    pub net: Amount,
    /// The VAT.
    pub vat: Amount,
    /// The total with tax.
    pub total: Amount,
    /// The id of its [`Product`](super::Product).
    pub product: Option<String>,
    /// The id of the [`Discount`] that it deducts.
    pub discount: Option<String>,
}

/// A customer's credit, made from a paid deposit or a credit note: one for each VAT rate.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Discount {
    /// Where it is in the file, as a JSON pointer.
    pub pointer: String,
    /// What a line's `discount` holds.
    pub id: String,
    /// The id of the deposit or credit note.
    pub source_invoice: String,
    /// The amount before tax, which is positive.
    pub net: Amount,
    /// The VAT.
    pub vat: Amount,
    /// The amount with tax.
    pub total: Amount,
    /// The id of the invoice that it helps to settle.
    pub applied_to: Option<String>,
    /// The id of the [`Line`] that deducts it.
    pub deducted_by: Option<String>,
}

/// A customer's or a supplier's bank details.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct PartyAccount {
    /// Where it is in the file, as a JSON pointer.
    pub pointer: String,
    /// Unique across third parties.
    pub id: String,
    /// The id of its [`ThirdParty`](super::ThirdParty).
    pub third_party: String,
    /// In capitals with no spaces. Dolibarr does not check it.
    pub iban: Option<String>,
    /// As it was typed.
    pub bic: Option<String>,
    /// Whether transfers go to this one.
    pub is_default: bool,
}

/// What ties a bank line to another record.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct BankLink {
    /// Such as `banktransfert`, `payment_vat` or `payment_salary`.
    pub kind: String,
    /// That record's id: for a transfer, the other bank line's.
    pub target: Option<String>,
}

/// What an employee is owed for a period.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Salary {
    /// Where it is in the file, as a JSON pointer.
    pub pointer: String,
    /// What its payments name.
    pub id: String,
    /// Free text.
    pub label: String,
    /// The employee's id as a user.
    pub user: Option<String>,
    /// The net pay.
    pub amount: Amount,
    /// The period's first day.
    pub from: Option<Date>,
    /// The period's last day.
    pub to: Option<Date>,
    /// What was paid of it.
    pub payments: Vec<Payment>,
}

rows! {
    InvoiceLineRow {
        id rowid desc description product_type tva_tx vat_src_code
        total_ht total_tva total_ttc fk_product fk_remise_except
    }
    DiscountRow {
        rowid id fk_facture_source amount_ht amount_tva amount_ttc fk_facture fk_facture_line
    }
    PartyAccountRow { id socid iban bic default_rib }
    LinkRow { r#type url_id }
    SalaryRow { id label fk_user amount datesp dateep }
    SalaryPaymentRow { r#ref fk_salary amount datep num_payment type_code bank_line }
}

pub(super) fn line(row: InvoiceLineRow, at: Place<'_>) -> Result<Line, DolibarrError> {
    Ok(Line {
        id: row.id.or(row.rowid).0,
        description: row.desc.or(row.description).0.unwrap_or_default(),
        nature: nature(&row.product_type),
        vat_rate: at.amount("tva_tx", row.tva_tx)?,
        vat_code: row.vat_src_code.0,
        net: at.amount_or_zero("total_ht", row.total_ht)?,
        vat: at.amount_or_zero("total_tva", row.total_tva)?,
        total: at.amount_or_zero("total_ttc", row.total_ttc)?,
        product: row.fk_product.link(),
        discount: row.fk_remise_except.link(),
        pointer: at.pointer,
    })
}

pub(super) fn discount(row: DiscountRow, at: Place<'_>) -> Result<Discount, DolibarrError> {
    Ok(Discount {
        id: at.required("rowid", row.rowid.or(row.id).0)?,
        source_invoice: at.required("fk_facture_source", row.fk_facture_source.link())?,
        net: at.amount_or_zero("amount_ht", row.amount_ht)?,
        vat: at.amount_or_zero("amount_tva", row.amount_tva)?,
        total: at.amount_or_zero("amount_ttc", row.amount_ttc)?,
        applied_to: row.fk_facture.link(),
        deducted_by: row.fk_facture_line.link(),
        pointer: at.pointer,
    })
}

pub(super) fn party_account(
    row: PartyAccountRow,
    at: Place<'_>,
) -> Result<PartyAccount, DolibarrError> {
    Ok(PartyAccount {
        id: at.required("id", row.id.0)?,
        third_party: at.required("socid", row.socid.link())?,
        iban: row.iban.iban(),
        bic: row.bic.0,
        is_default: row.default_rib.is("1"),
        pointer: at.pointer,
    })
}

pub(super) fn bank_link(row: LinkRow) -> BankLink {
    BankLink {
        kind: row.r#type.0.unwrap_or_default(),
        target: row.url_id.link(),
    }
}

pub(super) fn salaries(
    rows: Option<Vec<SalaryRow>>,
    payment_rows: Option<Vec<SalaryPaymentRow>>,
    zone: Option<&TimeZone>,
) -> Result<Option<Vec<Salary>>, DolibarrError> {
    let mut payments: HashMap<String, Vec<Payment>> = HashMap::new();
    for (salary, payment) in each("/salarypayments", zone, payment_rows, salary_payment)? {
        payments.entry(salary).or_default().push(payment);
    }

    let mut salaries = each_if_read("/salaries", zone, rows, salary)?;
    for salary in salaries.iter_mut().flatten() {
        salary.payments = payments.remove(&salary.id).unwrap_or_default();
    }
    Ok(salaries)
}

fn salary(row: SalaryRow, at: Place<'_>) -> Result<Salary, DolibarrError> {
    Ok(Salary {
        id: at.required("id", row.id.0)?,
        label: row.label.0.unwrap_or_default(),
        user: row.fk_user.link(),
        amount: at.amount_or_zero("amount", row.amount)?,
        from: at.date("datesp", row.datesp)?,
        to: at.date("dateep", row.dateep)?,
        payments: Vec::new(),
        pointer: at.pointer,
    })
}

/// The payment, after its salary's id.
fn salary_payment(
    row: SalaryPaymentRow,
    at: Place<'_>,
) -> Result<(String, Payment), DolibarrError> {
    let salary = at.required("fk_salary", row.fk_salary.link())?;
    let payment = Payment {
        amount: at.required_amount("amount", row.amount)?,
        date: at.date("datep", row.datep)?,
        num: row.num_payment.0,
        reference: row.r#ref.0,
        mode: row.type_code.0,
        bank_line: row.bank_line.link(),
        is_cash: true,
        pointer: at.pointer,
    };
    Ok((salary, payment))
}
