// What `gate digest` would say now, then the loops and duties behind it. Trouble comes first.

/** @import { Context } from "../frame.js" */
/** @import { Digest, Duty, Loop } from "../types.js" */
import { fill, h } from "../dom.js";
import { cause, counted, moment } from "../format.js";
import { say } from "../language.js";
import { repeat } from "../live.js";
import { bars } from "../parts/chart.js";
import { badge, caution, empty, facts, sessionLink, table, time } from "../parts/common.js";

/** A loop that goes silent appends no event, so only asking again can show it. */
const POLL_MS = 2000;

/** @type {Record<string, string>} */
const FRENCH_PERIODS = {
  hourly: "chaque heure",
  daily: "chaque jour",
  weekly: "chaque semaine",
  monthly: "chaque mois",
  quarterly: "chaque trimestre",
  yearly: "chaque année",
};

/** @param {string | null} every A word, or a duration such as `26h`. */
const period = (every) => every && say(every, FRENCH_PERIODS[every] ?? every.replace(/(?<=\d)d\b/, "j"));

/**
 * A line of the digest. Its names are between backquotes, and a date does not break.
 * @param {string} message
 */
function line(message) {
  const parts = message.replace(/ (?=[;:] )/g, "\u00a0").split(/(`[^`]+`|\d{4}-\d\d-\d\d)/);
  /** @param {string} part */
  const marked = (part) =>
    part.startsWith("`") ? h("code", {}, part.slice(1, -1)) : h("span", { class: "whole" }, part);
  return h(
    "li",
    {},
    parts.map((part, rank) => (rank % 2 ? marked(part) : part)),
  );
}

/** @param {Digest} digest */
function verdict({ green, problems, notes: [coverage, ...notes] }) {
  const count = counted(problems.length, say("problem", "problème"));
  const title = green ? say("All green", "Tout est au vert") : say(`Not green: ${count}`, `Alerte\u00a0: ${count}`);
  return h(
    "section",
    { class: `panel stack tight verdict ${green ? "good" : "bad"}` },
    h("h2", {}, title),
    !green &&
      h(
        "ul",
        {},
        problems.map(({ message }) => line(message)),
      ),
    notes.length > 0 && h("ul", { class: "quiet" }, notes.map(line)),
    h("small", {}, coverage),
  );
}

/**
 * Those of which the digest complains, then those with dead letters, then the others.
 * @template {Loop | Duty} T
 * @param {T[]} watched
 * @param {Set<string | null>} troubled
 */
function troubleFirst(watched, troubled) {
  /** @param {T} one */
  const rank = (one) => (troubled.has(one.name) ? 0 : "deadLetters" in one && one.deadLetters?.count ? 1 : 2);
  return [...watched].sort((a, b) => rank(a) - rank(b));
}

/**
 * @param {Loop} loop
 * @param {boolean} isTroubled
 */
function panel({ name, state, every, lastAt, dueAt, deadLetters, recent }, isTroubled) {
  const letters = deadLetters?.count
    ? counted(
        deadLetters.count,
        say("dead letter", "message en souffrance"),
        say("dead letters", "messages en souffrance"),
      )
    : "";
  const badges = [
    !(letters && state === "ok") && badge(state),
    letters && h("span", { class: `badge ${isTroubled ? "bad" : "wary"}` }, letters),
  ];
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
    h("div", { class: "line" }, h("h3", { class: "name" }, name), h("span", { class: "row" }, badges)),
    facts([
      [say("Period", "Période"), period(every) ?? say("not watched", "non surveillée")],
      [say("Last beat", "Dernier passage"), lastAt ? time(lastAt) : say("never", "jamais")],
      [say("Due", "Échéance"), dueAt && time(dueAt)],
      [
        say("Dead letters", "En souffrance"),
        deadLetters ? `${deadLetters.count}${oldest}` : say("no data", "aucune donnée"),
      ],
      ["Note", recent.at(-1)?.note],
    ]),
    points.length > 0 && [h("small", {}, caption), bars(caption, points)],
  );
}

/** @param {Duty} duty */
const row = ({ name, state, every, lastAt, dueAt, session, note }) => [
  h("strong", {}, name),
  [badge(state), note && h("small", { class: "under" }, note)],
  period(every),
  [lastAt ? time(lastAt) : say("never", "jamais"), session && h("small", { class: "under" }, sessionLink(session))],
  dueAt ? time(dueAt) : say("now", "maintenant"),
];

/** @param {{ digest: Digest, loops: Loop[], duties: Duty[] }} health */
function sections({ digest, loops, duties }) {
  /** @param {RegExp} kinds */
  const subjects = (kinds) =>
    new Set(digest.problems.filter(({ kind }) => kinds.test(kind)).map(({ subject }) => subject));
  const troubled = subjects(/^(loop-|dead-letters)/);
  return [
    verdict(digest),
    h("h2", {}, say("Heartbeats", "Boucles")),
    loops.length > 0
      ? h(
          "div",
          { class: "tiles" },
          troubleFirst(loops, troubled).map((loop) => panel(loop, troubled.has(loop.name))),
        )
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
            troubleFirst(duties, subjects(/^duty-/)).map(row),
          ),
        )
      : empty(
          say("No duty is watched", "Aucune tâche n'est surveillée"),
          say("The settings turn them all off.", "Les réglages les désactivent toutes."),
        ),
  ];
}

/** @param {Context} cx */
export async function health({ api, signal }) {
  const place = h("div", { class: "stack" });
  const refresh = async () => {
    const fresh = sections(await api.get("digest"));
    if (fresh.length !== place.children.length) fill(place, fresh);
    // What has not changed stays, with its focus and its selection.
    for (const [rank, section] of fresh.entries()) {
      const old = place.children.item(rank);
      if (!section.isEqualNode(old)) old?.replaceWith(section);
    }
  };
  /** An old answer may be green, so none stays on screen. */
  const failed = (/** @type {unknown} */ error) =>
    fill(place, caution(say(`Health is unknown: ${cause(error)}.`, `L'état est inconnu\u00a0: ${cause(error)}.`)));

  await refresh().catch(failed);
  void repeat(async () => document.hidden || refresh(), failed, signal, POLL_MS);
  return [place];
}
