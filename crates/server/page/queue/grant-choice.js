// Approving with a grant: the scopes that a request allows, and what the grant would cover.

/** @import { Child, Request, Scope } from "../types.js" */
import { button, h } from "../dom.js";
import { caution } from "../parts/common.js";

/**
 * @param {Request} request
 * @returns {Child[]}
 */
function coverage({ grants, tier }) {
  const listed = grants.flatMap((grant, rank) => [rank > 0 && " and ", h("code", {}, grant)]);
  return [...listed, ` up to ${tier}`];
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
    ["STAGE", "This stage", request.stageId],
    ["SESSION", "This session", request.sessionId],
    ["PROJECT", "This project", request.projectId],
    ["GLOBAL", "Everywhere", mayGrantEverywhere ? "every project and session" : null],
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
    h("summary", {}, "Approve, and stop asking"),
    h(
      "div",
      { class: "stack tight" },
      h("p", {}, "Until it is revoked, the grant covers ", coverage(request), "."),
      !request.grantable && caution("No grant covers all of this call. It is approved once, and will ask again."),
      h("fieldset", {}, h("legend", {}, "Where it holds"), options),
      h(
        "p",
        {},
        button("Approve and grant", () => approve(chosen)),
      ),
    ),
  );
}
