//! A snapshot's own `warnings`, worded for whoever reads a verdict that rests on it. They may not
//! have seen the snapshot taken.

use gate_core::{Lang, Rule, say, shortened};

const LONGEST: usize = 300;

/// The rule under which the caller reports each warning, with an id of its own.
pub const fn rule(id: &'static str) -> Rule {
    Rule::warning(
        id,
        "The snapshot was taken with a warning",
        "Mend its cause and take a new snapshot, or acknowledge it once.",
    )
    .french(
        "L'instantané a été pris avec un avertissement",
        "Corrigez-en la cause et reprenez un instantané, ou acquittez-le une fois.",
    )
    .details("The snapshot's own `warnings` say why it may not be the whole books.")
}

/// The message for one warning.
pub fn message(warning: &str, lang: Lang) -> String {
    let shown = shortened(warning, LONGEST);
    say!(
        lang,
        "the snapshot notes: {shown}",
        "l'instantané signale : {shown}"
    )
}
