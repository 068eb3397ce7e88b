//! The files that were added, replaced or lost.

use std::collections::HashSet;

use super::{ChangeKind, Diff, Impact, Subject, pairs::pair};
use crate::snapshot::Record;

impl<'a, 'p> Diff<'a, 'p> {
    pub(super) fn files(&mut self) {
        // The fields that pair two files, surest first. Names alone would not do, since validation
        // renames the files that bear the draft's number.
        const ROUNDS: [&[&str]; 5] = [
            &["name", "md5"],
            &["md5"],
            &["name", "id"],
            &["name"],
            &["id"],
        ];

        let (mut old, mut new) = self.comparable_files();
        for fields in ROUNDS {
            let (known, unknown): (Vec<_>, Vec<_>) = old
                .into_iter()
                .partition(|file| fields.iter().all(|name| file.cells.is_set(name)));
            let pairs = pair(known, new, fields);
            for (was, is) in pairs.both {
                if is_replaced(was, is) {
                    self.note(Subject::File, is, ChangeKind::Replaced, Impact::Incident);
                }
            }
            old = [unknown, pairs.removed].concat();
            new = pairs.added;
        }

        old.sort_by_key(|file| file.span.start);
        for file in old {
            self.note(Subject::File, file, ChangeKind::Removed, Impact::Incident);
        }
        for file in new {
            self.note(Subject::File, file, ChangeKind::Added, Impact::Ordinary);
        }
    }

    /// The uploads, before and after. The ERP generates its own PDF again at each payment, so that
    /// one counts only if a validated invoice is left with none.
    fn comparable_files(&self) -> (Vec<&'a Record<'p>>, Vec<&'a Record<'p>>) {
        let Self {
            before,
            after,
            profile,
            ..
        } = *self;
        let (generated, new): (Vec<_>, Vec<_>) = after
            .files
            .rows
            .iter()
            .partition(|file| file.is_generated(profile));
        let with_pdf: HashSet<_> = generated.into_iter().map(|file| &file.key).collect();

        let lost_its_pdf = |invoice: &Record<'p>| {
            invoice.was_validated(profile) && !with_pdf.contains(&invoice.key)
        };
        let old = before.files.rows.iter().filter(|file| {
            !file.is_generated(profile) || before.invoices.get(&file.key).is_some_and(lost_its_pdf)
        });
        (old.collect(), new)
    }
}

/// Without two hashes, an overwrite shows as a new id or another size.
fn is_replaced(old: &Record<'_>, new: &Record<'_>) -> bool {
    let known = |name: &str| old.cells.is_set(name) && new.cells.is_set(name);
    let differs =
        |name: &str| known(name) && old.cells.by_name.get(name) != new.cells.by_name.get(name);
    if known("md5") {
        differs("md5")
    } else {
        differs("id") || differs("size")
    }
}
