// Calls a tool of `tools.ts`, or the default export of `handler.ts`. The request is on stdin; the reply is the last line.
import { readFileSync } from "node:fs";
import modules from "node:module";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";

/** @import { Module, Request, Schema, Tool } from "./types.js" */

const file = process.argv[1];
/** @type {Request} */
const request = JSON.parse(readFileSync(0, "utf8"));
/** @param {string} source */
const asUrl = (source) => `data:text/javascript,${encodeURIComponent(source)}`;

class Refusal extends Error {
  /**
   * @param {string} code
   * @param {string} message
   * @param {string | null} hint
   * @param {string[]} candidates
   */
  constructor(code, message, hint = null, candidates = []) {
    super(message);
    this.reply = { code, message, hint, candidates };
  }
}

// Runtimes supply TypeBox, so skills import it without installing it. A real one comes first.
function supplyTypeBox() {
  const standIn = { url: asUrl(request.typebox), shortCircuit: true };
  const names = ["@sinclair/typebox", "typebox"];
  if (modules.registerHooks) {
    /** @type {modules.ResolveHookSync} */
    const resolve = (name, context, next) => {
      try {
        return next(name, context);
      } catch (error) {
        if (names.includes(name)) return standIn;
        throw error;
      }
    };
    modules.registerHooks({ resolve });
  } else {
    modules.register?.(
      asUrl(`export const resolve = (name, context, next) => next(name, context).catch((error) => {
      if (${JSON.stringify(names)}.includes(name)) return ${JSON.stringify(standIn)};
      throw error;
    });`),
    );
  }
}

/** @returns {Promise<Module>} */
async function load() {
  if (/\.m?ts$/.test(file) && !process.features.typescript) {
    throw new Refusal("failed", `it lacks Node 22.18 or later, for TypeScript; this is ${process.version}`);
  }
  supplyTypeBox();
  try {
    return await import(pathToFileURL(file).href);
  } catch (error) {
    const name = /Cannot find (?:package|module) '([^'/.][^']*)'/.exec(String(error))?.[1];
    if (!name) throw error;
    throw new Refusal("failed", `it lacks the package ${name}`, `run \`npm install ${name}\` in ${dirname(file)}`);
  }
}

/**
 * What is wrong with a value, by the parts of JSON Schema that tools commonly use.
 * @param {Schema} schema
 * @param {any} value
 * @param {string} path
 * @returns {string | undefined}
 */
function fault(schema, value, path) {
  /** @type {Schema[] | undefined} */
  const choices = schema.anyOf ?? schema.enum?.map((only) => ({ const: only }));
  if (choices?.every((choice) => fault(choice, value, path))) {
    return `${path} has to be one of ${choices.map((choice) => choice.const ?? choice.type).join(", ")}`;
  }
  if ("const" in schema && value !== schema.const) return `${path} has to be ${schema.const}`;
  const type = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
  /** @param {string} wanted */
  const fits = (wanted) => wanted === type || (wanted === "integer" && Number.isInteger(value));
  if (schema.type && ![schema.type].flat().some(fits)) return `${path} has to be of the type ${schema.type}`;
  if (type === "number" && (value < (schema.minimum ?? value) || value > (schema.maximum ?? value)))
    return `${path} is out of range`;
  if (Array.isArray(value))
    return value.map((item) => fault(schema.items ?? {}, item, `an item of ${path}`)).find(Boolean);
  if (type !== "object") return undefined;
  const missing = schema.required?.find((name) => !(name in value));
  if (missing) return `${missing} is missing`;
  return Object.entries(value)
    .map(([name, it]) => fault(schema.properties?.[name] ?? {}, it, name))
    .find(Boolean);
}

/**
 * A mistyped name would be passed over in silence, so a schema that lists its names has to allow others outright.
 * @param {Schema} schema
 * @param {object} params
 */
function unknownName(schema, params) {
  const openings = ["additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf", "$ref"];
  if (!schema.properties || openings.some((keyword) => schema[keyword])) return undefined;
  const known = Object.keys(schema.properties);
  const unknown = Object.keys(params).find((name) => !known.includes(name));
  if (unknown === undefined) return undefined;
  return `there is no parameter ${JSON.stringify(unknown)}; it takes ${known.join(", ") || "none"}`;
}

/**
 * @param {Module} module
 * @param {Request} request
 */
async function callTool(module, { action, params, typed }) {
  const tools = module.tools ?? module.default?.tools;
  if (!Array.isArray(tools)) throw new Refusal("failed", `${file} does not export an array \`tools\``);
  /** @param {Tool} tool */
  const schemaOf = (tool) => tool.input_schema ?? tool.parameters ?? {};
  if (action === null) return tools.map((it) => ({ name: it.name, description: it.description, input: schemaOf(it) }));
  const tool = tools.find(({ name }) => name === action);
  if (!tool)
    throw new Refusal(
      "not_found",
      `there is no tool ${action}`,
      null,
      tools.map(({ name }) => name),
    );
  for (const [name, text] of Object.entries(typed)) {
    if (schemaOf(tool).properties?.[name]?.type === "string") params[name] = text;
  }
  const problem = unknownName(schemaOf(tool), params) ?? fault(schemaOf(tool), params, "the input");
  if (problem) throw new Refusal("usage", `${action}: ${problem}`);
  return tool.handler ? tool.handler(params) : tool.execute("homeai", params);
}

/**
 * @param {Module} module
 * @param {Request} request
 */
async function callHandler(module, { event }) {
  /** @type {string[]} */
  const messages = [];
  const answer = await module.default({ ...event, timestamp: new Date(event.timestamp), messages });
  const veto = answer === false || answer?.veto;
  if (veto) throw new Refusal("blocked", typeof veto === "string" ? veto : "it said no");
  return messages.join("\n");
}

let reply;
try {
  reply = JSON.stringify({ value: (await (request.event ? callHandler : callTool)(await load(), request)) ?? null });
} catch (error) {
  const message = error instanceof Error ? error.message : String(error);
  reply = JSON.stringify({ error: (error instanceof Refusal ? error : new Refusal("failed", message)).reply });
}
// An open connection or timer of the module's must not keep us waiting.
process.stdout.write(`\n${reply}`, () => process.exit());
