// Finds calls in every session, the latest first.

/** @import { Context } from "../frame.js" */
/** @import { Entry } from "../types.js" */
import { button, fill, form, h } from "../dom.js";
import { cause, clock, counted, moment } from "../format.js";
import { say } from "../language.js";
import { describeCall } from "../parts/call.js";

const PAGE = 50;
const FIELDS = {
  command: say("Command", "Commande"),
  path: say("Path", "Chemin"),
  person: say("Person", "Personne"),
  project: say("Project", "Projet"),
};

/**
 * A search is an address, so that it can be shared and gone back to.
 * @param {URLSearchParams} given
 */
export function searchForm(given = new URLSearchParams()) {
  const fields = Object.entries(FIELDS).map(([name, label]) => {
    const input = h("input", { name, type: "search", autocapitalize: "off", spellcheck: "false" });
    input.value = given.get(name) ?? "";
    return { input, label };
  });
  const submit = () => {
    const filled = fields.map(({ input }) => [input.name, input.value.trim()]).filter(([, value]) => value);
    const address = `#${new URLSearchParams([["search", ""], ...filled])}`;
    if (location.hash === address) dispatchEvent(new Event("hashchange"));
    location.hash = address;
  };
  return form(
    submit,
    { class: "panel search", role: "search" },
    fields.map(({ input, label }) => h("label", {}, label, input)),
    h("button", { class: "primary" }, say("Find calls", "Chercher")),
  );
}

/** @param {Entry} entry */
function result(entry) {
  const { session, seq, at, project } = entry;
  const link = h("a", { href: `#${new URLSearchParams({ session, event: String(seq) })}` }, session);
  return h(
    "li",
    { class: "found" },
    h("time", { datetime: at, title: moment(at) }, clock(at)),
    h("span", {}, describeCall(entry), h("small", { class: "under" }, "Session ", link, project && ` · ${project}`)),
  );
}

/**
 * The server reads a part of the log for each answer, so this asks until it has a page or the log's start.
 * @param {Context} cx
 * @param {Record<string, string>} filter
 */
export function results({ api, signal }, filter) {
  const list = h("ol", { class: "timeline panel", "aria-label": say("Calls", "Appels") });
  const status = h("p", { class: "quiet", role: "status" });
  /** @type {number | null | undefined} */
  let before;

  const load = async () => {
    const wanted = list.children.length + PAGE;
    fill(status, say("Searching…", "Recherche…"));
    try {
      while (before !== null && list.children.length < wanted && !signal.aborted) {
        const query = new URLSearchParams({ ...filter, limit: String(wanted - list.children.length) });
        if (before) query.set("before", String(before));
        /** @type {{ entries: Entry[], next: number | null }} */
        const { entries, next } = await api.get(`calls?${query}`);
        list.append(...entries.map(result));
        before = next;
      }
    } catch (error) {
      const why = say(`The search stopped: ${cause(error)}. `, `La recherche s'est arrêtée\u00a0: ${cause(error)}. `);
      fill(status, why, button(say("Try again", "Réessayer"), load));
      return;
    }

    const count = list.children.length;
    if (before !== null) fill(status, button(say("Show older calls", "Voir les appels plus anciens"), load));
    else if (count === 0) fill(status, say("No call was found.", "Aucun appel trouvé."));
    else fill(status, `${counted(count, say("result", "résultat"))}.`);
  };
  void load();
  return [list, status];
}

/**
 * @param {Context} cx
 * @param {URLSearchParams} given
 */
export async function search(cx, given) {
  const filter = Object.fromEntries([...given].filter(([name]) => Object.hasOwn(FIELDS, name)));
  return [searchForm(given), ...results(cx, filter)];
}
