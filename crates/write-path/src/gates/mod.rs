//! The four gates, and what those that compare two snapshots share.

pub(crate) mod append_only;
pub(crate) mod delta;
pub(crate) mod idempotent;
pub(crate) mod manifest;

use std::collections::BTreeMap;

use gate_core::{Artifact, Context, GateError, Outcome, Rule, say};

use crate::{
    audit::{Audit, Gap},
    file::File,
    profile::Profile,
    report::{Fault, Report, Side},
    snapshot::Snapshot,
};

const LONGEST_WARNING: usize = 300;

/// A gate's own details, then the limits that all share.
macro_rules! details {
    ($own:literal) => {
        concat!(
            $own,
            "\n- The ERP's grammar and fields come from the `profile` input, by default Dolibarr's. A field that the \
             profile does not name is not read.\n\
             - A snapshot whose `hash` does not fit its content is an error.\n\
             - Limits: 1 GiB in a snapshot, 256 MiB in a manifest, 1 MiB in a profile. An amount of more than 15 digits \
             must be a JSON string."
        )
    };
}
use details;

/// Two snapshots that can be compared.
struct Books<'p> {
    before: Snapshot<'p>,
    after: Snapshot<'p>,
    before_file: File,
    after_file: File,
}

impl<'p> Books<'p> {
    fn read(
        before: &Artifact,
        after: &Artifact,
        profile: &'p Profile,
        cx: &Context,
    ) -> Result<Self, GateError> {
        let (before_file, after_file) = (File::snapshot(before)?, File::snapshot(after)?);
        let (before, after) = (
            Snapshot::read(&before_file, profile, cx)?,
            Snapshot::read(&after_file, profile, cx)?,
        );
        for (file, one, other) in [
            (&before_file, &before, &after),
            (&after_file, &after, &before),
        ] {
            if let Some(section) = one
                .absent
                .iter()
                .find(|section| !other.absent.contains(section))
            {
                return Err(file.refused(format!(
                    "it has no `{section}`, which the other snapshot has"
                )));
            }
        }
        Ok(Self {
            before,
            after,
            before_file,
            after_file,
        })
    }

    /// Refuses a snapshot with no invoice.
    fn needs_invoices(&self, side: Side) -> Result<(), GateError> {
        let (snapshot, file) = if side == Side::Before {
            (&self.before, &self.before_file)
        } else {
            (&self.after, &self.after_file)
        };
        if snapshot.invoices.rows.is_empty() {
            return Err(file.refused(
                "it holds no invoice, which proves nothing: a key that lacks a right sees none",
            ));
        }
        Ok(())
    }

    /// Says what was not there to compare, and places the findings.
    fn conclude(
        &self,
        mut report: Report,
        [not_checked, partial]: [&Rule; 2],
        changes: usize,
        cx: &Context,
    ) -> Outcome {
        let lang = cx.scope().lang;
        let sides = [(&self.before, Side::Before), (&self.after, Side::After)];
        let warned = sides
            .iter()
            .flat_map(|(books, side)| books.warnings.iter().map(|warning| (warning, *side)));
        for (warning, side) in BTreeMap::from_iter(warned) {
            let shown = gate_core::shortened(warning, LONGEST_WARNING);
            let message = say!(
                lang,
                "the snapshot notes: {shown}",
                "l'instantané signale : {shown}"
            );
            report.push(
                partial,
                Fault {
                    message,
                    identity: warning.clone(),
                    side,
                    pointer: String::new(),
                },
            );
        }
        for section in &self.after.absent {
            let message = say!(
                lang,
                "neither snapshot has `{section}`",
                "aucun des deux instantanés n'a « {section} »"
            );
            report.push(
                not_checked,
                Fault {
                    message,
                    identity: (*section).to_owned(),
                    side: Side::After,
                    pointer: String::new(),
                },
            );
        }
        let unhashed = |books: &Snapshot<'p>| {
            books
                .files
                .rows
                .iter()
                .filter(|file| !file.is_generated(books.profile) && !file.cells.is_set("md5"))
                .count()
        };
        let unhashed = unhashed(&self.before).max(unhashed(&self.after));
        if unhashed > 0 {
            let count = lang.number(unhashed);
            let message = say!(
                lang,
                "uploads with no MD5, whose contents were not compared: {count}",
                "fichiers déposés sans MD5, dont le contenu n'a pas été comparé : {count}"
            );
            report.push(
                not_checked,
                Fault {
                    message,
                    identity: "\0md5".to_owned(),
                    side: Side::After,
                    pointer: String::new(),
                },
            );
        }
        report.place_in_snapshot(Side::Before, &self.before_file, &self.before);
        report.place_in_snapshot(Side::After, &self.after_file, &self.after);
        let invoices = self.after.invoices.rows.len();
        report
            .finish()
            .summary("invoices", invoices)
            .summary("changes", changes)
            .highlight(lang.pick("Invoices", "Factures"), lang.number(invoices))
            .highlight(lang.pick("Changes", "Changements"), lang.number(changes))
    }
}

/// Reports what the manifest should have left, and did not.
fn report_gaps(
    audit: &mut Audit<'_, '_>,
    [missing, mismatch, unpredictable]: [&Rule; 3],
    report: &mut Report,
) {
    for (gap, fault) in audit.gaps.drain(..) {
        let rule = match gap {
            Gap::Missing => missing,
            Gap::Mismatch => mismatch,
            Gap::Unpredictable => unpredictable,
        };
        report.push(rule, fault);
    }
}

const fn partial_snapshot(id: &'static str) -> Rule {
    Rule::warning(
        id,
        "A snapshot was taken with a warning",
        "Mend its cause and take the snapshots again, or acknowledge it once.",
    )
    .french(
        "Un instantané a été pris avec un avertissement",
        "Corrigez-en la cause et reprenez les instantanés, ou acquittez-le une fois.",
    )
    .details("The snapshot's own `warnings` say why it may not be the whole books.")
}

const fn not_checked(id: &'static str) -> Rule {
    Rule::warning(
        id,
        "A part of the books is in neither snapshot",
        "Take whole snapshots.",
    )
    .french(
        "Une partie des comptes manque aux deux instantanés",
        "Prenez des instantanés complets.",
    )
    .details(
        "The profile names a section that both snapshots lack, so a change there would go unseen.",
    )
}

const fn missing(id: &'static str) -> Rule {
    Rule::error(
        id,
        "A write of the manifest is not in the books",
        "Read the ERP's reply to it, and check that the snapshots surround the run.",
    )
    .french(
        "Une écriture du manifeste manque dans les comptes",
        "Lisez la réponse de l'ERP, et vérifiez que les instantanés encadrent l'exécution.",
    )
    .details(
        "Nothing new answers to an operation. A write that the ERP refused, or had already made, counts as missing.",
    )
}

const fn mismatch(id: &'static str) -> Rule {
    Rule::error(id, "The books hold another value than the manifest", "Find the cause: there is no tolerance.")
        .french(
            "Les comptes portent une autre valeur que le manifeste",
            "Cherchez la cause : il n'y a pas de tolérance.",
        )
        .details(
            "A stored field differs from the one sent, or a total from the one that the lines give. Escaped \
         characters and the time of day are ignored.",
        )
}

const fn unpredictable(id: &'static str) -> Rule {
    Rule::error(
        id,
        "An operation's effect cannot be worked out",
        "Run the `manifest` gate first.",
    )
    .french(
        "L'effet d'une opération est imprévisible",
        "Passez d'abord le contrôle « manifest ».",
    )
    .details("The operation is outside the profile's grammar, is malformed, or rewrites a payment.")
}

const fn detail(id: &'static str) -> Rule {
    Rule::warning(
        id,
        "A field with no accounting meaning changed outside the manifest",
        "Check who else was writing.",
    )
    .french(
        "Un champ sans portée comptable a changé hors du manifeste",
        "Vérifiez qui d'autre écrivait.",
    )
    .details("The profile marks the field as `free`: a note, an address, a due date.")
}
