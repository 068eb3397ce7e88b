// Signs in with a token from the address, the tab's storage or a form, unless a proxy has done so.

import { Api, Refusal } from "./api.js";
import { fill, form, h } from "./dom.js";
import { cause } from "./format.js";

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
    if (!(error instanceof Refusal && error.status === 401)) return `Could not sign in: ${cause(error)}.`;
    forgetToken();
    return "This token is wrong or revoked. Without GATE_TOKEN, a server makes a new one each time it starts.";
  }
  if (api.caller.role === "agent") {
    forgetToken();
    return "This is an agent's token. Only an approver or an operator can see and answer requests.";
  }
  api.name = api.caller.name ?? sessionStorage.getItem(NAME) ?? "";
  return api;
}

/** @param {string} token */
async function verify(token) {
  if (!/^[!-~]+$/.test(token)) return "This is not a token: a token has only visible ASCII characters, and no space.";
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
      h("h1", { class: "brand" }, h("img", { src: "page/icon.svg", alt: "" }), "Sign in to gate"),
      h("p", { class: "quiet" }, "Enter your own token, or the server's GATE_TOKEN. It stays in this tab."),
      h("label", {}, "Token", token),
      problem,
      h("button", { class: "primary" }, "Sign in"),
    );
    fill(root, h("main", { class: "sign-in" }, fields));
    document.title = "Sign in · gate";
    token.focus();
  });
}
