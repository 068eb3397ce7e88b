// A session's events, oldest first. New ones join the end, so nothing moves.

/** @import { Api } from "../api.js" */
/** @import { Context } from "../frame.js" */
/** @import { Child, Entry, StoredEvent } from "../types.js" */
import { block, button, enable, fill, h } from "../dom.js";
import { cause, clock, moment } from "../format.js";
import { say } from "../language.js";
import { repeat } from "../live.js";
import { describeCall, outcomeBadge, ruleLink } from "../parts/call.js";
import { card } from "../parts/card.js";
import { folded } from "../parts/common.js";
import { eventName } from "../parts/events.js";

const PAGE = 200;
/** How many events are shown before the one that a link names. */
const LEAD = 10;
const LONGEST_GIST = 160;
/** The fields that say most about an event, of whatever type. */
const TELLING = ["gate", "stage", "toolName", "artifact", "atom", "reason", "error"];

/**
 * @param {StoredEvent} event
 * @returns {Child[]}
 */
function describeEvent(event) {
  const state = event.verdict ?? event.outcome;
  const gist = TELLING.map((name) => event[name])
    .filter((value) => typeof value === "string" && value !== "APPROVAL_PENDING")
    .join(" · ");
  const person = event.grantedBy ?? event.revokedBy ?? event.actor;
  return [
    h("strong", {}, `${eventName(event.type)} `),
    typeof state === "string" && outcomeBadge(state),
    h("span", { class: "quiet" }, ` ${gist.slice(0, LONGEST_GIST)}${gist.length > LONGEST_GIST ? "…" : ""} `),
    typeof event.grantId === "string" && ruleLink(event.grantId),
    typeof person === "string" && h("small", { class: "under" }, say(`by ${person}`, `par ${person}`)),
  ];
}

/**
 * @param {Api} api
 * @param {string} session
 * @param {StoredEvent} event
 * @param {Entry | undefined} entry The call that the event asks about or decides.
 */
function row(api, session, event, entry) {
  const { type, seq, at } = event;
  const summary = [
    h("time", { datetime: at, title: moment(at) }, clock(at)),
    h("span", {}, entry ? describeCall(entry) : describeEvent(event)),
    h("small", {}, `#${seq}`),
  ];
  const record = async () => [block(JSON.stringify(event, null, 2))];
  const content = async () => {
    const foldedRecord = folded([say("The record", "L'enregistrement")], record);
    if (type === "GateCheckedEvent") return [...(await card(api, session, seq)), foldedRecord];
    if (!entry?.call || !entry.subject) return record();
    // As text, since parsing it would round its large numbers.
    return [block(await (await api.send(`artifacts/${entry.call}`)).text()), foldedRecord];
  };
  return h("li", { "data-seq": seq }, folded(summary, content));
}

/**
 * @param {Api} api
 * @param {string} session
 * @param {StoredEvent[]} events With no gap.
 */
async function rows(api, session, events) {
  const [first] = events;
  if (!first) return [];
  const range = `after=${first.seq - 1}&limit=${events.length}`;
  /** @type {Entry[]} */
  const entries = await api.get(`sessions/${encodeURIComponent(session)}/calls?${range}`);
  const bySeq = new Map(entries.map((entry) => [entry.seq, entry]));
  return events.map((event) => row(api, session, event, bySeq.get(event.seq)));
}

/**
 * @param {Context} cx
 * @param {string} session
 * @param {number} named The event to start at, or 0 for the latest.
 */
export async function timeline({ api, signal }, session, named) {
  const list = h("ol", { class: "timeline panel", "aria-label": say("Events", "Événements") });
  const status = h("p", { class: "quiet" });
  const start = named > 0 ? `after=${Math.max(named - LEAD, 0)}&limit=${PAGE}` : `last=${PAGE}`;
  const shown = await api.events(session, start);
  let first = shown[0]?.seq ?? 1;
  let last = shown.at(-1)?.seq ?? 0;
  /** Far from the end of a long session, the person asks for each page. */
  let isBehind = named > 0 && shown.length === PAGE;
  /** @param {unknown} error */
  const failed = (error) =>
    fill(
      status,
      say(`Could not load more: ${cause(error)}.`, `Impossible de charger la suite\u00a0: ${cause(error)}.`),
    );

  const loadEarlier = async () => {
    const count = Math.min(PAGE, first - 1);
    enable(earlier, false);
    try {
      const events = await api.events(session, `after=${first - 1 - count}&limit=${count}`);
      list.prepend(...(await rows(api, session, events)));
      first -= count;
    } catch (error) {
      failed(error);
    }
    enable(earlier, first > 1);
  };
  const earlier = button(say("Show earlier events", "Voir les événements précédents"), loadEarlier);
  const later = button(say("Show later events", "Voir les événements suivants"), () => {
    isBehind = false;
    fill(status, say("Loading…", "Chargement…"));
  });

  // It polls: the one connection that the page may hold is the queue's.
  const loadLater = async () => {
    if (!isBehind && !document.hidden) {
      const events = await api.events(session, `after=${last}&limit=${PAGE}`);
      list.append(...(await rows(api, session, events)));
      last = events.at(-1)?.seq ?? last;
      isBehind = events.length === PAGE;
    }
    if (isBehind) {
      if (later.parentElement !== status) fill(status, later);
    } else if (last > 0) {
      fill(
        status,
        say("New events appear here as they come.", "Les nouveaux événements s'affichent ici dès qu'ils arrivent."),
      );
    } else {
      fill(status, say("This session has no event yet.", "Cette session n'a pas encore d'événement."));
    }
  };

  list.append(...(await rows(api, session, shown)));
  const target = list.querySelector(`[data-seq="${named}"]`);
  target?.setAttribute("aria-current", "true");
  requestAnimationFrame(() => target?.scrollIntoView({ block: "center" }));
  void repeat(loadLater, failed, signal);
  return [first > 1 && h("p", {}, earlier), list, status];
}
