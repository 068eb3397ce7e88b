use gate_core::Rule;

use crate::fiscal::arithmetic;

pub(super) const ALL: &[Rule] = &[
    UNCLASSIFIED,
    MISMATCH,
    NOT_IN_BOOKS,
    TOTAL,
    EXCESS,
    UNKNOWN_BOX,
    ROUNDING_METHOD,
    FIXED_ASSETS,
    CARRIED_CREDIT,
    PREVIOUS_RETURN,
    OTHER_BASIS,
    DRAFT,
    PARTIAL_SNAPSHOT,
    BALANCED_BASES,
    LEFT_OUT,
];

pub(super) const UNCLASSIFIED: Rule = Rule::error(
    "vat/unclassified",
    "An invoice cannot be classified",
    "Mend it in the books, or name it in the setting that the finding gives.",
)
.french(
    "Une facture ne peut pas être classée",
    "Corrigez-la dans les comptes, ou nommez-la dans le réglage qu'indique le constat.",
)
.details("A party's invoices that share a cause are one finding. The summary lists each of them.");

pub(super) const MISMATCH: Rule = Rule::error(
    "vat/mismatch",
    "A box differs from the books",
    "Go through the box's invoices, which the HTML and JSON reports list.",
)
.french(
    "Une case diffère des comptes",
    "Reprenez les factures de la case, que donnent les rapports HTML et JSON.",
)
.details("Both amounts are rounded to the nearest euro. A blank box counts as zero.");

pub(super) const NOT_IN_BOOKS: Rule = Rule::error(
    "vat/not-in-books",
    "No invoice of the period goes in this box",
    "Check the line and the period. If the amount comes from no invoice, give it with `declared`.",
)
.french(
    "Aucune facture de la période ne va dans cette case",
    "Vérifiez la ligne et la période. Si le montant ne vient d'aucune facture, donnez-le avec \
     `declared`.",
);

pub(super) const TOTAL: Rule = arithmetic::total_rule("vat/total");
pub(super) const EXCESS: Rule = arithmetic::excess_rule("vat/excess");

pub(super) const UNKNOWN_BOX: Rule = Rule::error(
    "vat/unknown-box",
    "A box is not known",
    "Check its name against the form, such as 2O for 20.",
)
.french(
    "Une case est inconnue",
    "Vérifiez son nom sur le formulaire, par exemple 2O pour 20.",
);

pub(super) const ROUNDING_METHOD: Rule = Rule::warning(
    "vat/rounding-method",
    "A tax follows the other method of rounding",
    "Set `rounding` to the method that the firm uses: ledger or base.",
)
.french(
    "Une taxe suit l'autre méthode d'arrondi",
    "Réglez `rounding` sur la méthode de l'entreprise : ledger ou base.",
)
.details(
    "A base of 1,004.60 at 10 % gives 100 from the ledger, and 101 from the rounded base. Any \
     other amount is a mismatch, however near.",
);

pub(super) const FIXED_ASSETS: Rule = Rule::warning(
    "vat/fixed-assets",
    "The split between lines 19 and 20 was not checked",
    "Name the bills for fixed assets in `fixed_assets`.",
)
.french(
    "La répartition entre les lignes 19 et 20 n'a pas été vérifiée",
    "Nommez les factures d'immobilisations dans `fixed_assets`.",
);

pub(super) const CARRIED_CREDIT: Rule = Rule::warning(
    "vat/carried-credit",
    "A credit may have been forgotten",
    "Give the previous return with `--previous`, or its line 27 with `carried_credit`.",
)
.french(
    "Un crédit a peut-être été oublié",
    "Fournissez la déclaration précédente avec `--previous`, ou sa ligne 27 avec \
     `carried_credit`.",
);

pub(super) const PREVIOUS_RETURN: Rule = Rule::warning(
    "vat/previous-return",
    "The previous return differs from the books",
    "Check that it is the last period's. If an invoice was added since, declare it as a correction.",
)
.french(
    "La déclaration précédente diffère des comptes",
    "Vérifiez sa période. Si une facture a été ajoutée depuis, déclarez-la en régularisation.",
);

pub(super) const OTHER_BASIS: Rule = Rule::warning(
    "vat/other-basis",
    "Dolibarr is set up for another basis",
    "Check which option the firm has taken, and mend `basis` or Dolibarr's setup.",
)
.french(
    "Dolibarr est réglé sur une autre exigibilité",
    "Vérifiez l'option de l'entreprise, et corrigez `basis` ou le réglage de Dolibarr.",
);

pub(super) const DRAFT: Rule = Rule::warning(
    "vat/draft",
    "Drafts are dated in the period",
    "Validate them, or give them another date. They count in no box.",
)
.french(
    "Des brouillons sont datés de la période",
    "Validez-les, ou changez leur date. Ils ne comptent dans aucune case.",
);

pub(super) const PARTIAL_SNAPSHOT: Rule = gate_dolibarr::warning::rule("vat/partial-snapshot");

pub(super) const BALANCED_BASES: Rule = Rule::info(
    "vat/balanced-bases",
    "A euro was moved so that the operations add up to the rounded bases",
    "There is nothing to do.",
)
.french(
    "Un euro a été ajusté pour que les opérations égalent les bases arrondies",
    "Il n'y a rien à faire.",
);

pub(super) const LEFT_OUT: Rule = Rule::info(
    "vat/left-out",
    "A setting leaves invoices out",
    "Remove them from `left_out` to count them.",
)
.french(
    "Un réglage écarte des factures",
    "Retirez-les de `left_out` pour les compter.",
);
