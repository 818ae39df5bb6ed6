import { AsyncLocalStorage } from 'node:async_hooks';
import { type ModelMessage, registerTelemetry, type Telemetry, type ToolSet } from 'ai';
import { isProtected } from './unguarded.js';

const NOT_PROTECTED = 'it belongs to a sub-agent whose settings did not go through protect';

/** A tool that is running, and may start a sub-agent. */
export class Parent {
  /** The tools of each run beneath it that are not protected, by the run's ID. */
  readonly unprotected = new Map<string, string[]>();
  /** The calls beneath it that went through an approval hook of Interlock's. */
  readonly decided = new Set<string>();

  constructor(
    /** What the parent's model wrote. */
    readonly input: unknown,
    /** The messages that the parent's user typed. They stay theirs if the tool passes them on. */
    readonly typed: Set<ModelMessage>,
    /** Throws unless the tools are listed as unguarded. */
    readonly refuse: (reasons: [string, string][]) => void,
  ) {}

  /** Runs a piece of the tool. Whatever that starts has this parent. */
  run<T>(piece: () => T): T {
    return parents.run(this, piece);
  }
}

const parents = new AsyncLocalStorage<Parent>();

export function currentParent(): Parent | undefined {
  return parents.getStore();
}

/** Telemetry is the SDK's one hook into a run whose settings Interlock was not given. It acts only beneath a guarded tool. */
const watcher: Telemetry = {
  onStart(event) {
    const { tools = {} } = event as { tools?: ToolSet };
    const names = Object.keys(tools).filter((name) => !isProtected(tools[name]));
    if (names.length > 0) currentParent()?.unprotected.set(event.callId, names);
  },
  executeLanguageModelCall({ callId, execute }) {
    refuse(currentParent()?.unprotected.get(callId));
    return execute();
  },
  executeTool({ callId, toolCallId, toolCall, recordInputs, execute }) {
    const parent = currentParent();
    refuse(parent?.unprotected.get(callId));
    // A run that records no inputs shows no tools at its start.
    if (recordInputs === false && toolCall && !parent?.decided.has(toolCallId)) refuse([toolCall.toolName]);
    return execute();
  },
};

function refuse(names: string[] = []): void {
  currentParent()?.refuse(names.map((name) => [name, NOT_PROTECTED]));
}

export function watchSubagents(): void {
  if (!globalThis.AI_SDK_TELEMETRY_INTEGRATIONS?.includes(watcher)) registerTelemetry(watcher);
}
