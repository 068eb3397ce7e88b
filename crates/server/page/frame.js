// What stays on screen: the navigation, the person's name and the connection. It shows the view that the address names.

/** @import { Api } from "./api.js" */
/** @import { Desk } from "./desk.js" */
/** @import { Child } from "./types.js" */
import { button, fill, h } from "./dom.js";
import { loaded } from "./parts/common.js";
import { queue } from "./queue/view.js";
import { rename } from "./sign-in.js";
import { atoms } from "./views/atoms.js";
import { grants } from "./views/grants.js";
import { health } from "./views/health.js";
import { sessions } from "./views/sessions.js";
import { timeline } from "./views/timeline.js";
import { trends } from "./views/trends.js";

/** @typedef {{ api: Api, desk: Desk, signal: AbortSignal }} Context The signal fires when the view is left. */
/** @typedef {{ title: string, show: (cx: Context) => Promise<Child[]> }} View */

/** @type {View} */
const QUEUE = { title: "Queue", show: queue };
/** @type {View} */
const SESSIONS = { title: "Sessions", show: sessions };
const VIEWS = [
  QUEUE,
  { title: "Grants", show: grants },
  SESSIONS,
  { title: "Atoms", show: atoms },
  { title: "Health", show: health },
  { title: "Trends", show: trends },
];

/** @param {View} view */
const address = (view) => `#${view.title.toLowerCase()}`;

/** The view that the address names, and the one that stands for it in the navigation. */
function route() {
  const session = new URLSearchParams(location.hash.slice(1)).get("session");
  if (session) return { tab: SESSIONS, title: session, show: (/** @type {Context} */ cx) => timeline(cx, session) };
  const tab = VIEWS.find((view) => address(view) === location.hash) ?? QUEUE;
  return { tab, ...tab };
}

/**
 * The name under which answers are recorded. Only the holder of the shared token can choose it.
 * @param {Api} api
 */
function signature(api) {
  const { name, role } = api.caller;
  if (name !== null) return h("span", { class: "signature", title: `${name}, ${role}` }, name);
  const field = h("input", { "aria-label": "Your name, for the record", placeholder: "Name", maxlength: 100 });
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
  const leave = api.hasToken && button("Sign out", signOut, { class: "plain" });
  const main = h("main", { tabindex: -1 });
  const header = h(
    "header",
    { class: "top" },
    button("Skip to the content", () => main.focus(), { class: "skip" }),
    h("span", { class: "brand" }, h("img", { src: "page/icon.svg", alt: "" }), "gate"),
    h("nav", { "aria-label": "Views" }, [...links.values()]),
    h("div", { class: "operator" }, connection, signature(api), leave),
  );
  fill(root, header, main, warning);

  const showState = () => {
    const waiting = desk.requests?.length;
    fill(count, waiting ? (waiting > 99 ? "99+" : String(waiting)) : "");
    connection.dataset.state = desk.trouble ? "cut" : desk.requests ? "live" : "unknown";
    fill(connection, desk.trouble ? "Cut off" : desk.requests ? "Live" : "Joining");
    const said = desk.trouble && `Cut off: ${desk.trouble}. What you see may be out of date. Trying again…`;
    if (warning.textContent !== said) fill(warning, said);
    document.title = `${desk.trouble ? "(cut off) " : waiting ? `(${waiting}) ` : ""}${route().tab.title} · gate`;
  };

  let stay = new AbortController();
  const showView = () => {
    const { tab, title, show } = route();
    stay.abort();
    stay = new AbortController();
    const own = { ...cx, signal: AbortSignal.any([signal, stay.signal]) };
    links.forEach((link, view) => link.setAttribute("aria-current", view === tab ? "page" : "false"));
    const isLive = tab === QUEUE || title !== tab.title;
    const heading = h("div", { class: "heading" }, h("h1", {}, title), !isLive && button("Refresh", showView));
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
