import type { AssistantContent, ModelMessage } from 'ai';
import type { Client } from '../client.js';
import { ApprovalStatus } from '../gen/interlock/v1/approval_pb.js';
import type { Session } from '../session.js';
import { type Ask, keptIn } from './waiting.js';

/** An approval request has room for a reason alone. Kept there, the ID reaches any process that resumes. */
export function pauseReason(ask: Pick<Ask, 'reason' | 'approvalId'>): string {
  return `${ask.reason} (Interlock approval ${ask.approvalId})`;
}

/** The ID of Interlock's approval behind one of the SDK's approval requests, if there is one. */
export function approvalId(request: { reason?: string }): string | undefined {
  return request.reason?.match(/\(Interlock approval (\S+)\)$/)?.[1];
}

export interface Answer {
  toolCallId: string;
  /** The approval that the person was shown. It comes from the messages, which a browser may have written. */
  shown?: string;
  approve: boolean;
  note?: string;
}

/** The answers that a run resumes with: those of the last message whose calls have yet to get a result. */
export function answersIn(messages: ModelMessage[]): Answer[] {
  const last = messages.at(-1);
  if (last?.role !== 'tool') return [];
  if (!last.content.some((part) => part.type === 'tool-approval-response')) return [];
  const requests = assistantParts(messages).filter((part) => part.type === 'tool-approval-request');
  const results = last.content.filter((part) => part.type === 'tool-result');
  return last.content.flatMap((response) => {
    if (response.type !== 'tool-approval-response') return [];
    const request = requests.findLast((part) => part.approvalId === response.approvalId);
    if (!request || (response.approved && results.some((part) => part.toolCallId === request.toolCallId))) return [];
    return { toolCallId: request.toolCallId, shown: approvalId(request), approve: response.approved, note: response.reason };
  });
}

export function assistantParts(messages: ModelMessage[]): Exclude<AssistantContent, string> {
  return messages.flatMap((message) => (message.role === 'assistant' && typeof message.content !== 'string' ? message.content : []));
}

/** Passes an answer on, if its approval is of the session `asker` and still open. A failure leaves the call blocked. */
export async function forward(session: Session, approver: Client, { shown, approve, note }: Answer, asker: Ask['session'] = session): Promise<void> {
  if (!shown) return;
  try {
    const { status, decision, quorums } = await approver.waitForApproval(shown, 0);
    if (status !== ApprovalStatus.PENDING || quorums.length > 0) return; // Named approvers answer for themselves.
    // A key that may not see the decision may not answer either, and is told so by the server.
    const who = decision?.history;
    if (who && (who.agent !== asker.agent || who.sessionId !== asker.id)) throw new Error('it belongs to another session');
    await approver.resolveApproval(shown, { approve, note });
  } catch (error) {
    session.connection.warn(`the answer to approval ${shown} could not be forwarded`, error);
  }
}

/** The SDK calls no approval hook for a call that the person refused. */
export async function forwardRejections(session: Session, approver: Client, messages: ModelMessage[]): Promise<void> {
  for (const answer of answersIn(messages).filter(({ approve }) => !approve)) {
    const call = assistantParts(messages).findLast((part) => part.type === 'tool-call' && part.toolCallId === answer.toolCallId);
    await forward(session, approver, answer, call?.type === 'tool-call' ? keptIn(session, call)?.ask.session : undefined);
  }
}
