use gate_core::Rule;

pub(crate) const RELATED: Rule = Rule::warning(
    "contradiction/related",
    "An earlier decision is related; check it",
    "If the design replaces it on purpose, complete the session and run `gate decisions \
     supersede OLD NEW`.",
)
.french(
    "Une décision antérieure est liée ; vérifiez-la",
    "Si le projet la remplace à dessein, terminez la session et lancez `gate decisions \
     supersede ANCIENNE NOUVELLE`.",
)
.details(
    "Its score is at the threshold or above. The score measures a shared subject, not a conflict.",
);

pub(crate) const STILL_ACCEPTED: Rule = Rule::warning(
    "contradiction/still-accepted",
    "A superseded record is not marked so",
    "Set the status of the old record to `Superseded`.",
)
.french(
    "Une décision remplacée n'est pas marquée comme telle",
    "Passez le statut de l'ancienne décision à `Superseded`.",
)
.details(
    "The design says that it supersedes a record, and that record's status leaves it in force. One \
     that is superseded only in part may stay accepted.",
);

pub(crate) const CANNOT_FIRE: Rule = Rule::warning(
    "contradiction/cannot-fire",
    "The design was not compared with anything",
    "Mend the `embedder` setting. The design still becomes a decision when its session completes.",
)
.french(
    "Le projet n'a été comparé à rien",
    "Corrigez le réglage `embedder`. Le projet devient quand même une décision à la fin de sa \
     session.",
)
.details(
    "The model is missing, its server or its download fails or stalls, the backend is `noop`, or \
     it cannot tell unrelated sentences apart. Or `against` holds no record.",
);

pub(crate) const INCOMPLETE: Rule = Rule::warning(
    "contradiction/incomplete",
    "Some decisions were left out",
    "Run `gate decisions embed`.",
)
.french(
    "Des décisions ont été omises",
    "Lancez `gate decisions embed`.",
)
.details(
    "The model has changed, and more decisions need a new vector than one check makes: about \
     5,000. Or a file of `against` cannot be read.",
);

pub(crate) const SKIPPED: Rule = Rule::info(
    "contradiction/skipped",
    "A file is not a decision record",
    "If it is one, write it in Markdown, with a `Decision` heading.",
)
.french(
    "Un fichier n'est pas une décision",
    "Si c'en est une, écrivez-la en Markdown, avec un titre `Decision`.",
)
.details("It lies among the records of `against`. An index or a template is not reported.");

pub(crate) const NO_MEMORY: Rule = Rule::info(
    "contradiction/no-memory",
    "Decisions are not kept",
    "Remove that setting, unless you mean it.",
)
.french(
    "Les décisions ne sont pas conservées",
    "Retirez ce réglage, s'il n'est pas voulu.",
)
.details("`enabled` is false, or the memory is `in_memory` and holds nothing yet.");

pub(crate) const ALL: &[Rule] = &[
    RELATED,
    STILL_ACCEPTED,
    CANNOT_FIRE,
    INCOMPLETE,
    SKIPPED,
    NO_MEMORY,
];
