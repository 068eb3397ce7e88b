// Heartbeats and duties.

/** @import { Context } from "../frame.js" */
/** @import { Duty, Loop } from "../types.js" */
import { h } from "../dom.js";
import { counted, moment } from "../format.js";
import { bars } from "../parts/chart.js";
import { badge, empty, facts, sessionLink, table, time } from "../parts/common.js";

/** @param {Loop} loop */
function panel({ name, state, every, lastAt, dueAt, deadLetters, recent }) {
  const points = recent.map(({ at, items, failed }) => ({
    label: moment(at),
    value: items ?? null,
    text: `${failed ? "failed, " : ""}${items === undefined ? "no count" : counted(items, "item")}`,
    isBad: failed,
  }));
  const failures = recent.filter(({ failed }) => failed).length;
  const caption = `Items in the last ${counted(recent.length, "beat")}${failures ? `, of which ${failures} failed` : ""}`;
  const oldest = deadLetters?.oldest ? `, the oldest from ${moment(deadLetters.oldest)}` : "";
  return h(
    "article",
    { class: "panel stack tight" },
    h("div", { class: "line" }, h("h3", { class: "name" }, name), badge(state)),
    facts([
      ["Period", every ?? "not watched"],
      ["Last beat", lastAt ? time(lastAt) : "never"],
      ["Due", dueAt && time(dueAt)],
      ["Dead letters", deadLetters ? `${deadLetters.count}${oldest}` : "no data"],
      ["Note", recent.at(-1)?.note],
    ]),
    points.length > 0 && [h("small", {}, caption), bars(caption, points)],
  );
}

/** @param {Duty} duty */
const row = ({ name, state, every, lastAt, dueAt, session, note }) => [
  h("strong", {}, name),
  [badge(state), note && h("small", { class: "under" }, note)],
  every,
  [lastAt ? time(lastAt) : "never", session && h("small", { class: "under" }, sessionLink(session))],
  dueAt ? time(dueAt) : "now",
];

/** @param {Context} cx */
export async function health({ api }) {
  /** @type {[Loop[], Duty[]]} */
  const [loops, duties] = await Promise.all([api.get("heartbeats"), api.get("duties")]);
  return [
    h("h2", {}, "Heartbeats"),
    loops.length > 0
      ? h("div", { class: "tiles" }, loops.map(panel))
      : empty("No loop is watched, and none has reported", "A loop reports with ", h("code", {}, "gate beat"), "."),
    h("h2", {}, "Duties"),
    duties.length > 0
      ? h("div", { class: "panel" }, table("Duties", ["Duty", "State", "Period", "Last done", "Due"], duties.map(row)))
      : empty("No duty is watched", "The settings turn them all off."),
  ];
}
