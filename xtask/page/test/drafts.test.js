/** @import { Page } from "playwright-core" */
/** @import { Server } from "./server.js" */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PHONE, armed, scenario, see } from "./browser.js";
import { OPERATOR } from "./server.js";

const EXAMPLE = join(import.meta.dirname, "../../../examples/month_end");
const MARKUP = '<img src=x onerror="alert(1)">';

/** @param {string} name */
const file = (name) => ({ name, text: readFileSync(join(EXAMPLE, name), "utf8") });
const SOUND = file("manifest.json");
const FAULTY = file("faulty/manifest.json");
const BOOKS = file("books.json");
const INVOICE = file("invoice.txt");

/**
 * An operator lints a draft, looks for its figures, and asks for its approval.
 * @param {Server} server
 * @param {{ name: string, text: string }} manifest
 */
async function submit(server, manifest) {
  /** @type {[string, object][]} */
  const checks = [
    ["manifest", { manifest, snapshot: BOOKS }],
    ["provenance", { manifest, snapshot: BOOKS, source: INVOICE }],
    ["approval", { artifact: [manifest, INVOICE] }],
  ];
  for (const [gate, inputs] of checks) await server.call(`gates/${gate}/check`, { inputs, session: "february" });
}

/**
 * @param {Page} page
 * @param {string} sourcing
 */
const values = (page, sourcing) => page.locator(`.values .${sourcing} strong`).allTextContents();

/** @param {Page} page */
const verdicts = (page) => page.locator(".check summary .badge").allTextContents();

scenario("a sound and a faulty draft of one session each show their own checks", async ({ server, page, open }) => {
  await submit(server, FAULTY);
  await submit(server, SOUND);
  await open();
  await see(page, "2. Pay €1,092.00");
  assert.deepEqual(await verdicts(page), ["pass", "fail"]);
  assert.ok((await values(page, "notFound")).includes("€670.00"));
  await see(page, "Not run on manifest.json: Rehearsal.");

  await page.getByRole("list", { name: "Requests" }).getByRole("button").last().click();
  await see(page, "2. Pay €1,200.00");
  assert.deepEqual(await verdicts(page), ["pass", "pass"]);
  assert.deepEqual(await values(page, "notFound"), []);
  assert.ok((await values(page, "anchored")).includes("Atelier du Chêne"));
  assert.ok((await values(page, "unsourced")).includes("Compte courant"));
});

scenario(
  "a draft is in French on a French phone",
  async ({ server, page }) => {
    await submit(server, SOUND);
    await page.goto(`${server.url}/#token=${OPERATOR}`);
    await see(page, "1. Enregistrer et valider une facture fournisseur");
    await see(page, /2\. Payer 1\s200,00\s€/);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  },
  { device: { ...PHONE, locale: "fr-FR" } },
);

scenario("an agent's own books name nobody, and its text stays text", async ({ server, page, open }) => {
  const entries = [...JSON.parse(SOUND.text), { op: "thirdparty", input: { name: MARKUP, [MARKUP]: 1 } }, MARKUP];
  const manifest = { name: "manifest.json", text: JSON.stringify(entries) };
  const snapshot = { ...BOOKS, text: BOOKS.text.replace("Atelier du Chêne", "Trésor public") };
  await server.check("manifest", { manifest, snapshot });
  await server.check("approval", { artifact: manifest });
  await open();
  await armed(page);
  await see(page, "No operator ran it");
  await see(page, "4. An operation that cannot be put into words");
  const shown = await values(page, "unsourced");
  assert.ok(shown.includes("no. 2") && shown.includes(MARKUP) && !shown.includes("Trésor public"));
  assert.equal(await page.locator(".unworded dt").first().textContent(), MARKUP);
  assert.equal(await page.locator("main img").count(), 0);
});
