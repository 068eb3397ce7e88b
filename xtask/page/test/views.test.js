import assert from "node:assert/strict";
import { PHONE, armed, button, scenario, see, visit } from "./browser.js";
import { populate } from "./samples.js";

scenario("a revoked grant stops covering its calls", async ({ server, page, open }) => {
  await server.call("grants", { scope: "global", tool: "shell", tier: "T3", command: "make" });
  await open();
  await visit(page, "Grants");
  await button(page, "Revoke").click();
  await page.keyboard.press("Enter");
  assert.equal((await server.shell("make all")).verdict, "pass");
  await button(page, "Revoke").click();
  await button(page, "Revoke it").click();
  await button(page, "Revoked").waitFor();
  assert.equal((await server.shell("make all")).verdict, "pending");
});

scenario("a timeline grows live, and goes back to its start", async ({ server, page, open }) => {
  for (let rank = 0; rank < 70; rank++) await server.shell(`make ${rank}`);
  await open();
  await visit(page, "Sessions");
  await page.getByRole("link", { name: "release-notes" }).click();
  await button(page, "Show earlier events").click();
  await server.call("sessions/release-notes/complete", {});
  await see(page, "Session completed");
  await see(page, /^#1$/);
  const [{ events }] = await server.call("sessions");
  const ranks = await page.locator(".timeline summary > small").allTextContents();
  assert.deepEqual(
    ranks,
    Array.from({ length: events }, (_, rank) => `#${rank + 1}`),
  );
});

scenario("no data is shown as no data", async ({ page, open }) => {
  await open();
  const said = { Grants: "No rule", Sessions: "No session", Atoms: "No atom", Health: "No loop", Trends: "no data" };
  for (const [view, words] of Object.entries(said)) {
    await visit(page, view);
    await see(page, words);
    assert.equal(await page.locator("main svg, main .good").count(), 0);
  }
});

scenario("atoms, heartbeats and trends show their figures and their gaps", async ({ server, page, open }) => {
  await populate(server);
  await open();
  await visit(page, "Atoms");
  await see(page, "gate eval extract");
  await visit(page, "Health");
  assert.deepEqual(await page.locator("article .badge").allTextContents(), ["never", "ok"]);
  await visit(page, "Trends");
  const items = (await page.getByRole("img", { name: /^Items/ }).getAttribute("aria-label")) ?? "";
  assert.equal(items.replace(/\d{4}-W\d\d: /g, ""), "Items. no data; 31; 44; no data; 38; 52; 61; 40");
  await see(page, "38.75");
});

scenario(
  "no view scrolls sideways on a phone",
  async ({ server, page, open }) => {
    await populate(server);
    await server.shell(`echo ${"x".repeat(500)}`, { session: "s".repeat(100) });
    await open();
    const fits = async () => {
      await page
        .locator("summary")
        .evaluateAll((all) => all.forEach((one) => one.parentElement?.setAttribute("open", "")));
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width, page.url());
    };
    await armed(page);
    await fits();
    await page.getByRole("button", { name: "echo" }).tap();
    await fits();
    for (const view of ["Grants", "Atoms", "Health", "Trends", "Sessions"]) await visit(page, view).then(fits);
    await page.getByRole("link", { name: "january-invoices" }).tap();
    await page.getByText("Gate checked").first().tap();
    await see(page, "Anchored: 3 of 3");
    await fits();
  },
  { device: { ...PHONE, colorScheme: "dark" } },
);
