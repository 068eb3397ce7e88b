use gate_core::Rule;

pub(super) const ALL: &[Rule] = &[
    INCOMPLETE_STATEMENT,
    BANK_ONLY,
    BOOKS_ONLY,
    OPENING_BALANCE,
    CLOSING_BALANCE,
    STATEMENT_SUM,
    RUNNING_BALANCE,
    MATCH_DIFFERENCE,
    OTHER_INVOICE,
    NO_BALANCE,
    UNREAD_BALANCE,
    OTHER_BALANCE,
    DAY_ORDER,
    STALE_MATCH,
    OWN_TRANSFER,
    KNOWN_FEE,
    GROUPED,
    SPLIT,
    CLEARED_EARLIER,
    PARTIAL_SNAPSHOT,
];

pub(super) const INCOMPLETE_STATEMENT: Rule = Rule::error(
    "reconcile/incomplete-statement",
    "The statement says that it has more pages or entries",
    "Give all its pages together, with `--bank` for each or in one zip.",
)
.french(
    "Le relevé annonce d'autres pages ou d'autres opérations",
    "Fournissez toutes ses pages ensemble, avec `--bank` pour chacune ou dans un seul zip.",
)
.details("No line is compared until it is settled. An acknowledgement holds for these very files.");
pub(super) const BANK_ONLY: Rule = Rule::error(
    "reconcile/bank-only",
    "A bank line is not in the books",
    "Book it, or pair it with `gate match BANK-LINE --with BOOK-LINE --reason TEXT`.",
)
.french(
    "Une ligne du relevé manque dans les comptes",
    "Comptabilisez-la, ou rapprochez-la avec `gate match LIGNE-BANQUE --with LIGNE-COMPTES \
     --reason TEXTE`.",
);
pub(super) const BOOKS_ONLY: Rule = Rule::error(
    "reconcile/books-only",
    "A book line is not on the statement",
    "Look for a payment entered twice or on another account. If it has yet to clear, use `gate \
     ack`.",
)
.french(
    "Une ligne des comptes manque sur le relevé",
    "Cherchez un règlement saisi deux fois ou sur un autre compte. S'il est en cours \
     d'encaissement, lancez `gate ack`.",
);
pub(super) const OPENING_BALANCE: Rule = Rule::error(
    "reconcile/opening-balance",
    "The opening balances differ",
    "Reconcile the period before, and book the fees and transfers that it left.",
)
.french(
    "Les soldes d'ouverture diffèrent",
    "Rapprochez la période précédente, et comptabilisez les frais et virements qu'elle a laissés.",
)
.details(
    "Lines matched across the start of the period are allowed for. An acknowledgement holds \
     while the difference is the same.",
);
pub(super) const CLOSING_BALANCE: Rule = Rule::error(
    "reconcile/closing-balance",
    "The closing balances differ by more than the lines explain",
    "Check that the statement is whole, then reconcile the period before.",
)
.french(
    "Les soldes de clôture diffèrent au-delà de ce que les lignes expliquent",
    "Vérifiez que le relevé est complet, puis rapprochez la période précédente.",
)
.details("Raised in place of `opening-balance` when the statement gives only a closing balance.");
pub(super) const STATEMENT_SUM: Rule = Rule::error(
    "reconcile/statement-sum",
    "The statement does not add up",
    "Export it again: a line is missing or was changed.",
)
.french(
    "Le relevé ne tombe pas juste",
    "Exportez-le de nouveau : une ligne manque ou a été modifiée.",
);
pub(super) const RUNNING_BALANCE: Rule = Rule::error(
    "reconcile/running-balance",
    "The statement's running balance does not follow its amounts",
    "Export one account again, with no filter: a row is missing or was changed.",
)
.french(
    "Le solde progressif du relevé ne suit pas ses montants",
    "Exportez de nouveau un seul compte, sans filtre : une ligne manque ou a été modifiée.",
);
pub(super) const MATCH_DIFFERENCE: Rule = Rule::error(
    "reconcile/match-difference",
    "The two sides of a manual match differ",
    "Book the difference and match again, or acknowledge it with `gate ack`.",
)
.french(
    "Les deux côtés d'un rapprochement manuel diffèrent",
    "Comptabilisez l'écart et rapprochez de nouveau, ou justifiez-le avec `gate ack`.",
);
pub(super) const OTHER_INVOICE: Rule = Rule::warning(
    "reconcile/other-invoice",
    "A bank line names another invoice than its book line pays",
    "Check which invoice was paid. If the books are right, confirm the pair with `gate match`.",
)
.french(
    "Une ligne du relevé cite une autre facture que celle réglée dans les comptes",
    "Vérifiez quelle facture a été réglée. Si les comptes sont justes, confirmez la paire avec \
     `gate match`.",
);
pub(super) const NO_BALANCE: Rule = Rule::warning(
    "reconcile/no-balance",
    "The balances are not proved",
    "Set `opening` or `closing` to the bank's balance, or use an export that states it.",
)
.french(
    "Les soldes ne sont pas prouvés",
    "Donnez le solde de la banque dans `opening` ou `closing`, ou prenez un export qui l'indique.",
);
pub(super) const UNREAD_BALANCE: Rule = Rule::warning(
    "reconcile/unread-balance",
    "A balance on the statement was not understood",
    "If it is the booked balance, reword the row as `Solde au 31/01/2025;1 234,56`. If not, use \
     `gate ack`.",
)
.french(
    "Un solde du relevé n'a pas été compris",
    "Si c'est le solde comptable, écrivez la ligne ainsi : `Solde au 31/01/2025;1 234,56`. \
     Sinon, lancez `gate ack`.",
);
pub(super) const OTHER_BALANCE: Rule = Rule::info(
    "reconcile/other-balance",
    "A row names a balance and gives no booked one",
    "`gate inspect` shows the balances that were read.",
)
.french(
    "Une ligne cite un solde sans donner de solde comptable",
    "`gate inspect` montre les soldes qui ont été lus.",
);
pub(super) const DAY_ORDER: Rule = Rule::info(
    "reconcile/day-order",
    "The order of day and month was guessed",
    "Check the period shown, or export dates as 2025-01-31.",
)
.french(
    "L'ordre du jour et du mois a été deviné",
    "Vérifiez la période affichée, ou exportez les dates en 2025-01-31.",
);
pub(super) const STALE_MATCH: Rule = Rule::warning(
    "reconcile/stale-match",
    "A manual match names a line that is not there",
    "Give a statement that holds all its lines. If a line has changed, undo the match and make \
     it again.",
)
.french(
    "Un rapprochement manuel cite une ligne absente",
    "Fournissez un relevé qui contient toutes ses lignes. Si l'une a changé, annulez le \
     rapprochement et refaites-le.",
);
pub(super) const OWN_TRANSFER: Rule = Rule::warning(
    "reconcile/own-transfer",
    "A transfer between the firm's accounts is not booked on this one",
    "Book it before the next period, whose opening balance would differ.",
)
.french(
    "Un virement interne n'est pas comptabilisé sur ce compte",
    "Comptabilisez-le avant la période suivante, dont le solde d'ouverture différerait.",
)
.details(
    "The line names one of `own_accounts` or another account of the books, or another account \
     has the opposite amount within `days`.",
);
pub(super) const KNOWN_FEE: Rule = Rule::info(
    "reconcile/known-fee",
    "A known fee is not booked yet",
    "Book it before the next period, whose opening balance would differ.",
)
.french(
    "Des frais connus ne sont pas encore comptabilisés",
    "Comptabilisez-les avant la période suivante, dont le solde d'ouverture différerait.",
);
pub(super) const GROUPED: Rule = Rule::info(
    "reconcile/grouped",
    "One bank line covers several book lines",
    "If that is wrong, use `gate match`.",
)
.french(
    "Une ligne du relevé couvre plusieurs lignes des comptes",
    "Si c'est faux, lancez `gate match`.",
);
pub(super) const SPLIT: Rule = Rule::info(
    "reconcile/split",
    "One book line covers several bank lines",
    "If that is wrong, use `gate match`.",
)
.french(
    "Une ligne des comptes couvre plusieurs lignes du relevé",
    "Si c'est faux, lancez `gate match`.",
);
pub(super) const CLEARED_EARLIER: Rule = Rule::info(
    "reconcile/cleared-earlier",
    "A book line had cleared before the period",
    "It should be at the end of the previous statement.",
)
.french(
    "Une ligne des comptes était passée en banque avant la période",
    "Elle doit figurer à la fin du relevé précédent.",
)
.details(
    "Lines booked within `days` of the start of the period make up the whole difference of the \
     opening balances.",
);

pub(super) const PARTIAL_SNAPSHOT: Rule =
    gate_dolibarr::warning::rule("reconcile/partial-snapshot");
