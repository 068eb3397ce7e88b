// Heartbeats and duties.

/** @import { Context } from "../frame.js" */
/** @import { Duty, Loop } from "../types.js" */
import { h } from "../dom.js";
import { counted, moment } from "../format.js";
import { say } from "../language.js";
import { bars } from "../parts/chart.js";
import { badge, empty, facts, sessionLink, table, time } from "../parts/common.js";

/** @param {Loop} loop */
function panel({ name, state, every, lastAt, dueAt, deadLetters, recent }) {
  const points = recent.map(({ at, items, failed }) => ({
    label: moment(at),
    value: items ?? null,
    text: `${failed ? say("failed, ", "échec, ") : ""}${items === undefined ? say("no count", "sans décompte") : counted(items, say("item", "élément"))}`,
    isBad: failed,
  }));
  const failures = recent.filter(({ failed }) => failed).length;
  const caption = say(
    `Items in the last ${counted(recent.length, "beat")}${failures ? `, of which ${failures} failed` : ""}`,
    `Éléments sur ${counted(recent.length, "passage")}${failures ? `, dont ${failures} en échec` : ""}`,
  );
  const oldest = deadLetters?.oldest
    ? say(`, the oldest from ${moment(deadLetters.oldest)}`, `, le plus ancien du ${moment(deadLetters.oldest)}`)
    : "";
  return h(
    "article",
    { class: "panel stack tight" },
    h("div", { class: "line" }, h("h3", { class: "name" }, name), badge(state)),
    facts([
      [say("Period", "Période"), every ?? say("not watched", "non surveillée")],
      [say("Last beat", "Dernier passage"), lastAt ? time(lastAt) : say("never", "jamais")],
      [say("Due", "Échéance"), dueAt && time(dueAt)],
      [say("Dead letters", "Rejets"), deadLetters ? `${deadLetters.count}${oldest}` : say("no data", "aucune donnée")],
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
  [lastAt ? time(lastAt) : say("never", "jamais"), session && h("small", { class: "under" }, sessionLink(session))],
  dueAt ? time(dueAt) : say("now", "maintenant"),
];

/** @param {Context} cx */
export async function health({ api }) {
  /** @type {[Loop[], Duty[]]} */
  const [loops, duties] = await Promise.all([api.get("heartbeats"), api.get("duties")]);
  return [
    h("h2", {}, say("Heartbeats", "Boucles")),
    loops.length > 0
      ? h("div", { class: "tiles" }, loops.map(panel))
      : empty(
          say(
            "No loop is watched, and none has reported",
            "Aucune boucle n'est surveillée, et aucune ne s'est signalée",
          ),
          say("A loop reports with ", "Une boucle se signale avec "),
          h("code", {}, "gate beat"),
          ".",
        ),
    h("h2", {}, say("Duties", "Tâches périodiques")),
    duties.length > 0
      ? h(
          "div",
          { class: "panel" },
          table(
            say("Duties", "Tâches périodiques"),
            [
              say("Duty", "Tâche"),
              say("State", "État"),
              say("Period", "Période"),
              say("Last done", "Dernière fois"),
              say("Due", "Échéance"),
            ],
            duties.map(row),
          ),
        )
      : empty(
          say("No duty is watched", "Aucune tâche n'est surveillée"),
          say("The settings turn them all off.", "Les réglages les désactivent toutes."),
        ),
  ];
}
