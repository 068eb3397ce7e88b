// A call in the log: what it was, what became of it, and who let it pass.

/** @import { Child, Entry, RuleRecord } from "../types.js" */
import { h } from "../dom.js";
import { moment } from "../format.js";
import { say } from "../language.js";
import { badge } from "./common.js";

/** @param {string} outcome Such as `AUTO_APPROVED`. */
export const outcomeBadge = (outcome) => badge(outcome.toLowerCase().replaceAll("_", " "));

/** @param {string} id */
export const ruleLink = (id) => h("a", { href: `#${new URLSearchParams({ grant: id })}`, class: "whole" }, id);

/**
 * How a rule ended, or nothing if it is in force.
 * @param {RuleRecord} rule
 */
export function ending({ revokedAt, revokedBy, expiresAt }) {
  if (revokedAt)
    return say(`revoked by ${revokedBy} on ${moment(revokedAt)}`, `révoquée par ${revokedBy} le ${moment(revokedAt)}`);
  if (expiresAt && new Date(expiresAt) <= new Date())
    return say(`expired on ${moment(expiresAt)}`, `expirée le ${moment(expiresAt)}`);
  return "";
}

/** @param {RuleRecord} rule */
const ruleLine = (rule) =>
  h(
    "small",
    { class: "under" },
    rule.effect === "allow" ? say("Grant ", "Autorisation ") : say("Rule ", "Règle "),
    ruleLink(rule.id),
    rule.grantedBy && say(`, made by ${rule.grantedBy}`, `, créée par ${rule.grantedBy}`),
    ending(rule) && `, ${ending(rule)}`,
  );

/** @param {Entry} entry */
function decider({ outcome, approver, reason, actor }) {
  if (approver) {
    const why = outcome === "REJECTED" ? say(`: ${reason}`, `\u00a0: ${reason}`) : "";
    return say(`Answered by ${approver}${why}`, `Réponse de ${approver}${why}`);
  }
  const tier = reason?.match(/^tier:(T\d)$/)?.[1];
  if (tier) return say(`A ${tier} call needs no grant`, `Un appel ${tier} se passe d'autorisation`);
  return outcome === "ASKED" && actor && say(`Asked by ${actor}`, `Demandé par ${actor}`);
}

/**
 * @param {Entry} entry
 * @returns {Child[]}
 */
export function describeCall(entry) {
  const who = decider(entry);
  return [
    h("span", { class: "row" }, h("strong", {}, entry.tool), outcomeBadge(entry.outcome)),
    entry.subject && h("code", { class: "call" }, entry.subject),
    who && h("small", { class: "under" }, who),
    ...entry.rules.map(ruleLine),
  ];
}
