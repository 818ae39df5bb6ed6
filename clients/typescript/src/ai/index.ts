import { type Instructions, type LanguageModel, type PrepareStepFunction, stepCountIs, type ToolApprovalConfiguration, type ToolCallRepairFunction, type ToolSet } from 'ai';
import type { Client } from '../client.js';
import type { Session } from '../session.js';
import { Answers, type Condition } from './answers.js';
import { Gate } from './gate.js';
import { standInFor } from './model.js';
import { ownApproval } from './own-approval.js';
import { guardPrepareStep } from './prepare.js';
import { guardRepair } from './repair.js';
import { checkResumption } from './resume.js';
import { Steps } from './step.js';
import { guardTools, mcpToolsIn } from './tools.js';
import { Unguarded } from './unguarded.js';
import { watchSubagents } from './unprotected.js';
import { unlessWaiting } from './waiting.js';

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
  /** Says that a sub-agent's instructions hold nothing that its tool has fetched, so that they do not taint. */
  fixedInstructions?: boolean;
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
 * an `UnguardedToolError` if there is a tool that it cannot guard. A run inside a protected tool is a child
 * of that tool's session.
 */
export function protect<S extends { model: LanguageModel }>(session: Session, settings: S, options: ProtectOptions = {}): S {
  const own = settings as Settings;
  const { approver, checkOutput = true } = options;
  const tools = own.tools ?? {};
  const answers = new Answers(options.answers ?? {}, own.stopWhen);
  const unguarded = new Unguarded(options.unguarded ?? [], tools);
  unguarded.checkSettings((name) => answers.isNamed(name));
  watchSubagents();

  const steps = new Steps(session, own.instructions ?? own.system, options.fixedInstructions ?? false);
  const gate = new Gate({ approver, steps, unguarded, answers: checkOutput ? answers : undefined, mcpTools: mcpToolsIn(tools) });
  const repair = own.repairToolCall ?? own.experimental_repairToolCall;
  const guarded: Settings = {
    model: standInFor(own.model),
    tools: own.tools && guardTools(own.tools, gate),
    ...(repair && { repairToolCall: guardRepair(repair, gate) }),
    async toolApproval(proposed) {
      unguarded.checkHeld(proposed.tools);
      const step = steps.of(proposed.messages);
      await step.enter();
      checkResumption(step.session, proposed.messages);
      return gate.decide(proposed, await ownApproval(own.toolApproval, proposed));
    },
    prepareStep: guardPrepareStep(own.prepareStep, gate, approver),
    stopWhen: unlessWaiting(own.stopWhen ?? stepCountIs(1)),
  };
  return { ...settings, ...guarded };
}
