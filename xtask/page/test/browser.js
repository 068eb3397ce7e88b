// Gives each test a server and a browser profile, and fails it on any console error or request to another host.

/** @import { BrowserContextOptions, Page } from "playwright-core" */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { OPERATOR, Server } from "./server.js";

export const PHONE = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };
const OFFLINE = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

const places = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
const executablePath = places.find(existsSync) ?? assert.fail("there is no chromium on PATH");
const browser = await chromium.launch({ executablePath, args: OFFLINE });
after(() => browser.close());

/**
 * @param {string} name
 * @param {(given: { server: Server, page: Page, open: (page?: Page) => Promise<void> }) => Promise<void>} body
 * @param {{ expected?: RegExp, device?: BrowserContextOptions }} options `expected` is what the browser itself logs
 *   when the test makes a request fail.
 */
export function scenario(name, body, { expected, device } = {}) {
  test(name, { timeout: 180_000 }, async (t) => {
    const [server, context] = [new Server(), await browser.newContext(device)];
    t.after(() => context.close().then(() => server.remove()));
    await server.start();
    /** @type {string[]} */
    const errors = [];
    context.on(
      "console",
      (line) => line.type() === "error" && !expected?.test(line.text()) && errors.push(line.text()),
    );
    context.on("weberror", (thrown) => errors.push(String(thrown.error())));
    context.on("request", (sent) => {
      const { hostname, protocol, search } = new URL(sent.url());
      if ((protocol === "http:" && hostname !== "127.0.0.1") || protocol === "https:" || search.includes("token"))
        errors.push(sent.url());
    });
    const page = await context.newPage();
    const open = async (tab = page) => {
      await tab.goto(`${server.url}/#token=${OPERATOR}`);
      await see(tab, "Live");
    };
    await body({ server, page, open });
    assert.deepEqual(errors, []);
  });
}

/**
 * @param {Page} page
 * @param {string | RegExp} text
 */
export const see = (page, text) => page.locator("#root").getByText(text).filter({ visible: true }).first().waitFor();

/**
 * @param {Page} page
 * @param {string} name
 */
export const button = (page, name) => page.getByRole("button", { name, exact: true });

/**
 * @param {Page} page
 * @param {string} view
 */
export async function visit(page, view) {
  await page.getByRole("navigation").getByRole("link", { name: view }).click();
  await page.getByRole("heading", { level: 1, name: view }).waitFor();
  await page.getByText("Loading…").first().waitFor({ state: "detached" });
}

/**
 * Waits until the request on screen can be answered.
 * @param {Page} page
 */
export const armed = (page) => page.getByRole("button", { name: "Approve once", disabled: false }).waitFor();
