import assert from "node:assert/strict";
import { PHONE, armed, button, scenario, see } from "./browser.js";

const PATH = "/srv/shop/src/tax.py";

for (const [name, device] of Object.entries({ desktop: {}, phone: PHONE })) {
  scenario(
    `an edit shows its diff, and can be granted narrowly (${name})`,
    async ({ server, page, open }) => {
      await server.ask("file_write", {
        path: PATH,
        old_string: 'RATE = 0.20\n\npassword = "Zq81xkPw77"\n',
        new_string: 'RATE = 0.02\n\npassword = "Hv52mtRc90"\n# <b>\u202e\n',
      });
      await open();
      await armed(page);
      assert.deepEqual(await page.locator("del code").allTextContents(), ["RATE = 0.20", 'password = "[***]"']);
      assert.deepEqual(await page.locator("ins code").allTextContents(), [
        "RATE = 0.02",
        'password = "[***]"',
        "# <b>‹U+202E›",
      ]);
      assert.deepEqual(await page.locator(".diff b").allTextContents(), ["0.20", "0.02"]);
      assert.equal(await page.getByText("sha256").count(), 0);

      const [{ suggestions }] = await server.call("approvals");
      await page.getByText("Approve, and stop asking").click();
      assert.ok(await page.locator("html").evaluate((root) => root.scrollWidth <= root.clientWidth));
      await button(page, "Approve and grant").click();
      await see(page, "Nothing waits for you");
      const [grant] = await server.call("grants");
      assert.match(grant.path, /^src\//);
      assert.equal(grant.path, suggestions[0].path);
    },
    { device },
  );
}

scenario("a T4 call is approved only with the typed word", async ({ server, page, open }) => {
  const call = { tool: "shell", tier: "T4", input: { command: "terraform destroy" } };
  await server.check("grants", { call: JSON.stringify(call) });
  await open();
  await button(page, "Approve once").dblclick();
  await page.keyboard.type("\nno\n");
  await button(page, "Confirm").click();
  await button(page, "Cancel").click();
  await page.getByText("Approve, and stop asking").click();
  await button(page, "Approve and grant").click();
  await see(page, "it cannot be undone");
  assert.equal((await server.call("approvals")).length, 1);
  await page.keyboard.type("yes\n");
  await see(page, "Nothing waits for you");
});
