use gate_core::Rule;

pub(super) const ALL: &[Rule] = &[
    SIGNATURE,
    TRUNCATED,
    CHECKSUM,
    REVALIDATED,
    UNLOGGED,
    OTHER_AMOUNT,
    OTHER_DATE,
    VANISHED,
    NOT_VERIFIED,
    PARTIAL_SNAPSHOT,
];

pub(super) const SIGNATURE: Rule = Rule::error(
    "blockedlog/signature",
    "A row does not match its signature",
    "The row was edited, or the one before it removed. Keep this export, and compare it with an \
     earlier one.",
)
.french(
    "Une ligne ne correspond pas à sa signature",
    "La ligne a été modifiée, ou la précédente supprimée. Conservez cet export, et comparez-le à \
     un export antérieur.",
)
.details(
    "Each row is checked against the stored signature of the row before it, so one edit gives \
     one finding.",
);

pub(super) const TRUNCATED: Rule = Rule::error(
    "blockedlog/truncated",
    "A signature seen earlier is gone",
    "Export the period that holds this signature, or the next one. If it is still absent, rows \
     were cut off the log.",
)
.french(
    "Une signature relevée auparavant a disparu",
    "Exportez la période qui contient cette signature, ou la suivante. Si elle manque encore, le \
     journal a été tronqué.",
)
.details("`head` is neither a row's signature nor the one that the export continues.");

pub(super) const CHECKSUM: Rule = Rule::error(
    "blockedlog/checksum",
    "The file is not as Dolibarr exported it",
    "Download the export again, and do not save it from a spreadsheet.",
)
.french(
    "Le fichier n'est pas tel que Dolibarr l'a exporté",
    "Téléchargez de nouveau l'export, sans l'enregistrer depuis un tableur.",
)
.details(
    "The `END` line is absent, or its checksum does not hold. Line endings and a byte-order mark \
     may differ.",
);

pub(super) const REVALIDATED: Rule = Rule::error(
    "blockedlog/revalidated",
    "One ref was validated twice",
    "The invoice was set back to draft, or deleted and its number given again. Correct an \
     invoice by a credit note.",
)
.french(
    "Une même référence a été validée deux fois",
    "La facture a été remise en brouillon, ou supprimée et son numéro réattribué. Une facture se \
     corrige par un avoir.",
);

pub(super) const UNLOGGED: Rule = Rule::error(
    "blockedlog/unlogged",
    "A validated invoice has no row",
    "It was validated with `notrigger`, or renamed, or its row was removed.",
)
.french(
    "Une facture validée n'a pas de ligne",
    "Elle a été validée avec `notrigger`, ou renommée, ou sa ligne a été supprimée.",
)
.details(
    "Only for customer invoices that were validated in the months of the export, and made before \
     it.",
);

pub(super) const OTHER_AMOUNT: Rule = Rule::error(
    "blockedlog/other-amount",
    "An invoice's total is not the one logged",
    "It was changed after validation. Restore it, and correct it by a credit note.",
)
.french(
    "Le total d'une facture n'est pas celui du journal",
    "Il a changé après la validation. Rétablissez-le, et corrigez la facture par un avoir.",
);

pub(super) const OTHER_DATE: Rule = Rule::error(
    "blockedlog/other-date",
    "An invoice's date is not the one logged",
    "It was changed after validation. Restore it, and correct it by a credit note.",
)
.french(
    "La date d'une facture n'est pas celle du journal",
    "Elle a changé après la validation. Rétablissez-la, et corrigez la facture par un avoir.",
);

pub(super) const VANISHED: Rule = Rule::error(
    "blockedlog/vanished",
    "A logged invoice is no longer validated",
    "It was deleted, renamed or set back to draft, unless the snapshot is older than the export.",
)
.french(
    "Une facture du journal n'est plus validée",
    "Elle a été supprimée, renommée ou remise en brouillon, à moins que l'instantané soit \
     antérieur à l'export.",
);

pub(super) const NOT_VERIFIED: Rule = Rule::warning(
    "blockedlog/not-verified",
    "The signatures were not verified",
    "Put the secret in the environment, and take `skip_signatures` off.",
)
.french(
    "Les signatures n'ont pas été vérifiées",
    "Mettez le secret dans l'environnement, et retirez `skip_signatures`.",
);

pub(super) const PARTIAL_SNAPSHOT: Rule =
    gate_dolibarr::warning::rule("blockedlog/partial-snapshot");
