import { types } from 'node:util';
import { experimental_toolCaller, type Experimental_ToolCallerTool, type Tool, type ToolSet } from 'ai';
import { Execution, type Options } from './execute.js';
import type { Gate } from './gate.js';
import { PROTECTED } from './unguarded.js';

/** Returns copies of the tools that run only on an ALLOW. */
export function guardTools(tools: ToolSet, gate: Gate): ToolSet {
  return Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, guard(name, tool, gate)]));
}

/** The SDK's MCP client gives each of its tools the field `_meta`. */
export function mcpToolsIn(tools: ToolSet): Set<string> {
  return new Set(Object.keys(tools).filter((name) => '_meta' in tools[name]!));
}

function guard(name: string, tool: Tool, gate: Gate): Tool {
  const guarded = { ...tool, [PROTECTED]: true };
  if (tool.execute) {
    const outputs = (input: unknown, options: Options) => new Execution(gate, name, tool, input, options).outputs();
    // The SDK shows each value of an iterable as a preliminary result, which only a generator should have.
    guarded.execute = types.isGeneratorFunction(tool.execute) ? outputs : (input, options) => lastOf(outputs(input, options));
  }
  const caller = (tool as Partial<Experimental_ToolCallerTool>).experimental_toolCaller;
  if (!caller) return guarded;
  if (caller.type !== 'local') return experimental_toolCaller(guarded, caller);
  // A tool that calls others, as code mode does, is made anew for each step.
  const { prepareModelMessage } = caller;
  const catalogOf = (tools: ToolSet) => {
    const catalog = prepareModelMessage!(tools);
    if (catalog !== undefined) gate.steps.catalogs.add(catalog);
    return catalog;
  };
  return experimental_toolCaller(guarded, { type: 'local', bind: (tools) => guard(name, caller.bind(tools), gate), prepareModelMessage: prepareModelMessage && catalogOf });
}

async function lastOf(values: AsyncIterable<unknown>): Promise<unknown> {
  let last: unknown;
  for await (const value of values) last = value;
  return last;
}
