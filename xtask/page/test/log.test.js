// Timelines, search, health and notifications.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { PHONE, armed, button, scenario, see, visit } from "./browser.js";

const NO_DUTIES = '[gates.overdue.duties]\nfec = "off"\nreconcile = "off"\nrestore = "off"\ngame-day = "off"\n';

/** @param {import("./server.js").Server} server */
async function grantMake(server) {
  const { id } = await server.call("grants", {
    scope: "global",
    tool: "shell",
    tier: "T3",
    command: "make",
    by: "Zoé",
  });
  await server.shell("make docs/site");
  return id;
}

scenario("a row shows its call, and links to a grant that was revoked since", async ({ server, page, open }) => {
  const id = await grantMake(server);
  server.run(`grant revoke ${id} --by bob`);
  await open();
  await visit(page, "Sessions");
  await page.getByRole("link", { name: "release-notes" }).click();
  await see(page, "make docs/site");
  await see(page, /made by Zoé, revoked by bob/);
  await page.getByRole("link", { name: id }).click();
  await page.getByRole("heading", { name: `Rule ${id}` }).waitFor();
  await see(page, /^revoked by bob/);
  await see(page, "1 result.");
});

scenario(
  "a search finds calls, and leads to their place in the session",
  async ({ server, page, open }) => {
    await grantMake(server);
    await server.ask("file_write", { path: `<b>${"x".repeat(200)}.md` }, { session: "blog", project: "/srv/blog" });
    await open();
    await visit(page, "Sessions");
    for (const [field, text = "", session] of [
      ["Path", "<b>", "blog"],
      ["Project", "blog", "blog"],
      ["Person", "zoe", "release-notes"],
      ["Command", "MAKE docs", "release-notes"],
    ]) {
      for (const input of await page.getByRole("searchbox").all()) await input.clear();
      await page.getByRole("searchbox", { name: field }).fill(text);
      await button(page, "Find calls").tap();
      await page.locator(".found").getByRole("link", { name: session }).waitFor();
      await see(page, "1 result.");
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);
    }
    await page.getByRole("link", { name: "release-notes" }).tap();
    await page.locator("li[aria-current]").getByText("make docs/site").waitFor();
  },
  { device: PHONE },
);

scenario(
  "health says what the digest says, as it changes",
  async ({ server, page, open }) => {
    const agrees = async () => {
      const { problems } = JSON.parse(server.attempt("digest --dry-run --format json"));
      assert.deepEqual((await server.call("digest")).digest.problems, problems);
    };
    server.configure(`${NO_DUTIES}[gates.heartbeat.loops]\nbank = "1h"\nmailbox = "1h"\n`);
    server.run("beat bank");
    server.run("beat mailbox");
    await open();
    await visit(page, "Health");
    await see(page, "All green");

    server.run("beat mailbox --failed");
    await see(page, "Not green: 1 problem");
    await page.locator("article").first().getByText("mailbox").waitFor();
    server.run("beat mailbox --dead-letters 3 --oldest 50h");
    await see(page, /has 3 dead letters/);
    await agrees();

    // It goes silent in four seconds, with no event.
    server.run("beat mailbox --dead-letters 0", { GATE_NOW: new Date(Date.now() - 3_596_000).toISOString() });
    await see(page, /has been silent/);

    server.write("gate.toml", '[gates.heartbeat.loops]\npayroll = "1d"\n');
    await see(page, "gates.heartbeat.loops.payroll");
    await agrees();
    await server.stop();
    await see(page, "Health is unknown");
  },
  { expected: /ERR_/ },
);

scenario("a notification's link opens its own request", async ({ server, page, open }) => {
  await server.shell("make first");
  const receiver = createServer().listen(0, "127.0.0.1").unref();
  await once(receiver, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (receiver.address());
  server.configure(`[notify]\nwebhook = "http://127.0.0.1:${port}/"\n`);
  await server.stop();
  await server.start();

  const told = once(receiver, "request");
  await server.shell("make second");
  const [request, response] = await told;
  const { link } = /** @type {{ link: string }} */ (await json(request));
  response.end();
  await open();
  await page.goto(link);
  await page.locator(".stage").getByText("make second").first().waitFor();
  await armed(page);

  await page.goto(`${server.url}/#request=gone`);
  await see(page, "The request of this link is closed");
});
