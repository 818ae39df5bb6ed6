import type { Tool, ToolSet } from 'ai';
import { UnguardedToolError } from '../error.js';
import type { CallOptions } from './parts.js';

/** Marks a tool that `protect` has taken. It survives a spread, so a wrapper around such a tool keeps it. */
export const PROTECTED = Symbol.for('interlock.protected');

const BY_PROVIDER = 'the provider runs it';
const NO_EXECUTE = 'it has no execute, so other code gets its calls, denied ones too';
const ADDED_LATER = 'it was added after protect, which must be given every tool';

export function isProtected(tool: object | undefined): boolean {
  return tool !== undefined && PROTECTED in tool;
}

/** Stops a run that has a tool which Interlock cannot hold back, unless the caller has listed it. */
export class Unguarded {
  readonly #listed: ReadonlySet<string>;
  readonly #tools: ToolSet;

  constructor(listed: readonly string[], tools: ToolSet) {
    if (!Array.isArray(listed) || listed.some((name) => typeof name !== 'string')) throw new TypeError("interlock: unguarded takes a list of names, as in unguarded: ['web_search']");
    this.#listed = new Set(listed);
    this.#tools = { ...tools };
  }

  /** Takes each tool's name, with why it cannot be guarded. */
  refuse(reasons: (readonly [string, string])[]): void {
    const unlisted = reasons.filter(([name]) => !this.#listed.has(name));
    if (unlisted.length > 0) throw new UnguardedToolError(Object.fromEntries(unlisted));
  }

  /** Checks the tools that `protect` was given. Nobody runs a tool that only carries the answer. */
  checkSettings(isAnswer: (name: string) => boolean): void {
    const reasonFor = (name: string, tool: Tool): string | undefined => {
      if (![undefined, 'function', 'dynamic', 'provider'].includes(tool.type)) return `its kind, ${tool.type}, is unknown`;
      if (tool.isProviderExecuted) return BY_PROVIDER;
      if (typeof tool.execute === 'function') return undefined;
      if (tool.type === 'provider') return NO_EXECUTE;
      return isAnswer(name) ? undefined : `${NO_EXECUTE} (if its call is the answer, name it in answers)`;
    };
    this.refuse(
      Object.entries(this.#tools).flatMap(([name, tool]) => {
        const reason = reasonFor(name, tool);
        return reason ? [[name, reason] as const] : [];
      }),
    );
  }

  /** Checks what a model is about to be offered. */
  checkRequest(request: CallOptions): void {
    const added = (request.tools ?? []).filter(({ name }) => !Object.hasOwn(this.#tools, name));
    this.refuse([...added.map(({ name }) => [name, ADDED_LATER] as const), ...mcpServersOf(request).map((name) => [name, 'the provider calls this MCP server'] as const)]);
  }

  /** Checks the tools that the SDK holds, which may have taken the place of those that `protect` returned. */
  checkHeld(tools: ToolSet = {}): void {
    this.refuse(Object.entries(tools).flatMap(([name, tool]) => (isProtected(tool) ? [] : [[name, ADDED_LATER] as const])));
  }

  /** Checks a call that the provider has run. A listed tool or server may make calls under other names. */
  checkProviderCall(name: string, request: CallOptions): void {
    const expected = mcpServersOf(request).length > 0 || request.tools?.some((tool) => tool.type === 'provider' && this.#listed.has(tool.name));
    if (!expected) this.refuse([[name, `${BY_PROVIDER}, though it is not among the tools`]]);
  }
}

/** Anthropic takes MCP servers as an option, and not as tools. */
function mcpServersOf({ providerOptions = {} }: CallOptions): string[] {
  const servers = Object.values(providerOptions).flatMap((options) => options?.mcpServers ?? []) as { name?: string }[];
  return servers.map(({ name }) => name ?? 'mcpServers');
}
