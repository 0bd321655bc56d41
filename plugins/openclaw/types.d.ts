// The parts of OpenClaw that the plugin uses, so that checking it does not take that package.

/** What `homeai prepare-turn` prints. */
export interface Turn {
  destination: "local" | "cloud";
  provider: string;
  model: string;
  is_new: boolean;
  character: string;
  memories: string;
  environment: Record<string, string>;
  off_limits: string[];
}

export interface Context {
  agentId?: string;
  sessionId?: string;
  sessionKey?: string;
  trigger?: string;
  inputProvenance?: { kind: string };
  modelProviderId?: string;
  modelId?: string;
}

interface Events {
  before_model_resolve: { prompt: string; attachments?: unknown[] };
  before_prompt_build: unknown;
  before_agent_run: { prompt: string; messages: { role: string }[]; systemPrompt?: string };
  resolve_exec_env: unknown;
  before_tool_call: { toolName: string; params: Record<string, unknown> };
}

export interface Api {
  pluginConfig?: { program?: string };
  logger: { warn(text: string): void };
  on<Name extends keyof Events>(name: Name, handler: (event: Events[Name], context: Context) => object): void;
  registerHook(
    name: "agent:bootstrap",
    handler: (event: { context: Context & { bootstrapFiles: { path: string }[] } }) => void,
    options: { name: string },
  ): void;
}
