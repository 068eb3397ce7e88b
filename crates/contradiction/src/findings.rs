//! The wording of the gate's findings.

use gate_core::{Finding, Location, Phrase, Timestamp, phrase};

use crate::{
    Decision, Related, Skipped,
    design::wording,
    file_name,
    outline::single_spaced,
    rules::{INCOMPLETE, RELATED, SKIPPED, STILL_ACCEPTED},
    search::Source,
};

const LONGEST_QUOTE: usize = 300;

pub(crate) fn related(related: &Related, source: Source) -> Finding {
    let decision = &related.decision;
    let whole = single_spaced([wording(&decision.title, &decision.text).as_str()]);
    let date = if decision.decided_at == Timestamp::UNIX_EPOCH {
        phrase!("undated", "sans date")
    } else {
        let written = |layout: &str| decision.decided_at.strftime(layout).to_string();
        Phrase::new(written("%Y-%m-%d"), written("%d/%m/%Y"))
    };
    let message = phrase!(
        "related to \"{quote}\" ({date}, {origin}; score {score:.2}, cosine {cosine:.2})",
        "lié à « {quote} » ({date:#}, {origin} ; score {score:.2}, cosinus \
         {cosine:.2})",
        quote = gate_core::shortened(&whole, LONGEST_QUOTE),
        origin = decision.origin(),
        score = related.score,
        cosine = related.cosine,
    );

    let remedy = match source {
        Source::Memory => phrase!(
            "complete the session and run `gate decisions supersede {} NEW`",
            "terminez la session et lancez `gate decisions supersede {} NOUVELLE`",
            decision.id
        ),
        Source::Files => phrase!(
            "add the line `Supersedes {}`, and mark that record as superseded",
            "ajoutez la ligne `Supersedes {}`, et marquez cette décision comme remplacée",
            file_name::parts(&decision.origin())
                .pop()
                .unwrap_or_default()
        ),
    };
    Finding::new(&RELATED, message)
        .help(phrase!(
            "Check it. If the design replaces it on purpose, {remedy}.",
            "Vérifiez-la. Si le projet la remplace à dessein, {remedy:#}."
        ))
        .identified_by(&decision.id)
}

pub(crate) fn still_accepted(decision: &Decision, source: Source) -> Finding {
    let file = decision.origin();
    let message = phrase!(
        "it supersedes \"{}\" ({file}), which still counts as accepted",
        "il remplace « {} » ({file}), qui compte encore comme acceptée",
        gate_core::shortened(decision.subject(), LONGEST_QUOTE)
    );
    let help = match source {
        Source::Memory => phrase!(
            "Set the status of {file} to `Superseded`, and import it again.",
            "Passez le statut de {file} à `Superseded`, et importez-le de nouveau."
        ),
        Source::Files => phrase!(
            "Set the status of {file} to `Superseded`.",
            "Passez le statut de {file} à `Superseded`."
        ),
    };
    Finding::new(&STILL_ACCEPTED, message)
        .help(help)
        .identified_by(&decision.id)
}

pub(crate) fn left_out(count: usize, source: Source) -> Finding {
    match source {
        Source::Memory => {
            let message = phrase!(
                "{count} decisions have no vector from this model",
                "{count} décisions n'ont pas de vecteur de ce modèle"
            );
            Finding::new(&INCOMPLETE, message)
        }
        Source::Files => {
            let message = phrase!(
                "the {count} oldest records are more than one check embeds",
                "les {count} décisions les plus anciennes dépassent ce qu'un contrôle peut \
                 traiter"
            );
            Finding::new(&INCOMPLETE, message).help(phrase!(
                "Import them with `gate decisions import`, and leave out `against`.",
                "Importez-les avec `gate decisions import`, et omettez `against`."
            ))
        }
    }
}

/// None for an index or a template, which every folder of records has.
pub(crate) fn skipped(skipped: &Skipped) -> Option<Finding> {
    let Skipped { file, reason, .. } = skipped;
    if file_name::is_index(file) || file_name::is_template(file) {
        return None;
    }

    let message = phrase!(
        "{file} was not compared: {reason}",
        "{file} n'a pas été comparé (cause, en anglais : {reason})"
    );
    let finding = if skipped.is_unreadable {
        Finding::new(&INCOMPLETE, message).help(phrase!(
            "Mend the file, so that it can be read.",
            "Corrigez le fichier, pour qu'il soit lisible."
        ))
    } else {
        Finding::new(&SKIPPED, message)
    };
    Some(finding.at(Location::new(file)))
}
