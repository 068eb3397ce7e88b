//! One stored record, or one line, against what was drafted.

use std::collections::HashSet;

use gate_core::say;

use super::{Audit, Discrepancy};
use crate::{
    cell::{self, Cell, Cells},
    changes::Subject,
    manifest::{MARK_PREFIX, Step},
    pricing::{CONVERTED, TOTALS, is_rounded_from},
    profile::{Layout, Profile},
    report::{Fault, Side},
    snapshot::{Record, Snapshot},
    unknown,
    wording::{self, FieldRef, about},
};

/// Among a line's drafted cells, the mark of the step that added it. No field has this name.
pub(super) const MARK: &str = "\0mark";

/// What is compared, and how a message names it.
#[derive(Clone, Copy)]
pub(super) struct Compared<'c, 'p> {
    pub step: &'c Step<'p>,
    pub name: &'c str,
    pub subject: Subject,
    pub record: &'c Record<'p>,
    pub layout: &'p Layout,
    pub line: Option<usize>,
}

impl<'c, 'p> Compared<'c, 'p> {
    fn stored(&self) -> &'c Cells<'p> {
        let line = self.line.and_then(|line| self.record.lines.get(line));
        line.unwrap_or(&self.record.cells)
    }

    fn mark<'m>(&'m self, drafted: &'m Cells<'p>) -> &'m str {
        match drafted.text(MARK) {
            "" => &self.step.mark,
            mark => mark,
        }
    }
}

/// The unknown keys that earlier records set. The ERP fills these in by itself, so a new record may
/// have them too. The flag is for an invoice's lines.
pub(super) struct UsualKeys<'a>(HashSet<(Subject, bool, &'a str)>);

impl<'a> UsualKeys<'a> {
    pub fn of(books: &'a Snapshot<'_>) -> Self {
        let mut keys = HashSet::new();
        for (subject, table) in [
            (Subject::Invoice, &books.invoices),
            (Subject::Party, &books.parties),
            (Subject::PartyAccount, &books.party_accounts),
            (Subject::Payment, &books.payments),
            (Subject::Bank, &books.bank),
            (Subject::Salary, &books.salaries),
            (Subject::SalaryPayment, &books.salary_payments),
        ] {
            for row in &table.rows {
                let own = row.cells.unknown.keys();
                keys.extend(own.map(|key| (subject, false, key.as_str())));
                let of_lines = row.lines.iter().flat_map(|line| line.unknown.keys());
                keys.extend(of_lines.map(|key| (subject, true, key.as_str())));
            }
        }
        Self(keys)
    }
}

/// The drafted fields that are stored with another value, beyond what storing does to a value.
pub(super) fn differences<'c, 'p>(
    drafted: &'c Cells<'p>,
    stored: &'c Cells<'p>,
    layout: &Layout,
    mark: &str,
    profile: &Profile,
) -> Vec<(&'p str, &'c Cell, &'c Cell)> {
    let is_same = |name: &str, wanted: &Cell, found: &Cell| match (wanted, found) {
        (Cell::Text(wanted), Cell::Text(found)) => {
            let is_marked = layout.fields.get(name).is_some_and(|field| field.marked);
            is_marked && *found == format!("{wanted} {mark}").trim_start()
        }
        (Cell::Number(wanted), Cell::Number(found)) if CONVERTED.contains(&name) => {
            // An ERP may keep a credit note's amounts in currency positive, or keep none at all.
            let is_credit = wanted.is_negative() && stored.amount("total").is_negative();
            let wanted = if is_credit && !found.is_negative() {
                wanted.abs()
            } else {
                wanted.clone()
            };
            let is_unkept = !stored.is_set("currency_total")
                && drafted.number("currency_total") == drafted.number("total");
            is_unkept || is_rounded_from(found, &wanted, profile)
        }
        (Cell::Number(wanted), Cell::Number(found)) => {
            name == "price" && is_rounded_from(found, wanted, profile)
        }
        _ => false,
    };
    let all = drafted.differences(stored);
    all.filter(|(name, wanted, found)| !is_same(name, wanted, found))
        .collect()
}

impl<'p> Audit<'_, 'p> {
    /// Reports the fields that the record holds with another value.
    pub(super) fn compare(&mut self, compared: &Compared<'_, 'p>, drafted: &Cells<'p>) {
        let mark = compared.mark(drafted);
        let mut found = differences(
            drafted,
            compared.stored(),
            compared.layout,
            mark,
            self.profile,
        );

        // Amounts in currency follow from the others and the rate. A line's sums follow from its
        // terms, and a wrong total stands for the net and the tax behind it.
        let is_converted = |name: &str| CONVERTED.contains(&name);
        if found.iter().any(|(name, ..)| !is_converted(name)) {
            found.retain(|(name, ..)| !is_converted(name));
        }
        let is_sum = |name: &str| TOTALS.contains(&name.trim_start_matches("currency_"));
        if compared.line.is_some() && found.iter().any(|(name, ..)| !is_sum(name)) {
            found.retain(|(name, ..)| !is_sum(name));
        }

        if found.iter().any(|(name, ..)| name.ends_with("total")) {
            found.retain(|(name, ..)| name.ends_with("total") || !is_sum(name));
        }

        for (name, wanted, found) in found {
            self.mismatch(compared, name, wanted, found);
        }
    }

    /// Reports the fields that a step sets and that the record does not have at all.
    pub(super) fn check_shown(&mut self, compared: &Compared<'_, 'p>, drafted: &Cells<'p>) {
        for (name, wanted) in &drafted.by_name {
            let Some(field) = compared.layout.fields.get(*name) else {
                continue;
            };
            let may_be_absent =
                field.free || field.optional || field.keys.is_empty() || *name == "id";
            let is_telling = wanted.is_set() && cell::default(field).as_ref() != Some(wanted);
            if is_telling && !may_be_absent && !compared.stored().by_name.contains_key(name) {
                self.mismatch(compared, name, wanted, wanted.unset());
            }
        }
    }

    /// What a creation leaves out must not come back as something else.
    pub(super) fn check_new(&mut self, compared: &Compared<'_, 'p>, drafted: &Cells<'p>) {
        let stored = compared.stored();
        for (name, field) in &compared.layout.fields {
            let name = name.as_str();
            let Some(found) = stored.by_name.get(name).filter(|found| found.is_set()) else {
                continue;
            };
            if drafted.by_name.contains_key(name) {
                continue;
            }
            let text = stored.text(name);
            if field.marked && text.starts_with(MARK_PREFIX) {
                let mark = compared.mark(drafted);
                if text != mark {
                    self.mismatch(compared, name, &Cell::Text(mark.to_owned()), found);
                }
            } else if let Some(default) = cell::default(field).filter(|default| default != found) {
                self.mismatch(compared, name, &default, found);
            }
        }

        // A step's own unknown keys are reported with the step.
        if !compared.step.unread.is_empty() {
            return;
        }
        for (pointer, found) in &stored.unknown {
            let usual = (compared.subject, compared.line.is_some(), pointer.as_str());
            if !self.usual_keys.0.contains(&usual)
                && !compared.layout.knows_sent(unknown::name(pointer))
            {
                self.undrafted(compared, pointer, found);
            }
        }
    }

    /// Reports the unknown keys that changed in a line that was there before.
    pub(super) fn check_kept(&mut self, compared: &Compared<'_, 'p>, old: &Cells<'p>) {
        for [pointer, _, found] in unknown::differences(&old.unknown, &compared.stored().unknown) {
            self.undrafted(compared, pointer, found);
        }
    }

    fn mismatch(
        &mut self,
        compared: &Compared<'_, 'p>,
        name: &'p str,
        wanted: &Cell,
        found: &Cell,
    ) {
        let lang = self.lang;
        let Compared {
            layout,
            line,
            record,
            ..
        } = *compared;
        let field = FieldRef { layout, name, line };
        let detail = format!("{name}\0{wanted}\0{found}");

        let label = field.label(lang);
        let wanted = field.show(wanted, lang);
        let found = field.show(found, lang);
        let what = say!(
            lang,
            "{label} is {found}, and the manifest gives {wanted}",
            "{label} vaut {found}, et le manifeste donne {wanted}"
        );
        self.report_stored(
            compared,
            field.pointer(record, self.profile),
            &detail,
            &what,
        );
    }

    fn undrafted(&mut self, compared: &Compared<'_, 'p>, pointer: &str, found: &str) {
        let key = wording::shortened(unknown::name(pointer));
        let value = wording::shortened(found);
        let what = say!(
            self.lang,
            "`{key}` is \"{value}\", which was not drafted and which the profile does not know",
            "« {key} » vaut « {value} », ce qui n'était pas prévu et que le profil ne connaît pas"
        );
        let holder = wording::holder(compared.record, compared.line, self.profile);
        self.report_stored(
            compared,
            format!("{holder}{pointer}"),
            &format!("{pointer}\0{found}"),
            &what,
        );
    }

    fn report_stored(
        &mut self,
        compared: &Compared<'_, 'p>,
        pointer: String,
        detail: &str,
        what: &str,
    ) {
        let Compared {
            step, name, line, ..
        } = *compared;
        let fault = Fault {
            message: about(name, what, self.lang),
            identity: format!("{}\0{name}\0{line:?} {detail}", step.digest),
            side: Side::After,
            pointer,
        };
        self.discrepancies.push((Discrepancy::Mismatch, fault));
    }
}
