//! Every invoice that bears on a period, counted or named.

use gate_dolibarr::{Invoice, InvoiceKind, Line, Nature, Side, Status};

use super::{
    Basis,
    books::{Books, Mark},
    doubt::Doubt,
    part::Part,
    period::Period,
    timing::{Schedule, tax_date},
};

/// A part of an invoice that falls due in the period.
pub(super) struct Entry<'a> {
    pub invoice: &'a Invoice,
    pub part: Part,
}

#[derive(Default)]
pub(super) struct Entries<'a> {
    pub counted: Vec<Entry<'a>>,
    pub unclassified: Vec<(&'a Invoice, Doubt)>,
    pub drafts: Vec<&'a Invoice>,
    pub left_out: Vec<&'a Invoice>,
}

impl<'a> Entries<'a> {
    pub fn of(books: &Books<'a>, period: Period) -> Self {
        let mut entries = Self::default();
        for invoice in books.snapshot.all_invoices() {
            if let Err(doubt) = entries.add(invoice, books, period)
                && bears_on(invoice, books, period)
            {
                entries.unclassified.push((invoice, doubt));
            }
        }
        entries
    }

    fn add(
        &mut self,
        invoice: &'a Invoice,
        books: &Books<'a>,
        period: Period,
    ) -> Result<(), Doubt> {
        if books.marks(invoice).contains(&Mark::LeftOut) {
            if bears_on(invoice, books, period) {
                self.left_out.push(invoice);
            }
            return Ok(());
        }

        let was_issued = !invoice.reference.starts_with("(PROV") || !invoice.payments.is_empty();
        match (invoice.kind, invoice.status) {
            (InvoiceKind::Proforma, _) if invoice.payments.is_empty() => return Ok(()),
            (InvoiceKind::Proforma | InvoiceKind::Other, _) | (_, Status::Other) => {
                return Err(Doubt::UnknownType);
            }
            (_, Status::Draft) if was_issued => return Err(Doubt::IssuedDraft),
            (_, Status::Draft) => {
                if tax_date(invoice).is_some_and(|date| period.holds(date)) {
                    self.drafts.push(invoice);
                }
                return Ok(());
            }
            _ => {}
        }

        let schedule = Schedule::of(invoice, books)?;
        for part in schedule.due_in(period)? {
            self.counted.push(Entry { invoice, part });
        }
        if let Some(doubt) = schedule.doubt(period) {
            self.unclassified.push((invoice, doubt));
        }
        Ok(())
    }
}

/// Whether some of an invoice could fall in the period, however it were classified.
fn bears_on<'a>(invoice: &'a Invoice, books: &Books<'a>, period: Period) -> bool {
    let may_fall_in = |date: Option<_>| date.is_none_or(|date| period.holds(date));
    let is_replaced = books
        .replacement(invoice)
        .is_some_and(|it| may_fall_in(tax_date(it)));
    if may_fall_in(tax_date(invoice)) || is_replaced {
        return true;
    }

    let basis = match invoice.side {
        Side::Customer => books.sales_basis,
        Side::Supplier => books.purchase_basis,
    };
    let is_goods = |line: &Line| line.nature == Some(Nature::Goods);
    let has_only_goods = !invoice.lines.is_empty() && invoice.lines.iter().all(is_goods);
    let may_wait = books.is_deposit(invoice) || (basis == Basis::Receipts && !has_only_goods);
    may_wait
        && invoice
            .payments
            .iter()
            .any(|payment| may_fall_in(payment.date))
}
