//! The rules on a file's name, encoding and header, and on the shape of its lines.

use gate_core::Rule;

pub(super) const FILE_NAME: Rule = Rule::error(
    "fec/file-name",
    "The file's name is not the legal one",
    "Name it SIREN, FEC, closing date, as in 123456782FEC20251231.txt.",
)
.french(
    "Le nom du fichier n'est pas le nom légal",
    "Nommez-le SIREN, FEC, date de clôture, comme 123456782FEC20251231.txt.",
)
.details(
    "The name is not 9 digits, `FEC` and a real date, with an optional `_part` and extension, in \
     any letter case (law IX). TCD takes any prefix and any `20dd[01]d[0-3]d`. Standard input \
     has no name, and is not checked.",
);

pub(super) const SIREN_CHECKSUM: Rule = Rule::warning(
    "fec/siren-checksum",
    "The SIREN has a wrong check digit",
    "Compare the name's nine digits with the firm's SIREN.",
)
.french(
    "La clé du SIREN est fausse",
    "Comparez les neuf chiffres du nom au SIREN de l'entreprise.",
)
.details("The nine digits of the name fail the Luhn check. TCD does not check this.");

pub(super) const PART_MISSING: Rule = Rule::warning(
    "fec/part-missing",
    "A part of the year seems to be missing",
    "Give every part of the year in one check.",
)
.french(
    "Une partie de l'exercice semble manquer",
    "Fournissez toutes les parties de l'exercice dans un même contrôle.",
)
.details(
    "The `_part` numbers of the files skip one. A year may be split (law XIII); TCD checks each \
     part alone.",
);

pub(super) const FILE_TYPE: Rule = Rule::error(
    "fec/file-type",
    "The file is not a FEC",
    "Export the FEC from the accounting software, as text or XML, and unpack it if it is archived.",
)
.french(
    "Le fichier n'est pas un FEC",
    "Exportez le FEC du logiciel comptable, en texte ou en XML, et décompressez-le au besoin.",
)
.details(
    "The content is a workbook, a PDF, an archive, a picture or other binary data, whatever the \
     name says.",
);

pub(super) const FILE_EMPTY: Rule = Rule::error(
    "fec/file-empty",
    "The file has no data",
    "Export again, and check the period chosen.",
)
.french(
    "Le fichier n'a pas de données",
    "Refaites l'export en vérifiant la période choisie.",
)
.details("There is no line of accounts. TCD refuses the file.");

pub(super) const ENCODING: Rule = Rule::error(
    "fec/encoding",
    "The encoding is not allowed",
    "Save the file as UTF-8 or ISO 8859-15.",
)
.french(
    "Le codage n'est pas admis",
    "Enregistrez le fichier en UTF-8 ou en ISO 8859-15.",
)
.details(
    "The file is UTF-16, or is not UTF-8 and holds a byte from 0x80 to 0x9F, as Windows-1252 \
     does (law XII-1). TCD rejects only UTF-16.",
);

pub(super) const SEPARATOR: Rule = Rule::error(
    "fec/separator",
    "The separator is not allowed",
    "Export with a tab or `|` between fields.",
)
.french(
    "Le séparateur n'est pas admis",
    "Exportez avec une tabulation ou « | » entre les champs.",
)
.details(
    "The header is not split by tabs or by `|` (law VI-1). TCD accepts `;` and `,` for years \
     closed before 2013.",
);

pub(super) const TITLE_ROW: Rule = Rule::error(
    "fec/title-row",
    "A line is neither the header nor data",
    "Keep the header on the first line only, and remove titles.",
)
.french(
    "Une ligne n'est ni l'en-tête ni une écriture",
    "Ne gardez l'en-tête qu'en première ligne, et retirez les titres.",
)
.details(
    "Text stands above the header, which is looked for in the first 50 lines, or a second \
     header, a caption or a row of units stands among the data. TCD rejects it.",
);

pub(super) const TOTAL_ROW: Rule = Rule::error(
    "fec/total-row",
    "A line is a row of totals",
    "Remove the line: a FEC holds only entries.",
)
.french(
    "Une ligne est une ligne de totaux",
    "Supprimez la ligne : un FEC ne contient que des écritures.",
)
.details(
    "A line with no date has `Total` in a code or as its only label, or has nothing but amounts, \
     or a journal with both a debit and a credit. It is left out of the sums. TCD rejects it.",
);

pub(super) const QUOTED_FIELDS: Rule = Rule::error(
    "fec/quoted-fields",
    "Fields are in quotes",
    "Export again without going through a spreadsheet: a FEC has no quoting.",
)
.french(
    "Des champs sont entre guillemets",
    "Refaites l'export sans passer par un tableur : un FEC n'a pas de guillemets.",
)
.details(
    "In the first 64 KiB, a field name, a date, an amount or a whole line is in double quotes. \
     TCD rejects it. A quote in a label is an ordinary character.",
);

pub(super) const PIPE_IN_TAB_FILE: Rule = Rule::warning(
    "fec/pipe-in-tab-file",
    "A field of a tab file holds `|`",
    "Replace the character, which is the format's other separator.",
)
.french(
    "Un champ d'un fichier tabulé contient « | »",
    "Remplacez ce caractère, qui est l'autre séparateur du format.",
)
.details("TCD's manual says that this is refused, though the program lets it pass.");

pub(super) const LINE_ENDING_MIXED: Rule = Rule::error(
    "fec/line-ending-mixed",
    "Lines end in different ways",
    "Use one line ending throughout, and remove line breaks from labels.",
)
.french(
    "Les fins de ligne diffèrent",
    "Utilisez une seule fin de ligne, et retirez les sauts de ligne des libellés.",
)
.details(
    "A line ends otherwise than the header. The law allows it; TCD splits on one ending, and \
     sees two lines as one. A file whose lines all end with CR CR LF gets one finding.",
);

pub(super) const HEADER_MISSING_FIELD: Rule = Rule::error(
    "fec/header-missing-field",
    "The header lacks a field",
    "Add the column under its legal name, or set `regime` if the firm has another.",
)
.french(
    "Il manque un champ à l'en-tête",
    "Ajoutez la colonne sous son nom légal, ou réglez `regime` si l'entreprise en a un autre.",
)
.details(
    "A field of the regime is absent (law VII, VIII). Letter case and `é` do not matter. TCD \
     rejects it.",
);

pub(super) const HEADER_ORDER: Rule = Rule::error(
    "fec/header-order",
    "The fields are not in the legal order",
    "Put the legal fields first, in their order, and any others after them.",
)
.french(
    "Les champs ne sont pas dans l'ordre légal",
    "Placez d'abord les champs légaux, dans leur ordre, puis les autres.",
)
.details(
    "All fields are present, but not first and in order (law VII-1, VIII). TCD matches by name, \
     and accepts it.",
);

pub(super) const HEADER_DUPLICATE_FIELD: Rule = Rule::error(
    "fec/header-duplicate-field",
    "The header names a field twice",
    "Rename or remove the second column.",
)
.french(
    "L'en-tête nomme deux fois un champ",
    "Renommez ou supprimez la seconde colonne.",
)
.details("A legal name comes twice (law VII-4). The first is read. TCD only remarks on it.");

pub(super) const HEADER_EXTRA_FIELD: Rule = Rule::info(
    "fec/header-extra-field",
    "The file has an extra column",
    "Describe it in the note that goes with the file.",
)
.french(
    "Le fichier a une colonne supplémentaire",
    "Décrivez-la dans la notice jointe au fichier.",
)
.details("A column beyond those of the regime, which is lawful.");

pub(super) const LINE_BLANK: Rule =
    Rule::error("fec/line-blank", "A line is blank", "Remove the line.")
        .french("Une ligne est vide", "Supprimez la ligne.")
        .details(
            "A line holds only spaces or separators, even after the last record. TCD rejects it.",
        );

pub(super) const LINE_FIELD_COUNT: Rule = Rule::error(
    "fec/line-field-count",
    "A line has the wrong number of fields",
    "Look for a separator or a line break inside a label.",
)
.french(
    "Une ligne n'a pas le bon nombre de champs",
    "Cherchez un séparateur ou un saut de ligne dans un libellé.",
)
.details(
    "The count differs from the header's (law VI-1). The line's other faults are not reported. \
     TCD rejects it, but pads a short line of a Montant/Sens file.",
);

pub(super) const XML_SCHEMA: Rule = Rule::error(
    "fec/xml-schema",
    "The XML does not follow an official schema",
    "Export again, and validate the file against its regime's schema (formatA47A-I-VII-1.xsd for \
     BIC).",
)
.french(
    "Le XML ne suit pas un schéma officiel",
    "Refaites l'export, et validez le fichier contre le schéma du régime (formatA47A-I-VII-1.xsd \
     en BIC).",
)
.details(
    "The file is not well formed, names no official schema, or departs from it in its elements, \
     their order, their attributes, or the form of a date, amount, account or Sens (law VI-2). \
     The schemas are built in. Unlike them, the gate refuses `xsi:type`, entities of a DOCTYPE, \
     and an entry or a line nested in a line. TCD rejects it and gives no reason.",
);

pub(super) const TCD_ONLY_REJECTION: Rule = Rule::error(
    "fec/tcd-only-rejection",
    "The file is lawful, and Test Compta Demat rejects it",
    "Change it all the same: the auditor will run that tool.",
)
.french(
    "Le fichier est licite, mais Test Compta Demat le rejette",
    "Modifiez-le quand même : le vérificateur utilisera cet outil.",
)
.details(
    "A blank CompteNum outside BIC; a blank JournalCode or JournalLib in COM; and in XML, a `|` \
     in a value, NatOp and IdClient left out under schema VIII-7, or a schema named after the \
     first 300 bytes.",
);
