//! Originals that are attached to invoices.

use gate_write_path::grammar::Step;

use super::{
    Body, CUSTOMERS, Planned, Planner, Write,
    fields::{copy, set},
    refuse,
};
use crate::evidence::{Evidence, rows, text};

impl<'p> Planner<'_, 'p> {
    /// `number` is the invoice's number, its provisional number or its alias.
    pub(super) fn upload(
        &self,
        step: &Step<'p>,
        ledger: &str,
        number: &str,
        name: &str,
        md5: Option<&str>,
    ) -> Planned<Write> {
        let Some(md5) = md5 else {
            return refuse("its `filecontent` is missing, or is not valid base64");
        };
        let id = self.id(ledger, self.numbered(ledger, number))?;
        let module = if ledger == CUSTOMERS {
            "invoice"
        } else {
            "supplier_invoice"
        };

        // Validation may have given it another number since.
        let invoice = self.read(&format!("/{ledger}/{id}"))?;
        let number = invoice.map_or(number.to_owned(), |invoice| text(&invoice, "ref"));

        let mut body = Body::new();
        set(&mut body, "modulepart", module);
        set(&mut body, "ref", number);
        set(&mut body, "filename", name);
        copy(&mut body, "filecontent", step);
        copy(&mut body, "fileencoding", step);

        let list = format!("/documents?modulepart={module}&id={id}");
        let files = self.read(&list)?;
        let is_taken = rows(files.as_ref())
            .iter()
            .any(|file| text(file, "filename") == name);

        let evidence = Evidence::at(list).with("label", md5);
        Ok(Write {
            obstacle: is_taken.then(|| format!("the invoice has a file `{name:.80}` already")),
            ..Write::post("/documents/upload".to_owned(), body, evidence)
        })
    }

    /// The id or the alias of the invoice that bears a number.
    fn numbered<'n>(&'n self, ledger: &str, number: &'n str) -> &'n str {
        let mut invoices = self.books.invoices(ledger).iter();
        if let Some(invoice) = invoices.find(|invoice| invoice.reference == number) {
            return &invoice.id;
        }
        let provisional = number
            .strip_prefix("(PROV")
            .and_then(|rest| rest.strip_suffix(')'));
        provisional.unwrap_or(number)
    }
}
