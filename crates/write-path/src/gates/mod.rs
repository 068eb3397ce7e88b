//! The four gates, and what those that compare two snapshots share.

pub(crate) mod append_only;
pub(crate) mod delta;
pub(crate) mod idempotent;
pub(crate) mod manifest;

mod pair;

use gate_core::Rule;

use crate::{
    audit::{Audit, Discrepancy},
    report::Report,
};
use pair::SnapshotPair;

/// A gate's own page, then the limits that all share.
macro_rules! details {
    ($page:literal) => {
        concat!(include_str!($page), include_str!("limits.md"))
    };
}
use details;

/// Reports what the manifest should have left, and did not.
fn report_discrepancies(
    audit: &mut Audit<'_, '_>,
    [missing, mismatch, unpredictable]: [&Rule; 3],
    report: &mut Report,
) {
    for (discrepancy, fault) in audit.discrepancies.drain(..) {
        let rule = match discrepancy {
            Discrepancy::Missing => missing,
            Discrepancy::Mismatch => mismatch,
            Discrepancy::Unpredictable => unpredictable,
        };
        report.push(rule, fault);
    }
}

const fn not_checked(id: &'static str) -> Rule {
    Rule::warning(
        id,
        "A part of the books could not be compared",
        "Take whole snapshots.",
    )
    .french(
        "Une partie des comptes n'a pas pu être comparée",
        "Prenez des instantanés complets.",
    )
    .details(
        "The profile names a section that the earlier snapshot lacks, so a change there would go unseen.",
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
        "Nothing new answers to an operation. A write that the ERP refused, or had already made, \
         counts as missing.",
    )
}

const fn mismatch(id: &'static str) -> Rule {
    Rule::error(
        id,
        "The books hold another value than the manifest",
        "Find the cause: there is no tolerance.",
    )
    .french(
        "Les comptes portent une autre valeur que le manifeste",
        "Cherchez la cause : il n'y a pas de tolérance.",
    )
    .details(
        "A stored field differs from the one sent, or a total from the one that the lines give. \
         Escaped characters and the time of day are ignored.",
    )
}

const fn unpredictable(id: &'static str) -> Rule {
    Rule::error(
        id,
        "An operation's effect cannot be worked out",
        "Give what the message asks for, or describe the key in the profile.",
    )
    .french(
        "L'effet d'une opération est imprévisible",
        "Fournissez ce que le message demande, ou décrivez la clé dans le profil.",
    )
    .details(
        "The operation is outside the profile's grammar, is malformed, rewrites a payment, sets a \
         key that the profile does not know, or needs a price, a rate or a list that is not given.",
    )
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
