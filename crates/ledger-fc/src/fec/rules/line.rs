//! The rules on the values of one line.

use gate_core::Rule;

pub(super) const FIELD_EMPTY: Rule = Rule::error(
    "fec/field-empty",
    "A required field is blank",
    "Fill it in and export again. For unvalidated entries in mid-year, set `provisional`.",
)
.french(
    "Un champ obligatoire est vide",
    "Renseignez-le et refaites l'export. Pour des écritures non validées en cours d'exercice, \
     activez `provisional`.",
)
.details(
    "EcritureNum, EcritureDate, CompteLib, PieceRef, PieceDate, EcritureLib, ValidDate or Sens \
     is blank; in BIC also JournalCode, JournalLib or CompteNum; in BAT and BNCT also DateRglt \
     or ModeRglt (law VII, VIII). TCD never asks for the last two, nor for ValidDate in those \
     regimes.",
);

pub(super) const PROVISIONAL: Rule = Rule::warning(
    "fec/provisional",
    "Some entries are not validated",
    "Validate them before the file goes to the tax office.",
)
.french(
    "Des écritures ne sont pas validées",
    "Validez-les avant de remettre le fichier à l'administration.",
)
.details(
    "With `provisional`, this one finding takes the place of `fec/field-empty` for every blank \
     ValidDate. TCD's answer does not change.",
);

pub(super) const ACCOUNT_PREFIX: Rule = Rule::error(
    "fec/account-prefix",
    "An account does not start with three digits",
    "Use the number from the chart of accounts; a third party's code goes in CompAuxNum.",
)
.french(
    "Un compte ne commence pas par trois chiffres",
    "Utilisez le numéro du plan comptable ; le code d'un tiers va dans CompAuxNum.",
)
.details("A CompteNum that is not blank (law VII-1). TCD only remarks on it.");

pub(super) const AMOUNT_DECIMAL_POINT: Rule = Rule::error(
    "fec/amount-decimal-point",
    "Amounts have a decimal point",
    "Export with a decimal comma.",
)
.french(
    "Des montants ont un point décimal",
    "Exportez avec une virgule décimale.",
)
.details("Law XII-2. It is reported once, and the amounts are still read. TCD rejects it.");

pub(super) const AMOUNT_THOUSANDS_SEPARATOR: Rule = Rule::error(
    "fec/amount-thousands-separator",
    "An amount has a thousands separator",
    "Write the digits together, as in 1250,50.",
)
.french(
    "Un montant a un séparateur de milliers",
    "Écrivez les chiffres à la suite, comme 1250,50.",
)
.details("A space between digits, or more than one of `.` and `,` (law XII-2). TCD rejects it.");

pub(super) const AMOUNT_FORMAT: Rule = Rule::error(
    "fec/amount-format",
    "A value is not an amount",
    "Write digits, with a decimal comma and a sign if needed, and nothing else.",
)
.french(
    "Une valeur n'est pas un montant",
    "N'écrivez que des chiffres, avec au besoin une virgule et un signe.",
)
.details(
    "Any other fault in Debit, Credit, Montant or Montantdevise (law XII-2). The sign may be in \
     front or at the end. TCD rejects it, except an exponent or a lone comma.",
);

pub(super) const SENS_VALUE: Rule = Rule::error(
    "fec/sens-value",
    "Sens has an unknown value",
    "Write D, C, +1 or -1.",
)
.french("Sens a une valeur inconnue", "Écrivez D, C, +1 ou -1.")
.details("Law X. Lower case is accepted. TCD refuses the file.");

pub(super) const DATE_FORMAT: Rule = Rule::error(
    "fec/date-format",
    "A date is not eight digits",
    "Write dates as YYYYMMDD, with no separator.",
)
.french(
    "Une date n'a pas huit chiffres",
    "Écrivez les dates AAAAMMJJ, sans séparateur.",
)
.details(
    "Law XII-4. A usual spelling is still read, day first unless the file shows otherwise. TCD \
     accepts separators, the day first and a time of day.",
);

pub(super) const DATE_INVALID: Rule = Rule::error(
    "fec/date-invalid",
    "A date does not exist",
    "Correct the date, as YYYYMMDD.",
)
.french(
    "Une date n'existe pas",
    "Corrigez la date, au format AAAAMMJJ.",
)
.details(
    "Eight digits that are not a calendar day (law XII-4); a DateLet of zeros is blank. TCD \
     accepts 30 February, and zeros outside EcritureDate.",
);

pub(super) const DATE_YEAR_RANGE: Rule = Rule::warning(
    "fec/date-year-range",
    "A year is implausible",
    "Correct the date; 18991230 is a spreadsheet's empty date.",
)
.french(
    "Une année est invraisemblable",
    "Corrigez la date ; 18991230 est la date vide d'un tableur.",
)
.details("The year is outside 1900 to 2099. TCD only remarks on it.");

pub(super) const DATE_OUTSIDE_YEAR: Rule = Rule::error(
    "fec/date-outside-year",
    "An entry is dated outside the financial year",
    "Check the entry's date, and the closing date in the file's name.",
)
.french(
    "Une écriture est datée hors de l'exercice",
    "Vérifiez la date de l'écriture, et la date de clôture dans le nom du fichier.",
)
.details(
    "EcritureDate is after the closing date, or before `opening` (law VII-1). If that is not set, \
     a year is taken to last 24 months at most. TCD does not check this.",
);

pub(super) const LINE_DEBIT_AND_CREDIT: Rule = Rule::warning(
    "fec/line-debit-and-credit",
    "A line has both a debit and a credit",
    "Split it into two lines.",
)
.french(
    "Une ligne a un débit et un crédit",
    "Scindez-la en deux lignes.",
)
.details("Neither is zero. TCD only remarks on it.");

pub(super) const LINE_ZERO_AMOUNT: Rule = Rule::warning(
    "fec/line-zero-amount",
    "A line has no amount",
    "Remove the line, or give it its amount.",
)
.french(
    "Une ligne n'a pas de montant",
    "Supprimez la ligne, ou rendez-lui son montant.",
)
.details("Debit and credit are both zero or blank. TCD only remarks on it.");

pub(super) const AMOUNT_NEGATIVE: Rule = Rule::warning(
    "fec/amount-negative",
    "An amount is negative",
    "Post it on the other side, unless the software reverses entries in this way.",
)
.french(
    "Un montant est négatif",
    "Portez-le dans l'autre colonne, sauf si le logiciel contre-passe ainsi.",
)
.details("Debit, Credit or Montant is below zero. That is lawful, and lowers the totals.");

pub(super) const AMOUNT_PRECISION: Rule = Rule::warning(
    "fec/amount-precision",
    "An amount has a fraction of a cent",
    "Round it in the books.",
)
.french(
    "Un montant a une fraction de centime",
    "Arrondissez-le dans la comptabilité.",
)
.details("Debit, Credit or Montant is not a whole number of cents. Sums are never rounded.");

pub(super) const VALIDDATE_BEFORE_ENTRY: Rule = Rule::warning(
    "fec/validdate-before-entry",
    "An entry was validated before its date",
    "Check both dates.",
)
.french(
    "Une écriture est validée avant sa date",
    "Vérifiez les deux dates.",
)
.details("ValidDate is earlier than EcritureDate.");

pub(super) const AUX_PAIR: Rule = Rule::warning(
    "fec/aux-pair",
    "An auxiliary account is half filled in",
    "Fill in both CompAuxNum and CompAuxLib, or neither.",
)
.french(
    "Un compte auxiliaire est à moitié renseigné",
    "Renseignez CompAuxNum et CompAuxLib, ou aucun des deux.",
)
.details("Only one of CompAuxNum and CompAuxLib is filled.");

pub(super) const CURRENCY_PAIR: Rule = Rule::warning(
    "fec/currency-pair",
    "A foreign amount is half filled in",
    "Fill in both Montantdevise and Idevise, or neither.",
)
.french(
    "Un montant en devise est à moitié renseigné",
    "Renseignez Montantdevise et Idevise, ou aucun des deux.",
)
.details(
    "Montantdevise is not zero and Idevise is blank, or Idevise is not EUR and Montantdevise is \
     blank.",
);

pub(super) const LETTRAGE_PAIR: Rule = Rule::warning(
    "fec/lettrage-pair",
    "A matching is half filled in",
    "Fill in both EcritureLet and DateLet, or neither.",
)
.french(
    "Un lettrage est à moitié renseigné",
    "Renseignez EcritureLet et DateLet, ou aucun des deux.",
)
.details("Only one of EcritureLet and DateLet is filled.");
