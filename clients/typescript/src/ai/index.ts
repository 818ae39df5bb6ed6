import type { Instructions, LanguageModel, PrepareStepFunction, ToolApprovalConfiguration, ToolCallRepairFunction, ToolSet } from 'ai';
import type { Client } from '../client.js';
import type { Session } from '../session.js';
import { Answers, type Condition } from './answers.js';
import { Gate } from './gate.js';
import { guardModel, originalOf, standInFor } from './model.js';
import { ownApproval } from './own-approval.js';
import { forwardRejections } from './pause.js';
import { guardRepair } from './repair.js';
import { checkResumption } from './resume.js';
import { Steps } from './step.js';
import { watchSubagents } from './subagent.js';
import { guardTools, mcpToolsIn } from './tools.js';
import { Unguarded } from './unguarded.js';

export { UnguardedToolError } from '../error.js';
export { approvalId } from './pause.js';

export interface ProtectOptions {
  /**
   * A client with the `approve` scope. With it, the answer to one of the SDK's approval requests is
   * forwarded to Interlock, so whoever can write the messages can approve this session's calls.
   */
  approver?: Client;
  /** False lets the model's text through unchecked. */
  checkOutput?: boolean;
  /** The tools that may run although Interlock cannot stop them, such as those that the provider runs. */
  unguarded?: readonly string[];
  /**
   * Whether a tool's arguments and result are the agent's answer, which the output guards check. By default
   * they are if `stopWhen` ends the run at that tool.
   */
  answers?: Record<string, boolean>;
}

/** The settings that are read or replaced. */
interface Settings {
  model: LanguageModel;
  tools?: ToolSet;
  instructions?: Instructions;
  system?: Instructions;
  stopWhen?: Condition | Condition[];
  toolApproval?: ToolApprovalConfiguration<ToolSet, unknown>;
  prepareStep?: PrepareStepFunction<ToolSet>;
  repairToolCall?: ToolCallRepairFunction<ToolSet>;
  experimental_repairToolCall?: ToolCallRepairFunction<ToolSet>;
}

/**
 * Returns the settings of `generateText`, `streamText` or a `ToolLoopAgent`, with every call decided
 * by Interlock in the session. An agent that serves many sessions calls it in `prepareCall`. It throws
 * an `UnguardedToolError` if there is a tool that it cannot guard.
 */
export function protect<S extends { model: LanguageModel }>(session: Session, settings: S, options: ProtectOptions = {}): S {
  const own = settings as Settings;
  const { approver, checkOutput = true } = options;
  const tools = own.tools ?? {};
  const answers = new Answers(options.answers ?? {}, own.stopWhen);
  const unguarded = new Unguarded(options.unguarded ?? [], tools);
  unguarded.checkSettings((name) => answers.isNamed(name));
  watchSubagents();

  const steps = new Steps(own.instructions ?? own.system);
  const gate = new Gate({ session, approver, steps, unguarded, answers: checkOutput ? answers : undefined, mcpTools: mcpToolsIn(tools) });
  const repair = own.repairToolCall ?? own.experimental_repairToolCall;
  const guarded: Settings = {
    model: standInFor(own.model),
    tools: own.tools && guardTools(own.tools, gate),
    ...(repair && { repairToolCall: guardRepair(repair, gate) }),
    async toolApproval(proposed) {
      unguarded.checkHeld(proposed.tools);
      checkResumption(session, proposed.messages);
      return gate.decide(proposed, await ownApproval(own.toolApproval, proposed));
    },
    async prepareStep(next) {
      const previous = steps.before(next.messages);
      if (previous?.refusal) throw previous.refusal;
      if (next.stepNumber === 0) {
        checkResumption(session, next.initialMessages);
        if (approver) await forwardRejections(session, approver, next.initialMessages);
      }
      const changes = await own.prepareStep?.({ ...next, model: originalOf(next.model) });
      const instructions = changes?.instructions ?? changes?.system ?? next.instructions;
      const messages = steps.begin(instructions, changes?.messages ?? next.messages, next.stepNumber > 0 ? previous : undefined);
      return { ...changes, messages, model: guardModel(changes?.model ?? next.model, gate, messages) };
    },
  };
  return { ...settings, ...guarded };
}
