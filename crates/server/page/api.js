// The server, as whoever has signed in. Paths are relative, so that a proxy may add a prefix.

/** @import { Caller, StoredEvent } from "./types.js" */
import { lang, say } from "./language.js";

const PATIENCE_MS = 60_000;

/**
 * The refusals that any route may give, which the server words only in English.
 * @type {Record<number, string>}
 */
const IN_FRENCH = {
  401: "le jeton est absent, faux ou révoqué",
  403: "le serveur ne vous le permet pas",
  413: "c'est trop volumineux",
  429: "trop de requêtes sont en cours, réessayez dans un instant",
  500: "le serveur a rencontré une erreur",
  503: "le serveur ne peut pas répondre pour l'instant",
};

/**
 * @param {number} status
 * @param {string | undefined} error What the server said.
 */
function explain(status, error) {
  if (!error) return say(`the server answered with the status ${status}`, `le serveur a répondu par le code ${status}`);
  return say(error, status in IN_FRENCH ? `${IN_FRENCH[status]} (message technique : ${error})` : error);
}

/** The server answered, and said no. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export class Api extends EventTarget {
  #token;
  /** The name to record. The server takes it only from the holder of the shared token. */
  name = "";
  /** @type {Caller} */
  caller = { role: "agent", name: null };

  /**
   * It sends the event `unauthorized` when the token stops being accepted.
   * @param {string} token Empty behind a proxy that signs people in.
   */
  constructor(token) {
    super();
    this.#token = token;
  }

  get hasToken() {
    return this.#token !== "";
  }

  get isOperator() {
    return this.caller.role === "operator";
  }

  /**
   * @param {string} path
   * @param {{ method?: string, body?: string, headers?: Record<string, string>, signal?: AbortSignal }} options
   */
  async send(path, { headers, signal = AbortSignal.timeout(PATIENCE_MS), ...rest } = {}) {
    const signed = this.hasToken ? { ...headers, Authorization: `Bearer ${this.#token}` } : { ...headers };
    const sent = { ...signed, "Accept-Language": lang };
    const response = await fetch(path, { ...rest, headers: sent, signal, redirect: "error" }).catch((cause) => {
      throw new Error(say("the server cannot be reached", "le serveur est injoignable"), { cause });
    });
    if (response.ok) return response;
    if (response.status === 401) this.dispatchEvent(new Event("unauthorized"));
    const problem = await response.json().catch(() => null);
    throw new Refusal(response.status, explain(response.status, problem?.error));
  }

  /**
   * @template T
   * @param {string} path
   * @returns {Promise<T>}
   */
  async get(path) {
    return (await this.send(path)).json();
  }

  /**
   * @param {string} stream
   * @param {string} query
   * @returns {Promise<StoredEvent[]>}
   */
  events(stream, query) {
    return this.get(`sessions/${encodeURIComponent(stream)}/events?${query}`);
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {string} key The same key makes the change once, however often it is sent.
   * @param {object} [body]
   */
  async write(method, path, key, body) {
    const headers = { "Content-Type": "application/json", "Idempotency-Key": key };
    await this.send(path, { method, headers, body: JSON.stringify(body) });
  }
}

/** A new idempotency key. `randomUUID` is missing where the page is served without TLS. */
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
