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
.french(
    "Le plan ne reprend pas sa consigne",
    "Commencez la réponse par un bloc JSON `brief_echo`, avec `referenced_files`, `symbols` et \
     `acceptance_criteria`. Un plan en Markdown peut aussi citer, à chaque étape, les \
     identifiants des critères auxquels elle répond.",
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
.french(
    "Un critère n'est pas repris",
    "Prévoyez-le dans le plan, et citez son texte ou son identifiant.",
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
.french(
    "Un critère n'est pas repris mot pour mot",
    "Citez-le mot pour mot, ou par son seul identifiant.",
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
.french(
    "Un identifiant cité ne figure pas dans la consigne",
    "Ne citez que les identifiants de la consigne ; `gate criteria` les donne.",
)
.details("A step, a deferral or an item of the block cites it, alone or as an end of a range.");

pub(crate) const INVENTED: Rule = Rule::error(
    "brief-echo/invented-file",
    "A file is not in the brief",
    "List in referenced_files only what the brief names; new files belong in the steps.",
)
.french(
    "Un fichier ne figure pas dans la consigne",
    "Ne mettez dans `referenced_files` que ce que nomme la consigne ; les nouveaux fichiers \
     vont dans les étapes.",
)
.details("The brief does not name the path, a glob that matches it, or its folder.");

pub(crate) const NO_CRITERIA: Rule = Rule::error(
    "brief-echo/no-criteria",
    "No criterion was found in the brief",
    "List them under a heading `Acceptance criteria`, or in `acceptance_criteria`; \
     `gate criteria` shows what is read.",
)
.french(
    "La consigne n'a pas de critères d'acceptation",
    "Listez-les sous un titre `Acceptance criteria`, ou dans `acceptance_criteria` ; `gate \
     criteria` montre ce qui est lu.",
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
.french(
    "Un critère est remis à plus tard",
    "Vérifiez que l'auteur de la consigne est d'accord.",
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
.french(
    "Aucune étape ne nomme certains critères",
    "Vérifiez que les étapes y répondent, et ajoutez-y leurs identifiants.",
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
.french(
    "Un fichier n'est ni dans la consigne ni dans le projet",
    "Vérifiez le chemin.",
)
.details(
    "With `--project`: the brief does not spell the path out, and the project has no such file.",
);

pub(crate) const UNKNOWN_SYMBOL: Rule = Rule::warning(
    "brief-echo/unknown-symbol",
    "A symbol is in neither the brief nor the project",
    "Check the name.",
)
.french(
    "Un symbole n'est ni dans la consigne ni dans le projet",
    "Vérifiez le nom.",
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
