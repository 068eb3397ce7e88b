// The rules in force, each with a way to end it.

/** @import { Api } from "../api.js" */
/** @import { Context } from "../frame.js" */
/** @import { Grant } from "../types.js" */
import { newKey } from "../api.js";
import { announce, button, enable, fill, h } from "../dom.js";
import { cause, quoted } from "../format.js";
import { badge, caution, empty, table, time } from "../parts/common.js";

/** @param {Grant} grant */
function subject({ command, exact, except, form, folders, unsandboxed, path, domain, when }) {
  const narrowed = path ?? domain ?? (command && `${quoted(command)}${exact ? "" : " …"}`);
  return [
    narrowed ? h("code", {}, narrowed) : "every call",
    except && ` except with ${quoted(except)}`,
    form && ` (${form})`,
    folders && ` in ${folders.join(", ")}`,
    unsandboxed && " outside the sandbox",
    when && ` when ${when}`,
  ];
}

/** @param {Grant} grant */
const place = ({ projectId, sessionId, stageId }) => [projectId, sessionId, stageId].filter(Boolean).join(" / ");

/**
 * Asks first, since a rule cannot be brought back from here.
 * @param {Api} api
 * @param {Grant} grant
 */
function revoker(api, grant) {
  const key = newKey();
  const problem = h("p", { class: "problem", role: "alert" });
  const revoke = async () => {
    try {
      await api.write("DELETE", `grants/${encodeURIComponent(grant.id)}?${new URLSearchParams({ by: api.name })}`, key);
      dialog.close();
      enable(fill(opener, "Revoked"), false);
      opener.closest("tr")?.classList.add("closed");
      announce(`Revoked ${grant.id}.`);
    } catch (error) {
      fill(problem, `Could not revoke it: ${cause(error)}.`);
    }
  };
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { class: "panel", "aria-label": "Revoke this rule?" },
    h(
      "div",
      { class: "stack" },
      h("h2", {}, "Revoke this rule?"),
      h(
        "p",
        {},
        badge(grant.effect),
        ` ${grant.toolName}: `,
        subject(grant),
        `, ${place(grant) ? `in ${place(grant)}` : "everywhere"}`,
      ),
      grant.effect !== "allow" && caution("This rule holds calls back. Without it, a grant may let them pass."),
      problem,
      h(
        "p",
        { class: "row" },
        button("Keep it", () => dialog.close()),
        button("Revoke it", revoke, { class: "danger" }),
      ),
    ),
  );
  const opener = button("Revoke", () => dialog.showModal(), { "aria-describedby": `rule-${grant.id}` });
  return [opener, dialog];
}

/** @param {Context} cx */
export async function grants({ api }) {
  /** @type {Grant[]} */
  const rules = await api.get("grants");
  if (rules.length === 0)
    return [empty("No rule is in force", "Grant from a request, or with ", h("code", {}, "gate grant create"), ".")];
  const rows = rules.map((grant) => [
    [badge(grant.effect), grant.effect === "allow" && ` up to ${[...grant.permittedTiers].sort().at(-1)}`],
    h("span", { id: `rule-${grant.id}` }, h("strong", {}, grant.toolName), " ", subject(grant)),
    [grant.scope.toLowerCase(), h("small", { class: "under" }, place(grant))],
    grant.expiresAt ? time(grant.expiresAt) : "no end",
    [grant.grantedBy, h("small", { class: "under" }, [grant.id, grant.note].filter(Boolean).join(" · "))],
    api.isOperator ? revoker(api, grant) : h("small", {}, "An operator can revoke it"),
  ]);
  return [
    h("div", { class: "panel" }, table("Rules", ["Effect", "Covers", "Scope", "Ends", "Made by", "Action"], rows)),
  ];
}
