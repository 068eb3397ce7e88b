// Approving with a grant: the scopes that a request allows, and what the grant would cover.

/** @import { Child, Request, Scope } from "../types.js" */
import { button, h } from "../dom.js";
import { say } from "../language.js";
import { caution } from "../parts/common.js";

/**
 * @param {Request} request
 * @returns {Child[]}
 */
function coverage({ grants, tier }) {
  const listed = grants.flatMap((grant, rank) => [rank > 0 && say(" and ", " et "), h("code", {}, grant)]);
  return [...listed, say(` up to ${tier}`, ` jusqu'à ${tier}`)];
}

/**
 * @param {Request} request
 * @param {boolean} mayGrantEverywhere
 * @param {(scope: Scope) => unknown} approve
 */
export function grantChoice(request, mayGrantEverywhere, approve) {
  if (request.grants.length === 0) return undefined;
  /** @type {[Scope, string, string | null][]} */
  const places = [
    ["STAGE", say("This stage", "Cette étape"), request.stageId],
    ["SESSION", say("This session", "Cette session"), request.sessionId],
    ["PROJECT", say("This project", "Ce projet"), request.projectId],
    [
      "GLOBAL",
      say("Everywhere", "Partout"),
      mayGrantEverywhere ? say("every project and session", "tous les projets et toutes les sessions") : null,
    ],
  ];
  /** @type {Scope} */
  let chosen = "SESSION";
  const options = places.map(([scope, label, place]) => {
    const radio = h("input", { type: "radio", name: "scope", checked: scope === chosen });
    radio.addEventListener("change", () => (chosen = scope));
    return place && h("label", { class: "option" }, radio, h("span", {}, `${label} `, h("small", {}, place)));
  });
  return h(
    "details",
    {},
    h("summary", {}, say("Approve, and stop asking", "Approuver, et ne plus demander")),
    h(
      "div",
      { class: "stack tight" },
      h(
        "p",
        {},
        say("Until it is revoked, the grant covers ", "Jusqu'à sa révocation, l'autorisation couvre "),
        coverage(request),
        ".",
      ),
      !request.grantable &&
        caution(
          say(
            "No grant covers all of this call. It is approved once, and will ask again.",
            "Aucune autorisation ne couvre tout cet appel. Il est approuvé une fois, et sera redemandé.",
          ),
        ),
      h("fieldset", {}, h("legend", {}, say("Where it holds", "Où elle s'applique")), options),
      h(
        "p",
        {},
        button(say("Approve and grant", "Approuver et autoriser"), () => approve(chosen)),
      ),
    ),
  );
}
