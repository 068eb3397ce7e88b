// The sessions, the last to have changed first.

/** @import { Context } from "../frame.js" */
/** @import { Session } from "../types.js" */
import { h } from "../dom.js";
import { say } from "../language.js";
import { badge, empty, sessionLink, table, time } from "../parts/common.js";
import { searchForm } from "./search.js";

const MOST = 200;

/** @param {Context} cx */
export async function sessions({ api }) {
  /** @type {Session[]} */
  const found = await api.get(`sessions?limit=${MOST + 1}`);
  if (found.length === 0)
    return [
      empty(
        say("No session yet", "Aucune session"),
        say(
          "A session begins with the first check that names it.",
          "Une session commence au premier contrôle qui la nomme.",
        ),
      ),
    ];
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
    searchForm(),
    h(
      "div",
      { class: "panel" },
      table(
        "Sessions",
        say(
          ["Session", "State", "Events", "Started", "Last event"],
          ["Session", "État", "Événements", "Début", "Dernier événement"],
        ),
        rows,
      ),
    ),
    found.length > MOST &&
      h(
        "p",
        { class: "quiet" },
        say(`These are the latest ${MOST}. For all: `, `Voici les ${MOST} dernières. Pour les voir toutes : `),
        h("code", {}, "gate session list"),
      ),
  ];
}
