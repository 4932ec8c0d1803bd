// The official client does an agent's work, once in each era of the protocol. It checks every
// answer against the protocol's schema.
"use strict";

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { Client } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

const ATWZ = process.argv[2];

/** @type {(...words: string[]) => string} */
const atwz = (...words) => execFileSync(ATWZ, words, { encoding: "utf8" });

/** @type {(agent: string, mode: "legacy" | "auto", version: string) => Promise<void>} */
async function work(agent, mode, version) {
  atwz("onboard", agent, "--role", "Sends the invoices");
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  await client.connect(new StdioClientTransport({ command: ATWZ, args: ["mcp"] }));
  assert.equal(client.getNegotiatedProtocolVersion(), version);
  assert.match(client.getInstructions(), /`agent`/);
  const { tools } = await client.listTools();
  assert.equal(tools.find((tool) => tool.name === "brief").annotations.readOnlyHint, true);

  /** @type {(name: string, given: object, isError?: boolean) => Promise<string>} */
  const call = async (name, given, isError = false) => {
    const result = await client.callTool({ name, arguments: { agent, ...given } });
    assert.equal(result.isError, isError, result.content[0].text);
    return result.content[0].text;
  };
  await call("checkpoint", { text: "## Current Objective\nMake refunds idempotent." });
  await call("decide", { text: "Key `src/refund.rs` by $ORDER", why: "Retries reuse it" });
  await Promise.all(["one", "two", "three"].map((text) => call("task", { text: `Step ${text}` })));
  assert.equal(JSON.parse(atwz("--json", "task", "list", agent)).tasks.length, 3);
  await call("send", { to: "user", subject: "Refunds are keyed", text: "See the decision." });
  assert.match(await call("inbox", {}), /Refunds are keyed/);
  assert.match(await call("search", { text: "idempotent" }), /Make refunds/);
  assert.match(await call("why", { text: "src/refund.rs" }), /Retries reuse it/);
  assert.match(await call("brief", {}), /Make refunds idempotent[^]*Key `src\/refund.rs` by \$ORDER/);
  assert.match(await call("task", { agent: null, text: "Whose?" }, true), /^error: .*\nhint: /);
  await client.close();
  console.log(`ok      ${version}: ${tools.length} tools in ${JSON.stringify(tools).length} bytes`);
}

async function main() {
  execFileSync("git", ["init", "-q"]);
  atwz("init");
  await work("billing", "legacy", "2025-11-25");
  await work("refunds", "auto", "2026-07-28");
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
