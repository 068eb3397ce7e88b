// Signs in, shows the page, and starts again when the operator leaves or the token stops working.

import { Desk } from "./desk.js";
import { showFrame } from "./frame.js";
import { forgetToken, signIn, takeToken } from "./sign-in.js";

const LAPSED = "The server no longer accepts this token. It may have started again with a new one.";

takeToken();
addEventListener("hashchange", () => takeToken() && location.reload());

const root = document.getElementById("root") ?? document.body;
for (let why = ""; ;) {
  const api = await signIn(root, why);
  const visit = new AbortController();
  why = await new Promise((leave) => {
    api.addEventListener("unauthorized", () => leave(LAPSED));
    showFrame(root, { api, desk: new Desk(api, visit.signal), signal: visit.signal }, () => leave(""));
  });
  visit.abort();
  forgetToken();
}
