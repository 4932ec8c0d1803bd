// Installed by `atwz install --client opencode`, which replaces this file.
// OpenCode has no command hooks, so this hands its events to `atwz hook` and applies the answers.
// Version 1 calls `server`, and version 2 calls `setup`.
// @ts-check
import { spawnSync } from "node:child_process";

const HAS_SERVER = true;
const SERVER = { type: "local", command: ["atwz", "mcp"] };
// Version 2 runs plugins in a server: the shared service, or one that a terminal starts for itself and talks to.
const PROCESS = {
  pid: process.argv.includes("--stdio") ? process.ppid : process.pid,
  in_daemon: process.argv.includes("--service"),
};

/** @typedef {{context?: string, deny?: string, args?: object, systemMessage?: string}} Answer */
/** @typedef {{sessionID: string, tool: string, id: string, input: any}} ToolCall */

/** The sessions that run in one folder, in the terms that both versions share. */
class Sessions {
  /** What each session has been told. OpenCode stores none of it, so it goes into every request. @type {Map<string, string[]>} */
  #told = new Map();
  /** For each sub-agent, the session that the user started. For such a session, its own id. @type {Map<string, string>} */
  #roots = new Map();

  /**
   * @param {string} directory
   * @param {(id: string) => Promise<string | undefined>} parentOf
   * @param {(message: string) => void} warn
   */
  constructor(directory, parentOf, warn) {
    this.directory = directory;
    this.parentOf = parentOf;
    this.warn = warn;
  }

  /** It waits for the answer, since version 1 would exit without waiting for a promise. @type {(event: string, id: string, fields?: object) => Answer} */
  ask(event, id, fields = {}) {
    const root = this.#roots.get(id) ?? id;
    const who = root === id ? { session_id: id } : { session_id: root, agent_id: id };
    const input = JSON.stringify({ hook_event_name: event, cwd: this.directory, ...PROCESS, ...who, ...fields });
    const run = spawnSync("atwz", ["hook", "--client", "opencode"], { input, cwd: this.directory, timeout: 30_000 });
    try {
      /** @type {Answer} */
      const answer = JSON.parse(String(run.stdout));
      if (answer.systemMessage) this.warn(answer.systemMessage);
      return answer;
    } catch {
      return {};
    }
  }

  /** @type {(id: string) => Promise<string>} */
  async #rootOf(id) {
    const parent = await this.parentOf(id).catch(() => undefined);
    return parent ? this.#rootOf(parent) : id;
  }

  /** Nothing reports a resume, so a session starts when this process first hears of it. @param {string} id */
  async meet(id) {
    if (!this.#roots.has(id)) this.#roots.set(id, await this.#rootOf(id));
    if (!this.#told.has(id)) this.start(id, "startup");
  }

  /** @type {(id: string, source: string) => void} */
  start(id, source) {
    const { context } = this.#roots.get(id) === id ? this.ask("start", id, { source }) : { context: "" };
    this.#told.set(id, context ? [context] : []);
  }

  /** @type {(id: string, context: string | undefined) => void} */
  tell(id, context) {
    if (context) this.#told.get(id)?.push(context);
  }

  /** @param {string} id */
  told(id) {
    return (this.#told.get(id) ?? []).join("\n\n");
  }

  /** @param {string} id */
  knows(id) {
    return this.#told.has(id);
  }

  /** @type {(id: string, prompt: string | undefined) => Promise<void>} */
  async prompt(id, prompt) {
    await this.meet(id);
    this.tell(id, this.ask("prompt", id, { prompt }).context);
  }

  /** Throws if the call is denied. Returns the arguments that it is to have instead, if any. @param {ToolCall} call */
  async before({ sessionID, tool, id, input }) {
    await this.meet(sessionID);
    const { deny, args } = this.ask("before", sessionID, { tool_name: tool, tool_use_id: id, tool_input: input });
    if (deny) throw new Error(deny);
    return args;
  }

  /** Returns what the model is to be told with the result. @param {ToolCall} call @param {string} [output] */
  after({ sessionID, tool, id, input }, output) {
    const fields = { tool_name: tool, tool_use_id: id, tool_input: input, tool_response: output };
    return this.ask("after", sessionID, fields).context;
  }
}

/** @param {{directory: string, client: any}} opencode */
async function server({ directory, client }) {
  const sessions = new Sessions(
    directory,
    async (id) => (await client.session.get({ path: { id } })).data?.parentID,
    (message) => client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {}),
  );
  return {
    /** @param {{mcp?: Record<string, object>}} config */
    config: async (config) => {
      if (HAS_SERVER) config.mcp = { atwz: SERVER, ...config.mcp };
    },
    /** @param {{event: {type: string, properties: any}}} published */
    event: async ({ event: { type, properties } }) => {
      if (type === "session.compacted") sessions.start(properties.sessionID, "compact");
      if (type === "session.idle") sessions.ask("idle", properties.sessionID);
    },
    /** @type {(input: {sessionID: string}, output: {parts: {text?: string, synthetic?: boolean}[]}) => Promise<void>} */
    "chat.message": ({ sessionID }, { parts }) =>
      sessions.prompt(sessionID, parts.find((part) => part.text && !part.synthetic)?.text),
    /** @type {(input: {sessionID?: string}, output: {env: Record<string, string>}) => Promise<void>} */
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.ATWZ_OPENCODE_SESSION = sessionID;
    },
    /** @type {(input: {sessionID: string, tool: string, callID: string}, output: {args: object}) => Promise<void>} */
    "tool.execute.before": async ({ sessionID, tool, callID }, { args }) => {
      Object.assign(args, await sessions.before({ sessionID, tool, id: callID, input: args }));
    },
    /** @type {(input: {sessionID: string, tool: string, callID: string, args: object}, output: {output?: string}) => Promise<void>} */
    "tool.execute.after": async ({ sessionID, tool, callID, args }, output) => {
      const context = sessions.after({ sessionID, tool, id: callID, input: args }, output?.output);
      if (context && typeof output?.output === "string") output.output += `\n\n${context}`;
      else sessions.tell(sessionID, context);
    },
    /** @param {{sessionID: string}} input */
    "experimental.session.compacting": async ({ sessionID }) => {
      await sessions.meet(sessionID);
      sessions.ask("compacting", sessionID);
    },
    /** @type {(input: {sessionID?: string}, output: {system: string[]}) => Promise<void>} */
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const told = sessions.told(sessionID ?? "");
      // Each entry becomes a message of its own, and strict servers refuse a second.
      if (told) system.push([system.pop(), told].filter(Boolean).join("\n\n"));
    },
  };
}

/**
 * Version 2 starts MCP servers in the background, so a first request could go without our tools.
 * @type {(mcp: any, tool: any) => Promise<void>}
 */
async function untilToolsAreListed(mcp, tool) {
  const deadline = Date.now() + 10_000;
  while (Date.now() < deadline) {
    if ((await tool.list()).some((/** @type {any} */ it) => it.id.startsWith("atwz_"))) return;
    const listed = await mcp.list();
    const ours = (listed.data ?? listed).find((/** @type {any} */ it) => it.name === "atwz");
    if (ours && !["pending", "connected"].includes(ours.status.status)) return;
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
}

/** @param {any} opencode */
async function setup({ location, session, tool, mcp, event }) {
  // Late releases of version 1 call this too, with a context that has no sessions.
  if (!session?.hook) return;
  const sessions = new Sessions(
    location.directory,
    async (sessionID) => (await session.get({ sessionID })).parentID,
    // A plugin of the server cannot reach the terminal. `atwz doctor` tells of the same troubles.
    () => {},
  );
  /** The sessions whose next request is the first after a compaction. @type {Set<string>} */
  const compacted = new Set();

  if (HAS_SERVER) {
    // Without `codemode: false`, the model would see the tools only inside a script.
    await mcp.transform((/** @type {any} */ servers) => servers.get("atwz") ?? servers.set("atwz", { ...SERVER, codemode: false }));
  }
  /** @type {Promise<void> | undefined} */
  let toolsAreListed;
  await session.hook("prompt", async (/** @type {any} */ { sessionID, prompt }) => {
    if (HAS_SERVER) await (toolsAreListed ??= untilToolsAreListed(mcp, tool).catch(() => {}));
    await sessions.prompt(sessionID, prompt.text);
  });
  await session.hook("compaction", async (/** @type {any} */ { sessionID }) => {
    await sessions.meet(sessionID);
    sessions.ask("compacting", sessionID);
    compacted.add(sessionID);
  });
  await session.hook("context", async (/** @type {any} */ { sessionID, system }) => {
    // A goal, or a restart of the service, begins a turn with no prompt.
    await sessions.meet(sessionID);
    if (compacted.delete(sessionID)) sessions.start(sessionID, "compact");
    const text = sessions.told(sessionID);
    if (text) system.push({ type: "text", text });
  });
  await session.hook("experimental.idle", (/** @type {any} */ { sessionID }) => void sessions.ask("idle", sessionID));
  await tool.hook("execute.before", async (/** @type {ToolCall} */ call) => {
    call.input = (await sessions.before(call)) ?? call.input;
  });
  await tool.hook("execute.after", (/** @type {ToolCall & {result?: any}} */ call) => {
    const text = sessions.after(call, call.result?.content?.[0]?.text);
    if (text && Array.isArray(call.result?.content)) call.result = { ...call.result, content: [...call.result.content, { type: "text", text }] };
    else sessions.tell(call.sessionID, text);
  });

  // No hook reports a turn that fails or is interrupted.
  const unloaded = new AbortController();
  const watch = async () => {
    for await (const { type, data } of event.subscribe({ signal: unloaded.signal })) {
      const isCutShort = type === "session.execution.failed" || type === "session.execution.interrupted";
      if (isCutShort && sessions.knows(data.sessionID)) sessions.ask("idle", data.sessionID);
    }
  };
  watch().catch(() => {});
  return () => unloaded.abort();
}

export default { id: "atwz", server, setup };
