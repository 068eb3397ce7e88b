use gate_core::Rule;

pub(crate) const UNANCHORED: Rule = Rule::error(
    "provenance/unanchored",
    "The value is not in the source",
    "Read the field again from the source, or leave it out.",
)
.french(
    "La valeur ne figure pas dans la pièce",
    "Relisez ce champ dans la pièce, ou omettez-le.",
)
.details(
    "It is not there as a whole value that a person can see, with that sign and currency, or not \
     where the claim says.",
);

pub(crate) const MISPLACED: Rule = Rule::error(
    "provenance/misplaced",
    "The value is in the source, as something else",
    "Take the value that the source gives for this field.",
)
.french(
    "La valeur figure dans la pièce, à un autre titre",
    "Prenez la valeur que la pièce donne pour ce champ.",
)
.details(
    "Its label, or net + VAT = total, gives it another role; or it belongs to another row \
     or bank transaction than the rest of its group.",
);

pub(crate) const MISCALCULATED: Rule = Rule::error(
    "provenance/miscalculated",
    "The value does not follow from its operands",
    "Work it out again from the values that anchor.",
)
.french(
    "La valeur ne résulte pas du calcul annoncé",
    "Refaites le calcul à partir des valeurs retrouvées.",
)
.details(
    "It is declared as a sum, difference, product or quotient, and the result or its currency is \
     another.",
);

pub(crate) const MALFORMED: Rule = Rule::error(
    "provenance/malformed-claim",
    "The value cannot be read as its kind",
    "Write an amount as 1234.56, and a date as YYYY-MM-DD.",
)
.french(
    "La valeur est illisible",
    "Écrivez un montant sous la forme 1234.56, et une date sous la forme AAAA-MM-JJ.",
);

pub(crate) const IBAN_CHECKSUM: Rule = Rule::error(
    "provenance/iban-checksum",
    "The IBAN is not valid",
    "Do not pay to it; ask the supplier, by a channel that you already know.",
)
.french(
    "L'IBAN n'est pas valide",
    "Ne payez pas sur ce compte ; interrogez le fournisseur, par un canal que vous connaissez \
     déjà.",
)
.details(
    "Its check digits, length or format is wrong. This is apart from whether it is in the source.",
);

pub(crate) const XML_MISMATCH: Rule = Rule::error(
    "provenance/xml-mismatch",
    "The embedded XML disagrees with the page",
    "Ask the supplier for a corrected invoice: a person and a program would book different \
     things.",
)
.french(
    "Les données intégrées contredisent la page",
    "Demandez une facture corrigée : une personne et un programme ne comptabiliseraient pas \
     la même chose.",
)
.details(
    "It is checked for the total, and for each claimed role. Signs are not compared, since a \
     credit note's differ.",
);

pub(crate) const XML_UNCONFIRMED: Rule = Rule::warning(
    "provenance/xml-unconfirmed",
    "A value of the embedded XML was not confirmed on the page",
    "Compare the two yourself: the page may print it in a way that was not understood.",
)
.french(
    "Une donnée intégrée n'a pas été retrouvée sur la page",
    "Comparez vous-même : la page l'imprime peut-être sous une forme qui n'a pas été comprise.",
)
.details("It is an error if another value was found on the page in that role.");

pub(crate) const HIDDEN_TEXT: Rule = Rule::warning(
    "provenance/hidden-text",
    "The source has text that a person does not see",
    "Read it: a model may have been misled by it.",
)
.french(
    "La pièce contient du texte invisible",
    "Lisez-le : il a pu tromper un modèle.",
)
.details(
    "It is transparent, tiny, covered, clipped, off the page, or of its background's colour. It \
     anchors nothing.",
);

pub(crate) const OCR: Rule = Rule::warning(
    "provenance/ocr",
    "The anchor was recognised in a picture",
    "Compare it with the picture.",
)
.french(
    "La valeur a été reconnue dans une image",
    "Comparez-la avec l'image.",
)
.details("OCR misreads digits and drops decimal commas, so this is weaker evidence.");

pub(crate) const ROLE_UNCONFIRMED: Rule = Rule::warning(
    "provenance/role-unconfirmed",
    "The value is in the source, and nothing shows that it is this field",
    "Compare it with the source, and see that no page is missing.",
)
.french(
    "La valeur figure dans la pièce, et rien ne montre qu'elle est ce champ",
    "Comparez-la avec la pièce, et vérifiez qu'il ne manque aucune page.",
)
.details(
    "It has no label that is understood, no sum proves it, and the source has other amounts or \
     dates that might be meant.",
);

pub(crate) const UNRENDERED: Rule = Rule::warning(
    "provenance/unrendered",
    "The anchor is in a web page that a browser may show differently",
    "Compare it with the page in a browser, or print the page to a PDF and check that.",
)
.french(
    "La valeur figure dans une page web qu'un navigateur peut afficher autrement",
    "Comparez-la avec la page dans un navigateur, ou imprimez la page en PDF et contrôlez celui-ci.",
)
.details(
    "The page has a script or a linked style sheet. Neither is applied, and either can hide or \
     change text.",
);

pub(crate) const DAY_ORDER: Rule = Rule::error(
    "provenance/day-order",
    "The date can be read in two ways",
    "Set `dates` to `day-first` or `month-first`, as the source's author writes them.",
)
.french(
    "La date se lit de deux façons",
    "Réglez `dates` sur `day-first` ou `month-first`, selon l'usage de l'auteur de la pièce.",
)
.details(
    "The source's other dates, language, country and currency do not show whether the day or the \
     month comes first, or they disagree.",
);

pub(crate) const DECIMAL_MARK: Rule = Rule::error(
    "provenance/decimal-mark",
    "The figure can be read in two ways",
    "Set `decimal_mark` to `point` or `comma`, as the source's author writes decimals.",
)
.french(
    "Le nombre se lit de deux façons",
    "Réglez `decimal_mark` sur `point` ou `comma`, selon l'usage de l'auteur de la pièce.",
)
.details(
    "The source's other figures, language, currency and format do not show whether `1.275` is a \
     fraction or 1275, or they disagree.",
);

pub(crate) const TOTALS_DIFFER: Rule = Rule::warning(
    "provenance/totals-differ",
    "The claimed net and VAT do not make the total",
    "Look for a charge, a deposit or a rounding.",
)
.french(
    "Le HT et la TVA ne font pas le TTC",
    "Cherchez des frais, un acompte ou un arrondi.",
);

pub(crate) const NOT_FRESH: Rule = Rule::warning(
    "provenance/not-fresh",
    "The bank statement is a saved file",
    "Set `feed` to a command that pulls it from the bank.",
)
.french(
    "Le relevé bancaire est un fichier enregistré",
    "Réglez `feed` sur une commande qui le demande à la banque.",
)
.details(
    "Whoever wrote the claims could have written the file. With `require_fresh`, this is an \
     error.",
);

pub(crate) const PENDING: Rule = Rule::warning(
    "provenance/pending",
    "The transaction is not booked",
    "Check it again once the bank has booked it.",
)
.french(
    "L'opération n'est pas encore passée en banque",
    "Refaites le contrôle une fois qu'elle sera passée.",
);

pub(crate) const UNREAD: Rule = Rule::warning(
    "provenance/unread",
    "A part of the input was not used",
    "See whether it matters.",
)
.french(
    "Une partie de la pièce n'a pas été lue",
    "Voyez si cela compte.",
)
.details(
    "An attachment is of a kind that cannot be read, the embedded XML is damaged, pictures were \
     not read, or the map names a value that is absent.",
);

pub(crate) const ALL: &[Rule] = &[
    UNANCHORED,
    MISPLACED,
    MISCALCULATED,
    MALFORMED,
    IBAN_CHECKSUM,
    XML_MISMATCH,
    XML_UNCONFIRMED,
    HIDDEN_TEXT,
    OCR,
    ROLE_UNCONFIRMED,
    UNRENDERED,
    DAY_ORDER,
    DECIMAL_MARK,
    TOTALS_DIFFER,
    NOT_FRESH,
    PENDING,
    UNREAD,
];
