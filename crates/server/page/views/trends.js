// The weekly review's figures, for all atoms or for one.

/** @import { Context } from "../frame.js" */
/** @import { Figures, Review } from "../types.js" */
import { fill, h } from "../dom.js";
import { decimal, duration } from "../format.js";
import { locale, say } from "../language.js";
import { bars } from "../parts/chart.js";
import { caution, table } from "../parts/common.js";
import { visible } from "../text.js";

/** @typedef {(value: number | string) => string} Wording */

const PERCENT = new Intl.NumberFormat(locale, { style: "percent", maximumSignificantDigits: 3 });
/** @type {Wording} */
const rate = (value) => PERCENT.format(Number(value));
/** @type {Wording} */
const amount = (value) => decimal(String(value));

/**
 * Money keeps the digits that the server wrote. It becomes a float only to size a bar.
 * @type {[string, string, Wording][]}
 */
const FIGURES = [
  ["items", say("Items", "Éléments"), amount],
  ["escalationRate", say("Escalated", "Taux d'escalade"), rate],
  ["quarantineRate", say("Quarantined", "En quarantaine"), rate],
  ["cost", say("Cost", "Coût"), amount],
  ["saving", say("Saving", "Économie"), amount],
  ["net", "Net", amount],
  ["disagreementRate", say("Fields in disagreement", "Champs en désaccord"), rate],
  ["disagreementEscalationRate", say("Escalated by disagreement", "Escalades sur désaccord"), rate],
  ["deadLetters", say("Dead letters", "Messages en souffrance"), amount],
  ["deadLetterAgeSeconds", say("Oldest dead letter", "Âge du plus ancien"), (seconds) => duration(Number(seconds))],
];

/**
 * @param {string[]} weeks
 * @param {Figures} figures
 */
function charts(weeks, figures) {
  const series = FIGURES.map(([key, title, word]) => {
    const points = weeks.map((label, rank) => {
      const given = figures[key]?.[rank] ?? null;
      if (given === null) return { label, value: null, text: say("no data", "sans données") };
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
      h("summary", {}, say("As a table", "En tableau")),
      h("div", { class: "panel" }, table(say("Figures", "Indicateurs"), [say("Figure", "Indicateur"), ...weeks], rows)),
    ),
  ];
}

/** @param {Context} cx */
export async function trends({ api }) {
  /** @type {Review} */
  const { week, weeks, complete, series, atoms, costMoreThanSaved } = await api.get("review");
  /** @type {[string, Figures][]} */
  const choices = [[say("All atoms", "Tous les atomes"), series], ...Object.entries(atoms)];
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
      say(
        `${week}${complete ? "" : " so far"}, with a bar for each week. A hollow dot is a week with no data.`,
        `${week}${complete ? "" : " à ce jour"}, avec une barre par semaine. Un point creux est une semaine sans données.`,
      ),
    ),
    h("label", { class: "narrow" }, say("Figures of", "Indicateurs de"), select),
    costMoreThanSaved.length > 0 &&
      caution(
        say(
          `Cost more than they saved this week: ${costMoreThanSaved.join(", ")}.`,
          `Ont coûté plus qu'ils n'ont économisé cette semaine : ${costMoreThanSaved.join(", ")}.`,
        ),
      ),
    place,
  ];
}
