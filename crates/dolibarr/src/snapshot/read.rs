//! From the API's objects to the model. The hundred other keys of each object are skipped, and never stored.

use std::collections::BTreeMap;

use gate_values::{json, text};
use jiff::tz::TimeZone;
use serde::Deserialize;

use super::{
    BankAccount, BankLine, Document, ForeignTotals, Invoice, InvoiceKind, Payment, Side, Snapshot,
    Status, ThirdParty,
    field::{At, Field, Keyed},
    hash,
};
use crate::DolibarrError;

const FORMAT: &str = "1";

macro_rules! rows {
    ($($row:ident { $($key:ident)* })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, expecting = "an object of Dolibarr's API")]
        struct $row { $($key: Field),* }
    )*};
}

rows! {
    InvoiceRow {
        id r#ref ref_supplier r#type status statut fk_statut socid fk_soc
        date date_lim_reglement date_echeance date_creation datec date_validation total_ht total_tva total_ttc
        multicurrency_code multicurrency_total_ht multicurrency_total_tva multicurrency_total_ttc
    }
    PaymentRow { amount r#type typeline date num r#ref fk_bank_line }
    AccountRow { id r#ref label iban iban_prefix currency_code }
    LineRow { id rowid dateo datev amount label num_chq fk_type rappro bank_account_ref bank_account_label }
    PartyRow { id name nom tva_intra }
    DocumentRow { filename name relativename filepath label gen_or_uploaded src_object_type src_object_id }
}

#[derive(Default, Deserialize)]
#[serde(
    default,
    expecting = "an object with `invoices`, or a list of invoices"
)]
struct File {
    format: Field,
    version: Field,
    timezone: Field,
    hash: Field,
    warnings: Option<Vec<Field>>,
    /// A list asked for with `pagination_data`.
    data: Option<Vec<InvoiceRow>>,
    invoices: Option<Vec<InvoiceRow>>,
    supplierinvoices: Option<Vec<InvoiceRow>>,
    thirdparties: Option<Vec<PartyRow>>,
    documents: Option<Vec<DocumentRow>>,
    bankaccounts: Option<Vec<AccountRow>>,
    payments: Keyed<PaymentRow>,
    banklines: Keyed<LineRow>,
}

pub(super) fn snapshot(bytes: &[u8]) -> Result<Snapshot, DolibarrError> {
    let refuse = |why: &dyn std::fmt::Display| DolibarrError::NotASnapshot(why.to_string());
    let text = text::decode(bytes).map_err(|error| refuse(&error))?;
    let is_bare = text.trim_start().starts_with('[');
    let file = match is_bare {
        true => serde_json::from_str(&text).map(|list| File {
            data: Some(list),
            ..File::default()
        }),
        false => serde_json::from_str(&text),
    };
    let mut file: File = file.map_err(|error| refuse(&json::SyntaxError::new(&text, &error)))?;
    if let Some(format) = file.format.0.as_ref().filter(|format| *format != FORMAT) {
        return Err(refuse(&format_args!(
            "its format is {format:.40}, and this version reads format {FORMAT}"
        )));
    }
    if file.data.is_none()
        && file.invoices.is_none()
        && file.supplierinvoices.is_none()
        && file.banklines.0.is_empty()
    {
        return Err(refuse(
            &"it has no `invoices`, `supplierinvoices` or `banklines`",
        ));
    }
    if let Some(stated) = &file.hash.0 {
        hash::verify_hash(&text, stated)?;
    }

    let zone = file
        .timezone
        .0
        .as_deref()
        .and_then(|name| TimeZone::get(name).ok());
    let zone = zone.as_ref();
    let mut snapshot = Snapshot {
        version: file.version.0,
        timezone: file.timezone.0,
        ..Snapshot::default()
    };
    for (list, side, rows) in [
        (if is_bare { "" } else { "/data" }, None, file.data),
        ("/invoices", Some(Side::Customer), file.invoices),
        (
            "/supplierinvoices",
            Some(Side::Supplier),
            file.supplierinvoices,
        ),
    ] {
        for mut invoice in each(list, zone, rows, |row, at| invoice(row, side, at))? {
            let (route, invoices) = match invoice.side {
                Side::Customer => ("invoices", &mut snapshot.invoices),
                Side::Supplier => ("supplierinvoices", &mut snapshot.supplier_invoices),
            };
            let key = format!("{route}/{}", invoice.id);
            invoice.payments = each(
                &json::child("/payments", &key),
                zone,
                file.payments.0.remove(&key),
                payment,
            )?;
            invoices.push(invoice);
        }
    }
    snapshot.warnings = file
        .warnings
        .into_iter()
        .flatten()
        .filter_map(|warning| warning.0)
        .collect();
    snapshot.third_parties = each("/thirdparties", zone, file.thirdparties, third_party)?;
    snapshot.documents = each("/documents", zone, file.documents, document)?;
    snapshot.bank_accounts = accounts(file.bankaccounts, file.banklines, zone)?;
    Ok(snapshot)
}

fn each<R, T>(
    list: &str,
    zone: Option<&TimeZone>,
    rows: Option<Vec<R>>,
    read: impl Fn(R, At<'_>) -> Result<T, DolibarrError>,
) -> Result<Vec<T>, DolibarrError> {
    let rows = rows.into_iter().flatten().enumerate();
    rows.map(|(index, row)| {
        read(
            row,
            At {
                pointer: format!("{list}/{index}"),
                zone,
            },
        )
    })
    .collect()
}

fn invoice(row: InvoiceRow, side: Option<Side>, at: At<'_>) -> Result<Invoice, DolibarrError> {
    let reference = at.required("ref", row.r#ref.0)?;
    let total = at.amount("total_ttc", row.total_ttc)?.unwrap_or_default();
    let billed = at.amount("multicurrency_total_ttc", row.multicurrency_total_ttc)?;
    let foreign = match row
        .multicurrency_code
        .0
        .zip(billed.filter(|billed| !billed.is_zero() && *billed != total))
    {
        Some((currency, total)) => Some(ForeignTotals {
            currency,
            net: at
                .amount("multicurrency_total_ht", row.multicurrency_total_ht)?
                .unwrap_or_default(),
            vat: at
                .amount("multicurrency_total_tva", row.multicurrency_total_tva)?
                .unwrap_or_default(),
            total,
        }),
        None => None,
    };
    Ok(Invoice {
        side: side.unwrap_or(if row.ref_supplier.0.is_some() {
            Side::Supplier
        } else {
            Side::Customer
        }),
        id: at.required("id", row.id.0)?,
        supplier_reference: row.ref_supplier.0,
        kind: match row.r#type.0.as_deref() {
            None | Some("0") => InvoiceKind::Standard,
            Some("1") => InvoiceKind::Replacement,
            Some("2") => InvoiceKind::CreditNote,
            Some("3") => InvoiceKind::Deposit,
            Some("4") => InvoiceKind::Proforma,
            Some("5") => InvoiceKind::Situation,
            Some(_) => InvoiceKind::Other,
        },
        status: match at
            .required("status", row.status.or(row.statut).or(row.fk_statut).0)?
            .as_str()
        {
            "0" => Status::Draft,
            "1" => Status::Validated,
            "2" => Status::Closed,
            "3" => Status::Abandoned,
            _ => Status::Other,
        },
        date: at.date("date", row.date)?,
        due_date: at.date(
            "date_lim_reglement",
            row.date_lim_reglement.or(row.date_echeance),
        )?,
        created_at: row.date_creation.or(row.datec).instant(),
        validated_on: at.date("date_validation", row.date_validation)?,
        third_party: row.socid.or(row.fk_soc).link(),
        net: at.amount("total_ht", row.total_ht)?.unwrap_or_default(),
        vat: at.amount("total_tva", row.total_tva)?.unwrap_or_default(),
        payments: Vec::new(),
        pointer: at.pointer,
        reference,
        total,
        foreign,
    })
}

fn payment(row: PaymentRow, at: At<'_>) -> Result<Payment, DolibarrError> {
    let bank_line = row.fk_bank_line.link();
    // Without `typeline`, a credit shows as a type in brackets, or a translated one with no bank line.
    let is_cash = match &row.typeline.0 {
        Some(line) => line != "discount",
        None => bank_line.is_some() || row.r#type.0.as_ref().is_some_and(|code| is_mode(code)),
    };
    Ok(Payment {
        amount: at.required("amount", at.amount("amount", row.amount)?)?,
        date: at.date("date", row.date)?,
        num: row.num.0,
        reference: row.r#ref.0,
        mode: row.r#type.0.filter(|_| is_cash),
        bank_line,
        is_cash,
        pointer: at.pointer,
    })
}

fn is_mode(code: &str) -> bool {
    code.bytes()
        .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
}

/// An account that `bankaccounts` does not describe is named by its lines.
fn accounts(
    described: Option<Vec<AccountRow>>,
    lines: Keyed<LineRow>,
    zone: Option<&TimeZone>,
) -> Result<Vec<BankAccount>, DolibarrError> {
    let described = each("/bankaccounts", zone, described, |row, at| {
        let iban = row
            .iban
            .or(row.iban_prefix)
            .0
            .map(|iban| iban.split_whitespace().collect::<String>().to_uppercase());
        let (id, reference, label) = (at.required("id", row.id.0)?, row.r#ref.0, row.label.0);
        Ok((
            id.clone(),
            BankAccount {
                id,
                reference,
                label,
                iban,
                currency: row.currency_code.0,
                lines: Vec::new(),
            },
        ))
    })?;
    let mut accounts = BTreeMap::from_iter(described);
    for (id, rows) in lines.0 {
        let list = json::child("/banklines", &id);
        let account = accounts.entry(id.clone()).or_insert_with(|| BankAccount {
            id,
            reference: rows.first().and_then(|row| row.bank_account_ref.0.clone()),
            label: rows
                .first()
                .and_then(|row| row.bank_account_label.0.clone()),
            ..BankAccount::default()
        });
        account.lines = each(&list, zone, Some(rows), bank_line)?;
    }
    let mut accounts = Vec::from_iter(accounts.into_values());
    accounts.sort_by_key(|account| account.id.len());
    Ok(accounts)
}

fn bank_line(row: LineRow, at: At<'_>) -> Result<BankLine, DolibarrError> {
    let value_date = at.date("datev", row.datev)?;
    Ok(BankLine {
        id: at.required("id", row.id.or(row.rowid).0)?,
        date: at.required("dateo", at.date("dateo", row.dateo)?.or(value_date))?,
        value_date,
        amount: at.required("amount", at.amount("amount", row.amount)?)?,
        is_opening: row.fk_type.is("SOLD"),
        is_reconciled: row.rappro.is("1"),
        label: row.label.0.unwrap_or_default(),
        num_chq: row.num_chq.0,
        mode: row.fk_type.0,
        pointer: at.pointer,
    })
}

fn third_party(row: PartyRow, at: At<'_>) -> Result<ThirdParty, DolibarrError> {
    let name = row.name.or(row.nom).0.unwrap_or_default();
    Ok(ThirdParty {
        id: at.required("id", row.id.0)?,
        name,
        vat_id: row.tva_intra.0,
    })
}

fn document(row: DocumentRow, at: At<'_>) -> Result<Document, DolibarrError> {
    let side = match row.src_object_type.0.as_deref() {
        Some("facture" | "invoice") => Some(Side::Customer),
        Some("facture_fourn" | "invoice_supplier" | "supplier_invoice") => Some(Side::Supplier),
        _ => None,
    };
    Ok(Document {
        invoice: side.zip(row.src_object_id.link()),
        name: at.required("filename", row.filename.or(row.name).or(row.relativename).0)?,
        folder: row.filepath.0,
        md5: row.label.0,
        is_generated: row.gen_or_uploaded.is("generated"),
    })
}
