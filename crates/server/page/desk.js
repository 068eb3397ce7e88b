// The open requests, kept current for every view.

/** @import { Api } from "./api.js" */
/** @import { Request } from "./types.js" */
import { announce } from "./dom.js";
import { cause, counted } from "./format.js";
import { say } from "./language.js";
import { follow } from "./live.js";
import { lapsesAt } from "./queue/closing.js";

const LAPSE_CHECK_MS = 5000;

export class Desk extends EventTarget {
  /**
   * Oldest first. Unknown until the server has first answered.
   * @type {Request[] | undefined}
   */
  requests;
  /** Why the list may be out of date, or nothing. */
  trouble = "";

  /**
   * @param {Api} api
   * @param {AbortSignal} signal
   */
  constructor(api, signal) {
    super();
    const changed = async () => this.#update(await api.get("approvals"), "");
    follow(api, "__approvals__", { changed, cut: (error) => this.#update(this.requests, cause(error)) }, signal);

    // The stream reports a server that is gone, so a failure here needs no word.
    const hasLapsed = () => this.requests?.some((request) => lapsesAt(request) <= Date.now());
    const timer = setInterval(() => hasLapsed() && changed().catch(() => undefined), LAPSE_CHECK_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
  }

  /**
   * Calls `show` now, and after each change.
   * @param {() => void} show
   * @param {AbortSignal} signal
   */
  watch(show, signal) {
    this.addEventListener("change", show, { signal });
    show();
  }

  /**
   * @param {Request[] | undefined} requests
   * @param {string} trouble
   */
  #update(requests, trouble) {
    const known = new Set(this.requests?.map(({ id }) => id));
    const fresh = requests?.filter(({ id }) => !known.has(id)).length;
    if (fresh)
      announce(`${counted(fresh, say("new request", "nouvelle demande"), say("new requests", "nouvelles demandes"))}.`);
    else if (this.trouble && !trouble) announce(say("Connected again.", "Connexion rétablie."));
    Object.assign(this, { requests, trouble });
    this.dispatchEvent(new Event("change"));
  }
}
