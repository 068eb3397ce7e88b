// Small charts. A missing value is a gap, and never a zero.

import { h, svg } from "../dom.js";
import { labelled } from "../format.js";
import { say } from "../language.js";

const [WIDTH, HEIGHT, PAD] = [280, 72, 6];

/** @typedef {{ label: string, value: number | null, text: string, isBad?: boolean }} Point */

/**
 * A bar for each point, up or down from zero. The same figures are its text for a screen reader.
 * @param {string} title
 * @param {Point[]} points
 */
export function bars(title, points) {
  const known = points.flatMap(({ value }) => value ?? []);
  const [low, high] = [Math.min(0, ...known), Math.max(0, ...known)];
  /** @param {number} value */
  const y = (value) => HEIGHT - PAD - ((value - low) / (high - low || 1)) * (HEIGHT - 2 * PAD);
  const step = WIDTH / points.length;
  const width = Math.min(step * 0.7, 24);
  const shapes = points.map(({ label, value, text, isBad }, rank) => {
    const [middle, tip] = [step * (rank + 0.5), svg("title", {}, labelled(label, text))];
    if (value === null) return svg("circle", { cx: middle, cy: y(0), r: 2, class: isBad ? "gap bad" : "gap" }, tip);
    const height = Math.max(Math.abs(y(value) - y(0)), 2);
    const box = { x: middle - width / 2, y: value < 0 ? y(0) : y(0) - height, width, height };
    return svg("rect", { ...box, rx: 1.5, class: isBad ? "bar bad" : "bar" }, tip);
  });
  const peak = points.find(({ value }) => value === Math.max(...known));
  const words = `${title}. ${points.map(({ label, text }) => labelled(label, text)).join("; ")}`;
  return h(
    "div",
    { class: "chart" },
    peak && h("small", {}, say(`Highest: ${peak.text}`, `Maximum : ${peak.text}`)),
    svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": words }, shapes),
    h(
      "p",
      { "aria-hidden": "true" },
      h("small", {}, points[0]?.label),
      points.length > 1 && h("small", {}, points.at(-1)?.label),
    ),
  );
}
