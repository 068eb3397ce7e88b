use gate_core::Rule;

/// Operators search their logs for this sentence.
pub(crate) const MUST_RESTATE: &str =
    "must restate the brief as a brief_echo block before planning";

pub(crate) const MISSING_BLOCK: Rule = Rule::error(
    "brief-echo/missing-block",
    "The plan has no brief_echo block",
    concat!(
        r#"Begin the answer with {"brief_echo": {"referenced_files": [...], "#,
        r#""symbols": [...], "acceptance_criteria": [...]}}."#,
    ),
)
.details(
    "There is no block, it is only in the model's reasoning, or it never closes. Nothing is \
     repaired.",
);

pub(crate) const DROPPED: Rule = Rule::error(
    "brief-echo/dropped-criterion",
    "A criterion is not restated",
    "Add it to acceptance_criteria, and plan for it.",
)
.details("No echoed criterion has half of its words, where the rarer ones weigh more.");

pub(crate) const ALTERED: Rule = Rule::error(
    "brief-echo/altered-criterion",
    "A criterion has changed its meaning",
    "Restate it as the brief has it, and plan for that.",
)
.details(
    "A number, unit, comparator, identifier or quoted text differs, a negation is lost, added or \
     moved, or a word is replaced by its opposite. Equal values pass: `60 s` is `one minute`, \
     and `no more than` is `at most`.",
);

pub(crate) const INVENTED: Rule = Rule::error(
    "brief-echo/invented-file",
    "A file is not in the brief",
    "List in referenced_files only what the brief names; new files belong in the steps.",
)
.details("The brief does not name the path, a glob that matches it, or its folder.");

pub(crate) const LOOSE: Rule = Rule::warning(
    "brief-echo/loose-criterion",
    "A criterion is only loosely restated",
    "Check that the two say the same.",
)
.details("Less than two thirds of its words are echoed: a free rewording, or a part left out.");

pub(crate) const NO_CRITERIA: Rule = Rule::warning(
    "brief-echo/no-criteria",
    "The brief has no acceptance criteria",
    "List them under a heading `Acceptance criteria`, or in `acceptance_criteria`.",
)
.details("Only the block's presence and its files could be checked.");

pub(crate) const UNKNOWN_FILE: Rule = Rule::warning(
    "brief-echo/unknown-file",
    "A file is in neither the brief nor the project",
    "Check the path.",
)
.details(
    "With `--project`: the brief does not spell the path out, and the project has no such file.",
);

pub(crate) const UNKNOWN_SYMBOL: Rule = Rule::warning(
    "brief-echo/unknown-symbol",
    "A symbol is in neither the brief nor the project",
    "Check the name.",
)
.details(
    "With `--project`: the symbol's last word is in no text file that git would not ignore, \
     plans aside. The search reads files up to 2 MiB, and says so if it gives up after 512 MiB.",
);

pub(crate) const ALL: &[Rule] = &[
    MISSING_BLOCK,
    DROPPED,
    ALTERED,
    INVENTED,
    LOOSE,
    NO_CRITERIA,
    UNKNOWN_FILE,
    UNKNOWN_SYMBOL,
];
