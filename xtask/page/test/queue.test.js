import assert from "node:assert/strict";
import { PHONE, armed, button, scenario, see } from "./browser.js";

scenario("a request arrives live, and approving it by keyboard wakes the call", async ({ server, page, open }) => {
  await open();
  const waiting = server.shell("git push origin main", { wait: "2m" });
  await armed(page);
  assert.equal(await page.title(), "(1) Queue · gate");
  assert.equal(await page.getByRole("status").textContent(), "1 new request.");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Tab");
  assert.equal(await page.locator(":focus").textContent(), "Approve once");
  await page.keyboard.press("Enter");
  assert.equal((await waiting).verdict, "pass");
  await see(page, "Nothing waits for you");
  assert.deepEqual(await server.call("grants"), []);
});

scenario("approving by scope grants what the page said", async ({ server, page, open }) => {
  await server.shell("cargo test --lib");
  await server.ask("file_write", { path: "/srv/shop/src/cart.rs" });
  await open();
  await page.getByText("Approve, and stop asking").click();
  await see(page, "covers cargo test … (ordinary) up to T3.");
  assert.equal(await page.getByLabel("This stage").count(), 0);
  await page.getByLabel("This project").check();
  await button(page, "Approve and grant").click();
  await page.getByRole("heading", { name: "file_write" }).waitFor();
  await page.getByText("Approve, and stop asking").click();
  await page.getByLabel("anywhere in the project").check();
  await see(page, "file_write anywhere in the project up to T3");
  await button(page, "Approve and grant").click();
  await see(page, "Nothing waits for you");
  /** @type {import("../../../crates/server/page/types.js").Grant[]} */
  const grants = await server.call("grants");
  assert.deepEqual(grants.map(({ scope, command, path }) => [scope, command, path]).sort(), [
    ["PROJECT", ["cargo", "test"], undefined],
    ["SESSION", undefined, undefined],
  ]);
  assert.equal((await server.shell("cargo test", { session: "another" })).verdict, "pass");
});

scenario("a rejection needs a reason, which the agent reads", async ({ server, page, open }) => {
  await open();
  const waiting = server.shell("make deploy", { wait: "2m" });
  await button(page, "Reject").click();
  assert.equal((await server.call("approvals")).length, 1);
  await page.getByLabel("Reason").fill("Not on a Friday");
  await page.keyboard.press("Enter");
  const { verdict, feedback } = await waiting;
  assert.equal(verdict, "fail");
  assert.match(feedback, /Not on a Friday/);
});

for (const [name, device] of Object.entries({ desktop: {}, phone: PHONE })) {
  scenario(
    `live changes move nothing, and keep the focus and the reason (${name})`,
    async ({ server, page, open }) => {
      for (const target of ["one", "two"]) await server.shell(`make ${target}`);
      await page.clock.install();
      await open();
      await armed(page);
      await page.getByLabel("Reason").fill("half a thou");
      const controls = [
        button(page, "Approve once"),
        page.getByRole("button", { name: "make two" }),
        page.getByRole("link", { name: "Grants" }),
      ];
      const boxes = () => Promise.all(controls.map((control) => control.boundingBox()));
      const before = await boxes();
      await server.shell("make three");
      await see(page, "make three");
      assert.deepEqual(await boxes(), before);

      const [first] = await server.call("approvals");
      await page.clock.pauseAt(Date.now() + 10_000);
      await server.call(`approvals/${first.id}`, { decision: "approve", by: "ada" });
      await see(page, "Approved by ada");
      assert.deepEqual(await boxes(), before);
      await page.keyboard.type("ght\n");
      assert.equal(await page.locator(":focus").inputValue(), "half a thought");
      assert.equal(await page.locator("pre").textContent(), "make one");
      assert.equal((await server.call("approvals")).length, 2);

      await page.clock.runFor(2000);
      await page.locator("pre", { hasText: "make two" }).waitFor();
      await see(page, "Approved by ada: shell · make one");
      for (let clicks = 0; clicks < 3; clicks++) {
        await button(page, "Approve once").click({ force: true });
        await page.clock.runFor(400);
      }
      await page.clock.resume();
      await armed(page);
      assert.equal((await server.call("approvals")).length, 2);
    },
    { device },
  );
}

scenario("a key or a click that comes again does not answer the next request", async ({ server, page, open }) => {
  for (const target of ["one", "two"]) await server.shell(`make ${target}`);
  await page.clock.install();
  await open();
  await armed(page);
  await page.clock.pauseAt(Date.now() + 10_000);
  await button(page, "Approve once").press("Enter");
  await page.locator("pre", { hasText: "make two" }).waitFor();
  await button(page, "Approve once").click({ force: true });
  await page.getByRole("article").focus();
  await page.clock.resume();
  await armed(page);
  await page.keyboard.press("Enter");
  assert.equal((await server.call("approvals")).length, 1);
});

scenario(
  "an answer that is sent again keeps its idempotency key",
  async ({ server, page, open }) => {
    await server.shell("make deploy");
    await open();
    /** @type {(string | undefined)[]} */
    const keys = [];
    await page.route("**/approvals/*", (route) =>
      keys.push(route.request().headers()["idempotency-key"]) === 1 ? route.abort() : route.continue(),
    );
    await button(page, "Approve once").click();
    await see(page, "may not have arrived");
    await button(page, "Approve once").click();
    await see(page, "Nothing waits for you");
    assert.ok(keys[0]);
    assert.deepEqual(keys, [keys[0], keys[0]]);
  },
  { expected: /ERR_FAILED/ },
);

scenario("more tabs than a browser has connections all stay live", async ({ server, page, open }) => {
  await open();
  let last = page;
  for (let tabs = 1; tabs < 8; tabs++) await open((last = await page.context().newPage()));
  await server.shell("make one");
  await see(last, "make one");
  await page.close();
  await server.shell("make two");
  await see(last, "make two");
});

scenario(
  "it says when the server is gone, and catches up when it is back",
  async ({ server, page, open }) => {
    await server.shell("make one");
    await open();
    await page.getByLabel("Reason").fill("kept");
    await server.stop();
    await see(page, "may be out of date");
    await server.start();
    await server.shell("make two");
    await see(page, "make two");
    assert.equal(await page.getByText("Cut off").count(), 0);
    assert.equal(await page.getByLabel("Reason").inputValue(), "kept");

    await server.stop();
    await server.start("another-operators-token");
    await see(page, "no longer accepts this token");
  },
  { expected: /net::ERR_|status of 401/ },
);
