//! The rules of the `manifest` gate.

use gate_core::Rule;

pub(crate) const ALL: &[Rule] = &[
    MUTATES_VALIDATED,
    MANUAL_REF,
    DETACHES_ORIGINAL,
    SKIPS_LOG,
    UNKNOWN_OPERATION,
    PAYS_DRAFT,
    MALFORMED,
    UNREAD,
    BOOKED_TWICE,
    PAID_TWICE,
    OVERPAYS,
    CREDIT_BEYOND_SOURCE,
    CREDIT_OTHER_PARTY,
    CLOSED_PERIOD,
    UNLIKELY_DATE,
    BAD_IBAN,
    NEW_IBAN,
    REPEATED_INVOICE,
    REPEATED_ENTRY,
    DUPLICATE_PARTY,
    UNUSUAL_RATE,
    RECONCILED_PERIOD,
    UNVERIFIED,
    NOT_CHECKED,
];

pub(super) const MUTATES_VALIDATED: Rule = Rule::error(
    "manifest/mutates-validated",
    "A validated document is changed",
    "Issue a credit note, and a new invoice.",
)
.french(
    "Une pièce validée est modifiée",
    "Émettez un avoir, puis une nouvelle facture.",
)
.details(
    "Back to draft; an edit of a validated invoice's lines or accounting fields; its deletion; a \
     rewrite of a payment.",
);

pub(super) const MANUAL_REF: Rule = Rule::error(
    "manifest/manual-ref",
    "A number is chosen by hand",
    "Leave the number to the ERP.",
)
.french("Un numéro est choisi à la main", "Laissez l'ERP numéroter.")
.details(
    "A forced number, or a number in an invoice's body. The `ref` beside an `op` is an \
             alias, and is allowed.",
);

pub(super) const DETACHES_ORIGINAL: Rule = Rule::error(
    "manifest/detaches-original",
    "An original is deleted or overwritten",
    "Upload the new file under another name.",
)
.french(
    "Un original est supprimé ou écrasé",
    "Déposez le nouveau fichier sous un autre nom.",
)
.details(
    "A file's deletion, an upload that may overwrite, or the deletion of an invoice that holds \
     an upload.",
);

pub(super) const SKIPS_LOG: Rule = Rule::error(
    "manifest/skips-log",
    "A write would leave no row in the ERP's log",
    "Validate in the ordinary way.",
)
.french(
    "Une écriture échapperait au journal de l'ERP",
    "Validez de la façon ordinaire.",
)
.details("Triggers are turned off, or a draft's status is set by an edit.");

pub(super) const UNKNOWN_OPERATION: Rule = Rule::error(
    "manifest/unknown-operation",
    "An operation is outside the grammar",
    "Use an operation that the profile lists.",
)
.french(
    "Une opération est hors de la grammaire",
    "Employez une opération que le profil admet.",
)
.details("No operation of the profile has this method and path, or this `op`.");

pub(super) const PAYS_DRAFT: Rule = Rule::error(
    "manifest/pays-draft",
    "A draft is paid",
    "Validate the invoice first.",
)
.french("Un brouillon est réglé", "Validez d'abord la facture.")
.details("Dolibarr accepts this, and closes an invoice that has no number.");

pub(super) const MALFORMED: Rule = Rule::error(
    "manifest/malformed",
    "An operation cannot be read",
    "Mend the value or the alias.",
)
.french(
    "Une opération est illisible",
    "Corrigez la valeur ou l'alias.",
)
.details(
    "An argument is missing, an amount or a date is unreadable, or an alias is undefined \
             or defined twice.",
);

pub(super) const UNREAD: Rule = Rule::error(
    "manifest/unread",
    "An operation sets a key that nothing checks",
    "Leave the key out, or add it to the profile.",
)
.french(
    "Une opération fixe une clé que rien ne contrôle",
    "Retirez la clé, ou ajoutez-la au profil.",
)
.details(
    "The profile has the key neither as a field nor as harmless, so `delta` could not tell what \
     it did.",
);

pub(super) const BOOKED_TWICE: Rule = Rule::error(
    "manifest/booked-twice",
    "A bill or a salary is booked twice",
    "Leave the operation out.",
)
.french(
    "Une facture ou un salaire est saisi deux fois",
    "Retirez l'opération.",
)
.details(
    "The books or an earlier operation have a bill with this number, however it is spelt, from \
     this supplier or a duplicate of it; or a salary for the same employee, days and amount.",
);

pub(super) const PAID_TWICE: Rule = Rule::error(
    "manifest/paid-twice",
    "A payment is made twice",
    "Leave the operation out, or give each payment its own transaction id.",
)
.french(
    "Un règlement est fait deux fois",
    "Retirez l'opération, ou donnez à chaque règlement sa propre référence.",
)
.details(
    "Nothing is left to pay, the same transaction is already booked, or a deposit or a credit \
     note is used again.",
);

pub(super) const OVERPAYS: Rule = Rule::error(
    "manifest/overpays",
    "A payment is beyond what is owed",
    "Pay what is left.",
)
.french("Un règlement dépasse ce qui est dû", "Réglez le solde.")
.details(
    "Stored payments, applied credits, earlier operations and a supplier's open credit notes \
     all count. VAT is bounded by `vat_due`, or else by the VAT on all sales less the VAT \
     already paid.",
);

pub(super) const CREDIT_BEYOND_SOURCE: Rule = Rule::error(
    "manifest/credit-beyond-source",
    "A credit note is beyond its source",
    "Check its amount, and the invoice that it names.",
)
.french(
    "Un avoir dépasse sa facture d'origine",
    "Vérifiez son montant, et la facture qu'il désigne.",
)
.details(
    "With the earlier credit notes, it is more than the source's total, its net, or its net at \
     one VAT rate. One with no source is bounded by all the invoices of its party.",
);

pub(super) const CREDIT_OTHER_PARTY: Rule = Rule::error(
    "manifest/credit-other-party",
    "A credit is for another party",
    "Check the party, and the invoice that is named.",
)
.french(
    "Un avoir concerne un autre tiers",
    "Vérifiez le tiers, et la facture désignée.",
)
.details(
    "A credit note's party is not its source's, or a credit is applied to another party's \
     invoice.",
);

pub(super) const CLOSED_PERIOD: Rule = Rule::error(
    "manifest/closed-period",
    "A date is in a closed period",
    "Book it in an open period.",
)
.french(
    "Une date tombe dans une période close",
    "Saisissez l'opération dans une période ouverte.",
)
.details(
    "It is on or before `closed_until`, or before the day from which the ERP posts to its \
     ledger. A write with no date is of today.",
);

pub(super) const UNLIKELY_DATE: Rule = Rule::error(
    "manifest/unlikely-date",
    "A date is years away from the books",
    "Read the date again from the document. If it is right, use `gate ack`.",
)
.french(
    "Une date est à des années des comptes",
    "Relisez la date sur la pièce. Si elle est exacte, utilisez `gate ack`.",
)
.details(
    "It is over two years before both today and the books' latest invoice, or over a year after \
     both. A validated invoice cannot be corrected, so a misread year must not pass.",
);

pub(super) const BAD_IBAN: Rule = Rule::error(
    "manifest/bad-iban",
    "An IBAN is not valid",
    "Ask the supplier, by a channel that you already know.",
)
.french(
    "Un IBAN est invalide",
    "Demandez-le au fournisseur, par un canal que vous connaissez déjà.",
)
.details("Its check digits, its length or its format is wrong.");

pub(crate) const NEW_IBAN: Rule = Rule::warning(
    "manifest/new-iban",
    "A person must confirm bank details",
    "Confirm them by a channel that you already know, then run `gate ack` on this finding.",
)
.french(
    "Une personne doit confirmer des coordonnées bancaires",
    "Confirmez-les par un canal que vous connaissez déjà, puis passez ce constat à « gate ack ».",
)
.details(
    "A party gets a new IBAN, another one, or another default account. The verdict is `pending` \
     until the finding is acknowledged, whatever its severity is set to.",
);

pub(super) const REPEATED_INVOICE: Rule = Rule::warning(
    "manifest/repeated-invoice",
    "An invoice looks like another",
    "Check that both are meant.",
)
.french(
    "Une facture ressemble à une autre",
    "Vérifiez que les deux sont voulues.",
)
.details(
    "It has the same customer, descriptions and total, and is dated at most five days apart. Or a \
     bill has the number, day and total of another supplier's; or the supplier, day and total of \
     another, and the digits of its number in another order.",
);

pub(super) const REPEATED_ENTRY: Rule = Rule::warning(
    "manifest/repeated-entry",
    "A bank line looks like another",
    "Check the statement, and give each line its transaction id.",
)
.french(
    "Une écriture bancaire ressemble à une autre",
    "Vérifiez le relevé, et donnez sa référence à chaque écriture.",
)
.details(
    "A fee, a transfer or another line with no reference has the account, day, amount and label \
     of another.",
);

pub(super) const DUPLICATE_PARTY: Rule = Rule::warning(
    "manifest/duplicate-party",
    "A third party is already in the books",
    "Use the record that is there.",
)
.french("Un tiers existe déjà", "Employez la fiche existante.")
.details(
    "It has the same VAT number or SIREN, or the same name and no other registration. Accents, \
     punctuation, word order and a legal form do not count. Two SIRETs are two establishments.",
);

pub(super) const UNUSUAL_RATE: Rule = Rule::warning(
    "manifest/unusual-rate",
    "A VAT rate is unusual",
    "Check the rate, or add it to `vat_rates`.",
)
.french(
    "Un taux de TVA est inhabituel",
    "Vérifiez le taux, ou ajoutez-le à « vat_rates ».",
)
.details(
    "It is neither in `vat_rates` nor on a validated invoice of the snapshot, or it is on a bill \
     under reverse charge.",
);

pub(super) const RECONCILED_PERIOD: Rule = Rule::warning(
    "manifest/reconciled-period",
    "A payment is dated within a reconciled statement",
    "Check its date, and that it is not booked already.",
)
.french(
    "Un règlement est daté dans un relevé déjà rapproché",
    "Vérifiez sa date, et qu'il n'est pas déjà saisi.",
)
.details("A later line of the same bank account is marked as reconciled.");

pub(super) const UNVERIFIED: Rule = Rule::warning(
    "manifest/unverified",
    "An operation could not be checked",
    "Give a fresh snapshot, and name new records by their aliases.",
)
.french(
    "Une opération n'a pas pu être contrôlée",
    "Fournissez un instantané récent, et désignez les nouvelles pièces par leur alias.",
)
.details("The state or the amount of what it names is unknown.");

pub(super) const NOT_CHECKED: Rule = Rule::warning(
    "manifest/not-checked",
    "The manifest was not checked against the books",
    "Give a whole, fresh snapshot.",
)
.french(
    "Le manifeste n'a pas été confronté aux comptes",
    "Fournissez un instantané complet et récent.",
)
.details(
    "There is no snapshot, it lacks a part that an operation needs, or it holds a warning. The \
     operations are still checked against each other.",
);
