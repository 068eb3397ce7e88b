// The weekly review's figures, for all atoms or for one.

/** @import { Context } from "../frame.js" */
/** @import { Figures, Review } from "../types.js" */
import { fill, h } from "../dom.js";
import { duration } from "../format.js";
import { bars } from "../parts/chart.js";
import { caution, table } from "../parts/common.js";
import { visible } from "../text.js";

/** @typedef {(value: number | string) => string} Wording */

const PERCENT = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 3 });
/** @type {Wording} */
const rate = (value) => PERCENT.format(Number(value));

/**
 * Money is shown as the server wrote it. It becomes a float only to size a bar.
 * @type {[string, string, Wording][]}
 */
const FIGURES = [
  ["items", "Items", String],
  ["escalationRate", "Escalated", rate],
  ["quarantineRate", "Quarantined", rate],
  ["cost", "Cost", String],
  ["saving", "Saving", String],
  ["net", "Net", String],
  ["disagreementRate", "Fields in disagreement", rate],
  ["disagreementEscalationRate", "Escalated by disagreement", rate],
  ["deadLetters", "Dead letters", String],
  ["deadLetterAgeSeconds", "Oldest dead letter", (seconds) => duration(Number(seconds))],
];

/**
 * @param {string[]} weeks
 * @param {Figures} figures
 */
function charts(weeks, figures) {
  const series = FIGURES.map(([key, title, word]) => {
    const points = weeks.map((label, rank) => {
      const given = figures[key]?.[rank] ?? null;
      if (given === null) return { label, value: null, text: "no data" };
      return { label, value: Number(given), text: word(given), isBad: Number(given) < 0 };
    });
    return { title, points };
  });
  const tiles = series.map(({ title, points }) =>
    h(
      "article",
      { class: "panel stack tight" },
      h("h2", { class: "label" }, title),
      h("p", { class: points.at(-1)?.value === null ? "figure quiet" : "figure" }, points.at(-1)?.text),
      points.some(({ value }) => value !== null) && bars(title, points),
    ),
  );
  const rows = series.map(({ title, points }) => [title, ...points.map(({ text }) => text)]);
  return [
    h("div", { class: "tiles" }, tiles),
    h(
      "details",
      {},
      h("summary", {}, "As a table"),
      h("div", { class: "panel" }, table("Figures", ["Figure", ...weeks], rows)),
    ),
  ];
}

/** @param {Context} cx */
export async function trends({ api }) {
  /** @type {Review} */
  const { week, weeks, complete, series, atoms, costMoreThanSaved } = await api.get("review");
  /** @type {[string, Figures][]} */
  const choices = [["All atoms", series], ...Object.entries(atoms)];
  const select = h(
    "select",
    {},
    choices.map(([name]) => new Option(visible(name))),
  );
  const place = h("div", { class: "stack" }, charts(weeks, series));
  select.addEventListener("change", () => fill(place, charts(weeks, choices[select.selectedIndex]?.[1] ?? series)));
  return [
    h(
      "p",
      { class: "quiet" },
      `${week}${complete ? "" : " so far"}, with a bar for each week. A hollow dot is a week with no data.`,
    ),
    h("label", { class: "narrow" }, "Figures of", select),
    costMoreThanSaved.length > 0 && caution(`Cost more than they saved this week: ${costMoreThanSaved.join(", ")}.`),
    place,
  ];
}
