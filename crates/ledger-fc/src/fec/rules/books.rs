//! The rules that need several lines: entries, their numbers, labels and lettrage.

use gate_core::Rule;

pub(super) const ENTRY_UNBALANCED: Rule = Rule::error(
    "fec/entry-unbalanced",
    "An entry is not balanced",
    "Compare the entry with its voucher: a line is missing, or an amount is wrong.",
)
.french(
    "Une écriture n'est pas équilibrée",
    "Rapprochez l'écriture de sa pièce : il manque une ligne, ou un montant est faux.",
)
.details(
    "The debits and credits of the lines that share a JournalCode and an EcritureNum differ. TCD \
     does not check this.",
);

pub(super) const FILE_UNBALANCED: Rule = Rule::error(
    "fec/file-unbalanced",
    "The year is not balanced",
    "Correct the unbalanced entries, and check that the export is whole.",
)
.french(
    "L'exercice n'est pas équilibré",
    "Corrigez les écritures déséquilibrées, et vérifiez que l'export est complet.",
)
.details("Debits and credits differ over all parts. TCD does not check this.");

pub(super) const NOT_CHECKED: Rule = Rule::info(
    "fec/not-checked",
    "Some checks could not be made",
    "Supply what is missing, and check again.",
)
.french(
    "Des contrôles n'ont pu être faits",
    "Fournissez ce qui manque, puis relancez le contrôle.",
)
.details(
    "Balances are not checked past a wrong field count, an unreadable amount or a missing \
     column; that is a warning if nothing else fails the check. Dates are not checked against an \
     unknown closing date, and a year of more than twelve months needs `opening`.",
);

pub(super) const ENTRY_DATE_MISMATCH: Rule = Rule::warning(
    "fec/entry-date-mismatch",
    "An entry has two dates",
    "Give its lines one date, or make two entries.",
)
.french(
    "Une écriture a deux dates",
    "Donnez une seule date à ses lignes, ou passez deux écritures.",
)
.details("A line's EcritureDate differs from that of its entry's first line.");

pub(super) const ENTRY_SPLIT: Rule = Rule::warning(
    "fec/entry-split",
    "An entry's lines are not together",
    "Export in entry order, and check that the number is not used twice.",
)
.french(
    "Les lignes d'une écriture sont dispersées",
    "Exportez dans l'ordre des écritures, et vérifiez que le numéro ne sert pas deux fois.",
)
.details("An entry resumes after another one began.");

pub(super) const NUMBER_GAP: Rule = Rule::error(
    "fec/number-gap",
    "Entry numbers have a gap",
    "Find the missing entries. If they were deleted, keep the reason for the auditor.",
)
.french(
    "La numérotation a une rupture",
    "Retrouvez les écritures manquantes. Si elles ont été supprimées, gardez-en la raison pour \
     le vérificateur.",
)
.details(
    "The trailing digits of EcritureNum are consecutive neither over the file, nor per prefix, \
     nor per journal and prefix (law VII-1; BOI-CF-IOR-60-40-20, §100). A number that two journals \
     share counts once if its halves offset each other, or have one date and PieceRef. Gaps are \
     shown over the file if no number repeats, else in the reading that has fewest. TCD does not \
     check this.",
);

pub(super) const NO_SEQUENCE: Rule = Rule::error(
    "fec/no-sequence",
    "Entries are not numbered in a sequence",
    "Validate the entries, which numbers them, and export again.",
)
.french(
    "Les écritures ne sont pas numérotées en séquence",
    "Validez les écritures, ce qui les numérote, puis refaites l'export.",
)
.details(
    "Several entries bear the number 0, most numbers each stand for several balanced entries, or \
     most hold no counter (law VII-1). Opening entries may share a number. TCD does not check \
     this.",
);

pub(super) const WRONG_YEAR: Rule = Rule::error(
    "fec/wrong-year",
    "The file holds another year than its name says",
    "Export the right year, or correct the closing date in the name. If the year is longer than \
     twelve months, set `opening`.",
)
.french(
    "Le fichier contient un autre exercice que celui de son nom",
    "Exportez le bon exercice, ou corrigez la date de clôture dans le nom. Si l'exercice dépasse \
     douze mois, réglez `opening`.",
)
.details(
    "`opening` is not set, and fewer than one entry in ten dates from the twelve months before \
     the closing date. TCD does not check this.",
);

pub(super) const NUMBER_ORDER: Rule = Rule::warning(
    "fec/number-order",
    "Entry numbers go backwards",
    "Export in order of validation.",
)
.french(
    "La numérotation recule",
    "Exportez dans l'ordre de validation.",
)
.details("A number is lower than the previous one of the same journal and prefix.");

pub(super) const VALIDDATE_ORDER: Rule = Rule::error(
    "fec/validdate-order",
    "Lines are not in order of validation",
    "Export in order of ValidDate.",
)
.french(
    "Les lignes ne sont pas dans l'ordre de validation",
    "Exportez par ValidDate croissante.",
)
.details(
    "ValidDate is earlier than on the line before (law VII-1, VIII-1). Flat files only. TCD does \
     not check this.",
);

pub(super) const OPENING_NOT_FIRST: Rule = Rule::warning(
    "fec/opening-not-first",
    "Opening balances are not first",
    "Put them first, or say where they are in the note that goes with the file.",
)
.french(
    "Les à-nouveaux ne sont pas en tête",
    "Placez-les en tête, ou indiquez leur place dans la notice jointe au fichier.",
)
.details(
    "An opening entry follows an ordinary one (law VII-3, VIII-2). Opening journals are guessed: \
     the codes AN, RAN, ANO, ANV and OUV, or a label with \"nouveau\", \"ouverture\" or \
     \"balance initiale\".",
);

pub(super) const OPENING_INCOME_ACCOUNT: Rule = Rule::warning(
    "fec/opening-income-account",
    "An opening line uses an income or expense account",
    "Carry forward only classes 1 to 5.",
)
.french(
    "Un à-nouveau utilise un compte de charges ou de produits",
    "Ne reportez que les classes 1 à 5.",
)
.details("A line of an opening journal has an account of class 6 or 7.");

pub(super) const CLOSING_ENTRY: Rule = Rule::warning(
    "fec/closing-entry",
    "An entry seems to close the income accounts",
    "Leave closing entries out of the export.",
)
.french(
    "Une écriture semble solder les comptes de gestion",
    "Excluez de l'export les écritures de solde.",
)
.details(
    "One entry holds a 12 account and a class 6 or 7 account. The law leaves such entries out \
     (VII-1).",
);

pub(super) const LETTRAGE_UNBALANCED: Rule = Rule::warning(
    "fec/lettrage-unbalanced",
    "Matched lines do not net to zero",
    "Complete or undo the matching, unless its other half is in another year.",
)
.french(
    "Des lignes lettrées ne se soldent pas",
    "Complétez ou défaites le lettrage, sauf si sa contrepartie est sur un autre exercice.",
)
.details(
    "The lines that share CompteNum, CompAuxNum and EcritureLet. Flat files only: in XML, the \
     code is on the entry.",
);

pub(super) const ACCOUNT_LABEL_MISMATCH: Rule = Rule::warning(
    "fec/account-label-mismatch",
    "An account has several labels",
    "Use its label from the chart of accounts on every line.",
)
.french(
    "Un compte a plusieurs libellés",
    "Reprenez sur chaque ligne son intitulé du plan comptable.",
)
.details("A CompteNum has another CompteLib than its first. Each other label is reported once.");

pub(super) const JOURNAL_LABEL_MISMATCH: Rule = Rule::warning(
    "fec/journal-label-mismatch",
    "A journal has several labels",
    "Use one label for each journal.",
)
.french(
    "Un journal a plusieurs libellés",
    "N'utilisez qu'un libellé par journal.",
)
.details("A JournalCode has another JournalLib than its first. Each other label is reported once.");

pub(super) const AUX_LABEL_MISMATCH: Rule = Rule::warning(
    "fec/aux-label-mismatch",
    "An auxiliary account has several labels",
    "Use one label, and check that two parties do not share the code.",
)
.french(
    "Un compte auxiliaire a plusieurs libellés",
    "N'utilisez qu'un libellé, et vérifiez que deux tiers ne partagent pas le code.",
)
.details(
    "A CompteNum and CompAuxNum have another CompAuxLib than their first. Each other label is \
     reported once.",
);
