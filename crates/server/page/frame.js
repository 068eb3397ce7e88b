// What stays on screen: the navigation, the person's name and the connection. It shows the view that the address names.

/** @import { Api } from "./api.js" */
/** @import { Desk } from "./desk.js" */
/** @import { Child } from "./types.js" */
import { button, fill, h } from "./dom.js";
import { say } from "./language.js";
import { languageSwitch, loaded } from "./parts/common.js";
import { queue } from "./queue/view.js";
import { rename } from "./sign-in.js";
import { atoms } from "./views/atoms.js";
import { grants } from "./views/grants.js";
import { health } from "./views/health.js";
import { rule } from "./views/rule.js";
import { search } from "./views/search.js";
import { sessions } from "./views/sessions.js";
import { timeline } from "./views/timeline.js";
import { trends } from "./views/trends.js";

/** @typedef {{ api: Api, desk: Desk, signal: AbortSignal }} Context The signal fires when the view is left. */
/** @typedef {{ id: string, title: string, isLive?: boolean, show: (cx: Context) => Promise<Child[]> }} View */

/** @type {View} */
const QUEUE = { id: "queue", title: say("Queue", "Demandes"), isLive: true, show: queue };
/** @type {View} */
const SESSIONS = { id: "sessions", title: "Sessions", show: sessions };
/** @type {View} */
const GRANTS = { id: "grants", title: say("Grants", "Autorisations"), show: grants };
/** @type {View[]} */
const VIEWS = [
  QUEUE,
  GRANTS,
  SESSIONS,
  { id: "atoms", title: say("Atoms", "Atomes"), show: atoms },
  { id: "health", title: say("Health", "Santé"), isLive: true, show: health },
  { id: "trends", title: say("Trends", "Tendances"), show: trends },
];
const ROLES = { agent: "agent", approver: say("approver", "approbateur"), operator: say("operator", "opérateur") };

/** @param {View} view */
const address = (view) => `#${view.id}`;

/**
 * The view that the address names, and the one that stands for it in the navigation.
 * @returns {Omit<View, "id"> & { tab: View }}
 */
function route() {
  const given = new URLSearchParams(location.hash.slice(1));
  const session = given.get("session");
  const grant = given.get("grant");
  if (session) {
    const named = Number.parseInt(given.get("event") ?? "") || 0;
    return { tab: SESSIONS, title: session, isLive: true, show: (cx) => timeline(cx, session, named) };
  }
  if (grant) return { tab: GRANTS, title: say(`Rule ${grant}`, `Règle ${grant}`), show: (cx) => rule(cx, grant) };
  if (given.has("search")) return { tab: SESSIONS, title: say("Search", "Recherche"), show: (cx) => search(cx, given) };
  const tab = VIEWS.find((view) => address(view) === location.hash) ?? QUEUE;
  return { tab, ...tab };
}

/**
 * The name under which answers are recorded. Only the holder of the shared token can choose it.
 * @param {Api} api
 */
function signature(api) {
  const { name, role } = api.caller;
  if (name !== null) return h("span", { class: "signature", title: `${name}, ${ROLES[role]}` }, name);
  const field = h("input", {
    "aria-label": say("Your name, for the record", "Votre nom, pour le journal"),
    placeholder: say("Name", "Nom"),
    maxlength: 100,
  });
  field.value = api.name;
  field.addEventListener("input", () => rename(api, field.value));
  return field;
}

/**
 * @param {HTMLElement} root
 * @param {Context} cx
 * @param {() => void} signOut
 */
export function showFrame(root, cx, signOut) {
  const { api, desk, signal } = cx;
  const count = h("span", { class: "count" });
  const links = new Map(
    VIEWS.map((view) => [view, h("a", { href: address(view) }, view.title, view === QUEUE && count)]),
  );
  const connection = h("span", { class: "connection" });
  const warning = h("p", { class: "cut-off", role: "alert" });
  const leave = api.hasToken && button(say("Sign out", "Quitter"), signOut, { class: "plain" });
  const main = h("main", { tabindex: -1 });
  const header = h(
    "header",
    { class: "top" },
    button(say("Skip to the content", "Aller au contenu"), () => main.focus(), { class: "skip" }),
    h("span", { class: "brand" }, h("img", { src: "page/icon.svg", alt: "" }), "gate"),
    h("nav", { "aria-label": say("Views", "Vues") }, [...links.values()]),
    h("div", { class: "operator" }, connection, signature(api), leave),
  );
  fill(root, header, main, h("footer", { class: "bottom" }, languageSwitch()), warning);

  const showState = () => {
    const waiting = desk.requests?.length;
    fill(count, waiting ? (waiting > 99 ? "99+" : String(waiting)) : "");
    connection.dataset.state = desk.trouble ? "cut" : desk.requests ? "live" : "unknown";
    fill(
      connection,
      desk.trouble ? say("Cut off", "Coupé") : desk.requests ? say("Live", "En direct") : say("Joining", "Connexion"),
    );
    const said =
      desk.trouble &&
      say(
        `Cut off: ${desk.trouble}. What you see may be out of date. Trying again…`,
        `Connexion coupée : ${desk.trouble}. L'affichage est peut-être périmé. Nouvel essai…`,
      );
    if (warning.textContent !== said) fill(warning, said);
    document.title = `${desk.trouble ? say("(cut off) ", "(coupé) ") : waiting ? `(${waiting}) ` : ""}${route().tab.title} · gate`;
  };

  let stay = new AbortController();
  const showView = () => {
    const { tab, title, isLive, show } = route();
    stay.abort();
    stay = new AbortController();
    const own = { ...cx, signal: AbortSignal.any([signal, stay.signal]) };
    links.forEach((link, view) => link.setAttribute("aria-current", view === tab ? "page" : "false"));
    const heading = h(
      "div",
      { class: "heading" },
      h("h1", {}, title),
      !isLive && button(say("Refresh", "Actualiser"), showView),
    );
    fill(
      main,
      heading,
      loaded(() => show(own)),
    );
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
    showState();
  };
  addEventListener("hashchange", showView, { signal });
  desk.watch(showState, signal);
  showView();
}
