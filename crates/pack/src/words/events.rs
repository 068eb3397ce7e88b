//! What an accountant calls each type of event, and each shared stream.

use gate_core::Text;
use gate_events::{
    acknowledgements, approvals, atoms, checks, decisions, digests, duties, erp_writes, fiscal,
    heartbeats, investigations, matches, packs, plans, streams, tokens, verifications, workflows,
};

/// What a type of event records.
pub(super) fn event(kind: &str) -> Option<Text> {
    let text = match kind {
        acknowledgements::ACKNOWLEDGED => Text::new("Finding explained", "Constat justifié"),
        acknowledgements::REVOKED => Text::new("Explanation withdrawn", "Justification retirée"),
        approvals::DEFERRED => Text::new(
            "Question left to the agent's user",
            "Question laissée à l'utilisateur de l'agent",
        ),
        approvals::GRANT_CREATED => Text::new(
            "Permission or ban set",
            "Autorisation ou interdiction créée",
        ),
        approvals::GRANT_EXPIRED => Text::new(
            "Permission or ban lifted",
            "Autorisation ou interdiction levée",
        ),
        approvals::PAUSED => Text::new("Work awaits a person", "Attente d'une personne"),
        approvals::REQUESTED => Text::new("Approval requested", "Approbation demandée"),
        approvals::RESOLVED => Text::new("Decision", "Décision"),
        approvals::USED => Text::new("Approval used", "Approbation utilisée"),
        atoms::ADDED => Text::new("Task registered", "Tâche enregistrée"),
        atoms::AUDITED => Text::new("Sampled work audited", "Travail audité par sondage"),
        atoms::AUDIT_DRAWN => Text::new("Audit sample drawn", "Échantillon d'audit tiré"),
        atoms::BAR_SET => Text::new("Required accuracy set", "Exactitude exigée fixée"),
        atoms::DisagreementRun::TYPE => Text::new("Double reading", "Double lecture"),
        atoms::Evaluated::TYPE => Text::new(
            "Tests run on the task itself",
            "Essais menés sur la tâche elle-même",
        ),
        atoms::GoldenRun::TYPE => {
            Text::new("Test on reference cases", "Essai sur les cas de référence")
        }
        atoms::InjectionRun::TYPE => Text::new(
            "Test on booby-trapped documents",
            "Essai sur des pièces piégées",
        ),
        atoms::Item::TYPE => Text::new("Piece of work judged", "Travail jugé"),
        atoms::PROMOTED => Text::new("Task promoted", "Tâche promue"),
        checks::CHECKED => Text::new("Check", "Contrôle"),
        checks::SESSION_COMPLETED => Text::new("Session completed", "Session terminée"),
        checks::SKIPPED => Text::new("Check switched off", "Contrôle désactivé"),
        decisions::EMBEDDED => Text::new("Decisions indexed", "Décisions indexées"),
        decisions::FLAGGED => Text::new("Possible contradiction", "Contradiction possible"),
        decisions::MODEL_SEEN => Text::new("Indexing model noted", "Modèle d'indexation noté"),
        decisions::PROPOSED => Text::new("Design proposed", "Projet proposé"),
        decisions::RECORDED => Text::new("Decision recorded", "Décision consignée"),
        decisions::SUPERSEDED => Text::new("Decision superseded", "Décision remplacée"),
        digests::Issued::TYPE => Text::new("Daily report issued", "Rapport quotidien émis"),
        digests::SPOT_CHECKED => Text::new(
            "Daily report spot-checked",
            "Rapport quotidien contrôlé par sondage",
        ),
        duties::DRILL_STARTED => Text::new("Drill started", "Exercice commencé"),
        duties::PERFORMED => {
            Text::new("Drill or duty performed", "Exercice ou obligation effectué")
        }
        erp_writes::STARTED => Text::new(
            "Entry about to be sent to Dolibarr",
            "Saisie sur le point d'être envoyée à Dolibarr",
        ),
        erp_writes::ENDED => Text::new(
            "Outcome of an entry in Dolibarr",
            "Issue d'une saisie dans Dolibarr",
        ),
        fiscal::FILING_CLEARED => {
            Text::new("Return cleared for filing", "Déclaration prête au dépôt")
        }
        fiscal::SIGNED_OFF => Text::new("Method signed off", "Méthode validée"),
        fiscal::SIGN_OFF_WITHDRAWN => Text::new("Sign-off withdrawn", "Validation retirée"),
        heartbeats::BEAT => Text::new("Sign of life", "Signe de vie"),
        investigations::CLOSED => Text::new("Investigation closed", "Enquête close"),
        investigations::OPENED => Text::new("Investigation opened", "Enquête ouverte"),
        matches::MADE => Text::new("Lines matched by hand", "Lignes rapprochées à la main"),
        matches::UNDONE => Text::new("Match undone", "Rapprochement annulé"),
        "NotificationDueEvent" => Text::new("Notification to send", "Notification à envoyer"),
        "NotificationEndedEvent" => {
            Text::new("Notification's result", "Résultat d'une notification")
        }
        packs::PackWritten::TYPE => Text::new("Audit pack written", "Dossier d'audit établi"),
        plans::MISMATCH => Text::new("Instructions misunderstood", "Consigne mal comprise"),
        tokens::CREATED => Text::new("Access token made", "Jeton d'accès créé"),
        tokens::REVOKED => Text::new("Access token revoked", "Jeton d'accès révoqué"),
        verifications::RECORDED => Text::new("Verifier's verdict", "Avis du vérificateur"),
        verifications::VERIFIER_TESTED => {
            Text::new("Verifier tested", "Vérificateur mis à l'épreuve")
        }
        workflows::ARTIFACT_CREATED => Text::new("File produced", "Fichier produit"),
        workflows::ATTEMPT_FAILED => Text::new("Attempt failed", "Tentative échouée"),
        workflows::COMPLETED => Text::new("Procedure completed", "Procédure terminée"),
        workflows::EffectStatusChanged::TYPE => {
            Text::new("State of a write", "État d'une écriture")
        }
        workflows::FAILED => Text::new("Procedure stopped", "Procédure arrêtée"),
        workflows::PAUSED => Text::new("Procedure paused", "Procédure suspendue"),
        workflows::RESUMED => Text::new("Procedure resumed", "Procédure reprise"),
        workflows::STAGE_INTERRUPTED => Text::new("Step cut off", "Étape interrompue"),
        workflows::STAGE_RAN => Text::new("Step carried out", "Étape exécutée"),
        workflows::STAGE_RESOLVED => Text::new(
            "Step's effect stated by a person",
            "Effet de l'étape constaté par une personne",
        ),
        workflows::STAGE_STARTED => Text::new("Step started", "Étape commencée"),
        workflows::STARTED => Text::new("Procedure started", "Procédure lancée"),
        workflows::StageCompleted::TYPE => Text::new("Step completed", "Étape terminée"),
        _ => return None,
    };
    Some(text)
}

/// What a shared stream holds.
pub(super) fn stream(name: &str) -> Option<Text> {
    let text = match name {
        acknowledgements::STREAM => Text::new("Explained findings", "Constats justifiés"),
        approvals::STREAM => Text::new("Register of approvals", "Registre des approbations"),
        atoms::STREAM => Text::new("Automated tasks", "Tâches automatisées"),
        decisions::STREAM => Text::new("Design decisions", "Décisions de conception"),
        digests::STREAM => Text::new("Daily reports", "Rapports quotidiens"),
        duties::STREAM => Text::new(
            "Drills and periodic duties",
            "Exercices et obligations périodiques",
        ),
        workflows::STREAM => Text::new("State of approved writes", "État des écritures approuvées"),
        approvals::GRANTS_STREAM => Text::new("Standing permissions", "Autorisations permanentes"),
        erp_writes::STREAM => Text::new("Entries sent to Dolibarr", "Saisies envoyées à Dolibarr"),
        heartbeats::STREAM => Text::new("Signs of life", "Signes de vie"),
        investigations::STREAM => Text::new("Investigations", "Enquêtes"),
        matches::STREAM => Text::new("Matches made by hand", "Rapprochements manuels"),
        "__notifications__" => Text::new("Notifications", "Notifications"),
        packs::STREAM => Text::new("Earlier audit packs", "Dossiers d'audit antérieurs"),
        fiscal::SIGN_OFFS_STREAM => Text::new("Experts' sign-offs", "Validations d'expert"),
        tokens::STREAM => Text::new("Access tokens", "Jetons d'accès"),
        verifications::STREAM => {
            Text::new("Independent verifications", "Vérifications indépendantes")
        }
        streams::UNNAMED_SESSION => Text::new("Outside any session", "Hors session"),
        _ => return None,
    };
    Some(text)
}
