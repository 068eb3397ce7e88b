// Gets the operator's token from the address, from the tab's storage, or from a form.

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
async function verify(token) {
  if (!/^[!-~]+$/.test(token)) return "This is not a token: a token has only visible ASCII characters, and no space.";
  const api = new Api(token, sessionStorage.getItem(NAME) ?? "");
  try {
    await api.events("__approvals__", "last=0");
    sessionStorage.setItem(TOKEN, token);
    return api;
  } catch (error) {
    const status = error instanceof Refusal ? error.status : 0;
    if (status === 401 || status === 403) forgetToken();
    if (status === 401) return "This token is wrong. Without GATE_TOKEN, a server makes a new one each time it starts.";
    if (status === 403) return "This is an agent's token. Only the operator's token can see and answer requests.";
    return `Could not sign in: ${cause(error)}.`;
  }
}

/**
 * Waits until the operator has signed in.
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
  const name = h("input", { autocomplete: "username", maxlength: 100, value: sessionStorage.getItem(NAME) ?? "" });
  const problem = h("p", { class: "problem", role: "alert" }, first);
  return new Promise((resolve) => {
    const submit = async () => {
      const api = await verify(token.value.trim());
      if (!(api instanceof Api)) return fill(problem, api);
      rename(api, name.value);
      return resolve(api);
    };
    const fields = form(
      submit,
      { class: "panel stack" },
      h("h1", { class: "brand" }, h("img", { src: "page/icon.svg", alt: "" }), "Sign in to gate"),
      h("p", { class: "quiet" }, "The token is GATE_TOKEN, or the one that the server printed. It stays in this tab."),
      h("label", {}, "Operator's token", token),
      h("label", {}, "Your name, for the record (optional)", name),
      problem,
      h("button", { class: "primary" }, "Sign in"),
    );
    fill(root, h("main", { class: "sign-in" }, fields));
    document.title = "Sign in · gate";
    token.focus();
  });
}
