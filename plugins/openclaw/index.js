// Carries out what `homeai prepare-turn` decides for each turn.
//
// OpenClaw goes on when a routing hook fails. So routing only proposes, and the gate, whose failure
// does stop a turn, lets through nothing but the model that was decided on.

import { execFile } from "node:child_process";

/** @import { Api, Context, Turn } from "./types.js" */

const TIMEOUT_MS = 30_000;
const MOST_CONVERSATIONS = 1000;
const LONGEST_QUESTION = 500;
/** The workspace files that OpenClaw puts into every system prompt, and that are about the user. */
const PERSONAL_FILE = /(^|\/)(USER|MEMORY)\.md$/i;
const PERSONAL_HEADING = /^## (?:.*\/)?((?:USER|MEMORY)\.md)$/im;
/** OpenClaw's own ways to its memory and to other conversations. */
const RECALLING_TOOL = /^(memory_|sessions(_|$)|subagents$|conversations_)/;

// OpenClaw loads this file more than once, and calls some hooks in each copy.
const shared = /** @type {{ homeaiTurns?: Map<string, Turn | Error> }} */ (globalThis);
shared.homeaiTurns ??= new Map();
/** The running turn of each conversation, or why there is none. */
const turns = shared.homeaiTurns;

/** @param {Context} context */
const conversationOf = (context) => context.sessionId ?? context.sessionKey ?? "";

/** @param {Context} context */
function turnOf(context) {
  const turn = turns.get(conversationOf(context));
  return turn instanceof Error ? undefined : turn;
}

/**
 * @param {Api} api
 * @param {Context} context
 * @param {string} prompt
 * @param {boolean} staysLocal
 * @returns {Promise<Turn>}
 */
function prepare(api, context, prompt, staysLocal) {
  const words = ["prepare-turn", `--conversation=${conversationOf(context)}`];
  if (context.agentId) words.push(`--agent=${context.agentId}`);
  if (staysLocal) words.push("--local");
  const program = api.pluginConfig?.program ?? "homeai";
  return new Promise((resolve, reject) => {
    const child = execFile(program, words, { timeout: TIMEOUT_MS }, (error, stdout, stderr) => {
      if (stderr) api.logger.warn(stderr.trim());
      if (error) reject(new Error(stderr.trim() || `${program} failed (${error.signal ?? error.code})`));
      else resolve(stdout);
    });
    child.stdin?.on("error", () => {}).end(prompt);
  }).then(JSON.parse);
}

/** @param {string} why */
const stop = (why) => ({ outcome: "block", reason: why, message: `Nothing was sent to a model: ${why}` });

/** @param {Api} api */
function registerRouting(api) {
  api.on("before_model_resolve", async (event, context) => {
    const conversation = conversationOf(context);
    turns.delete(conversation);
    if (turns.size >= MOST_CONVERSATIONS) turns.delete([...turns.keys()][0]);
    // The classifier reads a person's words: not pictures, nor what a model or a timer passes on.
    const isPerson = (context.trigger ?? "user") === "user" && !context.sessionKey?.includes(":subagent:");
    const isPlain = !event.attachments?.length && context.inputProvenance?.kind !== "inter_session";
    const turn = await prepare(api, context, event.prompt, !(isPerson && isPlain)).catch((error) => error);
    turns.set(conversation, turn);
    return turn instanceof Error ? {} : { providerOverride: turn.provider, modelOverride: turn.model };
  });

  api.on("before_agent_run", async (event, context) => {
    const turn = turns.get(conversationOf(context)) ?? new Error("homeai was not asked about this turn");
    if (turn instanceof Error) return stop(turn.message);
    if (context.modelProviderId !== turn.provider || context.modelId !== turn.model) {
      return stop(`this turn belongs to ${turn.provider}/${turn.model}, and OpenClaw chose another model`);
    }
    // Those of the role `custom` are OpenClaw's notes on this very turn.
    const isUnjudged = turn.is_new && event.messages.some(({ role }) => role !== "custom");
    const personal = event.systemPrompt?.match(PERSONAL_HEADING)?.[1];
    if (turn.destination === "local" || !(isUnjudged || personal)) return { outcome: "pass" };
    await prepare(api, context, event.prompt, true);
    return stop(`${personal ?? "an earlier turn"} may be private. This conversation is local from now on; ask again`);
  });
}

/** @param {Api} api */
function registerContext(api) {
  api.on("before_prompt_build", (_event, context) => {
    const turn = turnOf(context);
    return { appendSystemContext: turn?.character, prependContext: turn?.memories };
  });

  api.registerHook(
    "agent:bootstrap",
    ({ context }) => {
      if (turnOf(context)?.destination !== "cloud") return;
      context.bootstrapFiles = context.bootstrapFiles.filter((file) => !PERSONAL_FILE.test(file.path));
    },
    { name: "homeai-personal-files" },
  );
}

/** @param {Api} api */
function registerTools(api) {
  api.on("resolve_exec_env", (_event, context) => turnOf(context)?.environment ?? { HOMEAI_FOR_CLOUD: "1" });

  api.on("before_tool_call", ({ toolName, params }, context) => {
    const turn = turnOf(context);
    // As a shell would read it, near enough.
    const text = JSON.stringify(params)
      .replace(/\\[nt]/g, " ")
      .replace(/["'\\]/g, "");
    const isRecall = turn?.destination === "cloud" && RECALLING_TOOL.test(toolName);
    if (isRecall || turn?.off_limits.some((name) => text.includes(name))) {
      return { block: true, blockReason: "That is withheld from a cloud model. Tell the user." };
    }
    if (!["exec", "process"].includes(toolName) || !/--force(?![\w-])/.test(text)) return {};
    const command = String(params.command ?? JSON.stringify(params));
    if (command.length > LONGEST_QUESTION) {
      return { block: true, blockReason: "A command with --force must be short enough for a person to check." };
    }
    const allowedDecisions = ["allow-once", "deny"];
    return { requireApproval: { title: "Run this with --force?", description: command, allowedDecisions } };
  });
}

export default {
  id: "homeai",
  /** @param {Api} api */
  register(api) {
    registerRouting(api);
    registerContext(api);
    registerTools(api);
  },
};
