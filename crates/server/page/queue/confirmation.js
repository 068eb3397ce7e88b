// A second step before a grave approval. It takes a typed word, which no stray click or held key can give.

import { button, form, h } from "../dom.js";
import { say } from "../language.js";

const WORD = say("yes", "oui");

/**
 * @param {string} warning Why it is asked.
 * @param {string} action The words of the button that was pressed.
 * @param {{ confirm: () => unknown, cancel: () => unknown }} choices
 */
export function confirmation(warning, action, { confirm, cancel }) {
  const word = h("input", { required: true, autocomplete: "off", autocapitalize: "none" });
  const instruction = say(`Type ${WORD} to approve`, `Tapez ${WORD} pour approuver`);
  word.addEventListener("input", () =>
    word.setCustomValidity(word.value.trim().toLowerCase() === WORD ? "" : instruction),
  );
  const element = form(
    confirm,
    { class: "confirmation stack tight" },
    h("p", { role: "alert" }, h("strong", {}, action), ` · ${warning}`),
    h("label", { class: "narrow" }, instruction, word),
    h(
      "p",
      { class: "row" },
      h("button", { class: "danger" }, say("Confirm", "Confirmer")),
      button(say("Cancel", "Annuler"), cancel),
    ),
  );
  element.addEventListener("keydown", ({ key }) => key === "Escape" && cancel());
  return { element, focus: () => word.focus() };
}
