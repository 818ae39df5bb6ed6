import type { ToolCallRepairFunction, ToolSet } from 'ai';
import { parsed } from '../json.js';
import { Checker } from './check.js';
import type { Gate } from './gate.js';
import { withSession } from './resume.js';

/** A repair comes after the reply's check, and may write an answer of its own. The call's verdict comes after the repair. */
export function guardRepair(repair: ToolCallRepairFunction<ToolSet>, gate: Gate): ToolCallRepairFunction<ToolSet> {
  return async (broken) => {
    const repaired = await repair(broken);
    if (!repaired) return null;
    const step = gate.steps.of(broken.messages);
    await step.enter();
    const call = withSession(step.session, repaired);
    if (!(await gate.answers?.includes({ ...call, input: parsed(call.input) ?? {} }))) return call;
    const checked = await new Checker(step.audiences(gate.history(broken.messages)), broken.abortSignal).json(call.input);
    return checked.refused ? null : { ...call, input: checked.text };
  };
}
