// The states that the server names, in words and colours.

import { say } from "../language.js";

/**
 * By tone, each state and its French.
 * @type {Record<string, Record<string, string>>}
 */
const STATES = {
  good: {
    pass: "accepté",
    ok: "à jour",
    allow: "autoriser",
    approved: "approuvé",
    "auto approved": "approuvé d'office",
    completed: "terminée",
    "in force": "en vigueur",
    anchored: "ancré",
  },
  wary: {
    flag: "accepté avec réserves",
    pending: "en attente",
    ask: "demander",
    asked: "demandé",
    warning: "avertissement",
    "as written": "tel quel",
    never: "jamais",
    future: "date future",
    T3: "T3",
  },
  bad: {
    fail: "refusé",
    failed: "en échec",
    error: "erreur",
    late: "en retard",
    deny: "interdire",
    denied: "interdit",
    rejected: "rejeté",
    "not found": "introuvable",
    T4: "T4",
  },
  plain: {
    open: "ouverte",
    closed: "close",
    deferred: "laissé à l'agent",
    info: "remarque",
    skipped: "ignoré",
    unwatched: "non surveillée",
    unsourced: "non sourcé",
    withdrawn: "retirée",
  },
};

/**
 * A state's word and tone. An unknown state stays as it is, and is never green.
 * @param {string} state
 */
export function describeState(state) {
  for (const [tone, states] of Object.entries(STATES)) {
    if (Object.hasOwn(states, state)) return { word: say(state, states[state]), tone };
  }
  return { word: state, tone: "plain" };
}
