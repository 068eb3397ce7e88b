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
  "the form tells tokens apart, and the shared token's holder gives a name",
  async ({ server, page }) => {
    await page.goto(server.url);
    const tries = {
      [AGENT]: "an agent's token",
      "not-the-token": "token is wrong",
      "é x": "not a token",
      [` ${OPERATOR} `]: "Live",
    };
    for (const [token, said] of Object.entries(tries)) {
      await page.getByLabel("Token").fill(token);
      await page.keyboard.press("Enter");
      await see(page, said);
    }
    await page.getByLabel("Your name").fill("night shift");
    const waiting = server.shell("make deploy", { wait: "2m" });
    await button(page, "Approve once").click();
    assert.equal((await waiting).summary.reason, "approver:night shift");
  },
  { expected: /status of 40[13]/ },
);

scenario(
  "an approver answers under the token's name, until the token is revoked",
  async ({ server, page }) => {
    await page.goto(`${server.url}/#token=${server.run("token create alice --role approver")}`);
    await see(page, "alice");
    assert.equal(await page.getByLabel("Your name").count(), 0);
    const waiting = server.shell("make deploy", { wait: "2m" });
    await page.getByText("Approve, and stop asking").click();
    await see(page, "This project");
    assert.equal(await page.getByText("Everywhere").count(), 0);
    await button(page, "Approve once").click();
    assert.equal((await waiting).summary.reason, "approver:alice");
    server.run("token revoke alice");
    await see(page, "no longer accepts this token");
  },
  { expected: /status of 401/ },
);

scenario("it works under a proxy's prefix", async ({ server, page }) => {
  await page.goto(`${await proxyTo(server, {})}#token=${OPERATOR}`);
  const waiting = server.shell("make deploy", { wait: "2m" });
  await button(page, "Approve once").click();
  assert.equal((await waiting).verdict, "pass");
});

scenario("a single-sign-on proxy needs no form, and names the person", async ({ server, page }) => {
  const authorization = `Bearer ${server.run("token create proxy --role approver")}`;
  await page.goto(await proxyTo(server, { authorization, "x-forwarded-email": "bob@example.org" }));
  const waiting = server.shell("make deploy", { wait: "2m" });
  await button(page, "Approve once").click();
  assert.equal((await waiting).summary.reason, "approver:bob@example.org");
  assert.equal(await button(page, "Sign out").count(), 0);
});

/**
 * Starts a proxy that serves the page under a prefix, and gives the page's address.
 * @param {import("./server.js").Server} server
 * @param {Record<string, string>} added The headers that it sets.
 */
async function proxyTo(server, added) {
  const proxy = createServer((asked, answer) => {
    const { method, url = "" } = asked;
    if (!url.startsWith("/tools/gate/")) return void answer.writeHead(404).end();
    const headers = { ...asked.headers, ...added };
    const passed = request(server.url + url.slice("/tools/gate".length), { method, headers }, (reply) => {
      answer.writeHead(reply.statusCode ?? 502, reply.headers).flushHeaders();
      reply.pipe(answer);
    });
    asked.pipe(passed.on("error", () => answer.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (proxy.address());
  return `http://127.0.0.1:${port}/tools/gate/`;
}
