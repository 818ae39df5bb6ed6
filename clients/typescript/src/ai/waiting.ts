// The SDK can pause a call only before it runs, and no sub-agent at all. So a sub-agent that must wait is stopped, and
// the call that started it is proposed again, with the sub-agent's conversation sealed in it. That call then pauses.
import { randomUUID } from 'node:crypto';
import type { ModelMessage, StepResult, ToolSet } from 'ai';
import { asText } from '../json.js';
import type { Session } from '../session.js';
import type { Condition } from './answers.js';
import { isSame } from './child.js';
import type { CallPart, Metadata, ToolCall } from './parts.js';
import { open, seal } from './seal.js';

/** A call as the approval hook gets it. A resumed one has the fields of its message. */
export type Proposal = ToolCall & { providerMetadata?: Metadata; providerOptions?: Metadata };

/** An approval, and the session that needs it. */
export interface Ask {
  approvalId: string;
  reason: string;
  feedback: string;
  session: { agent: string; id: string };
}

/** A call that is to be proposed again. */
export interface Waiting {
  call: CallPart;
  ask: Ask;
}

/** A sub-agent's conversation, and the calls with which it goes on. A person is asked about the first. */
export interface Stopped {
  messages: ModelMessage[];
  calls: CallPart[];
  ask: Ask;
}

/** A stopped sub-agent, bound to the call that started it. */
export interface Kept extends Stopped {
  key: string;
  owner: { agent: string; id: string };
  tool: string;
  json: string;
}

/** The metadata of each call that waits, which is the same object in the SDK's record of its step. */
const waits = new WeakSet<object>();

export function waiting(session: Session, proposal: Proposal, ask: Ask, kept?: Kept): Waiting {
  const { toolName, toolCallId, input, providerMetadata, providerOptions } = proposal;
  if (providerMetadata) waits.add(providerMetadata);
  const metadata = providerMetadata ?? providerOptions;
  const interlock = { session: metadata?.interlock?.session, ...(kept && { kept: seal(session.connection, kept) }) };
  return { ask, call: { type: 'tool-call', toolName, toolCallId, input: JSON.stringify(input), providerMetadata: { ...metadata, interlock } } };
}

/** What a resumed call keeps, if anything. It throws unless this session sealed that for this call. */
export function keptIn(session: Session, { toolName, input, providerMetadata, providerOptions }: Proposal): Kept | undefined {
  const sealed = (providerMetadata ?? providerOptions)?.interlock?.kept;
  if (typeof sealed !== 'string') return undefined;
  const kept = open(session.connection, sealed) as Kept;
  if (!isSame(kept.owner, session) || kept.tool !== toolName || kept.json !== asText('the input', input)) throw new Error('interlock: the paused sub-agent belongs to another call');
  return kept;
}

/** A run takes one more step if a call waits, whatever its own conditions say. */
export function unlessWaiting(stopWhen: Condition | Condition[]): Condition[] {
  const goesOn = (step?: StepResult<ToolSet>) => step?.toolCalls.some(({ providerMetadata }) => providerMetadata && waits.has(providerMetadata));
  return [stopWhen].flat().map((condition) => (run) => !goesOn(run.steps.at(-1)) && condition(run));
}

export function stopped(messages: ModelMessage[], all: Waiting[]): Stopped {
  const calls = all.map(({ call }) => call);
  return { messages: calls.reduce((left, { toolCallId }) => withoutCall(left, toolCallId), messages), calls, ask: all[0]!.ask };
}

/** The application's messages keep the first call, so the second needs an ID of its own. */
export function repeated({ call, ask }: Waiting): Waiting {
  const interlock = { ...call.providerMetadata?.interlock, repeats: call.toolCallId };
  return { ask, call: { ...call, toolCallId: `call_${randomUUID().replaceAll('-', '')}`, providerMetadata: { ...call.providerMetadata, interlock } } };
}

/** Models and rules see a call that was proposed again only once. */
export function withoutRepeats(messages: ModelMessage[]): ModelMessage[] {
  let left: ModelMessage[] = [];
  for (const message of messages) {
    if (message.role !== 'assistant' || typeof message.content === 'string' || !message.content.some(firstOf)) {
      left.push(message);
      continue;
    }
    for (const first of message.content.flatMap((part) => firstOf(part) ?? [])) left = withoutCall(left, first);
    left.push({ ...message, content: message.content.map((part) => (part.type === 'tool-call' ? { ...part, providerOptions: { ...part.providerOptions, interlock: {} } } : part)) });
  }
  return left;
}

type Part = Exclude<ModelMessage['content'], string>[number];

function firstOf(part: Part): string | undefined {
  const first = part.type === 'tool-call' ? part.providerOptions?.interlock?.repeats : undefined;
  return typeof first === 'string' ? first : undefined;
}

/** Takes out the latest call with an ID, and its approval and result. */
function withoutCall(messages: ModelMessage[], id: string): ModelMessage[] {
  const partsOf = ({ content }: ModelMessage): Part[] => (typeof content === 'string' ? [] : content);
  const start = messages.findLastIndex((message) => partsOf(message).some((part) => part.type === 'tool-call' && part.toolCallId === id));
  if (start < 0) return messages;
  const approvals = partsOf(messages[start]!).flatMap((part) => (part.type === 'tool-approval-request' && part.toolCallId === id ? [part.approvalId] : []));
  const isOfCall = (part: Part) => ('toolCallId' in part ? part.toolCallId === id : part.type === 'tool-approval-response' && approvals.includes(part.approvalId));
  return messages.flatMap((message, index) => {
    if (index < start || !partsOf(message).some(isOfCall)) return [message];
    const content = partsOf(message).filter((part) => !isOfCall(part));
    return content.length > 0 ? [{ ...message, content } as ModelMessage] : [];
  });
}
