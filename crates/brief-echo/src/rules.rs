use gate_core::Rule;

/// Operators search their logs for this sentence.
pub(crate) const MUST_RESTATE: &str =
    "must restate the brief as a brief_echo block before planning";

pub(crate) const MISSING_BLOCK: Rule = Rule::error(
    "brief-echo/missing-block",
    "The plan has no brief_echo block, and no step cites a criterion",
    concat!(
        r#"Begin the answer with {"brief_echo": {"referenced_files": [...], "#,
        r#""symbols": [...], "acceptance_criteria": [...]}}. "#,
        "A Markdown plan may instead cite, in each step, the ids of the criteria that it meets.",
    ),
)
.details(
    "There is no block, it is only in the model's reasoning, or it never closes. Nothing is \
     repaired.",
);

pub(crate) const DROPPED: Rule = Rule::error(
    "brief-echo/dropped-criterion",
    "A criterion is left out",
    "Plan for it, and quote it or cite its id.",
)
.details(
    "No item of the block is the criterion, its id, or words like it. In a Markdown plan, no step \
     cites it, and it is not deferred with a reason.",
);

pub(crate) const ALTERED: Rule = Rule::error(
    "brief-echo/altered-criterion",
    "A criterion is not in its own words",
    "Quote it word for word, or cite its id alone.",
)
.details(
    "A word, a number or a sign differs. The message is a word diff: `[-the brief's-]` and \
     `{+the plan's+}`. Meaning is not judged, so as a warning this rule lets through a reversal as \
     well as a fair rewording.",
);

pub(crate) const UNKNOWN_ID: Rule = Rule::error(
    "brief-echo/unknown-id",
    "A cited id is not in the brief",
    "Cite only ids that the brief has; `gate criteria` lists them.",
)
.details("A step, a deferral or an item of the block cites it, alone or as an end of a range.");

pub(crate) const INVENTED: Rule = Rule::error(
    "brief-echo/invented-file",
    "A file is not in the brief",
    "List in referenced_files only what the brief names; new files belong in the steps.",
)
.details("The brief does not name the path, a glob that matches it, or its folder.");

pub(crate) const NO_CRITERIA: Rule = Rule::error(
    "brief-echo/no-criteria",
    "No criterion was found in the brief",
    "List them under a heading `Acceptance criteria`, or in `acceptance_criteria`; \
     `gate criteria` shows what is read.",
)
.details(
    "The plan was not checked, and no retry of the planner's can mend that. It is only a warning \
     for an analysis in JSON, whose criteria are optional, if the block has files to check.",
);

pub(crate) const DEFERRED: Rule = Rule::warning(
    "brief-echo/deferred-criterion",
    "A criterion is left for later",
    "Check that whoever wrote the brief agrees.",
)
.details(
    "The plan says so beside its id, as in `AC-2 is deferred: no API yet`, or lists it with a \
     reason under a heading such as `Out of scope`.",
);

pub(crate) const UNNAMED: Rule = Rule::warning(
    "brief-echo/unnamed-criteria",
    "No step names some criteria",
    "Check that the steps meet them, and add their ids there.",
)
.details(
    "A spec-kit plan cites user stories and not these requirements, or a plan cites requirement \
     `2` and not its criterion `2.1`. It is raised once.",
);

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
    UNKNOWN_ID,
    NO_CRITERIA,
    DEFERRED,
    UNNAMED,
    UNKNOWN_FILE,
    UNKNOWN_SYMBOL,
];
