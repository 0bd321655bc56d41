/** The parts of JSON Schema that are checked. */
export interface Schema {
  [keyword: string | symbol]: unknown;
  type?: string | string[];
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  minimum?: number;
  maximum?: number;
  items?: Schema;
  required?: string[];
  properties?: Record<string, Schema>;
}

export interface Tool {
  name: string;
  description?: string;
  input_schema?: Schema;
  parameters?: Schema;
  handler?(params: object): unknown;
  execute(call: string, params: object): unknown;
}

type Answer = false | undefined | { veto?: unknown };

/** What a skill's or a hook's file exports. */
export interface Module {
  tools?: Tool[];
  default: { tools?: Tool[] } & ((event: object) => Answer | Promise<Answer>);
}

/** What homeai sends: an event for a hook, or else an action for a skill. */
export interface Request {
  typebox: string;
  event: { timestamp: string };
  action: string | null;
  params: Record<string, unknown>;
  /** The parameters as they were typed. */
  typed: Record<string, string>;
}
