//! The wording of the gate's findings.

use gate_core::{Finding, Location, Timestamp};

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
        "undated".to_owned()
    } else {
        decision.decided_at.strftime("%Y-%m-%d").to_string()
    };
    let message = format!(
        "related to \"{quote}\" ({date}, {origin}; score {score:.2}, cosine {cosine:.2})",
        quote = gate_core::shortened(&whole, LONGEST_QUOTE),
        origin = decision.origin(),
        score = related.score,
        cosine = related.cosine,
    );

    let remedy = match source {
        Source::Memory => format!(
            "complete the session and run `gate decisions supersede {} NEW`",
            decision.id
        ),
        Source::Files => format!(
            "add the line `Supersedes {}`, and mark that record as superseded",
            file_name::parts(&decision.origin())
                .pop()
                .unwrap_or_default()
        ),
    };
    Finding::new(&RELATED, message)
        .help(format!(
            "Check it. If the design replaces it on purpose, {remedy}."
        ))
        .identified_by(&decision.id)
}

pub(crate) fn still_accepted(decision: &Decision, source: Source) -> Finding {
    let file = decision.origin();
    let message = format!(
        "it supersedes \"{}\" ({file}), which still counts as accepted",
        gate_core::shortened(decision.subject(), LONGEST_QUOTE)
    );
    let help = match source {
        Source::Memory => format!("Set the status of {file} to `Superseded`, and import it again."),
        Source::Files => format!("Set the status of {file} to `Superseded`."),
    };
    Finding::new(&STILL_ACCEPTED, message)
        .help(help)
        .identified_by(&decision.id)
}

pub(crate) fn left_out(count: usize, source: Source) -> Finding {
    match source {
        Source::Memory => {
            let message = format!("{count} decisions have no vector from this model");
            Finding::new(&INCOMPLETE, message)
        }
        Source::Files => {
            let message = format!("the {count} oldest records are more than one check embeds");
            Finding::new(&INCOMPLETE, message)
                .help("Import them with `gate decisions import`, and leave out `against`.")
        }
    }
}

/// None for an index or a template, which every folder of records has.
pub(crate) fn skipped(skipped: &Skipped) -> Option<Finding> {
    let Skipped { file, reason, .. } = skipped;
    if file_name::is_index(file) || file_name::is_template(file) {
        return None;
    }

    let message = format!("{file} was not compared: {reason}");
    let finding = if skipped.is_unreadable {
        Finding::new(&INCOMPLETE, message).help("Mend the file, so that it can be read.")
    } else {
        Finding::new(&SKIPPED, message)
    };
    Some(finding.at(Location::new(file)))
}
