//! The terms that the index explains at its end.

use gate_core::Text;

pub(crate) struct Term {
    pub name: Text,
    pub meaning: Text,
}

pub(crate) const GLOSSARY: &[Term] = &[
    Term {
        name: Text::new("Agent", "Agent"),
        meaning: Text::new(
            "A program, driven by an artificial intelligence, that drafts bookkeeping work.",
            "Un programme, piloté par une intelligence artificielle, qui prépare des travaux \
             comptables.",
        ),
    },
    Term {
        name: Text::new("gate", "gate"),
        meaning: Text::new(
            "The software that checks an agent's work before it takes effect, keeps the journal, \
             and wrote this pack.",
            "Le logiciel qui contrôle le travail d'un agent avant sa prise d'effet, tient le \
             journal et a établi ce dossier.",
        ),
    },
    Term {
        name: Text::new("Check, finding", "Contrôle, constat"),
        meaning: Text::new(
            "A check is an automatic test, and a finding is something that it found. Once a \
             person has explained a finding, it no longer fails later checks.",
            "Un contrôle est un test automatique\u{a0}; un constat, ce qu'il a relevé. Justifié \
             par une personne, un constat ne fait plus échouer les contrôles suivants.",
        ),
    },
    Term {
        name: Text::new("Gap", "Lacune"),
        meaning: Text::new(
            "Evidence that this pack should hold and does not, or a matter left open. It is not \
             necessarily an error in the books.",
            "Une preuve qui manque au dossier, ou un point resté ouvert. Ce n'est pas \
             nécessairement une erreur comptable.",
        ),
    },
    Term {
        name: Text::new("Journal, session", "Journal, session"),
        meaning: Text::new(
            "The journal records what the agents, the checks and people did; it is not an \
             accounting journal. A session is one piece of work in it.",
            "Le journal consigne ce qu'ont fait les agents, les contrôles et les personnes\u{a0}; \
             ce n'est pas un journal comptable. Une session y regroupe un même travail.",
        ),
    },
    Term {
        name: Text::new("Draft", "Brouillon"),
        meaning: Text::new(
            "The list of operations that an agent proposes, also called a manifest.",
            "La liste des opérations que propose un agent, aussi appelée manifeste.",
        ),
    },
    Term {
        name: Text::new("Snapshot", "Instantané"),
        meaning: Text::new(
            "A copy of the invoices, payments and bank accounts in the accounting software \
             (Dolibarr), at one moment.",
            "Une copie, à un moment donné, des factures, règlements et comptes bancaires du \
             logiciel comptable (Dolibarr).",
        ),
    },
    Term {
        name: Text::new("Fingerprint", "Empreinte"),
        meaning: Text::new(
            "A code computed from a file's content (SHA-256). The slightest change to the file \
             gives another code.",
            "Un code calculé à partir du contenu d'un fichier (SHA-256). La moindre modification \
             du fichier donne un autre code.",
        ),
    },
    Term {
        name: Text::new("Automated task, level", "Tâche automatisée, niveau"),
        meaning: Text::new(
            "One job given to an agent, also called an atom. A0: on trial. A1: it has passed its \
             reference cases. A2: 20 pieces of work in a row were approved as they were. A3: \
             after three clean months and a sample audit, it may act alone. An incident costs one \
             level.",
            "Un travail confié à un agent, aussi appelé atome. A0\u{a0}: à l'essai. A1\u{a0}: cas \
             de référence réussis. A2\u{a0}: 20 travaux de suite approuvés tels quels. A3\u{a0}: \
             après trois mois sans incident et un audit par sondage, elle peut agir seule. Un \
             incident coûte un niveau.",
        ),
    },
    Term {
        name: Text::new("Drill", "Exercice"),
        meaning: Text::new(
            "A rehearsal of a breakdown, such as restoring a backup.",
            "La répétition d'une panne, par exemple la restauration d'une sauvegarde.",
        ),
    },
    Term {
        name: Text::new("[***]", "[***]"),
        meaning: Text::new(
            "Something left out because it is, or might hold, a password or a key.",
            "Un élément retiré parce qu'il est, ou pourrait contenir, un mot de passe ou une clé.",
        ),
    },
];
