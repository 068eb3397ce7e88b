// The small pieces that every view uses.

/** @import { Child } from "../types.js" */
import { button, fill, h } from "../dom.js";
import { cause, moment } from "../format.js";
import { say, switchLanguage } from "../language.js";
import { describeState } from "./states.js";

/** @param {string} state As the server names it, in English. */
export function badge(state) {
  const { word, tone } = describeState(state);
  return h("span", { class: `badge ${tone}` }, word);
}

/** It names the other language in that language, for whoever cannot read this one. */
export const languageSwitch = () =>
  button(say("Français", "English"), switchLanguage, { class: "plain", lang: say("fr", "en") });

/** @param {string} at */
export const time = (at) => h("time", { datetime: at, title: at }, moment(at));

/** @param {string} id */
export const sessionLink = (id) => h("a", { href: `#${new URLSearchParams({ session: id })}` }, id);

/**
 * @param {string} title
 * @param {Child[]} advice
 */
export const empty = (title, ...advice) => h("div", { class: "empty" }, h("strong", {}, title), h("p", {}, advice));

/** @param {(Child | Child[])[]} words */
export const caution = (...words) => h("p", { class: "caution" }, ...words);

/**
 * Labels and their values. One with no value is left out.
 * @param {[string, Child][]} pairs
 */
export const facts = (pairs) =>
  h(
    "dl",
    { class: "facts" },
    pairs.flatMap(([label, value]) => (value ? [h("dt", {}, label), h("dd", {}, value)] : [])),
  );

/**
 * On a narrow screen each row becomes a list, so each cell carries its column's name.
 * @param {string} title
 * @param {string[]} columns
 * @param {(Child | Child[])[][]} rows
 */
export function table(title, columns, rows) {
  /** @param {(Child | Child[])[]} cells */
  const row = (cells) =>
    h(
      "tr",
      {},
      cells.map((cell, rank) => h("td", { "data-label": columns[rank] }, h("div", {}, cell))),
    );
  const head = h(
    "tr",
    {},
    columns.map((name) => h("th", { scope: "col" }, name)),
  );
  return h("table", { "aria-label": title }, h("thead", {}, head), h("tbody", {}, rows.map(row)));
}

/**
 * Fills an element with what `load` gives, or with why it failed and a way to try again. It never rejects.
 * @param {HTMLElement} place
 * @param {() => Promise<Child[]>} load
 */
export async function loadInto(place, load) {
  fill(place, h("p", { class: "quiet" }, say("Loading…", "Chargement…")));
  try {
    fill(place, await load());
  } catch (error) {
    const again = button(say("Try again", "Réessayer"), () => loadInto(place, load));
    fill(
      place,
      h(
        "p",
        { class: "problem", role: "alert" },
        say(`Could not load this: ${cause(error)}.`, `Chargement impossible : ${cause(error)}.`),
      ),
      h("p", {}, again),
    );
  }
}

/** @param {() => Promise<Child[]>} load */
export function loaded(load) {
  const place = h("div", { class: "stack" });
  void loadInto(place, load);
  return place;
}

/**
 * A disclosure whose content is loaded when it is first opened.
 * @param {Child[]} summary
 * @param {() => Promise<Child[]>} load
 */
export function folded(summary, load) {
  const details = h("details", {}, h("summary", {}, summary));
  details.addEventListener("toggle", () => details.append(loaded(load)), { once: true });
  return details;
}
