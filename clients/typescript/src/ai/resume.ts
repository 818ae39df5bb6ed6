// Each call carries digests of the session that made it, so that a paused one cannot resume with other rights.
// The messages may come from a browser, so they can only be compared with the session, and never supply it.
import { createHash } from 'node:crypto';
import type { ModelMessage } from 'ai';
import { isObject } from '../json.js';
import type { Session } from '../session.js';
import type { CallPart } from './parts.js';
import { answersIn, assistantParts } from './pause.js';

function digestsOf({ who: { agent, sessionId, principal, scopes } }: Session): Record<string, string> {
  const digest = (...values: unknown[]) => createHash('sha256').update(JSON.stringify(values)).digest('base64url').slice(0, 12);
  const asSet = (names: string[] | undefined) => [...new Set(names)].sort();
  return { agent: digest(agent), id: digest(sessionId), principal: digest(principal?.id ?? '', asSet(principal?.roles)), scopes: digest(asSet(scopes)) };
}

export function withSession(session: Session, call: CallPart): CallPart {
  return { ...call, providerMetadata: { ...call.providerMetadata, interlock: { session: digestsOf(session) } } };
}

/** Throws if the messages answer an approval request that another session made. */
export function checkResumption(session: Session, messages: ModelMessage[]): void {
  const answered = new Set(answersIn(messages).map(({ toolCallId }) => toolCallId));
  if (answered.size === 0) return;
  // As in the SDK, an ID that was used twice means the later call.
  const calls = new Map(assistantParts(messages).flatMap((part) => (part.type === 'tool-call' && answered.has(part.toolCallId) ? [[part.toolCallId, part] as const] : [])));
  const now = Object.entries(digestsOf(session));
  for (const { toolName, providerOptions } of calls.values()) {
    const then = providerOptions?.interlock?.session;
    const changed = isObject(then) ? now.filter(([name, digest]) => then[name] !== digest).map(([name]) => name) : [];
    if (changed.length > 0) {
      throw new Error(`interlock: the call of ${toolName} paused in a session that differs from this one in: ${changed.join(', ')}. Resume it with the same agent, id, principal and scopes.`);
    }
  }
}
