// A `gate serve` of the test's own, on a scratch store.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

export const OPERATOR = "operator+token/of-the-test=";
export const AGENT = "agent-token-of-the-test";

const SIGN_ON = ["--sso-header", "X-Forwarded-Email", "--sso-token", "proxy"];

const binary = resolve(process.env.BINARY ?? assert.fail("set BINARY to the path of the gate binary"));

export class Server {
  url = "";
  #folder = mkdtempSync(join(tmpdir(), "gate-page-"));
  /** @type {import("node:child_process").ChildProcess | undefined} */
  #process;

  /** @param {Record<string, string>} more */
  #options(more) {
    const home = { HOME: this.#folder, XDG_CONFIG_HOME: this.#folder, XDG_DATA_HOME: this.#folder };
    const env = { PATH: process.env.PATH, ...home, GATE_STORE: join(this.#folder, "gate.db"), ...more };
    return { cwd: this.#folder, env };
  }

  /** A second start takes the port of the first. */
  async start(token = OPERATOR) {
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const options = this.#options({ GATE_TOKEN: token, GATE_AGENT_TOKEN: AGENT });
    const child = spawn(binary, ["serve", "--listen", listen, ...SIGN_ON], {
      ...options,
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.#process = child;
    for await (const line of createInterface(child.stdout)) {
      this.url = /http:\S+/.exec(line)?.[0] ?? assert.fail(line);
      return this;
    }
    return assert.fail("the server did not start");
  }

  async stop() {
    if (this.#process?.kill()) await once(this.#process, "exit");
  }

  async remove() {
    await this.stop();
    rmSync(this.#folder, { recursive: true });
  }

  /**
   * Runs a command on the same store.
   * @param {string} words
   * @param {Record<string, string>} env
   */
  run(words, env = {}) {
    return execFileSync(binary, words.split(" "), { ...this.#options(env), stdio: "pipe" })
      .toString()
      .trim();
  }

  /**
   * The same, for a command that may fail.
   * @param {string} words
   */
  attempt(words) {
    return spawnSync(binary, words.split(" "), this.#options({})).stdout.toString();
  }

  /**
   * @param {string} name
   * @param {string} content
   */
  write(name, content) {
    writeFileSync(join(this.#folder, name), content);
  }

  /**
   * Writes the project's settings, which the next start reads.
   * @param {string} settings
   */
  configure(settings) {
    this.write("gate.toml", settings);
    this.run("trust");
  }

  /**
   * @param {string} path
   * @param {object} [body] With one, it is a POST.
   * @returns {Promise<any>}
   */
  async call(path, body, token = OPERATOR) {
    const headers = { Authorization: `Bearer ${token}`, Connection: "close" };
    const response = await fetch(`${this.url}/${path}`, {
      method: body ? "POST" : "GET",
      headers,
      body: JSON.stringify(body),
    });
    const answer = await response.json();
    assert.ok(response.ok, JSON.stringify(answer));
    return answer;
  }

  /**
   * Checks as an agent does.
   * @param {string} gate
   * @param {object} inputs
   * @param {object} more
   */
  check(gate, inputs, more = {}) {
    return this.call(`gates/${gate}/check`, { inputs, session: "release-notes", project: "/srv/shop", ...more }, AGENT);
  }

  /**
   * @param {string} tool
   * @param {object} input
   * @param {object} more
   */
  ask(tool, input, more = {}) {
    return this.check("grants", { call: JSON.stringify({ tool, tier: "T3", input }) }, more);
  }

  /**
   * @param {string} command
   * @param {object} more
   */
  shell(command, more = {}) {
    return this.ask("shell", { command }, more);
  }
}
