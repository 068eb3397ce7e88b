import assert from "node:assert/strict";
import { createServer, request } from "node:http";
import { once } from "node:events";
import { button, scenario, see } from "./browser.js";
import { AGENT, OPERATOR } from "./server.js";

scenario(
  "the token leaves the address, lasts through a reload, and goes with signing out",
  async ({ server, page, open }) => {
    await open();
    assert.equal(page.url(), `${server.url}/`);
    assert.deepEqual(await page.context().storageState(), { cookies: [], origins: [] });
    await page.reload();
    await see(page, "Nothing waits for you");
    await button(page, "Sign out").click();
    await see(page, "Sign in to gate");
    assert.equal(await page.evaluate(() => sessionStorage.getItem("gate.token")), null);
  },
);

scenario(
  "the form tells tokens apart, and the name is recorded",
  async ({ server, page }) => {
    await page.goto(server.url);
    await page.getByLabel("Your name").fill("night shift");
    const tries = {
      [AGENT]: "an agent's token",
      "not-the-token": "token is wrong",
      "é x": "not a token",
      [` ${OPERATOR} `]: "Live",
    };
    for (const [token, said] of Object.entries(tries)) {
      await page.getByLabel("Operator's token").fill(token);
      await page.keyboard.press("Enter");
      await see(page, said);
    }
    const waiting = server.shell("make deploy", { wait: "2m" });
    await button(page, "Approve once").click();
    assert.equal((await waiting).summary.reason, "approver:night shift");
  },
  { expected: /status of 40[13]/ },
);

scenario("it works under a proxy's prefix", async ({ server, page }) => {
  const proxy = createServer((asked, answer) => {
    const { method, headers, url = "" } = asked;
    if (!url.startsWith("/tools/gate/")) return void answer.writeHead(404).end();
    const passed = request(server.url + url.slice("/tools/gate".length), { method, headers }, (reply) => {
      answer.writeHead(reply.statusCode ?? 502, reply.headers).flushHeaders();
      reply.pipe(answer);
    });
    asked.pipe(passed.on("error", () => answer.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (proxy.address());
  await page.goto(`http://127.0.0.1:${port}/tools/gate/#token=${OPERATOR}`);
  const waiting = server.shell("make deploy", { wait: "2m" });
  await button(page, "Approve once").click();
  assert.equal((await waiting).verdict, "pass");
});
