use gate_core::Rule;

pub(super) const ALL: &[Rule] = &[
    MISSING_INVOICE,
    EXTRA_INVOICE,
    MISSING_BANK_LINE,
    EXTRA_BANK_LINE,
    BOOKED_TWICE,
    OTHER_AMOUNT,
    OTHER_VAT,
    REVERSE_CHARGE,
    OTHER_DATE,
    OTHER_PARTY,
    OTHER_BANK,
    OTHER_ACCOUNT,
    SUSPENSE,
    TRANSFER,
    UNEXPLAINED_ENTRY,
    OTHER_OPENING,
    OPENING_BALANCE,
    NOT_CHECKED,
    PARTIAL_SNAPSHOT,
];

pub(super) const MISSING_INVOICE: Rule = Rule::error(
    "coherence/missing-invoice",
    "An invoice is not in the FEC",
    "Bind each of its lines to an account, write the journal, and export again.",
)
.french(
    "Une facture n'est pas dans le FEC",
    "Liez chacune de ses lignes à un compte, enregistrez le journal, puis refaites l'export.",
)
.details(
    "Dolibarr leaves out a whole invoice if one line is bound to no account, and keeps its \
     payments. If the FEC covers part of a year, set `opening` and `closing`.",
);

pub(super) const EXTRA_INVOICE: Rule = Rule::error(
    "coherence/extra-invoice",
    "The FEC holds an invoice that the books do not",
    "Find the document. If it was deleted, reopened or replaced, reverse the entry.",
)
.french(
    "Le FEC contient une facture sans pièce",
    "Retrouvez la pièce. Si elle a été supprimée, rouverte ou remplacée, contre-passez \
     l'écriture.",
)
.details(
    "An entry bills a party for a sale (70), a purchase (60 to 62), a fixed asset or a taxed \
     deposit, or books a draft.",
);

pub(super) const MISSING_BANK_LINE: Rule = Rule::error(
    "coherence/missing-bank-line",
    "A payment or a bank line is not in the FEC",
    "Write the bank's journal, and export again.",
)
.french(
    "Un règlement ou une ligne bancaire n'est pas dans le FEC",
    "Enregistrez le journal de banque, puis refaites l'export.",
);

pub(super) const EXTRA_BANK_LINE: Rule = Rule::error(
    "coherence/extra-bank-line",
    "The FEC moves money that the books do not",
    "Compare with the bank's statement, then record the line or reverse the entry.",
)
.french(
    "Le FEC contient un mouvement de banque sans ligne bancaire",
    "Comparez au relevé, puis saisissez la ligne ou contre-passez l'écriture.",
)
.details("The line is on a bank account that the books keep, or settles a customer or a supplier.");

pub(super) const BOOKED_TWICE: Rule = Rule::error(
    "coherence/booked-twice",
    "A document is booked more than once",
    "Reverse the second entry.",
)
.french(
    "Une pièce est comptabilisée plusieurs fois",
    "Contre-passez la seconde écriture.",
);

pub(super) const OTHER_AMOUNT: Rule = Rule::error(
    "coherence/other-amount",
    "A document is booked for another amount",
    "Find which of the two changed, and correct the entry.",
)
.french(
    "Une pièce est comptabilisée pour un autre montant",
    "Cherchez laquelle des deux a changé, et corrigez l'écriture.",
)
.details(
    "A document's entries are summed, to the cent. A line of a bank account in another currency \
     is compared by what it posts to its party.",
);

pub(super) const OTHER_VAT: Rule = Rule::error(
    "coherence/other-vat",
    "An invoice is booked with another VAT",
    "Correct the entry. If the VAT cannot be deducted, acknowledge the finding with that reason.",
)
.french(
    "Une facture est comptabilisée avec une autre TVA",
    "Corrigez l'écriture. Si la TVA n'est pas déductible, acquittez le constat avec ce motif.",
)
.details(
    "The entry's lines on accounts 445 do not add up to the invoice's VAT. Those of a reverse \
     charge cancel out. A sale's VAT goes to 4457, a purchase's to 4456, and either may wait in 4458.",
);

pub(super) const REVERSE_CHARGE: Rule = Rule::warning(
    "coherence/reverse-charge",
    "A reverse-charged invoice is booked without its VAT",
    "Post the VAT that is due and the VAT that is deducted.",
)
.french(
    "Une facture en autoliquidation est comptabilisée sans sa TVA",
    "Passez la TVA due et la TVA déductible.",
)
.details(
    "Dolibarr posts them only for a line with a product, and a supplier in the European Union.",
);

pub(super) const OTHER_DATE: Rule = Rule::error(
    "coherence/other-date",
    "A document is booked on another date",
    "Find which of the two changed, and correct it.",
)
.french(
    "Une pièce est comptabilisée à une autre date",
    "Cherchez laquelle des deux a changé, et corrigez-la.",
)
.details(
    "EcritureDate is not the invoice's date, or neither the bank line's date nor its value date.",
);

pub(super) const OTHER_PARTY: Rule = Rule::error(
    "coherence/other-party",
    "A document is booked to another party",
    "Move the amount to the account of the document's party.",
)
.french(
    "Une pièce est comptabilisée au compte d'un autre tiers",
    "Virez le montant au compte du tiers de la pièce.",
)
.details(
    "The auxiliary account has the code or the name of another party, or a name unlike this \
     one's. Accents, punctuation and letter case do not count.",
);

pub(super) const OTHER_BANK: Rule = Rule::error(
    "coherence/other-bank",
    "A bank line is booked to another bank's account",
    "Move the amount to the account of its bank.",
)
.french(
    "Une ligne bancaire est comptabilisée au compte d'une autre banque",
    "Virez le montant au compte de sa banque.",
)
.details(
    "If the snapshot gives no account for a bank, it is the one that most of its lines went to.",
);

pub(super) const OTHER_ACCOUNT: Rule = Rule::warning(
    "coherence/other-account",
    "An invoice is booked to an account of another kind",
    "Bind the line to the right account. If this one is meant, acknowledge the finding.",
)
.french(
    "Une facture est comptabilisée à un compte d'une autre nature",
    "Liez la ligne au bon compte. Si celui-ci est voulu, acquittez le constat.",
)
.details("A sale goes to class 7, a customer's deposit to 419, and a purchase to class 6 or 2.");

pub(super) const SUSPENSE: Rule = Rule::error(
    "coherence/suspense",
    "Money is left in a suspense account",
    "Move each amount to the account where it belongs.",
)
.french(
    "Un compte d'attente n'est pas soldé",
    "Reclassez chaque montant au compte qui lui revient.",
)
.details(
    "An account 47, other than 476 and 477, does not end at zero. A debit balance is positive. \
     Dolibarr posts there each bank line that settles no document, such as a fee.",
);

pub(super) const TRANSFER: Rule = Rule::error(
    "coherence/transfer",
    "Transfers between the firm's accounts do not net to zero",
    "Book the other half of the transfer.",
)
.french(
    "Les virements internes ne sont pas soldés",
    "Comptabilisez l'autre moitié du virement.",
)
.details("The accounts 58 together do not end at zero. A debit balance is positive.");

pub(super) const UNEXPLAINED_ENTRY: Rule = Rule::warning(
    "coherence/unexplained-entry",
    "An entry with no document touches a party, a bank or sales",
    "Check it against its voucher, and acknowledge the finding with its reason.",
)
.french(
    "Une écriture sans pièce touche un tiers, une banque ou les ventes",
    "Rapprochez-la de son justificatif, puis acquittez le constat avec son motif.",
)
.details(
    "Such as a write-off, an offset between two parties, or a line on a bank account that the \
     books do not keep.",
);

pub(super) const OTHER_OPENING: Rule = Rule::warning(
    "coherence/other-opening",
    "An opening balance differs from the books",
    "Compare it with last year's closing balances.",
)
.french(
    "Un à-nouveau diffère des pièces",
    "Comparez-le à la balance de clôture de l'exercice précédent.",
)
.details(
    "Customers, suppliers and banks are each compared in total with the snapshot's earlier \
     invoices, payments and bank lines. A debit balance is positive.",
);

pub(super) const OPENING_BALANCE: Rule = Rule::info(
    "coherence/opening-balance",
    "An opening balance was not compared",
    "Compare it with last year's closing balances.",
)
.french(
    "Un à-nouveau n'a pas été comparé",
    "Comparez-le à la balance de clôture de l'exercice précédent.",
);

pub(super) const NOT_CHECKED: Rule = Rule::warning(
    "coherence/not-checked",
    "Some checks could not be made",
    "Supply what is missing, and check again.",
)
.french(
    "Des contrôles n'ont pu être faits",
    "Fournissez ce qui manque, puis relancez le contrôle.",
);

pub(super) const PARTIAL_SNAPSHOT: Rule =
    gate_dolibarr::warning::rule("coherence/partial-snapshot");
