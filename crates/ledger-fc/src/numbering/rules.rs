use gate_core::Rule;

pub(super) const ALL: &[Rule] = &[
    GAP,
    DUPLICATE,
    OUTSIDE_MASK,
    LATE_START,
    BACKDATED,
    OTHER_MONTH,
    REOPENED,
    NOT_CHECKED,
    PARTIAL_SNAPSHOT,
];

pub(super) const GAP: Rule = Rule::error(
    "numbering/gap",
    "Numbers are missing from a series",
    "Find out whether they were deleted, renamed or skipped, and acknowledge the finding with \
     that reason.",
)
.french(
    "Des numéros manquent dans une série",
    "Cherchez s'ils ont été supprimés, renommés ou sautés, puis acquittez le constat avec ce \
     motif.",
)
.details(
    "One finding for each run of missing numbers. After a reset, a series must begin with its \
     first number.",
);

pub(super) const DUPLICATE: Rule = Rule::error(
    "numbering/duplicate",
    "A number is used twice",
    "Cancel one of the two by a credit note, and issue it again under a new number.",
)
.french(
    "Un numéro sert deux fois",
    "Annulez l'une des deux pièces par un avoir, et réémettez-la sous un nouveau numéro.",
)
.details("Counters are compared, so FA2610-0003 and FA2611-0003 are one number.");

pub(super) const OUTSIDE_MASK: Rule = Rule::error(
    "numbering/outside-mask",
    "A ref fits no mask",
    "If Dolibarr gave this ref, add its mask to `masks`. Otherwise it was typed in, or the \
     invoice was never validated.",
)
.french(
    "Une référence ne suit aucun masque",
    "Si Dolibarr l'a attribuée, ajoutez son masque à `masks`. Sinon, elle a été saisie à la \
     main, ou la facture n'a jamais été validée.",
);

pub(super) const LATE_START: Rule = Rule::warning(
    "numbering/late-start",
    "A series does not begin with its first number",
    "If the earlier numbers are in other books, acknowledge the finding, or give the mask an \
     offset such as {0000+152}.",
)
.french(
    "Une série ne commence pas à son premier numéro",
    "Si les numéros précédents sont dans d'autres livres, acquittez le constat, ou donnez au \
     masque un décalage tel que {0000+152}.",
);

pub(super) const BACKDATED: Rule = Rule::warning(
    "numbering/backdated",
    "An invoice is dated before the one that it follows",
    "Numbers should follow dates. Check the date of both invoices.",
)
.french(
    "Une facture est datée d'avant celle qu'elle suit",
    "Les numéros doivent suivre les dates. Vérifiez la date des deux factures.",
)
.details("Customer invoices only: a supplier's invoices are booked in the order that they arrive.");

pub(super) const OTHER_MONTH: Rule = Rule::warning(
    "numbering/other-month",
    "A ref names another month than the invoice's date",
    "Dolibarr takes the month from the date, so the date or the ref was changed after validation.",
)
.french(
    "Une référence porte un autre mois que la date de la facture",
    "Dolibarr tire le mois de la date : la date ou la référence a donc changé après la validation.",
);

pub(super) const REOPENED: Rule = Rule::warning(
    "numbering/reopened",
    "A draft holds a number",
    "Validate it again unchanged. A validated invoice is corrected by a credit note.",
)
.french(
    "Un brouillon porte un numéro",
    "Revalidez-le sans le modifier. Une facture validée se corrige par un avoir.",
);

pub(super) const NOT_CHECKED: Rule = Rule::warning(
    "numbering/not-checked",
    "No supplier invoice fits a mask",
    "Add the mask of supplier invoices to `masks`.",
)
.french(
    "Aucune facture fournisseur ne suit un masque",
    "Ajoutez le masque des factures fournisseurs à `masks`.",
);

pub(super) const PARTIAL_SNAPSHOT: Rule =
    gate_dolibarr::warning::rule("numbering/partial-snapshot");
