// The queue: a list of requests, and the one on screen.
//
// A new request joins the end of the list, and moves nothing. One that is closed elsewhere keeps its place for a
// moment, with its buttons off, so that a click that was on its way lands on nothing. Then the next one is shown.

/** @import { Context } from "../frame.js" */
/** @import { Request } from "../types.js" */
import { announce, button, fill, h } from "../dom.js";
import { labelled } from "../format.js";
import { say } from "../language.js";
import { badge, empty, time } from "../parts/common.js";
import { readClosings } from "./closing.js";
import { gist, requestPanel } from "./request.js";

const LINGERING_MS = 2000;

const closedLink = () =>
  empty(
    say("The request of this link is closed", "La demande de ce lien est close"),
    say("It was answered or withdrawn, or it has lapsed.", "Elle a reçu sa réponse, a été retirée ou a expiré."),
  );

/** @param {Context} cx */
export async function queue({ api, desk, signal }) {
  const list = h("ul", { class: "requests", "aria-label": say("Requests", "Demandes") });
  const stage = h("div", { class: "stage" }, h("p", { class: "quiet" }, say("Loading…", "Chargement…")));
  const last = h("p", { class: "last quiet" });
  /** @type {Map<string, { request: Request, item: HTMLElement, opener: HTMLElement, isOpen: boolean }>} */
  const rows = new Map();
  /** A list that was asked for before an answer may still hold its request. */
  const answered = new Set();
  /** @type {ReturnType<typeof requestPanel> | undefined} */
  let shown;
  /** The request that a notification's link names. No other takes its place until the person turns to it. */
  let linked = new URLSearchParams(location.hash.slice(1)).get("request");

  /** @param {Request | undefined} request */
  const show = (request) => {
    shown = request && requestPanel(api, request, (outcome) => moveOn(request, outcome));
    fill(
      stage,
      shown?.element ??
        empty(
          say("Nothing waits for you", "Rien ne vous attend"),
          say("A request appears here as soon as it is made.", "Une demande s'affiche ici dès qu'elle est faite."),
        ),
    );
    rows.forEach(({ opener }, id) => opener.setAttribute("aria-current", String(id === request?.id)));
    if (request && !rows.get(request.id)?.isOpen) shown?.close("");
  };
  const firstOpen = () => [...rows.values()].find(({ isOpen }) => isOpen)?.request;

  /**
   * The focus goes to the request, and never to a button: a key that is still down must answer nothing.
   * @param {Request | undefined} request
   */
  const turnTo = (request) => {
    linked = null;
    show(request);
    (shown?.element ?? stage.closest("main"))?.focus({ preventScroll: true });
    scrollTo(0, 0);
  };

  /**
   * @param {Request} request
   * @param {string} outcome
   */
  const moveOn = (request, outcome) => {
    const news = labelled(outcome, `${request.toolName} · ${gist(request)}`);
    announce(news);
    fill(last, news);
    answered.add(request.id);
    rows.get(request.id)?.item.remove();
    rows.delete(request.id);
    if (!signal.aborted && shown?.id === request.id) turnTo(firstOpen());
  };

  /** @param {Request[]} requests */
  const closeElsewhere = async (requests) => {
    const closingOf = await readClosings(api);
    for (const request of requests) {
      const closing = closingOf(request);
      if (shown?.id === request.id) shown.close(closing);
      // It may have been this page's own answer, whose reply comes later.
      setTimeout(() => signal.aborted || answered.has(request.id) || moveOn(request, closing), LINGERING_MS);
    }
  };

  /** @param {Request} request */
  const add = (request) => {
    const lines = [
      h("span", { class: "line" }, h("strong", {}, request.toolName), badge(request.tier)),
      h("code", {}, gist(request)),
      h("small", { class: "line" }, h("span", {}, request.sessionId), time(request.at)),
    ];
    const opener = button(lines, () => turnTo(request));
    rows.set(request.id, { request, opener, item: list.appendChild(h("li", {}, opener)), isOpen: true });
  };

  desk.watch(() => {
    if (!desk.requests) return;
    const open = new Set(desk.requests.map(({ id }) => id));
    desk.requests.filter(({ id }) => !rows.has(id) && !answered.has(id)).forEach(add);
    const closed = [];
    for (const [id, row] of rows) {
      if (open.has(id) || !row.isOpen) continue;
      row.isOpen = false;
      row.item.classList.add("closed");
      row.opener.querySelector(".badge")?.replaceWith(badge("closed"));
      if (shown?.id === id) shown.close("");
      closed.push(row.request);
    }
    if (closed.length > 0) void closeElsewhere(closed);
    if (shown) return;
    if (!linked) show(firstOpen());
    else if (rows.has(linked)) turnTo(rows.get(linked)?.request);
    else fill(stage, closedLink());
  }, signal);
  return [last, h("div", { class: "queue" }, stage, list)];
}
