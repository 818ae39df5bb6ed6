// Finds the sub-agents whose settings did not go through `protect`.
import { registerTelemetry, type Telemetry, type ToolSet } from 'ai';
import { currentParent } from './parent.js';
import { isProtected } from './unguarded.js';

const NOT_PROTECTED = 'it belongs to a sub-agent whose settings did not go through protect';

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
