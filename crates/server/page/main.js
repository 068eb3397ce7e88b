// Signs in, shows the page, and starts again when the person leaves or the token stops working.

import { Desk } from "./desk.js";
import { showFrame } from "./frame.js";
import { lang, say } from "./language.js";
import { forgetToken, signIn, takeToken, throughProxy } from "./sign-in.js";

const LAPSED = say(
  "The server no longer accepts this token. It was revoked, or the server has a new one.",
  "Le serveur n'accepte plus ce jeton. Il a été révoqué, ou le serveur en a un nouveau.",
);

document.documentElement.lang = lang;
takeToken();
addEventListener("hashchange", () => takeToken() && location.reload());

const root = document.getElementById("root") ?? document.body;
let proxied = await throughProxy();
for (let why = ""; ;) {
  const api = proxied ?? (await signIn(root, why));
  proxied = undefined;
  const visit = new AbortController();
  why = await new Promise((leave) => {
    api.addEventListener("unauthorized", () => leave(LAPSED));
    showFrame(root, { api, desk: new Desk(api, visit.signal), signal: visit.signal }, () => leave(""));
  });
  visit.abort();
  forgetToken();
}
