use gate_core::Rule;

pub(crate) const RELATED: Rule = Rule::warning(
    "contradiction/related",
    "An earlier decision is related; check it",
    "If the design replaces it on purpose, complete the session and run `gate decisions \
     supersede OLD NEW`.",
)
.details(
    "Its score is at the threshold or above. The score measures a shared subject, not a conflict.",
);

pub(crate) const CANNOT_FIRE: Rule = Rule::warning(
    "contradiction/cannot-fire",
    "The design was not compared with anything",
    "Mend the `embedder` setting. The design still becomes a decision when its session completes.",
)
.details(
    "The model is missing, the server fails, the backend is `noop`, or it cannot tell unrelated \
     sentences apart.",
);

pub(crate) const INCOMPLETE: Rule = Rule::warning(
    "contradiction/incomplete",
    "Some decisions were left out",
    "Run `gate decisions embed`.",
)
.details(
    "The model has changed, and more decisions need a new vector than one check makes: about \
     5,000.",
);

pub(crate) const NO_MEMORY: Rule = Rule::info(
    "contradiction/no-memory",
    "Decisions are not kept",
    "Remove that setting, unless you mean it.",
)
.details("`enabled` is false, or the memory is `in_memory` and holds nothing yet.");

pub(crate) const ALL: &[Rule] = &[RELATED, CANNOT_FIRE, INCOMPLETE, NO_MEMORY];
