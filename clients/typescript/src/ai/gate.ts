import type { ModelMessage } from 'ai';
import type { Client } from '../client.js';
import type { Decision } from '../decision.js';
import { feedbackFor } from '../error.js';
import { Outcome } from '../gen/interlock/v1/decision_pb.js';
import { History, type Message } from '../history.js';
import { asExactText } from '../json.js';
import { reportOutcome } from '../outcome.js';
import type { Session } from '../session.js';
import type { Answers } from './answers.js';
import { argumentsOf, messagesOf } from './history.js';
import type { Proposed, Status } from './own-approval.js';
import type { ToolCall } from './parts.js';
import { answersIn, forward, pauseReason } from './pause.js';
import type { Step, Steps } from './step.js';
import type { Unguarded } from './unguarded.js';
import { keptIn, waiting, withoutRepeats } from './waiting.js';

interface Parts {
  approver: Client | undefined;
  steps: Steps;
  unguarded: Unguarded;
  /** Undefined if text is not checked. */
  answers: Answers | undefined;
  /** The names of the tools that come from an MCP server. */
  mcpTools: ReadonlySet<string>;
}

/**
 * Decides the calls of one `protect`. The SDK can pause only in its approval hook, so a call is decided
 * there, and its ALLOW is kept as a ticket for one run with those arguments.
 */
export class Gate {
  readonly steps: Steps;
  readonly unguarded: Unguarded;
  readonly answers: Answers | undefined;
  readonly mcpTools: ReadonlySet<string>;
  readonly #approver: Client | undefined;

  constructor(parts: Parts) {
    this.steps = parts.steps;
    this.unguarded = parts.unguarded;
    this.answers = parts.answers;
    this.mcpTools = parts.mcpTools;
    this.#approver = parts.approver;
  }

  /** The approval hook. The stricter of Interlock's verdict and the application's own stands. */
  async decide({ toolCall, tools, messages }: Proposed, own: Status): Promise<Status> {
    const { toolName, toolCallId } = toolCall;
    const step = this.steps.of(messages);
    step.parent?.decided.add(toolCallId);
    step.proposals.push(toolCall);
    const ask = step.asks.get(toolCallId);
    if (ask && own.type !== 'denied') return { type: 'user-approval', reason: pauseReason(ask) };
    const answer = answersIn(messages).find((a) => a.approve && a.toolCallId === toolCallId);
    // The application runs a tool that has no `execute`, however the turn ended.
    const dropped = step.cutOff && tools?.[toolName]?.execute;
    if (own.type === 'denied' || toolCall.providerExecuted || dropped) return own;
    let json: string, decision: Decision;
    try {
      json = jsonOf(toolCall);
      const childs = keptIn(step.session, toolCall)?.ask;
      if (this.#approver && childs && childs.approvalId === answer?.shown) await forward(step.session, this.#approver, answer, childs.session);
      decision = await this.#evaluate(toolCall, json, messages);
      // Edited arguments, or a resumption that is replayed, open an approval that nobody was shown.
      if (this.#approver && decision.needsApproval && decision.approvalId === answer?.shown) {
        await forward(step.session, this.#approver, answer);
        decision = await this.#evaluate(toolCall, json, messages);
      }
    } catch (error) {
      return { type: 'denied', reason: this.notChecked(toolCall, error) };
    }
    // A resumed call cannot pause again: the SDK would take that as a yes.
    if (decision.needsApproval && !answer) {
      if (!step.pausesParent || own.type === 'user-approval') return { type: 'user-approval', reason: pauseReason(decision) };
      if (step.claimPause(toolCall)) wait(step, toolCall, decision);
    }
    if (!decision.allowed) return { type: 'denied', reason: decision.feedback };
    if (own.type === 'user-approval' && !answer) await giveBack(step.session, decision);
    else step.tickets.push({ toolName, toolCallId, json, decision });
    return own;
  }

  /**
   * The decision for a call that is about to run with the arguments `json`. One with no ticket, such as a
   * second try or a call by another tool, is evaluated now.
   */
  async admit(call: ToolCall, json: string, messages: ModelMessage[]): Promise<Decision> {
    const step = this.steps.of(messages);
    await step.enter();
    const { tickets, session } = step;
    const own = tickets.filter(({ toolName, toolCallId }) => toolName === call.toolName && toolCallId === call.toolCallId);
    const ticket = own.find((candidate) => candidate.json === json) ?? own[0];
    if (ticket) {
      tickets.splice(tickets.indexOf(ticket), 1);
      if (ticket.json === json) return ticket.decision;
      await giveBack(session, ticket.decision);
    }
    return this.#evaluate(call, json, messages);
  }

  /** Logs why a call could not be evaluated, and returns what the model is told. */
  notChecked({ toolName }: ToolCall, error: unknown): string {
    this.steps.session.connection.warn(`a call of ${toolName} could not be checked`, error);
    return feedbackFor(error);
  }

  /** All that the model has read by the end of the step that has these messages, and then `more`. */
  history(messages: ModelMessage[], more: Message[] = []): History {
    const said = withoutRepeats(messages).filter((message) => !this.steps.isCatalog(message));
    return History.messages([...messagesOf(this.steps.of(messages), said, this.mcpTools), ...more]);
  }

  #evaluate({ toolName, toolCallId }: ToolCall, json: string, messages: ModelMessage[]): Promise<Decision> {
    return this.steps.of(messages).session.evaluate({ tool: toolName, id: toolCallId, arguments: json }, { history: this.history(messages) });
  }
}

async function giveBack(session: Session, decision: Decision): Promise<void> {
  await reportOutcome(session, decision, Outcome.NOT_EXECUTED);
}

function wait(step: Step, call: Proposed['toolCall'], { approvalId, reason, feedback }: Decision): void {
  const { agent, id } = step.session;
  step.waiting.push(waiting(step.session, call, { approvalId, reason, feedback, session: { agent, id } }));
}

/** A call's arguments as they stand now. Hooks share the object, and may change it. */
export function jsonOf({ input }: ToolCall): string {
  return asExactText('the arguments', argumentsOf(input));
}
