// The names of the events that a session holds.

import { say } from "../language.js";

/** @type {Record<string, string>} */
const FRENCH = {
  ApprovalDecisionResolved: "Décision prise",
  ApprovalDeferred: "Question laissée à l'agent",
  ApprovalGrantCreated: "Règle créée",
  ApprovalGrantExpired: "Règle révoquée",
  ApprovalRequested: "Demande faite",
  ApprovalUsed: "Réponse utilisée",
  ArtifactCreated: "Fichier produit",
  ArtifactPartsStored: "Parties de fichier conservées",
  ArtifactStored: "Fichier conservé",
  AtomAdded: "Atome ajouté",
  AtomAuditDrawn: "Audit tiré au sort",
  AtomAuditResult: "Résultat d'audit",
  AtomBarSet: "Seuil fixé",
  AtomEvaluated: "Atome évalué",
  AtomItemRecorded: "Élément enregistré",
  AtomPromoted: "Atome promu",
  AttemptFailed: "Tentative en échec",
  BriefEchoMismatch: "Consigne mal comprise",
  DecisionRecorded: "Décision enregistrée",
  DecisionSuperseded: "Décision remplacée",
  DecisionsEmbedded: "Décisions indexées",
  DeclarationSignedOff: "Déclaration validée",
  DesignProposed: "Conception proposée",
  DisagreementRun: "Extractions comparées",
  DrillStarted: "Exercice commencé",
  DutyPerformed: "Tâche périodique faite",
  EffectStatus: "État d'une écriture",
  EmbeddingModelSeen: "Modèle reconnu",
  ErpWriteEnded: "Écriture dans l'ERP terminée",
  ErpWriteStarted: "Écriture dans l'ERP commencée",
  FilingCleared: "Dépôt autorisé",
  GateChecked: "Contrôle",
  GateSkipped: "Contrôle ignoré",
  GoldenRun: "Jeu de référence passé",
  InjectionRun: "Tests d'injection passés",
  InvestigationClosed: "Enquête close",
  InvestigationOpened: "Enquête ouverte",
  OrchestrationPaused: "Travail suspendu",
  PackWritten: "Dossier d'audit écrit",
  PossibleContradictionFlagged: "Contradiction possible signalée",
  SessionCompleted: "Session terminée",
  StageCompleted: "Étape terminée",
  StageInterrupted: "Étape interrompue",
  StageRan: "Étape exécutée",
  StageResolved: "Doute levé sur l'étape",
  StageStarted: "Étape commencée",
  VerificationRecorded: "Vérification enregistrée",
  VerifierTested: "Vérificateur testé",
  WorkflowCompleted: "Exécution terminée",
  WorkflowFailed: "Exécution en échec",
  WorkflowPaused: "Exécution suspendue",
  WorkflowResumed: "Exécution reprise",
  WorkflowStarted: "Exécution commencée",
};

/**
 * `GateCheckedEvent` gives `Gate checked`. A type that is not listed has only that name.
 * @param {string} type
 */
export function eventName(type) {
  const name = type.replace(/Event$/, "");
  const english = name.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return say(english, Object.hasOwn(FRENCH, name) ? FRENCH[name] : english);
}
