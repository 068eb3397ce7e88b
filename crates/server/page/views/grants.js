// The rules in force, each with a way to end it.

/** @import { Api } from "../api.js" */
/** @import { Context } from "../frame.js" */
/** @import { Grant } from "../types.js" */
import { Refusal, newKey } from "../api.js";
import { announce, button, enable, fill, h } from "../dom.js";
import { cause, quoted } from "../format.js";
import { say } from "../language.js";
import { ruleLink } from "../parts/call.js";
import { badge, caution, empty, table, time } from "../parts/common.js";

export const SCOPES = {
  STAGE: say("stage", "étape"),
  SESSION: "session",
  PROJECT: say("project", "projet"),
  GLOBAL: say("global", "globale"),
};

/** @type {Record<string, string>} */
const FORMS = { listing: "pour lister", reading: "en lecture", writing: "en écriture", ordinary: "usage ordinaire" };

/** @param {Grant} grant */
export function subject({ command, exact, except, form, folders, unsandboxed, path, domain, when }) {
  const narrowed = path ?? domain ?? (command && `${quoted(command)}${exact ? "" : " …"}`);
  return [
    narrowed ? h("code", {}, narrowed) : say("every call", "tout appel"),
    except && say(` except with ${quoted(except)}`, ` sauf avec ${quoted(except)}`),
    form && ` (${say(form, FORMS[form] ?? form)})`,
    folders && say(` in ${folders.join(", ")}`, ` dans ${folders.join(", ")}`),
    unsandboxed && say(" outside the sandbox", " hors du bac à sable"),
    when && say(` when ${when}`, ` quand ${when}`),
  ];
}

/** @param {Grant} grant */
export const place = ({ projectId, sessionId, stageId }) => [projectId, sessionId, stageId].filter(Boolean).join(" / ");

/** @param {Grant} grant */
export const reach = ({ effect, permittedTiers }) => [
  badge(effect),
  effect === "allow" && ` ${say("up to", "jusqu'à")} ${[...permittedTiers].sort().at(-1)}`,
];

/**
 * Asks first, since a rule cannot be brought back from here.
 * @param {Api} api
 * @param {Grant} grant
 */
export function revoker(api, grant) {
  const key = newKey();
  const problem = h("p", { class: "problem", role: "alert" });
  const revoke = async () => {
    try {
      await api.write("DELETE", `grants/${encodeURIComponent(grant.id)}?${new URLSearchParams({ by: api.name })}`, key);
      dialog.close();
      enable(fill(opener, say("Revoked", "Révoquée")), false);
      opener.closest("tr")?.classList.add("closed");
      announce(say(`Revoked ${grant.id}.`, `Règle ${grant.id} révoquée.`));
    } catch (error) {
      const isGone = error instanceof Refusal && error.status === 404;
      const why = isGone ? say("it is no longer in force", "elle n'est plus en vigueur") : cause(error);
      fill(problem, say(`Could not revoke it: ${why}.`, `Révocation impossible : ${why}.`));
    }
  };
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { class: "panel", "aria-label": say("Revoke this rule?", "Révoquer cette règle ?") },
    h(
      "div",
      { class: "stack" },
      h("h2", {}, say("Revoke this rule?", "Révoquer cette règle ?")),
      h(
        "p",
        {},
        badge(grant.effect),
        ` ${grant.toolName}: `,
        subject(grant),
        `, ${place(grant) ? say(`in ${place(grant)}`, `dans ${place(grant)}`) : say("everywhere", "partout")}`,
      ),
      grant.effect !== "allow" &&
        caution(
          say(
            "This rule holds calls back. Without it, a grant may let them pass.",
            "Cette règle retient des appels. Sans elle, une autorisation peut les laisser passer.",
          ),
        ),
      problem,
      h(
        "p",
        { class: "row" },
        button(say("Keep it", "La garder"), () => dialog.close()),
        button(say("Revoke it", "La révoquer"), revoke, { class: "danger" }),
      ),
    ),
  );
  const opener = button(say("Revoke", "Révoquer"), () => dialog.showModal(), {
    "aria-describedby": `rule-${grant.id}`,
  });
  return [opener, dialog];
}

/** @param {Context} cx */
export async function grants({ api }) {
  /** @type {Grant[]} */
  const rules = await api.get("grants");
  if (rules.length === 0)
    return [
      empty(
        say("No rule is in force", "Aucune règle en vigueur"),
        say("Grant from a request, or with ", "Autorisez depuis une demande, ou avec "),
        h("code", {}, "gate grant create"),
        ".",
      ),
    ];
  const rows = rules.map((grant) => [
    reach(grant),
    h("span", { id: `rule-${grant.id}` }, h("strong", {}, grant.toolName), " ", subject(grant)),
    [SCOPES[grant.scope], h("small", { class: "under" }, place(grant))],
    grant.expiresAt ? time(grant.expiresAt) : say("no end", "sans fin"),
    [grant.grantedBy, h("small", { class: "under" }, ruleLink(grant.id), grant.note && ` · ${grant.note}`)],
    api.isOperator
      ? revoker(api, grant)
      : h("small", {}, say("An operator can revoke it", "Un opérateur peut la révoquer")),
  ]);
  return [
    h(
      "div",
      { class: "panel" },
      table(
        say("Rules", "Règles"),
        say(
          ["Effect", "Covers", "Scope", "Ends", "Made by", "Action"],
          ["Effet", "Couvre", "Portée", "Fin", "Créée par", "Action"],
        ),
        rows,
      ),
    ),
  ];
}
