// Each atom's place on the ladder, what the next level needs, and how it got there.

/** @import { Context } from "../frame.js" */
/** @import { Atom } from "../types.js" */
import { h, svg } from "../dom.js";
import { counted } from "../format.js";
import { say } from "../language.js";
import { caution, empty, time } from "../parts/common.js";

const LEVELS = ["A0", "A1", "A2", "A3"];
const [WIDTH, LEFT, RUNG] = [280, 24, 18];

/**
 * The level after each change, as steps of equal width.
 * @param {Atom["history"]} history
 */
function steps(history) {
  /** @param {string} level */
  const y = (level) => (LEVELS.length - LEVELS.indexOf(level) - 0.5) * RUNG;
  const path = history.map(
    ({ level }, rank) => `${rank ? "V" : `M${LEFT} `}${y(level)}h${(WIDTH - LEFT) / history.length}`,
  );
  const rungs = LEVELS.flatMap((level) => [
    svg("text", { x: 0, y: y(level) + 3 }, level),
    svg("path", { d: `M${LEFT} ${y(level)}H${WIDTH}`, class: "rung" }),
  ]);
  const label = say(
    `Levels: ${history.map(({ level }) => level).join(", ")}`,
    `Niveaux : ${history.map(({ level }) => level).join(", ")}`,
  );
  const canvas = { viewBox: `0 0 ${WIDTH} ${LEVELS.length * RUNG}`, role: "img", "aria-label": label };
  return h("div", { class: "chart" }, svg("svg", canvas, rungs, svg("path", { d: path.join(""), class: "course" })));
}

/** @param {Atom} atom */
function panel({ name, level, next, reversible, streak, missing, holds, warnings, history, incidents }) {
  const past = [...history, ...incidents.map((incident) => ({ ...incident, level: "Incident" }))];
  past.sort((one, other) => Date.parse(other.at) - Date.parse(one.at));
  const needs = missing.map(({ message, command }) => h("li", {}, message, h("code", { class: "under" }, command)));
  return h(
    "article",
    { class: "panel stack tight" },
    h("div", { class: "line" }, h("h2", {}, name), h("span", { class: "figure" }, level)),
    h(
      "small",
      {},
      say(
        `${reversible ? "Reversible" : "Not reversible"} · ${counted(streak, "item")} approved in a row`,
        `${reversible ? "Réversible" : "Irréversible"} · ${counted(streak, "élément approuvé", "éléments approuvés")} d'affilée`,
      ),
    ),
    steps(history),
    [...holds.map((hold) => say(`Held back: ${hold}`, `Retenu : ${hold}`)), ...warnings].map((words) => caution(words)),
    next &&
      h(
        "h3",
        {},
        needs.length
          ? say(`Missing for ${next}`, `Ce qui manque pour ${next}`)
          : say(`Ready for ${next}`, `Prêt pour ${next}`),
      ),
    needs.length > 0 && h("ul", { class: "stack tight" }, needs),
    h("h3", {}, say("History", "Historique")),
    h(
      "ol",
      { class: "stack tight" },
      past.map((step) =>
        h("li", {}, h("strong", {}, step.level), ` ${step.cause}`, h("small", { class: "under" }, time(step.at))),
      ),
    ),
  );
}

/** @param {Context} cx */
export async function atoms({ api }) {
  /** @type {Atom[]} */
  const all = await api.get("atoms");
  if (all.length === 0)
    return [
      empty(
        say("No atom yet", "Aucun atome"),
        say("Add one with ", "Ajoutez-en un avec "),
        h("code", {}, "gate atom add"),
        ".",
      ),
    ];
  return [h("div", { class: "tiles" }, all.map(panel))];
}
