// Puts `gate mcp --url` between the TypeScript SDK's client and server, and prints what it saw: GATE FOLDER SDK.

const { execFileSync } = require("node:child_process");
const { randomUUID } = require("node:crypto");
const { once } = require("node:events");
const { createServer } = require("node:http");
const { setTimeout: sleep } = require("node:timers/promises");

const [GATE, FOLDER, SDK] = process.argv.slice(2);
const sdk = (path) => require(`${SDK}/dist/cjs/${path}.js`);
const { Client } = sdk("client/index");
const { StdioClientTransport } = sdk("client/stdio");
const { Server } = sdk("server/index");
const { StreamableHTTPServerTransport } = sdk("server/streamableHttp");
const { CallToolRequestSchema, ListRootsRequestSchema, ToolListChangedNotificationSchema } = sdk("types");

const place = { cwd: FOLDER, env: { HOME: FOLDER } };
const gate = (...words) => JSON.parse(execFileSync(GATE, [...words, "--format", "json"], place));
const orNothing = (promise) => Promise.race([promise, sleep(10_000, "nothing happened")]);

async function serve(onsessionclosed) {
  const server = new Server({ name: "qa", version: "1" }, { capabilities: { tools: { listChanged: true } } });
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const { roots } = await server.listRoots();
    return { content: [{ type: "text", text: `paid ${params.arguments.sum} from ${roots[0].uri}` }] };
  });
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, onsessionclosed });
  await server.connect(transport);
  const http = createServer((request, response) => transport.handleRequest(request, response)).listen(0, "127.0.0.1");
  await once(http, "listening");
  return { server, url: `http://127.0.0.1:${http.address().port}/mcp` };
}

async function story() {
  const seen = {};
  let onClosed;
  const closed = new Promise((resolve) => (onClosed = resolve));
  const { server, url } = await serve(() => onClosed("the session was closed"));
  const client = new Client({ name: "qa", version: "1" }, { capabilities: { roots: {} } });
  client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: "file:///shop" }] }));
  await client.connect(new StdioClientTransport({ command: GATE, args: ["mcp", "--url", url], ...place }));

  // The client's own time-out is left as it is: 60 s, whatever the progress.
  const call = { name: "pay", arguments: { sum: 5 } };
  let progress = "no progress";
  const denial = await client.callTool(call, undefined, { onprogress: () => (progress = "progress") });
  const [request] = gate("approvals", "list");
  const text = denial.content[0].text;
  seen.held = `${progress}; ${text.includes(request.id) ? "the result names the request" : text}`;
  gate("approvals", "approve", request.id);
  seen.retried = (await client.callTool(call)).content[0].text;

  const announced = new Promise((resolve) =>
    client.setNotificationHandler(ToolListChangedNotificationSchema, () => resolve("announced")),
  );
  await server.sendToolListChanged();
  seen["own stream"] = await orNothing(announced);

  await client.close();
  seen.closed = await orNothing(closed);
  return seen;
}

story().then((seen) => process.stdout.write(JSON.stringify(seen), () => process.exit()));
