// A recorded check: its verdict, findings and tables. For provenance, each field beside its anchor, and the marked pages.

/** @import { Api } from "../api.js" */
/** @import { Anchor, Card, Child, Field, Picture, Table } from "../types.js" */
import { h, svg } from "../dom.js";
import { counted, decimal, fileName, labelled } from "../format.js";
import { lang, say } from "../language.js";
import { badge, table } from "./common.js";

/** Around a mark, in the picture's unit, so that its frame does not cover the text. */
const MARGIN = 2;
const AS_RECORDED = say(
  "This check was made in French, and cannot be replayed. Its own words are shown as they were recorded.",
  "Ce contrôle a été fait en anglais, et ne peut pas être rejoué. Ses messages sont repris tels qu'ils ont été enregistrés.",
);

/**
 * @param {Api} api
 * @param {string} session
 * @param {number} seq
 * @returns {Promise<Child[]>}
 */
export async function card(api, session, seq) {
  /** @type {Card} */
  const { report, pictures } = await api.get(`sessions/${encodeURIComponent(session)}/checks/${seq}`);
  const fields = report.gate === "provenance" ? report.summary.fields : undefined;
  const highlights = (report.highlights ?? []).map(({ label, value }) =>
    h("span", { lang: report.lang }, labelled(label, value)),
  );
  return [
    h("p", { class: "row" }, badge(report.verdict), highlights),
    report.error &&
      h(
        "p",
        { class: "problem" },
        say("", "Cause (message technique, en anglais) : "),
        h("span", { lang: "en" }, report.error),
      ),
    report.lang !== lang && !report.error && h("p", { class: "quiet" }, AS_RECORDED),
    ...findings(report),
    ...(fields ? [anchors(fields)] : (report.tables ?? []).flatMap(plain)),
    ...pictures.map(picture),
  ];
}

/** @param {Card["report"]} report */
function findings({ findings: listed, counts, lang: written }) {
  const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
  const items = listed.map(({ severity, message, rule, acknowledged }) =>
    h(
      "li",
      {},
      badge(severity),
      ` ${message} `,
      h("small", {}, rule, acknowledged && say(`, acknowledged: ${acknowledged}`, `, justifié : ${acknowledged}`)),
    ),
  );
  return [
    items.length > 0 && h("ul", { class: "stack tight", lang: written }, items),
    total > listed.length &&
      h(
        "p",
        { class: "quiet" },
        say(
          `${counted(total, "finding")} in all; ${listed.length} listed.`,
          `${counted(total, "constat")} en tout, dont ${listed.length} dans la liste.`,
        ),
      ),
  ];
}

/** @param {Table} given */
function plain({ title, columns, rows, footer }) {
  /** @param {string[]} cells */
  const laidOut = (cells) =>
    cells.map((cell, rank) =>
      columns[rank]?.kind === "number" && /^-?\d+(\.\d+)?$/.test(cell) ? decimal(cell) : cell,
    );
  return [
    h("h4", {}, title),
    table(
      title,
      columns.map(({ name }) => name),
      (footer ? [...rows, footer] : rows).map(laidOut),
    ),
  ];
}

/**
 * From the record, and not from the gate's table, which shortens values and needs a replay.
 * @param {Field[]} fields
 */
function anchors(fields) {
  const rows = fields.map(({ name, value, anchor, rule }) => [
    name,
    h("strong", {}, value),
    anchor ? quote(anchor) : badge("not found"),
    h("small", {}, anchor ? place(anchor) : rule),
  ]);
  return table(
    say("Fields", "Champs"),
    say(["Field", "Claimed", "In the source", "Where"], ["Champ", "Valeur annoncée", "Dans la pièce", "Où"]),
    rows,
  );
}

/** @param {Anchor} anchor */
function quote({ quote: line, text }) {
  const at = line.indexOf(text);
  return at < 0 ? [line] : [line.slice(0, at), h("mark", {}, text), line.slice(at + text.length)];
}

/** @param {Anchor} anchor */
function place({ source, page, line, evidence, corroborated, fresh }) {
  const notes = [
    evidence === "ocr" && say("by OCR", "par OCR"),
    corroborated && say("XML agrees", "le XML concorde"),
    fresh === false && say("saved file", "fichier enregistré"),
  ];
  return [fileName(source), page ? `page ${page}` : line && say(`line ${line}`, `ligne ${line}`), ...notes]
    .filter(Boolean)
    .join(", ");
}

/**
 * The frame has its size before the image is decoded, so nothing below it moves.
 * @param {Picture} picture
 */
function picture({ title, url, size: [width, height], marks }) {
  const frames = marks.map(({ label, bounds: [left, top, right, bottom], isSound }) => {
    const box = {
      x: left - MARGIN,
      y: top - MARGIN,
      width: right - left + 2 * MARGIN,
      height: bottom - top + 2 * MARGIN,
    };
    return svg("rect", { ...box, rx: MARGIN, class: isSound ? "sound" : "unsound" }, svg("title", {}, label));
  });
  const named = marks
    .map(({ label, isSound }) => (isSound ? label : say(`${label} (wrong, dashed)`, `${label} (faux, en pointillé)`)))
    .join(", ");
  const canvas = { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title };
  return h(
    "figure",
    { class: "sheet" },
    h("figcaption", {}, title, named && say(`. Marked: ${named}`, `. Encadré : ${named}`)),
    svg("svg", canvas, svg("image", { href: url, width, height }), frames),
  );
}
