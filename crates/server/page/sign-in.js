// Signs in with a token from the address, the tab's storage or a form, unless a proxy has done so.

import { Api, Refusal } from "./api.js";
import { fill, form, h } from "./dom.js";
import { cause } from "./format.js";
import { say } from "./language.js";
import { languageSwitch } from "./parts/common.js";

const TOKEN = "gate.token";
const NAME = "gate.name";

/** Moves a token from the address to the tab's storage, and says whether there was one. */
export function takeToken() {
  const given = /^#token=(.*)/.exec(location.hash)?.[1];
  if (given === undefined) return false;
  history.replaceState(null, "", location.pathname + location.search);
  // Not as a form's field, in which `+` is a space: a token is often base64.
  sessionStorage.setItem(TOKEN, new URLSearchParams(`t=${given.replace(/[+&]/g, encodeURIComponent)}`).get("t") ?? "");
  return true;
}

export const forgetToken = () => sessionStorage.removeItem(TOKEN);

/**
 * @param {Api} api
 * @param {string} name
 */
export function rename(api, name) {
  api.name = name.trim();
  sessionStorage.setItem(NAME, api.name);
}

/**
 * The server as this token sees it, or why it is of no use.
 * @param {string} token
 */
async function identify(token) {
  const api = new Api(token);
  try {
    api.caller = await api.get("whoami");
  } catch (error) {
    if (!(error instanceof Refusal && error.status === 401))
      return say(`Could not sign in: ${cause(error)}.`, `Connexion impossible : ${cause(error)}.`);
    forgetToken();
    return say(
      "This token is wrong or revoked. Without GATE_TOKEN, a server makes a new one each time it starts.",
      "Ce jeton est faux ou révoqué. Sans GATE_TOKEN, le serveur en crée un nouveau à chaque démarrage.",
    );
  }
  if (api.caller.role === "agent") {
    forgetToken();
    return say(
      "This is an agent's token. Only an approver or an operator can see and answer requests.",
      "Ce jeton est celui d'un agent. Seul un approbateur ou un opérateur peut voir les demandes et y répondre.",
    );
  }
  api.name = api.caller.name ?? sessionStorage.getItem(NAME) ?? "";
  return api;
}

/** @param {string} token */
async function verify(token) {
  if (!/^[!-~]+$/.test(token))
    return say(
      "This is not a token: a token has only visible ASCII characters, and no space.",
      "Ce n'est pas un jeton : un jeton n'a que des caractères ASCII visibles, sans espace.",
    );
  const api = await identify(token);
  if (api instanceof Api) sessionStorage.setItem(TOKEN, token);
  return api;
}

/** The server as a single-sign-on proxy presents it, if there is one and the tab has no token. */
export async function throughProxy() {
  if (sessionStorage.getItem(TOKEN)) return undefined;
  const api = await identify("");
  return api instanceof Api ? api : undefined;
}

/**
 * Waits until someone has signed in.
 * @param {HTMLElement} root
 * @param {string} why What to say above the form.
 * @returns {Promise<Api>}
 */
export async function signIn(root, why) {
  root.replaceChildren();
  const kept = sessionStorage.getItem(TOKEN);
  const first = kept ? await verify(kept) : why;
  if (first instanceof Api) return first;

  const token = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const problem = h("p", { class: "problem", role: "alert" }, first);
  return new Promise((resolve) => {
    const submit = async () => {
      const api = await verify(token.value.trim());
      return api instanceof Api ? resolve(api) : fill(problem, api);
    };
    const fields = form(
      submit,
      { class: "panel stack" },
      h(
        "h1",
        { class: "brand" },
        h("img", { src: "page/icon.svg", alt: "" }),
        say("Sign in to gate", "Se connecter à gate"),
      ),
      h(
        "p",
        { class: "quiet" },
        say(
          "Enter your own token, or the server's GATE_TOKEN. It stays in this tab.",
          "Saisissez votre jeton, ou le GATE_TOKEN du serveur. Il reste dans cet onglet.",
        ),
      ),
      h("label", {}, say("Token", "Jeton"), token),
      problem,
      h("button", { class: "primary" }, say("Sign in", "Se connecter")),
      languageSwitch(),
    );
    fill(root, h("main", { class: "sign-in" }, fields));
    document.title = say("Sign in · gate", "Connexion · gate");
    token.focus();
  });
}
