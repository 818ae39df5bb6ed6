import type { PrepareStepFunction, ToolSet } from 'ai';
import type { Client } from '../client.js';
import type { Gate } from './gate.js';
import { guardModel, originalOf, proposing } from './model.js';
import { answersIn, forwardRejections } from './pause.js';
import { checkResumption } from './resume.js';
import { repeated, stopped, withoutRepeats } from './waiting.js';

type Prepare = PrepareStepFunction<ToolSet>;

/** Begins each step after the application's own hook, with a guarded model or else with the calls that must be proposed again. */
export function guardPrepareStep(own: Prepare | undefined, gate: Gate, approver: Client | undefined): Prepare {
  const { steps } = gate;
  return async (next) => {
    const isFirst = next.stepNumber === 0;
    const previous = steps.before(next.messages);
    if (previous?.refusal) throw previous.refusal;
    // A stream's later steps may run in the context of whoever reads it.
    const parent = !isFirst && previous ? previous.parent : steps.parent();
    const resumed = isFirst ? parent?.beginRun(next.initialMessages) : undefined;
    if (isFirst) {
      const session = (await parent?.childFor(steps.session))?.session ?? steps.session;
      checkResumption(session, next.initialMessages);
      if (approver) await forwardRejections(session, approver, next.initialMessages);
    }

    // Only the calls that a run resumes with come before its first step.
    const waiting = previous && (!isFirst || answersIn(next.initialMessages).length > 0) ? previous.waiting.splice(0) : [];
    if (waiting.length > 0 && parent && previous?.pausesParent) {
      parent.stopped = stopped(next.messages, waiting);
      throw new Error('interlock: the sub-agent has stopped, since one of its calls waits for an approval');
    }

    const given = withoutRepeats(resumed?.messages ?? next.messages);
    const changes = await own?.({ ...next, messages: given, model: originalOf(next.model) });
    const model = changes?.model ?? next.model;
    const messages = steps.begin(changes?.instructions ?? changes?.system ?? next.instructions, changes?.messages ?? given, parent);
    const step = steps.of(messages);
    await step.enter();

    const pausing = waiting.map(repeated);
    for (const { call, ask } of pausing) step.asks.set(call.toolCallId, ask);
    const calls = resumed?.calls ?? pausing.map(({ call }) => call);
    if (calls.length === 0) return { ...changes, messages, model: guardModel(model, gate, messages) };
    return { ...changes, messages, model: proposing(model, calls), toolChoice: 'auto', activeTools: calls.map(({ toolName }) => toolName) };
  };
}
