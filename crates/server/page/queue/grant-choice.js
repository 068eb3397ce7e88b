// Approving with a grant: the scopes that a request allows, and what the grant would cover.

/** @import { Child, Request, Scope } from "../types.js" */
import { button, h } from "../dom.js";
import { quoted } from "../format.js";
import { caution } from "../parts/common.js";

/**
 * What the server grants: the suggested prefixes for a shell, and else the whole tool. Nothing, if it would refuse.
 * @param {Request} request
 * @returns {Child[] | undefined}
 */
function coverage({ toolName, tier, suggestions }) {
  const prefixes = [...new Set(suggestions.map(({ command }) => quoted(command ?? [])))];
  if (prefixes.length === 0 || (toolName === "shell" && prefixes.includes(""))) return undefined;
  if (toolName !== "shell")
    return ["every call of ", h("code", {}, toolName), ` up to ${tier}, not only with these arguments`];
  const listed = prefixes.flatMap((prefix, rank) => [rank > 0 && " or ", h("code", {}, prefix)]);
  return [`every command up to ${tier} that begins with `, ...listed];
}

/**
 * @param {Request} request
 * @param {(scope: Scope) => unknown} approve
 */
export function grantChoice(request, approve) {
  const covered = coverage(request);
  if (!covered) return undefined;
  /** @type {[Scope, string, string | null][]} */
  const places = [
    ["STAGE", "This stage", request.stageId],
    ["SESSION", "This session", request.sessionId],
    ["PROJECT", "This project", request.projectId],
    ["GLOBAL", "Everywhere", "every project and session"],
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
      h("p", {}, "Until it is revoked, the grant covers ", covered, "."),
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
