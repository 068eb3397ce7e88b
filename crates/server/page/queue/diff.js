// The lines that an edit removes and adds.

/** @import { Child, Diff, DiffLine } from "../types.js" */
import { h } from "../dom.js";
import { counted } from "../format.js";
import { say } from "../language.js";
import { marked } from "../text.js";

/** @type {Record<DiffLine["kind"], ["div" | "del" | "ins", string]>} */
const KINDS = {
  heading: ["div", "@"],
  kept: ["div", " "],
  removed: ["del", "−"],
  added: ["ins", "+"],
};

/**
 * Tabs stay tabs. A line feed is spelled, so that one line cannot pose as two.
 * @param {string} text
 */
const spelled = (text) => text.split(/(\n)/).map((piece) => marked(piece, { lines: piece !== "\n" }));

/**
 * Marks what lies between the words that a line shares, at its start and its end, with the line that it replaces.
 * `RATE = 0.02` beside `RATE = 0.20` has `0.02` marked.
 * @param {string} text
 * @param {string} other
 * @returns {Child[]}
 */
function contrasted(text, other) {
  /** @param {string} line */
  const words = (line) => line.match(/[\p{L}\p{M}\p{N}_.]+|./gsu) ?? [];
  const own = words(text);
  const others = words(other);
  const most = Math.min(own.length, others.length);
  let start = 0;
  while (start < most && own[start] === others[start]) start++;
  let end = 0;
  while (start + end < most && own.at(-1 - end) === others.at(-1 - end)) end++;

  const differing = own.slice(start, own.length - end).join("");
  return [
    ...spelled(own.slice(0, start).join("")),
    differing && h("b", {}, spelled(differing)),
    ...spelled(own.slice(own.length - end).join("")),
  ];
}

/**
 * The other line, where exactly one line replaces exactly one.
 * @param {DiffLine[]} lines
 * @param {number} rank
 */
function counterpart(lines, rank) {
  const first = lines[rank]?.kind === "added" ? rank - 1 : rank;
  const [before, removed, added, after] = [-1, 0, 1, 2].map((step) => lines[first + step]);
  const isPair = removed?.kind === "removed" && added?.kind === "added";
  if (!isPair || before?.kind === "removed" || after?.kind === "added") return undefined;
  return first === rank ? added : removed;
}

/** @param {Diff} diff */
export function diffView({ lines }) {
  if (lines.length === 0) return undefined;
  const rows = lines.map(({ kind, text }, rank) => {
    const [tag, sign] = KINDS[kind];
    const other = counterpart(lines, rank);
    const content = other ? contrasted(text, other.text) : spelled(text);
    return h(tag, { "data-kind": kind }, h("span", {}, sign), h("code", {}, content));
  });

  /** @param {DiffLine["kind"]} wanted */
  const count = (wanted) => lines.filter(({ kind }) => kind === wanted).length;
  const removed = counted(
    count("removed"),
    say("line removed", "ligne retirée"),
    say("lines removed", "lignes retirées"),
  );
  const added = counted(count("added"), say("added", "ajoutée"), say("added", "ajoutées"));
  return h("figure", {}, h("figcaption", {}, `${removed}, ${added}`), h("div", { class: "diff" }, rows));
}
