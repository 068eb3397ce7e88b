//! The catalogue. "Law" is article A47 A-1 of the Livre des procédures fiscales, by section; TCD is Test Compta Demat.

use gate_core::Rule;

macro_rules! catalogue {
    ($($kind:ident: $severity:ident $id:literal $title:literal $help:literal $titre:literal $aide:literal $details:literal;)*) => {
        /// A rule, as a small number.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(super) enum Kind { $($kind),* }

        pub(super) const ALL: &[Rule] = &[$(*Kind::$kind.rule()),*];

        impl Kind {
            pub(super) const ALL: &[Self] = &[$(Self::$kind),*];

            pub(super) const fn rule(self) -> &'static Rule {
                match self {
                    $(Self::$kind => &const {
                        Rule::$severity(concat!("fec/", $id), $title, $help).french($titre, $aide).details($details)
                    }),*
                }
            }
        }
    };
}

impl Kind {
    pub(super) const fn bit(self) -> u64 {
        const { assert!(ALL.len() <= u64::BITS as usize) };
        1 << self as u32
    }

    /// Whether one cause is behind all its faults, so that one finding stands for them.
    pub(super) const fn is_reported_once(self) -> bool {
        matches!(self, Self::AmountDecimalPoint | Self::Provisional)
    }
}

catalogue! {
    FileName: error "file-name"
        "The file's name is not the legal one" "Name it SIREN, FEC, closing date, as in 123456782FEC20251231.txt."
        "Le nom du fichier n'est pas le nom légal" "Nommez-le SIREN, FEC, date de clôture, comme 123456782FEC20251231.txt."
        "The name is not 9 digits, `FEC` and a real date, with an optional `_part` and extension, in any letter case \
         (law IX). TCD takes any prefix and any `20dd[01]d[0-3]d`. Standard input has no name, and is not checked.";
    SirenChecksum: warning "siren-checksum"
        "The SIREN has a wrong check digit" "Compare the name's nine digits with the firm's SIREN."
        "La clé du SIREN est fausse" "Comparez les neuf chiffres du nom au SIREN de l'entreprise."
        "The nine digits of the name fail the Luhn check. TCD does not check this.";
    PartMissing: warning "part-missing"
        "A part of the year seems to be missing" "Give every part of the year in one check."
        "Une partie de l'exercice semble manquer" "Fournissez toutes les parties de l'exercice dans un même contrôle."
        "The `_part` numbers of the files skip one. A year may be split (law XIII); TCD checks each part alone.";
    FileType: error "file-type"
        "The file is not a FEC" "Export the FEC from the accounting software, as text or XML, and unpack it if it is archived."
        "Le fichier n'est pas un FEC" "Exportez le FEC du logiciel comptable, en texte ou en XML, et décompressez-le au besoin."
        "The content is a workbook, a PDF, an archive, a picture or other binary data, whatever the name says.";
    FileEmpty: error "file-empty"
        "The file has no data" "Export again, and check the period chosen."
        "Le fichier n'a pas de données" "Refaites l'export en vérifiant la période choisie."
        "There is no line of accounts. TCD refuses the file.";
    Encoding: error "encoding"
        "The encoding is not allowed" "Save the file as UTF-8 or ISO 8859-15."
        "Le codage n'est pas admis" "Enregistrez le fichier en UTF-8 ou en ISO 8859-15."
        "The file is UTF-16, or is not UTF-8 and holds a byte from 0x80 to 0x9F, as Windows-1252 does (law XII-1). TCD \
         rejects only UTF-16.";
    Separator: error "separator"
        "The separator is not allowed" "Export with a tab or `|` between fields."
        "Le séparateur n'est pas admis" "Exportez avec une tabulation ou « | » entre les champs."
        "The header is not split by tabs or by `|` (law VI-1). TCD accepts `;` and `,` for years closed before 2013.";
    TitleRow: error "title-row"
        "A line is neither the header nor data" "Keep the header on the first line only, and remove titles."
        "Une ligne n'est ni l'en-tête ni une écriture" "Ne gardez l'en-tête qu'en première ligne, et retirez les titres."
        "Text stands above the header, which is looked for in the first 50 lines, or a second header, a caption \
         or a row of units stands among the data. TCD rejects it.";
    TotalRow: error "total-row"
        "A line is a row of totals" "Remove the line: a FEC holds only entries."
        "Une ligne est une ligne de totaux" "Supprimez la ligne : un FEC ne contient que des écritures."
        "A line with no date has `Total` in a code or as its only label, or has nothing but amounts, or a journal \
         with both a debit and a credit. It is left out of the sums. TCD rejects it.";
    QuotedFields: error "quoted-fields"
        "Fields are in quotes" "Export again without going through a spreadsheet: a FEC has no quoting."
        "Des champs sont entre guillemets" "Refaites l'export sans passer par un tableur : un FEC n'a pas de guillemets."
        "In the first 64 KiB, a field name, a date, an amount or a whole line is in double quotes. TCD rejects it. A quote \
         in a label is an ordinary character.";
    PipeInTabFile: warning "pipe-in-tab-file"
        "A field of a tab file holds `|`" "Replace the character, which is the format's other separator."
        "Un champ d'un fichier tabulé contient « | »" "Remplacez ce caractère, qui est l'autre séparateur du format."
        "TCD's manual says that this is refused, though the program lets it pass.";
    LineEndingMixed: error "line-ending-mixed"
        "Lines end in different ways" "Use one line ending throughout, and remove line breaks from labels."
        "Les fins de ligne diffèrent" "Utilisez une seule fin de ligne, et retirez les sauts de ligne des libellés."
        "A line ends otherwise than the header. The law allows it; TCD splits on one ending, and sees two lines as one. \
         A file whose lines all end with CR CR LF gets one finding.";
    HeaderMissingField: error "header-missing-field"
        "The header lacks a field" "Add the column under its legal name, or set `regime` if the firm has another."
        "Il manque un champ à l'en-tête" "Ajoutez la colonne sous son nom légal, ou réglez `regime` si l'entreprise en a un autre."
        "A field of the regime is absent (law VII, VIII). Letter case and `é` do not matter. TCD rejects it.";
    HeaderOrder: error "header-order"
        "The fields are not in the legal order" "Put the legal fields first, in their order, and any others after them."
        "Les champs ne sont pas dans l'ordre légal" "Placez d'abord les champs légaux, dans leur ordre, puis les autres."
        "All fields are present, but not first and in order (law VII-1, VIII). TCD matches by name, and accepts it.";
    HeaderDuplicateField: error "header-duplicate-field"
        "The header names a field twice" "Rename or remove the second column."
        "L'en-tête nomme deux fois un champ" "Renommez ou supprimez la seconde colonne."
        "A legal name comes twice (law VII-4). The first is read. TCD only remarks on it.";
    HeaderExtraField: info "header-extra-field"
        "The file has an extra column" "Describe it in the note that goes with the file."
        "Le fichier a une colonne supplémentaire" "Décrivez-la dans la notice jointe au fichier."
        "A column beyond those of the regime, which is lawful.";
    LineBlank: error "line-blank"
        "A line is blank" "Remove the line."
        "Une ligne est vide" "Supprimez la ligne."
        "A line holds only spaces or separators, even after the last record. TCD rejects it.";
    LineFieldCount: error "line-field-count"
        "A line has the wrong number of fields" "Look for a separator or a line break inside a label."
        "Une ligne n'a pas le bon nombre de champs" "Cherchez un séparateur ou un saut de ligne dans un libellé."
        "The count differs from the header's (law VI-1). The line's other faults are not reported. TCD rejects it, but \
         pads a short line of a Montant/Sens file.";
    FieldEmpty: error "field-empty"
        "A required field is blank" "Fill it in and export again. For unvalidated entries in mid-year, set `provisional`."
        "Un champ obligatoire est vide" "Renseignez-le et refaites l'export. Pour des écritures non validées en cours d'exercice, activez `provisional`."
        "EcritureNum, EcritureDate, CompteLib, PieceRef, PieceDate, EcritureLib, ValidDate or Sens is blank; in BIC also \
         JournalCode, JournalLib or CompteNum; in BAT and BNCT also DateRglt or ModeRglt (law VII, VIII). TCD never asks \
         for the last two, nor for ValidDate in those regimes.";
    Provisional: warning "provisional"
        "Some entries are not validated" "Validate them before the file goes to the tax office."
        "Des écritures ne sont pas validées" "Validez-les avant de remettre le fichier à l'administration."
        "With `provisional`, this one finding takes the place of `fec/field-empty` for every blank ValidDate. TCD's \
         answer does not change.";
    AccountPrefix: error "account-prefix"
        "An account does not start with three digits" "Use the number from the chart of accounts; a third party's code goes in CompAuxNum."
        "Un compte ne commence pas par trois chiffres" "Utilisez le numéro du plan comptable ; le code d'un tiers va dans CompAuxNum."
        "A CompteNum that is not blank (law VII-1). TCD only remarks on it.";
    AmountDecimalPoint: error "amount-decimal-point"
        "Amounts have a decimal point" "Export with a decimal comma."
        "Des montants ont un point décimal" "Exportez avec une virgule décimale."
        "Law XII-2. It is reported once, and the amounts are still read. TCD rejects it.";
    AmountThousandsSeparator: error "amount-thousands-separator"
        "An amount has a thousands separator" "Write the digits together, as in 1250,50."
        "Un montant a un séparateur de milliers" "Écrivez les chiffres à la suite, comme 1250,50."
        "A space between digits, or more than one of `.` and `,` (law XII-2). TCD rejects it.";
    AmountFormat: error "amount-format"
        "A value is not an amount" "Write digits, with a decimal comma and a sign if needed, and nothing else."
        "Une valeur n'est pas un montant" "N'écrivez que des chiffres, avec au besoin une virgule et un signe."
        "Any other fault in Debit, Credit, Montant or Montantdevise (law XII-2). The sign may be in front or at the end. \
         TCD rejects it, except an exponent or a lone comma.";
    SensValue: error "sens-value"
        "Sens has an unknown value" "Write D, C, +1 or -1."
        "Sens a une valeur inconnue" "Écrivez D, C, +1 ou -1."
        "Law X. Lower case is accepted. TCD refuses the file.";
    DateFormat: error "date-format"
        "A date is not eight digits" "Write dates as YYYYMMDD, with no separator."
        "Une date n'a pas huit chiffres" "Écrivez les dates AAAAMMJJ, sans séparateur."
        "Law XII-4. A usual spelling is still read, day first unless the file shows otherwise. TCD accepts separators, the \
         day first and a time of day.";
    DateInvalid: error "date-invalid"
        "A date does not exist" "Correct the date, as YYYYMMDD."
        "Une date n'existe pas" "Corrigez la date, au format AAAAMMJJ."
        "Eight digits that are not a calendar day (law XII-4); a DateLet of zeros is blank. TCD accepts 30 February, and \
         zeros outside EcritureDate.";
    DateYearRange: warning "date-year-range"
        "A year is implausible" "Correct the date; 18991230 is a spreadsheet's empty date."
        "Une année est invraisemblable" "Corrigez la date ; 18991230 est la date vide d'un tableur."
        "The year is outside 1900 to 2099. TCD only remarks on it.";
    DateOutsideYear: error "date-outside-year"
        "An entry is dated outside the financial year" "Check the entry's date, and the closing date in the file's name."
        "Une écriture est datée hors de l'exercice" "Vérifiez la date de l'écriture, et la date de clôture dans le nom du fichier."
        "EcritureDate is after the closing date, or before `opening` if that is set (law VII-1). TCD does not check this.";
    LineDebitAndCredit: warning "line-debit-and-credit"
        "A line has both a debit and a credit" "Split it into two lines."
        "Une ligne a un débit et un crédit" "Scindez-la en deux lignes."
        "Neither is zero. TCD only remarks on it.";
    LineZeroAmount: warning "line-zero-amount"
        "A line has no amount" "Remove the line, or give it its amount."
        "Une ligne n'a pas de montant" "Supprimez la ligne, ou rendez-lui son montant."
        "Debit and credit are both zero or blank. TCD only remarks on it.";
    AmountNegative: warning "amount-negative"
        "An amount is negative" "Post it on the other side, unless the software reverses entries in this way."
        "Un montant est négatif" "Portez-le dans l'autre colonne, sauf si le logiciel contre-passe ainsi."
        "Debit, Credit or Montant is below zero. That is lawful, and lowers the totals.";
    AmountPrecision: warning "amount-precision"
        "An amount has a fraction of a cent" "Round it in the books."
        "Un montant a une fraction de centime" "Arrondissez-le dans la comptabilité."
        "Debit, Credit or Montant is not a whole number of cents. Sums are never rounded.";
    EntryUnbalanced: error "entry-unbalanced"
        "An entry is not balanced" "Compare the entry with its voucher: a line is missing, or an amount is wrong."
        "Une écriture n'est pas équilibrée" "Rapprochez l'écriture de sa pièce : il manque une ligne, ou un montant est faux."
        "The debits and credits of the lines that share a JournalCode and an EcritureNum differ. TCD does not check this.";
    FileUnbalanced: error "file-unbalanced"
        "The year is not balanced" "Correct the unbalanced entries, and check that the export is whole."
        "L'exercice n'est pas équilibré" "Corrigez les écritures déséquilibrées, et vérifiez que l'export est complet."
        "Debits and credits differ over all parts. TCD does not check this.";
    NotChecked: info "not-checked"
        "Some checks could not be made" "Supply what is missing, and check again."
        "Des contrôles n'ont pu être faits" "Fournissez ce qui manque, puis relancez le contrôle."
        "Balances are not checked past a wrong field count, an unreadable amount or a missing column; that is a warning \
         if nothing else fails the check. Dates are not checked against an unknown closing date.";
    EntryDateMismatch: warning "entry-date-mismatch"
        "An entry has two dates" "Give its lines one date, or make two entries."
        "Une écriture a deux dates" "Donnez une seule date à ses lignes, ou passez deux écritures."
        "A line's EcritureDate differs from that of its entry's first line.";
    EntrySplit: warning "entry-split"
        "An entry's lines are not together" "Export in entry order, and check that the number is not used twice."
        "Les lignes d'une écriture sont dispersées" "Exportez dans l'ordre des écritures, et vérifiez que le numéro ne sert pas deux fois."
        "An entry resumes after another one began.";
    NumberGap: error "number-gap"
        "Entry numbers have a gap" "Find the missing entries. If they were deleted, keep the reason for the auditor."
        "La numérotation a une rupture" "Retrouvez les écritures manquantes. Si elles ont été supprimées, gardez-en la raison pour le vérificateur."
        "The trailing digits of EcritureNum are consecutive neither over the file, nor per prefix, nor per journal and \
         prefix (law VII-1; BOI-CF-IOR-60-40-20, §100). Gaps are shown over the file if no number repeats, else per \
         journal. TCD does not check this.";
    NumberOrder: warning "number-order"
        "Entry numbers go backwards" "Export in order of validation."
        "La numérotation recule" "Exportez dans l'ordre de validation."
        "A number is lower than the previous one of the same journal and prefix.";
    ValiddateOrder: error "validdate-order"
        "Lines are not in order of validation" "Export in order of ValidDate."
        "Les lignes ne sont pas dans l'ordre de validation" "Exportez par ValidDate croissante."
        "ValidDate is earlier than on the line before (law VII-1, VIII-1). Flat files only. TCD does not check this.";
    ValiddateBeforeEntry: warning "validdate-before-entry"
        "An entry was validated before its date" "Check both dates."
        "Une écriture est validée avant sa date" "Vérifiez les deux dates."
        "ValidDate is earlier than EcritureDate.";
    OpeningNotFirst: warning "opening-not-first"
        "Opening balances are not first" "Put them first, or say where they are in the note that goes with the file."
        "Les à-nouveaux ne sont pas en tête" "Placez-les en tête, ou indiquez leur place dans la notice jointe au fichier."
        "An opening entry follows an ordinary one (law VII-3, VIII-2). Opening journals are guessed: the codes AN, RAN, \
         ANO, ANV and OUV, or a label with \"nouveau\", \"ouverture\" or \"balance initiale\".";
    OpeningIncomeAccount: warning "opening-income-account"
        "An opening line uses an income or expense account" "Carry forward only classes 1 to 5."
        "Un à-nouveau utilise un compte de charges ou de produits" "Ne reportez que les classes 1 à 5."
        "A line of an opening journal has an account of class 6 or 7.";
    ClosingEntry: warning "closing-entry"
        "An entry seems to close the income accounts" "Leave closing entries out of the export."
        "Une écriture semble solder les comptes de gestion" "Excluez de l'export les écritures de solde."
        "One entry holds a 12 account and a class 6 or 7 account. The law leaves such entries out (VII-1).";
    AuxPair: warning "aux-pair"
        "An auxiliary account is half filled in" "Fill in both CompAuxNum and CompAuxLib, or neither."
        "Un compte auxiliaire est à moitié renseigné" "Renseignez CompAuxNum et CompAuxLib, ou aucun des deux."
        "Only one of CompAuxNum and CompAuxLib is filled.";
    CurrencyPair: warning "currency-pair"
        "A foreign amount is half filled in" "Fill in both Montantdevise and Idevise, or neither."
        "Un montant en devise est à moitié renseigné" "Renseignez Montantdevise et Idevise, ou aucun des deux."
        "Montantdevise is not zero and Idevise is blank, or Idevise is not EUR and Montantdevise is blank.";
    LettragePair: warning "lettrage-pair"
        "A matching is half filled in" "Fill in both EcritureLet and DateLet, or neither."
        "Un lettrage est à moitié renseigné" "Renseignez EcritureLet et DateLet, ou aucun des deux."
        "Only one of EcritureLet and DateLet is filled.";
    LettrageUnbalanced: warning "lettrage-unbalanced"
        "Matched lines do not net to zero" "Complete or undo the matching, unless its other half is in another year."
        "Des lignes lettrées ne se soldent pas" "Complétez ou défaites le lettrage, sauf si sa contrepartie est sur un autre exercice."
        "The lines that share CompteNum, CompAuxNum and EcritureLet. Flat files only: in XML, the code is on the entry.";
    AccountLabelMismatch: warning "account-label-mismatch"
        "An account has several labels" "Use its label from the chart of accounts on every line."
        "Un compte a plusieurs libellés" "Reprenez sur chaque ligne son intitulé du plan comptable."
        "A CompteNum has another CompteLib than its first. Each other label is reported once.";
    JournalLabelMismatch: warning "journal-label-mismatch"
        "A journal has several labels" "Use one label for each journal."
        "Un journal a plusieurs libellés" "N'utilisez qu'un libellé par journal."
        "A JournalCode has another JournalLib than its first. Each other label is reported once.";
    AuxLabelMismatch: warning "aux-label-mismatch"
        "An auxiliary account has several labels" "Use one label, and check that two parties do not share the code."
        "Un compte auxiliaire a plusieurs libellés" "N'utilisez qu'un libellé, et vérifiez que deux tiers ne partagent pas le code."
        "A CompteNum and CompAuxNum have another CompAuxLib than their first. Each other label is reported once.";
    XmlSchema: error "xml-schema"
        "The XML does not follow an official schema" "Export again, and validate the file against its regime's schema (formatA47A-I-VII-1.xsd for BIC)."
        "Le XML ne suit pas un schéma officiel" "Refaites l'export, et validez le fichier contre le schéma du régime (formatA47A-I-VII-1.xsd en BIC)."
        "The file is not well formed, names no official schema, or departs from it in its elements, their order, or the \
         form of a date, amount or account (law VI-2). The schemas' structure is built in; the XSD files are not run. TCD \
         rejects it and gives no reason.";
    TcdOnlyRejection: error "tcd-only-rejection"
        "The file is lawful, and Test Compta Demat rejects it" "Change it all the same: the auditor will run that tool."
        "Le fichier est licite, mais Test Compta Demat le rejette" "Modifiez-le quand même : le vérificateur utilisera cet outil."
        "A blank CompteNum outside BIC; a blank JournalCode or JournalLib in COM; and in XML, a `|` in a value, NatOp and \
         IdClient left out under schema VIII-7, or a schema named after the first 300 bytes.";
}
