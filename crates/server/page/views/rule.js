// One rule, in force or not, and the calls that it decided.

/** @import { Context } from "../frame.js" */
/** @import { RuleRecord } from "../types.js" */
import { h } from "../dom.js";
import { say } from "../language.js";
import { ending } from "../parts/call.js";
import { badge, facts, time } from "../parts/common.js";
import { SCOPES, place, reach, revoker, subject } from "./grants.js";
import { results } from "./search.js";

/**
 * @param {Context} cx
 * @param {string} id
 */
export async function rule(cx, id) {
  /** @type {RuleRecord} */
  const found = await cx.api.get(`grants/${encodeURIComponent(id)}`);
  const ended = ending(found);
  const terms = facts([
    [say("State", "État"), ended ? h("strong", {}, ended) : badge("in force")],
    [say("Effect", "Effet"), h("span", {}, reach(found))],
    [say("Covers", "Couvre"), h("span", { id: `rule-${id}` }, h("strong", {}, found.toolName), " ", subject(found))],
    [say("Scope", "Portée"), [SCOPES[found.scope], place(found)].filter(Boolean).join(" · ")],
    [say("Made by", "Créée par"), found.grantedBy],
    [say("Made on", "Créée le"), time(found.grantedAt)],
    [say("Ends", "Fin"), !ended && (found.expiresAt ? time(found.expiresAt) : say("no end", "sans fin"))],
    ["Note", found.note],
  ]);
  return [
    h("div", { class: "panel stack" }, terms, !ended && cx.api.isOperator && h("div", {}, revoker(cx.api, found))),
    h("h2", {}, say("The calls that it decided", "Les appels qu'elle a tranchés")),
    ...results(cx, { grant: id }),
  ];
}
