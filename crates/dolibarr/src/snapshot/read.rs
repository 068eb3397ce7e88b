//! From the API's objects to the model. The hundred other keys of each object are skipped, and
//! never stored.

use std::collections::BTreeMap;

use gate_values::{Amount, json, text};
use jiff::tz::TimeZone;
use serde::Deserialize;

use super::{
    BankAccount, BankLine, Document, ForeignTotals, Invoice, InvoiceKind, Payment, Side, Snapshot,
    Status, ThirdParty,
    field::{Field, Keyed, Place, each, each_if_read, rows},
    hash,
    records::{
        self, DiscountRow, InvoiceLineRow, LinkRow, PartyAccountRow, SalaryPaymentRow, SalaryRow,
    },
    setup::{self, CompanyRow, ProductRow},
};
use crate::DolibarrError;

const FORMAT: &str = "1";

rows! {
    InvoiceRow {
        id r#ref ref_supplier r#type status statut fk_statut socid fk_soc
        date date_lim_reglement date_echeance date_creation datec date_validation
        total_ht total_tva total_ttc
        multicurrency_code multicurrency_total_ht multicurrency_total_tva multicurrency_total_ttc
        vat_reverse_charge fk_facture_source date_pointoftax close_code;
        lines: Option<Vec<InvoiceLineRow>>
    }
    PaymentRow { amount r#type typeline date num r#ref fk_bank_line }
    AccountRow { id r#ref label iban iban_prefix currency_code account_number accountancy_journal }
    LineRow {
        id rowid dateo datev amount label num_chq fk_type rappro bank_account_ref bank_account_label
    }
    PartyRow {
        id name nom tva_intra country_code idprof1 zip
        code_compta_client code_compta code_compta_fournisseur
    }
    DocumentRow {
        filename name relativename filepath label gen_or_uploaded src_object_type src_object_id
    }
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
    banklinks: Keyed<LinkRow>,
    company: Option<CompanyRow>,
    modules: Option<Vec<String>>,
    settings: Option<BTreeMap<String, Field>>,
    products: Option<Vec<ProductRow>>,
    thirdpartyaccounts: Option<Vec<PartyAccountRow>>,
    discounts: Option<Vec<DiscountRow>>,
    salaries: Option<Vec<SalaryRow>>,
    salarypayments: Option<Vec<SalaryPaymentRow>>,
}

pub(super) fn snapshot(bytes: &[u8]) -> Result<Snapshot, DolibarrError> {
    let text = text::decode(bytes).map_err(not_a_snapshot)?;
    let is_bare_list = text.trim_start().starts_with('[');
    let mut file = parse(&text, is_bare_list)?;
    if let Some(stated) = &file.hash.0 {
        hash::verify_hash(&text, stated)?;
    }

    let zone_name = file.timezone.0.as_deref();
    let zone = zone_name.and_then(|name| TimeZone::get(name).ok());
    let zone = zone.as_ref();
    let warnings = file.warnings.unwrap_or_default();
    let mut snapshot = Snapshot {
        version: file.version.0,
        timezone: file.timezone.0,
        warnings: warnings
            .into_iter()
            .filter_map(|warning| warning.0)
            .collect(),
        firm: file.company.map(setup::firm),
        modules: file.modules,
        settings: setup::settings(file.settings.unwrap_or_default()),
        products: each_if_read("/products", zone, file.products, setup::product)?,
        party_accounts: each_if_read(
            "/thirdpartyaccounts",
            zone,
            file.thirdpartyaccounts,
            records::party_account,
        )?,
        discounts: each_if_read("/discounts", zone, file.discounts, records::discount)?,
        salaries: records::salaries(file.salaries, file.salarypayments, zone)?,
        ..Snapshot::default()
    };

    let lists = [
        (if is_bare_list { "" } else { "/data" }, None, file.data),
        ("/invoices", Some(Side::Customer), file.invoices),
        (
            "/supplierinvoices",
            Some(Side::Supplier),
            file.supplierinvoices,
        ),
    ];
    for (list, side, rows) in lists {
        for mut invoice in each(list, zone, rows, |row, at| invoice(row, side, at))? {
            let (route, invoices) = match invoice.side {
                Side::Customer => ("invoices", &mut snapshot.invoices),
                Side::Supplier => ("supplierinvoices", &mut snapshot.supplier_invoices),
            };
            let key = format!("{route}/{}", invoice.id);
            let payments = file.payments.0.remove(&key);
            invoice.payments = each(&json::child("/payments", &key), zone, payments, payment)?;
            invoices.push(invoice);
        }
    }

    snapshot.third_parties = each("/thirdparties", zone, file.thirdparties, third_party)?;
    snapshot.documents = each("/documents", zone, file.documents, document)?;
    snapshot.bank_accounts = accounts(file.bankaccounts, file.banklines, zone)?;
    for account in &mut snapshot.bank_accounts {
        for line in &mut account.lines {
            let rows = file.banklinks.0.remove(&line.id);
            line.links = rows.map(|rows| rows.into_iter().map(records::bank_link).collect());
        }
    }
    Ok(snapshot)
}

fn parse(text: &str, is_bare_list: bool) -> Result<File, DolibarrError> {
    let parsed = if is_bare_list {
        serde_json::from_str(text).map(|list| File {
            data: Some(list),
            ..File::default()
        })
    } else {
        serde_json::from_str(text)
    };
    let file = parsed.map_err(|error| not_a_snapshot(json::SyntaxError::new(text, &error)))?;

    if let Some(format) = &file.format.0
        && format != FORMAT
    {
        let why = format!("its format is {format:.40}, and this version reads format {FORMAT}");
        return Err(not_a_snapshot(why));
    }
    let has_invoices =
        file.data.is_some() || file.invoices.is_some() || file.supplierinvoices.is_some();
    if !has_invoices && file.banklines.0.is_empty() {
        return Err(not_a_snapshot(
            "it has no `invoices`, `supplierinvoices` or `banklines`",
        ));
    }
    Ok(file)
}

fn not_a_snapshot(why: impl ToString) -> DolibarrError {
    DolibarrError::NotASnapshot(why.to_string())
}

fn invoice(row: InvoiceRow, side: Option<Side>, at: Place<'_>) -> Result<Invoice, DolibarrError> {
    let reference = at.required("ref", row.r#ref.0)?;
    let total = at.amount_or_zero("total_ttc", row.total_ttc)?;
    // The API stores a supplier's credit note with positive totals in currency.
    let in_currency = |key, field| -> Result<Amount, DolibarrError> {
        let amount = at.amount_or_zero(key, field)?;
        Ok(if total.is_negative() {
            -amount.abs()
        } else {
            amount
        })
    };
    let billed = in_currency("multicurrency_total_ttc", row.multicurrency_total_ttc)?;
    let foreign = match row.multicurrency_code.0 {
        Some(currency) if !billed.is_zero() && billed != total => Some(ForeignTotals {
            currency,
            net: in_currency("multicurrency_total_ht", row.multicurrency_total_ht)?,
            vat: in_currency("multicurrency_total_tva", row.multicurrency_total_tva)?,
            total: billed,
        }),
        _ => None,
    };
    // A bare list does not name its side, and only a supplier's invoice has the supplier's number.
    let side = match side {
        Some(side) => side,
        None if row.ref_supplier.0.is_some() => Side::Supplier,
        None => Side::Customer,
    };
    let status_code = row.status.or(row.statut).or(row.fk_statut);

    Ok(Invoice {
        side,
        id: at.required("id", row.id.0)?,
        supplier_reference: row.ref_supplier.0,
        kind: invoice_kind(row.r#type.0.as_deref()),
        status: status(&at.required("status", status_code.0)?),
        date: at.date("date", row.date)?,
        due_date: at.date(
            "date_lim_reglement",
            row.date_lim_reglement.or(row.date_echeance),
        )?,
        created_at: row.date_creation.or(row.datec).instant(),
        validated_on: at.date("date_validation", row.date_validation)?,
        third_party: row.socid.or(row.fk_soc).link(),
        net: at.amount_or_zero("total_ht", row.total_ht)?,
        vat: at.amount_or_zero("total_tva", row.total_tva)?,
        is_reverse_charged: row.vat_reverse_charge.is("1"),
        source_invoice: row.fk_facture_source.link(),
        tax_point: at.date("date_pointoftax", row.date_pointoftax)?,
        close_code: row.close_code.0,
        lines: each(
            &json::child(&at.pointer, "lines"),
            at.zone,
            row.lines,
            records::line,
        )?,
        payments: Vec::new(),
        pointer: at.pointer,
        reference,
        total,
        foreign,
    })
}

fn invoice_kind(code: Option<&str>) -> InvoiceKind {
    match code {
        None | Some("0") => InvoiceKind::Standard,
        Some("1") => InvoiceKind::Replacement,
        Some("2") => InvoiceKind::CreditNote,
        Some("3") => InvoiceKind::Deposit,
        Some("4") => InvoiceKind::Proforma,
        Some("5") => InvoiceKind::Situation,
        Some(_) => InvoiceKind::Other,
    }
}

fn status(code: &str) -> Status {
    match code {
        "0" => Status::Draft,
        "1" => Status::Validated,
        "2" => Status::Closed,
        "3" => Status::Abandoned,
        _ => Status::Other,
    }
}

fn payment(row: PaymentRow, at: Place<'_>) -> Result<Payment, DolibarrError> {
    let bank_line = row.fk_bank_line.link();
    // Without `typeline`, a credit shows as a type in brackets, or a translated one with no bank
    // line.
    let is_cash = match &row.typeline.0 {
        Some(line) => line != "discount",
        None => bank_line.is_some() || row.r#type.0.as_ref().is_some_and(|code| is_mode(code)),
    };
    Ok(Payment {
        amount: at.required_amount("amount", row.amount)?,
        date: at.date("date", row.date)?,
        num: row.num.0,
        reference: row.r#ref.0,
        mode: row.r#type.0.filter(|_| is_cash),
        bank_line,
        is_cash,
        pointer: at.pointer,
    })
}

/// `VIR` is a mode of payment. `(CREDIT_NOTE)` and `Avoir` are not.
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
    let mut accounts = BTreeMap::new();
    for account in each("/bankaccounts", zone, described, account)? {
        accounts.insert(account.id.clone(), account);
    }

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

    // Ids are text, and `10` must follow `9`.
    let mut accounts = Vec::from_iter(accounts.into_values());
    accounts.sort_by_key(|account| account.id.len());
    Ok(accounts)
}

fn account(row: AccountRow, at: Place<'_>) -> Result<BankAccount, DolibarrError> {
    Ok(BankAccount {
        id: at.required("id", row.id.0)?,
        reference: row.r#ref.0,
        label: row.label.0,
        iban: row.iban.or(row.iban_prefix).iban(),
        currency: row.currency_code.0,
        ledger_account: row.account_number.0,
        journal: row.accountancy_journal.0,
        lines: Vec::new(),
    })
}

fn bank_line(row: LineRow, at: Place<'_>) -> Result<BankLine, DolibarrError> {
    let value_date = at.date("datev", row.datev)?;
    Ok(BankLine {
        id: at.required("id", row.id.or(row.rowid).0)?,
        date: at.required("dateo", at.date("dateo", row.dateo)?.or(value_date))?,
        value_date,
        amount: at.required_amount("amount", row.amount)?,
        is_opening: row.fk_type.is("SOLD"),
        is_reconciled: row.rappro.is("1"),
        label: row.label.0.unwrap_or_default(),
        num_chq: row.num_chq.0,
        mode: row.fk_type.0,
        links: None,
        pointer: at.pointer,
    })
}

fn third_party(row: PartyRow, at: Place<'_>) -> Result<ThirdParty, DolibarrError> {
    let name = row.name.or(row.nom).0.unwrap_or_default();
    Ok(ThirdParty {
        id: at.required("id", row.id.0)?,
        name,
        vat_id: row.tva_intra.0,
        country: row.country_code.0,
        siren: row.idprof1.0,
        postcode: row.zip.0,
        customer_account: row.code_compta_client.or(row.code_compta).0,
        supplier_account: row.code_compta_fournisseur.0,
    })
}

fn document(row: DocumentRow, at: Place<'_>) -> Result<Document, DolibarrError> {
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
