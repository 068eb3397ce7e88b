//! What a table's column, or a key of an item, holds.

use super::json::spaced;
use crate::compare::fold;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Statement,
    Title,
    /// A step or a figure, without which the statement is not whole.
    Part,
    /// About the criterion, and no part of it.
    About,
    Unknown,
}

const STATEMENT: &str = "criterion criteria critere criteres text texte description statement enonce requirement exigence";
const TITLE: &str = "title titre name nom summary libelle label";
const PART: &str = "given when then donne quand alors expected attendu outcome result resultat behaviour behavior \
    comportement condition conditions constraint constraints contrainte details subcriteria input action output \
    threshold thresholds seuil target cible goal objectif limit limite max maximum min minimum value valeur budget slo sla \
    tolerance timeout operator comparator unit unite";
const ABOUT: &str = "id no n ref ac key priority priorite owner status statut done test tests verified verification how \
    notes note comment comments commentaire type source evidence rationale reason why justification current actual actuel \
    actuelle baseline measured today before ticket issue points estimate date due echeance release sprint milestone url link";

pub(super) fn field(name: &str) -> Field {
    let name = fold(&spaced(name));
    let words = Vec::from_iter(
        name.split(|c: char| !c.is_alphabetic())
            .filter(|word| !word.is_empty()),
    );
    let has = |list: &str| {
        words
            .iter()
            .any(|word| list.split_whitespace().any(|known| known == *word))
    };
    let is_id = words
        .last()
        .is_some_and(|last| ["id", "ref", "no"].contains(last));
    match () {
        () if words.is_empty() || is_id => Field::About,
        () if has("criterion criteria critere criteres") => Field::Statement,
        () if has("expected attendu") && !has("date release") => Field::Part,
        () if has(ABOUT) => Field::About,
        () if has(STATEMENT) => Field::Statement,
        () if has(PART) => Field::Part,
        () if has(TITLE) => Field::Title,
        () => Field::Unknown,
    }
}
