// All that is shown of the files to approve: their checks, each draft in words, and the files themselves.

/** @import { Api } from "../api.js" */
/** @import { ApprovalCard, Artifact, CardCheck, Request } from "../types.js" */
import { h } from "../dom.js";
import { say } from "../language.js";
import { card } from "../parts/card.js";
import { badge, caution, folded, loadInto } from "../parts/common.js";
import { artifactTexts } from "./artifacts.js";
import { wordedDraft } from "./draft.js";

/**
 * @param {Api} api
 * @param {string} session
 * @param {CardCheck} check
 * @param {boolean} isBesideDraft A draft in words already has each value's mark, so a pass can stay folded.
 */
async function shownCheck(api, session, { title, gate, seq, verdict, note, cautions }, isBesideDraft) {
  const summary = [h("strong", {}, title), " ", badge(verdict), " ", h("small", {}, note)];
  const isMarkedInDraft = isBesideDraft && gate === "provenance";
  const load = async () => {
    const parts = await card(api, session, seq);
    // Its table of fields would repeat the draft, between the findings and the words.
    return parts.filter((part) => !(isMarkedInDraft && verdict !== "pass" && part instanceof HTMLTableElement));
  };
  const details =
    isBesideDraft && verdict === "pass"
      ? folded(summary, load)
      : h("details", { open: true }, h("summary", {}, summary), h("div", { class: "stack tight" }, await load()));
  const warnings = cautions.map((words) => caution(words));
  return h("section", { class: "stack tight check", "aria-label": title }, details, warnings);
}

/**
 * @param {Api} api
 * @param {Request} request
 * @param {Artifact[]} artifacts
 */
export function fileEvidence(api, { id, sessionId }, artifacts) {
  /** @type {ApprovalCard | undefined} */
  let read;
  const place = h("div", { class: "stack" });
  const element = h("div", { class: "stack" }, place);

  const cardReady = loadInto(place, async () => {
    read = /** @type {ApprovalCard} */ (await api.get(`approvals/${encodeURIComponent(id)}/card`));
    const { checks, drafts, cautions } = read;
    const shown = await Promise.all(checks.map((check) => shownCheck(api, sessionId, check, drafts.length > 0)));
    const title = say("Checks", "Contrôles");
    const warnings = cautions.map((words) => caution(words));
    return [
      h("section", { class: "stack tight", "aria-label": title }, h("h3", {}, title), warnings, shown),
      ...drafts.map(wordedDraft),
    ];
  });
  const ready = cardReady.then(() => {
    const files = artifactTexts(api, artifacts, new Set(read?.drafts.map(({ sha256 }) => sha256)));
    element.append(files.element);
    return files.ready;
  });

  // A card that could not be read may have held a failed check.
  return { element, ready, hasFailedCheck: () => read?.hasFailedCheck ?? true };
}
