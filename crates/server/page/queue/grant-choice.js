// Approving with a grant: the scopes that a request allows, and what the grant would cover.

/** @import { Child, Request, Scope } from "../types.js" */
import { button, fill, h } from "../dom.js";
import { say } from "../language.js";
import { caution } from "../parts/common.js";

/**
 * @param {string[]} grants
 * @returns {Child[]}
 */
const listed = (grants) => grants.flatMap((grant, rank) => [rank > 0 && say(" and ", " et "), h("code", {}, grant)]);

/**
 * @param {string} group
 * @param {boolean} checked
 * @param {() => unknown} choose
 * @param {Child[]} label
 */
function option(group, checked, choose, label) {
  const radio = h("input", { type: "radio", name: group, checked });
  radio.addEventListener("change", choose);
  return h("label", { class: "option" }, radio, h("span", {}, label));
}

/**
 * @param {Request} request
 * @param {boolean} mayGrantEverywhere
 * @param {(grant: { grant: Scope, narrow: boolean }, action: string) => unknown} approve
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
  const options = places.map(
    ([scope, label, place]) =>
      place && option("scope", scope === chosen, () => (chosen = scope), [`${label} `, h("small", {}, place)]),
  );

  let isNarrow = true;
  const coverage = h("p");
  /** @param {boolean} narrow */
  const setWidth = (narrow) => {
    isNarrow = narrow;
    fill(
      coverage,
      say("Until it is revoked, the grant covers ", "Jusqu'à sa révocation, l'autorisation couvre "),
      listed(narrow ? request.narrowGrants : request.grants),
      say(` up to ${request.tier}.`, ` jusqu'à ${request.tier}.`),
    );
  };
  setWidth(isNarrow);
  const hasWider = request.grants.join() !== request.narrowGrants.join();
  const widths = [
    option("width", true, () => setWidth(true), listed(request.narrowGrants)),
    option("width", false, () => setWidth(false), listed(request.grants)),
  ];

  const action = say("Approve and grant", "Approuver et autoriser");
  return h(
    "details",
    {},
    h("summary", {}, say("Approve, and stop asking", "Approuver, et ne plus demander")),
    h(
      "div",
      { class: "stack tight" },
      coverage,
      !request.grantable &&
        caution(
          say(
            "No grant covers all of this call. It is approved once, and will ask again.",
            "Aucune autorisation ne couvre tout cet appel. Il est approuvé une fois, et sera redemandé.",
          ),
        ),
      hasWider && h("fieldset", {}, h("legend", {}, say("What it covers", "Ce qu'elle couvre")), widths),
      h("fieldset", {}, h("legend", {}, say("Where it holds", "Où elle s'applique")), options),
      h(
        "p",
        {},
        button(action, () => approve({ grant: chosen, narrow: isNarrow }, action)),
      ),
    ),
  );
}
