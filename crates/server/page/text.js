// Foreign text, with nothing in it that hides or reorders what a person reads.

const HIDDEN = /([\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\ufffe\uffff]+)/u;
const HIDDEN_IN_BLOCK =
  /((?:(?![\n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\ufffe\uffff])+)/u;
/** Past this many pieces the signs lose their colour, so that a text cannot flood the page with elements. */
const MOST_PIECES = 2000;

/** @param {string} run */
function signs(run) {
  const codes = Array.from(run, (character) => character.codePointAt(0) ?? 0);
  return codes.map((code) => `‹U+${code.toString(16).toUpperCase().padStart(4, "0")}›`).join("");
}

/** @param {string[]} pieces Ordinary text and hidden characters, in turn. */
const spelled = (pieces) => pieces.map((piece, rank) => (rank % 2 ? signs(piece) : piece)).join("");

/**
 * One line, for where no element can go.
 * @param {string} text
 */
export const visible = (text) => spelled(text.split(HIDDEN));

/**
 * Nodes in which each hidden character is a coloured sign.
 * @param {string} text
 * @param {{ lines?: boolean }} [keep] Whether line feeds and tabs stay as they are.
 */
export function marked(text, { lines = false } = {}) {
  const pieces = text.split(lines ? HIDDEN_IN_BLOCK : HIDDEN);
  const nodes = document.createDocumentFragment();
  pieces.slice(0, MOST_PIECES).forEach((piece, rank) => {
    if (rank % 2 === 0) return nodes.append(piece);
    nodes.append(Object.assign(document.createElement("span"), { className: "sign", textContent: signs(piece) }));
  });
  nodes.append(spelled(pieces.slice(MOST_PIECES)));
  return nodes;
}
