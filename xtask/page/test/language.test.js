import assert from "node:assert/strict";
import { PHONE, button, scenario, see } from "./browser.js";
import { INVOICE, claims, populate } from "./samples.js";
import { OPERATOR } from "./server.js";

/** Words that most English sentences have, and that French lacks. */
const ENGLISH = /(?<![\p{L}-])(the|is|are|not|of|and|with|has|it|by|no|never)(?![\p{L}-])/iu;

scenario(
  "a French browser gets French, even of a check that was made in English",
  async ({ server, page }) => {
    await populate(server);
    await server.check("provenance", { claims: claims("9999.00"), source: INVOICE }, { session: "mars" });
    await page.goto(`${server.url}/#token=${OPERATOR}`);
    await see(page, "En direct");
    assert.equal(await page.locator("html").getAttribute("lang"), "fr");

    const isFrench = async () => {
      const text = await page.locator("body").innerText();
      assert.doesNotMatch(text.replace("Never the system", ""), ENGLISH);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width, page.url());
    };
    const views = { grants: "cargo test", atoms: "aucun essai n'a été fait", trends: "38,75", sessions: "mars" };
    for (const [view, words] of Object.entries(views)) {
      await page.goto(`${server.url}/#${view}`);
      await see(page, words);
      await isFrench();
    }
    await page.getByRole("link", { name: "mars" }).tap();
    await page.locator(".timeline summary").first().tap();
    await see(page, "9999.00 ne figure pas dans la pièce");
    await isFrench();
  },
  { device: { ...PHONE, locale: "fr-FR" } },
);

scenario(
  "the chosen language outranks the browser's, and is remembered",
  async ({ page, open }) => {
    await open();
    await button(page, "Français").click();
    await see(page, "Rien ne vous attend");
    await page.reload();
    await button(page, "Quitter").click();
    await see(page, "Se connecter à gate");
    await button(page, "English").click();
    await see(page, "Sign in to gate");
  },
  { expected: /401/ },
);
