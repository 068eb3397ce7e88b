// The sessions, the last to have changed first.

/** @import { Context } from "../frame.js" */
/** @import { Session } from "../types.js" */
import { h } from "../dom.js";
import { badge, empty, sessionLink, table, time } from "../parts/common.js";

const MOST = 200;

/** @param {Context} cx */
export async function sessions({ api }) {
  /** @type {Session[]} */
  const found = await api.get(`sessions?limit=${MOST + 1}`);
  if (found.length === 0) return [empty("No session yet", "A session begins with the first check that names it.")];
  const rows = found
    .slice(0, MOST)
    .map(({ id, completed, events, startedAt, updatedAt }) => [
      sessionLink(id),
      badge(completed ? "completed" : "open"),
      String(events),
      time(startedAt),
      time(updatedAt),
    ]);
  return [
    h("div", { class: "panel" }, table("Sessions", ["Session", "State", "Events", "Started", "Last event"], rows)),
    found.length > MOST &&
      h("p", { class: "quiet" }, `These are the latest ${MOST}. For all: `, h("code", {}, "gate session list")),
  ];
}
