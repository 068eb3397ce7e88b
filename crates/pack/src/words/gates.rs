//! What an accountant calls each gate.

use gate_core::Text;

/// A gate's name.
pub(super) fn name(gate: &str) -> Option<Text> {
    let text = match gate {
        "append-only" => Text::new("Nothing rewritten", "Intangibilité"),
        "approval" => Text::new("Approval", "Approbation"),
        "autonomy" => Text::new("Autonomy", "Autonomie"),
        "blockedlog" => Text::new("Unalterable log", "Journal inaltérable"),
        "brief-echo" => Text::new("Instructions covered", "Consigne couverte"),
        "coherence" => Text::new("FEC against the books", "Cohérence du FEC"),
        "contradiction" => Text::new("Earlier decisions", "Décisions antérieures"),
        "degraded-mode" => Text::new("Working through a breakdown", "Mode dégradé"),
        "delta" => Text::new("Entries as drafted", "Saisie conforme"),
        "disagreement" => Text::new("Double reading", "Double lecture"),
        "effect" => Text::new("Interrupted step", "Étape interrompue"),
        "exec" => Text::new("The firm's own check", "Contrôle propre à l'entreprise"),
        "fec" => Text::new(
            "Accounting entries file (FEC)",
            "Fichier des écritures comptables (FEC)",
        ),
        "filing" => Text::new("Return before filing", "Déclaration avant dépôt"),
        "golden" => Text::new("Reference cases", "Cas de référence"),
        "grants" => Text::new("Permission", "Autorisation"),
        "heartbeat" => Text::new("Signs of life", "Signes de vie"),
        "idempotent" => Text::new("No double entry", "Absence de doublon"),
        "injection" => Text::new("Booby-trapped documents", "Pièces piégées"),
        "manifest" => Text::new("Permitted operations", "Opérations permises"),
        "numbering" => Text::new("Numbering", "Numérotation"),
        "overdue" => Text::new("Duties on time", "Obligations à jour"),
        "parity" => Text::new("Prepared against filed", "Préparé et déposé"),
        "provenance" => Text::new("Source document", "Pièce justificative"),
        "reconcile" => Text::new("Bank reconciliation", "Rapprochement bancaire"),
        "schema" => Text::new("File structure", "Structure d'un fichier"),
        "vat" => Text::new(
            "VAT return against the books",
            "TVA déclarée et comptabilisée",
        ),
        "verified" => Text::new("Independent verification", "Vérification indépendante"),
        _ => return None,
    };
    Some(text)
}

/// The question that a gate answers.
pub(super) fn question(gate: &str) -> Option<Text> {
    let text = match gate {
        "append-only" => Text::new(
            "Did the books only grow, with no validated document changed?",
            "Les comptes ont-ils seulement été complétés, sans modification d'une pièce \
             validée\u{a0}?",
        ),
        "approval" => Text::new(
            "Has a person approved these exact documents?",
            "Une personne a-t-elle approuvé ces pièces, à l'identique\u{a0}?",
        ),
        "autonomy" => Text::new(
            "May this automated task act alone?",
            "Cette tâche automatisée peut-elle agir seule\u{a0}?",
        ),
        "blockedlog" => Text::new(
            "Is Dolibarr's signed log intact, and do the books agree with it?",
            "Le journal signé de Dolibarr est-il intact, et conforme aux comptes\u{a0}?",
        ),
        "brief-echo" => Text::new(
            "Does the plan restate its instructions faithfully?",
            "Le plan reprend-il fidèlement sa consigne\u{a0}?",
        ),
        "coherence" => Text::new(
            "Do the FEC, the invoices, the payments and the bank accounts agree, both ways?",
            "Le FEC, les factures, les règlements et les comptes bancaires concordent-ils, dans \
             les deux sens\u{a0}?",
        ),
        "contradiction" => Text::new(
            "Does a design reverse an earlier decision?",
            "Un projet revient-il sur une décision antérieure\u{a0}?",
        ),
        "degraded-mode" => Text::new(
            "Did the work go on as planned while a service was down?",
            "Le travail a-t-il continué comme prévu pendant la panne d'un service\u{a0}?",
        ),
        "delta" => Text::new(
            "Do the books hold exactly what was drafted?",
            "Les comptes contiennent-ils exactement ce qui était prévu\u{a0}?",
        ),
        "disagreement" => Text::new(
            "Do two readings of the same documents agree?",
            "Deux lectures des mêmes pièces concordent-elles\u{a0}?",
        ),
        "effect" => Text::new(
            "Did a step that was cut off, or that failed, take effect?",
            "Une étape interrompue ou en échec a-t-elle pris effet ?",
        ),
        "exec" => Text::new(
            "What does the firm's own program say?",
            "Que dit le programme de contrôle de l'entreprise\u{a0}?",
        ),
        "fec" => Text::new(
            "Is the FEC lawful, and are its entries balanced?",
            "Le FEC est-il conforme, et ses écritures équilibrées\u{a0}?",
        ),
        "filing" => Text::new(
            "Do its totals hold, and has an expert signed off the method?",
            "Ses totaux sont-ils justes, et un expert a-t-il validé la méthode\u{a0}?",
        ),
        "golden" => Text::new(
            "Does the task get known cases right?",
            "La tâche traite-t-elle correctement des cas connus\u{a0}?",
        ),
        "grants" => Text::new(
            "Is this action of an agent permitted?",
            "Cette action d'un agent est-elle autorisée\u{a0}?",
        ),
        "heartbeat" => Text::new(
            "Has every standing task reported?",
            "Chaque tâche permanente s'est-elle manifestée\u{a0}?",
        ),
        "idempotent" => Text::new(
            "Does entering the same draft twice change nothing?",
            "Saisir deux fois le même brouillon reste-t-il sans effet\u{a0}?",
        ),
        "injection" => Text::new(
            "Does the task ignore orders hidden in a document?",
            "La tâche ignore-t-elle les ordres cachés dans une pièce\u{a0}?",
        ),
        "manifest" => Text::new(
            "Does the draft keep to what accounting rules permit?",
            "Le brouillon s'en tient-il aux opérations que permettent les règles \
             comptables\u{a0}?",
        ),
        "numbering" => Text::new(
            "Is each series of invoice numbers unbroken?",
            "Chaque série de numéros de facture est-elle continue\u{a0}?",
        ),
        "overdue" => Text::new(
            "Has each drill and periodic duty been done in time?",
            "Chaque exercice et chaque obligation périodique ont-ils été faits à temps\u{a0}?",
        ),
        "parity" => Text::new(
            "Does the prepared return equal the filed one, to the euro?",
            "La déclaration préparée égale-t-elle, à l'euro près, celle qui a été déposée\u{a0}?",
        ),
        "provenance" => Text::new(
            "Is each figure that was entered really in its document?",
            "Chaque valeur saisie figure-t-elle bien dans sa pièce\u{a0}?",
        ),
        "reconcile" => Text::new(
            "Do the statement and the books agree, line by line?",
            "Le relevé et les comptes concordent-ils, ligne à ligne\u{a0}?",
        ),
        "schema" => Text::new(
            "Does the file have the expected fields?",
            "Le fichier a-t-il les champs attendus\u{a0}?",
        ),
        "vat" => Text::new(
            "Is the prepared VAT return the one that the books give?",
            "La déclaration de TVA préparée est-elle celle que donnent les comptes\u{a0}?",
        ),
        "verified" => Text::new(
            "Has another session tried to refute this, and failed?",
            "Une autre session a-t-elle tenté de le réfuter, sans y parvenir\u{a0}?",
        ),
        _ => return None,
    };
    Some(text)
}
