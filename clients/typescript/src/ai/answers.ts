import type { StepResult, StopCondition, ToolSet } from 'ai';
import { isObject } from '../json.js';
import type { ToolCall } from './parts.js';

export type Condition = StopCondition<ToolSet>;

/** Tells which calls and results are the agent's answer: those of a tool that the caller names, or at which `stopWhen` ends the run. */
export class Answers {
  readonly #named: Map<string, boolean>;
  readonly #conditions: Condition[];

  constructor(named: Record<string, boolean>, stopWhen: Condition | Condition[] = []) {
    if (!isObject(named) || Object.values(named).some((value) => typeof value !== 'boolean')) throw new TypeError('interlock: answers takes true or false for each tool, as in answers: { done: true }');
    this.#named = new Map(Object.entries(named));
    // One that takes no steps cannot look for a tool, and may count how often it is asked.
    this.#conditions = [stopWhen].flat().filter((condition) => condition.length > 0);
  }

  isNamed(tool: string): boolean {
    return this.#named.get(tool) === true;
  }

  /** Whether the call is the answer, or given its `result`, whether that is. */
  async includes(call: ToolCall, result?: { output: unknown }): Promise<boolean> {
    const named = this.#named.get(call.toolName);
    if (named !== undefined) return named;
    // The SDK asks `stopWhen` only once the step has been shown, so it is asked here about a step like it.
    for (const condition of this.#conditions) {
      if ((await stopsAt(condition, call, result)) && !(await stopsAt(condition, { toolName: '', toolCallId: '', input: {} }, result && { output: {} }))) return true;
    }
    return false;
  }
}

async function stopsAt(condition: Condition, call: ToolCall, result?: { output: unknown }): Promise<boolean> {
  const toolCalls = [{ type: 'tool-call', ...call }];
  const toolResults = result ? [{ type: 'tool-result', ...call, ...result }] : [];
  const step = {
    stepNumber: 0,
    text: '',
    content: [...toolCalls, ...toolResults],
    finishReason: 'tool-calls',
    usage: { inputTokens: 0, outputTokens: 0, totalTokens: 0, inputTokenDetails: {}, outputTokenDetails: {} },
    toolCalls,
    staticToolCalls: toolCalls,
    dynamicToolCalls: toolCalls,
    toolResults,
    staticToolResults: toolResults,
    dynamicToolResults: toolResults,
  };
  try {
    return await condition({ steps: [step as unknown as StepResult<ToolSet>] });
  } catch {
    // It looks for something that this step lacks.
    return false;
  }
}
