use gate_core::{Finding, Findings, Phrase, Rule, phrase};

use super::score::{Case, Fault};
use crate::compare::{Comparer, Field, State};

pub(super) const BELOW_BAR: Rule = Rule::error(
    "golden/below-bar",
    "Too few critical fields are right",
    "Mend the atom, starting from the faults listed.",
)
.french(
    "Trop peu de champs critiques sont justes",
    "Corrigez l'atome, en partant des fautes listées.",
);
const MALFORMED: Rule = Rule::error(
    "golden/malformed-case",
    "A case cannot be used",
    "Mend the file, or remove the case.",
)
.french(
    "Un cas est inutilisable",
    "Corrigez le fichier, ou retirez le cas.",
)
.details("The case counts as a failed document, and the set cannot pass while it is there.");
const NO_OUTPUT: Rule = Rule::warning(
    "golden/no-output",
    "A case has no readable output",
    "Run the atom on this case alone.",
)
.french(
    "Un cas n'a pas de résultat lisible",
    "Lancez l'atome sur ce seul cas.",
)
.details(
    "All of the case's fields count as missing. If none of them is critical, it costs one \
         critical field.",
);
const WRONG: Rule = Rule::warning(
    "golden/wrong",
    "A field has another value",
    "Mend the atom, or the case if it is wrong.",
)
.french(
    "Un champ a une autre valeur",
    "Corrigez l'atome, ou le cas s'il est faux.",
);
const MISSING: Rule = Rule::warning(
    "golden/missing",
    "A field has no value",
    "Mend the atom, or the case if it is wrong.",
)
.french(
    "Un champ n'a pas de valeur",
    "Corrigez l'atome, ou le cas s'il est faux.",
);
const INVENTED: Rule = Rule::warning(
    "golden/invented",
    "A field has a value, where none is expected",
    "Mend the atom, or add the field to the case if it is right.",
)
.french(
    "Un champ a une valeur inattendue",
    "Corrigez l'atome, ou ajoutez le champ au cas s'il est juste.",
);
pub(super) const REGRESSION: Rule = Rule::warning(
    "golden/regression",
    "A field was right, and no longer is",
    "Mend the atom, or accept the loss with `gate eval ATOM --accept`.",
)
.french(
    "Un champ était juste, et ne l'est plus",
    "Corrigez l'atome, ou acceptez la perte avec `gate eval ATOME --accept`.",
)
.details(
    "Raised against `baseline`, whatever became of the mean. Removing the case or the field \
    does not clear it.",
);
pub(super) const STRAY: Rule = Rule::warning(
    "golden/stray-file",
    "A file belongs to no case",
    "Name it after its case, as CASE.json, or move it.",
)
.french(
    "Un fichier n'appartient à aucun cas",
    "Donnez-lui le nom de son cas, CAS.json, ou déplacez-le.",
);

pub(super) const ALL: &[Rule] = &[
    BELOW_BAR, MALFORMED, NO_OUTPUT, WRONG, MISSING, INVENTED, REGRESSION, STRAY,
];

/// Raises what is wrong with one case.
pub(super) fn report(case: &Case<'_>, comparer: &Comparer, findings: &mut Findings) {
    if let Some(fault) = &case.fault {
        let (rule, why) = match fault {
            Fault::Malformed(why) => (&MALFORMED, why),
            Fault::NoOutput(why) => (&NO_OUTPUT, why),
        };
        let message = phrase!("{}: {why}", "{} : {why:#}", case.name);
        findings.push(Finding::new(rule, message).at(case.file.location()));
        return;
    }

    for field in &case.fields {
        let rule = match field.state {
            State::Right => continue,
            State::Wrong => &WRONG,
            State::Missing => &MISSING,
            State::Invented => &INVENTED,
        };
        if findings.is_full(rule) {
            findings.count(rule, 1);
            continue;
        }
        let location = case.file.location().pointer(&field.place.pointer);
        findings.push(Finding::new(rule, describe(case.name, field, comparer)).at(location));
    }
}

fn describe(case: &str, field: &Field<'_>, comparer: &Comparer) -> Phrase {
    let name = field.place.name();
    let [expected, actual] = field.worded();
    let hint = comparer.ambiguity(field);
    // Where every field is critical, saying so of each would be noise.
    let stands_out = !comparer.critical.is_empty() && comparer.is_critical(field);
    let mark = if stands_out {
        phrase!(" (critical)", " (critique)")
    } else {
        Phrase::default()
    };
    phrase!(
        "{case}: {name}{mark} should be {expected}, and is {actual}{hint}",
        "{case} : {name:#}{mark:#} devrait être {expected:#}, et est \
             {actual:#}{hint:#}"
    )
}
