//! Why a file that Test Compta Demat would accept is refused: what that tool does not check.

use gate_core::{Finding, Lang, Severity, Text, say};

use super::rules::Kind;

/// One sentence for each cause among the errors, worded to follow "it does not check".
pub(super) fn causes(findings: &[Finding], lang: Lang) -> Vec<String> {
    let mut causes = Vec::new();
    for kind in Kind::ALL {
        let is_error = |finding: &Finding| {
            finding.severity == Severity::Error && finding.rule == kind.rule().id
        };
        if findings.iter().any(is_error) {
            let cause = cause(*kind, lang);
            if !causes.contains(&cause) {
                causes.push(cause);
            }
        }
    }
    causes
}

fn cause(kind: Kind, lang: Lang) -> String {
    if matches!(kind, Kind::EntryUnbalanced | Kind::FileUnbalanced) {
        return say!(
            lang,
            "that debits equal credits, as double entry requires",
            "que les débits égalent les crédits, comme l'exige la partie double"
        );
    }
    if let Some((section, demand)) = legal_demand(kind) {
        return format!("{} (LPF, art. A47 A-1, {section})", demand.get(lang));
    }
    let title = kind.rule().title.get(lang);
    say!(
        lang,
        "this, which counts as an error here: {title}",
        "ceci, qui compte ici comme une erreur\u{a0}: {title}"
    )
}

/// The section of the law, and what it demands.
fn legal_demand(kind: Kind) -> Option<(&'static str, Text)> {
    let (section, english, french) = match kind {
        Kind::FileName => (
            "IX",
            "that the name is a SIREN, FEC and the closing date",
            "que le nom est fait du SIREN, de FEC et de la date de clôture",
        ),
        Kind::Encoding => (
            "XII-1",
            "that the encoding is an allowed one",
            "que le codage des caractères est admis",
        ),
        Kind::Separator | Kind::LineFieldCount => (
            "VI-1",
            "that each line has all its fields, between tabs or `|`",
            "que chaque ligne a tous ses champs, séparés par une tabulation ou `|`",
        ),
        Kind::HeaderMissingField | Kind::HeaderOrder | Kind::HeaderDuplicateField => (
            "VII, VIII",
            "that the header names each field once, in the legal order",
            "que l'en-tête nomme chaque champ une fois, dans l'ordre légal",
        ),
        Kind::FieldEmpty => (
            "VII, VIII",
            "that every required field is filled",
            "que tous les champs obligatoires sont remplis",
        ),
        Kind::AccountPrefix => (
            "VII-1",
            "that an account starts with three digits",
            "qu'un compte commence par trois chiffres",
        ),
        Kind::AmountFormat => (
            "XII-2",
            "that amounts are plain decimals",
            "que les montants sont de simples nombres décimaux",
        ),
        Kind::DateFormat | Kind::DateInvalid => (
            "XII-4",
            "that dates are real days, written YYYYMMDD",
            "que les dates existent et s'écrivent AAAAMMJJ",
        ),
        Kind::DateOutsideYear | Kind::WrongYear => (
            "VII-1",
            "that entries are dated within the year",
            "que les écritures sont datées de l'exercice",
        ),
        Kind::NumberGap | Kind::NoSequence => (
            "VII-1",
            "that entry numbers form an unbroken sequence",
            "que les numéros d'écriture forment une séquence continue",
        ),
        Kind::ValiddateOrder => (
            "VII-1",
            "that lines are in order of validation",
            "que les lignes suivent l'ordre de validation",
        ),
        Kind::XmlSchema => (
            "VI-2",
            "that the XML follows its schema in every detail",
            "que le XML suit son schéma en tout point",
        ),
        _ => return None,
    };
    Some((section, Text::new(english, french)))
}
