//! The files that a manifest should upload or delete.

use gate_core::say;

use super::{Audit, Discrepancy};
use crate::{
    changes::Subject,
    manifest::Step,
    snapshot::{Key, Record},
};

impl<'a, 'p> Audit<'a, 'p> {
    pub(super) fn upload(
        &mut self,
        step: &'a Step<'p>,
        ledger: &'p str,
        number: &str,
        name: &str,
        md5: Option<&str>,
    ) {
        let key = self.invoice_numbered(ledger, number);
        let has_name = |file: &Record<'p>| file.cells.text("name") == name;
        let has_content = |file: &Record<'p>| md5 == Some(file.cells.text("md5"));
        // The ERP may tidy a file's name.
        let file = self
            .claim(Subject::File, &key, has_name)
            .or_else(|| self.claim(Subject::File, &key, has_content));
        let Some(file) = file else {
            let what = say!(
                self.lang,
                "{number} has no new file {name}",
                "{number} n'a pas de nouveau fichier {name}"
            );
            return self.report(Discrepancy::Missing, step, "", what);
        };

        let stored_md5 = file.cells.text("md5");
        if md5.is_some() && !stored_md5.is_empty() && !has_content(file) {
            let what = say!(
                self.lang,
                "the stored {name} is not the file that was sent",
                "le fichier {name} enregistré n'est pas celui envoyé"
            );
            self.report(Discrepancy::Mismatch, step, stored_md5, what);
        }
    }

    /// An upload names its invoice by number, by provisional number such as `(PROV12)`, or by
    /// alias.
    fn invoice_numbered(&self, ledger: &'p str, number: &str) -> Key<'p> {
        let numbered = self.after.numbered(ledger, number);
        if let Some(key) = numbered.or(self.before.numbered(ledger, number)) {
            return key.clone();
        }
        let id = self.profile.provisional_id(number).unwrap_or(number);
        self.binding.key(&Key::new(ledger, id))
    }

    /// `path` is such as `FA2601-0001/scan.pdf`.
    pub(super) fn detach(&mut self, step: &'a Step<'p>, path: &'a str) {
        self.detached.insert(path);

        let (number, name) = path.rsplit_once('/').unwrap_or_default();
        let is_still_there = self
            .profile
            .ledgers
            .keys()
            .filter_map(|ledger| self.after.numbered(ledger, number))
            .flat_map(|invoice| self.after.files.all(invoice))
            .any(|file| file.cells.text("name") == name);
        if is_still_there {
            let what = say!(self.lang, "{path} is still there", "{path} est toujours là");
            self.report(Discrepancy::Missing, step, "", what);
        }
    }

    /// Whether a step deletes this file, or its invoice.
    pub(super) fn deletes_file(&self, file: &Record<'p>) -> bool {
        let path = format!(
            "{}/{}",
            self.before.name(&file.key),
            file.cells.text("name")
        );
        self.detached.contains(path.as_str())
            || self
                .invoices
                .get(&file.key)
                .is_some_and(|invoice| invoice.is_deleted())
    }
}
