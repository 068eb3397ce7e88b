// A session's events, oldest first. New ones join the end, so nothing moves.

/** @import { Api } from "../api.js" */
/** @import { Context } from "../frame.js" */
/** @import { StoredEvent } from "../types.js" */
import { block, button, enable, fill, h } from "../dom.js";
import { cause, clock, moment } from "../format.js";
import { say } from "../language.js";
import { repeat } from "../live.js";
import { card } from "../parts/card.js";
import { badge, folded } from "../parts/common.js";

const PAGE = 200;
const LONGEST_GIST = 160;
/** The fields that say most about an event, of whatever type. */
const TELLING = ["gate", "stage", "toolName", "artifact", "atom", "reason", "error"];

/** @param {string} type Such as `GateCheckedEvent`. */
const inWords = (type) =>
  type.replace(/Event$/, "").replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

/**
 * @param {Api} api
 * @param {string} session
 * @param {StoredEvent} event
 */
function entry(api, session, event) {
  const { type, seq, at, actor } = event;
  const state = event.verdict ?? event.outcome;
  const gist = TELLING.map((name) => event[name])
    .filter((value) => typeof value === "string")
    .join(" · ");
  const summary = [
    h("time", { datetime: at, title: moment(at) }, clock(at)),
    h(
      "span",
      {},
      h("strong", {}, `${inWords(type)} `),
      typeof state === "string" && badge(state.toLowerCase().replaceAll("_", " ")),
      h("span", { class: "quiet" }, ` ${gist.slice(0, LONGEST_GIST)}${gist.length > LONGEST_GIST ? "…" : ""}`),
      actor && h("small", { class: "under" }, say(`by ${actor}`, `par ${actor}`)),
    ),
    h("small", {}, `#${seq}`),
  ];
  const record = async () => [block(JSON.stringify(event, null, 2))];
  const check = async () => [
    ...(await card(api, session, seq)),
    folded([say("The record", "L'enregistrement")], record),
  ];
  return h("li", {}, folded(summary, type === "GateCheckedEvent" ? check : record));
}

/**
 * @param {Context} cx
 * @param {string} session
 */
export async function timeline({ api, signal }, session) {
  const list = h("ol", { class: "timeline panel", "aria-label": say("Events", "Événements") });
  const status = h("p", { class: "quiet" });
  const latest = await api.events(session, `last=${PAGE}`);
  let [first, last] = [latest[0], latest.at(-1)];
  /** @param {StoredEvent[]} events */
  const entries = (events) => events.map((event) => entry(api, session, event));
  /** @param {unknown} error */
  const failed = (error) =>
    fill(status, say(`Could not load more: ${cause(error)}.`, `Impossible de charger la suite : ${cause(error)}.`));

  const loadEarlier = async () => {
    const before = (first?.seq ?? 1) - 1;
    const count = Math.min(PAGE, before);
    enable(earlier, false);
    const events = await api
      .events(session, `after=${before - count}&limit=${count}`)
      .catch((error) => void failed(error));
    list.prepend(...entries(events ?? []));
    first = events?.[0] ?? first;
    enable(earlier, first?.seq !== 1);
  };
  const earlier = button(say("Show earlier events", "Voir les événements précédents"), loadEarlier);

  // It polls: the one connection that the page may hold is the queue's.
  const loadLater = async () => {
    const events = document.hidden ? [] : await api.events(session, `after=${last?.seq ?? 0}&limit=${PAGE}`);
    list.append(...entries(events));
    [first, last] = [first ?? events[0], events.at(-1) ?? last];
    fill(
      status,
      last
        ? say("New events appear here as they come.", "Les nouveaux événements s'affichent ici dès qu'ils arrivent.")
        : say("This session has no event yet.", "Cette session n'a pas encore d'événement."),
    );
  };
  list.append(...entries(latest));
  void repeat(loadLater, failed, signal);
  return [first && first.seq > 1 && h("p", {}, earlier), list, status];
}
