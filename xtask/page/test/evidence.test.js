import assert from "node:assert/strict";
import { armed, scenario, see, visit } from "./browser.js";
import { INVOICE, claims } from "./samples.js";

const MARKUP = '<img src=x onerror="alert(1)"><script>alert(2)</script>';

scenario("an agent's text stays text, whole and visible", async ({ server, page, open }) => {
  const long = `${"x".repeat(20_000)}${"\n".repeat(50)}the end`;
  await server.ask(`mcp:${MARKUP}`, { Why: `${MARKUP}\u202egnp.exe\u001b[2J\u200b\u{e0041}`, long });
  await open();
  await armed(page);
  assert.deepEqual(await page.locator("figure pre").allTextContents(), [
    `${MARKUP}‹U+202E›gnp.exe‹U+001B›[2J‹U+200B›‹U+E0041›`,
    long,
  ]);
  await see(page, "long · 51 lines");
  assert.equal(await page.locator("dd", { hasText: "gnp.exe" }).count(), 0);
  const isInert = async () => {
    assert.equal(await page.locator("main img, main script").count(), 0);
    assert.doesNotMatch(await page.locator("body").innerText(), /[\u202e\u200b]/);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  };
  await isInert();
  await visit(page, "Sessions");
  await page.getByRole("link", { name: "release-notes" }).click();
  await page.locator(".timeline summary", { hasText: "mcp:" }).first().click();
  await see(page, "gnp.exe");
  await isInert();
});

scenario(
  "the policy forbids markup from strings, and framing",
  async ({ server, page, open }) => {
    await open();
    await assert.rejects(page.evaluate("document.body.innerHTML = '<b>x</b>'"), /TrustedHTML/);
    const policy = (await fetch(server.url)).headers.get("Content-Security-Policy") ?? "";
    assert.match(policy, /frame-ancestors 'none'/);
    assert.doesNotMatch(policy, /unsafe/);
  },
  { expected: /TrustedHTML/ },
);

scenario("the card is that of the files to approve, with its anchors and marks", async ({ server, page, open }) => {
  await server.check("provenance", { claims: claims(), source: INVOICE });
  await server.check("provenance", { claims: claims("9999.00"), source: INVOICE });
  await server.check("approval", { artifact: [claims(), INVOICE] });
  await open();
  await armed(page);
  const card = page.getByRole("region", { name: "Provenance" });
  assert.deepEqual(await card.locator("td strong").allTextContents(), ["FA-2026-0042", "2026-01-13", "1200.00"]);
  assert.match((await card.locator("mark").allTextContents()).join("|"), /^FA-2026-0042\|13\/01\/2026\|1 200,00/);
  assert.equal(await card.getByRole("img", { name: "invoice.pdf, page 1" }).locator("rect.sound").count(), 3);
  assert.equal(await page.locator(".check").count(), 1);
  assert.equal(await page.locator("pre").textContent(), claims().text);
  await see(page, "This file is not text");
});

scenario("a check of other claims is not shown, though it read the same source", async ({ server, page, open }) => {
  await server.check("provenance", { claims: claims(), source: INVOICE });
  await server.check("approval", { artifact: [claims("9999.00"), INVOICE] });
  await server.check("approval", { artifact: claims() });
  await open();
  await see(page, "These files have no check of their own");
  assert.equal(await page.getByRole("table").count(), 0);
  await page.getByRole("list", { name: "Requests" }).getByRole("button").last().click();
  await see(page, "a source that is not among the files to approve: invoice.pdf");
  await see(page, "Anchored: 3 of 3");
});

scenario("a file is read as it was saved, and a long one says what is left out", async ({ server, page, open }) => {
  const saved = [
    Buffer.from("\ufeffchêne\r\n", "utf16le"),
    Buffer.from("chêne\n", "latin1"),
    Buffer.from("\ufeffchêne\n"),
  ];
  const files = saved.map((bytes, rank) => ({ name: `${rank}.txt`, base64: bytes.toString("base64") }));
  await server.check("approval", { artifact: [...files, { name: "long.txt", text: "word ".repeat(40_001) }] });
  await open();
  await see(page, "5 more characters not shown");
  await armed(page);
  assert.deepEqual((await page.locator("pre").allTextContents()).slice(0, 3), Array(3).fill("chêne\n"));
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download" }).last().click();
  assert.equal((await download).suggestedFilename(), "long.txt");
});
