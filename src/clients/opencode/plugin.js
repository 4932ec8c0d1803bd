// Installed by `atwz install --client opencode`, which replaces this file.
// OpenCode has no command hooks, so this hands its events to `atwz hook` and applies the answers.
// @ts-check
import { spawnSync } from "node:child_process";

/** @typedef {{context?: string, deny?: string, args?: object, systemMessage?: string}} Answer */
/** @typedef {{sessionID: string, tool: string, callID: string, args?: object}} ToolCall */

/** @param {{directory: string, client: any}} opencode */
export const Atwz = async ({ directory, client }) => {
  /** What each session has been told. OpenCode stores none of it, so it goes into every request. @type {Map<string, string[]>} */
  const told = new Map();
  /** The session that started each sub-agent. @type {Map<string, string>} */
  const parents = new Map();

  /** @type {(event: string, id: string, fields?: object) => Answer} */
  const ask = (event, id, fields = {}) => {
    const parent = parents.get(id);
    const who = parent ? { session_id: parent, agent_id: id } : { session_id: id };
    const input = JSON.stringify({ hook_event_name: event, cwd: directory, pid: process.pid, ...who, ...fields });
    const run = spawnSync("atwz", ["hook", "--client", "opencode"], { input, cwd: directory, timeout: 30_000 });
    try {
      /** @type {Answer} */
      const answer = JSON.parse(String(run.stdout));
      const message = answer.systemMessage;
      if (message) client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
      return answer;
    } catch {
      return {};
    }
  };

  /** @type {(id: string, source: string) => void} */
  const start = (id, source) => {
    const { context } = parents.has(id) ? { context: "" } : ask("start", id, { source });
    told.set(id, context ? [context] : []);
  };

  return {
    /** @param {{mcp?: Record<string, object>}} config */
    config: async (config) => {
      config.mcp = { atwz: { type: "local", command: ["atwz", "mcp"] }, ...config.mcp };
    },
    /** @param {{event: {type: string, properties: any}}} published */
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info.parentID) parents.set(properties.info.id, properties.info.parentID);
      if (type === "session.created" && !told.has(properties.info.id)) start(properties.info.id, "startup");
      if (type === "session.compacted") start(properties.sessionID, "compact");
      if (type === "session.idle") ask("idle", properties.sessionID);
    },
    /** @type {(input: {sessionID: string}, output: {parts: {text?: string}[]}) => Promise<void>} */
    "chat.message": async ({ sessionID }, { parts }) => {
      // Nothing reports a resume, and the brief that the session had is gone with the last process.
      if (!told.has(sessionID)) start(sessionID, "reopen");
      const { context } = ask("prompt", sessionID, { prompt: parts[0]?.text });
      if (context) told.get(sessionID)?.push(context);
    },
    /** @type {(input: {sessionID?: string}, output: {env: Record<string, string>}) => Promise<void>} */
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.ATWZ_OPENCODE_SESSION = sessionID;
    },
    /** @type {(input: ToolCall, output: {args: object}) => Promise<void>} */
    "tool.execute.before": async ({ sessionID, tool, callID }, { args }) => {
      const { deny, args: signed } = ask("before", sessionID, { tool_name: tool, tool_use_id: callID, tool_input: args });
      if (deny) throw new Error(deny);
      if (signed) Object.assign(args, signed);
    },
    /** @type {(input: ToolCall, output: {output?: string}) => Promise<void>} */
    "tool.execute.after": async ({ sessionID, tool, callID, args }, output) => {
      const { context } = ask("after", sessionID, { tool_name: tool, tool_use_id: callID, tool_input: args });
      if (context && typeof output.output === "string") output.output += `\n\n${context}`;
      else if (context) told.get(sessionID)?.push(context);
    },
    /** @param {{sessionID: string}} input */
    "experimental.session.compacting": async ({ sessionID }) => void ask("compacting", sessionID),
    /** @type {(input: {sessionID?: string}, output: {system: string[]}) => Promise<void>} */
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      system.push(...(told.get(sessionID ?? "") ?? []));
    },
  };
};
