// A drafted write in words. A gate has worded it, and this only lays it out.

/** @import { MarkedValue, ValueGroup, WordedDraft, WordedOperation } from "../types.js" */
import { h } from "../dom.js";
import { say } from "../language.js";
import { badge } from "../parts/common.js";

const STATES = { anchored: "anchored", unsourced: "unsourced", notFound: "not found", unworded: "as written" };

/**
 * The draft's text has an element of its own, so that it cannot pose as a mark or a note.
 * @param {MarkedValue} value
 */
function markedValue({ label, text, note, sourcing, source }) {
  const tag = sourcing === "unworded" ? "code" : "strong";
  return h(
    "div",
    { class: sourcing },
    h("dt", {}, sourcing === "unworded" ? h("code", {}, label) : label),
    h("dd", {}, h(tag, {}, text), note && h("small", { class: "under" }, note)),
    h("dd", {}, badge(STATES[sourcing]), source && h("small", { class: "under" }, source)),
  );
}

/** @param {ValueGroup} group */
const valueGroup = ({ title, values }) =>
  h("div", {}, title && h("h5", {}, title), h("dl", { class: "values" }, values.map(markedValue)));

/**
 * @param {WordedOperation} operation
 * @param {number} rank
 */
const wordedOperation = ({ heading, written, groups }, rank) =>
  h(
    "li",
    { class: "stack tight" },
    h("div", { class: "row" }, h("h4", {}, `${rank + 1}. ${heading}`), h("code", { class: "quiet" }, written)),
    groups.map(valueGroup),
  );

/** @param {WordedDraft} draft */
export function wordedDraft({ name, notes, operations }) {
  const title = say(`What ${name} would do`, `Ce que ferait ${name}`);
  const legend = say(
    "Anchored: found in a source. Unsourced: no check looked for it, so it is yours to verify.",
    "Ancré : trouvé dans une source. Non sourcé : aucun contrôle ne l'a cherché, à vous de le vérifier.",
  );
  return h(
    "section",
    { class: "stack tight draft", "aria-label": title },
    h("h3", {}, title),
    h("ol", { class: "stack" }, operations.map(wordedOperation)),
    h("small", {}, [legend, ...notes].join(" ")),
  );
}
