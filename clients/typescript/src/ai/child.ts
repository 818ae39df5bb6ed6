import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Connection } from '../connection.js';
import { CallerService } from '../gen/interlock/v1/caller_pb.js';
import { History } from '../history.js';
import { parsed } from '../json.js';
import { Session } from '../session.js';
import type { Parent } from './parent.js';
import { textOf, type Turn } from './parts.js';

const FRESH_MS = 60_000;

const agentLists = new WeakMap<Connection, { agents: string[]; time: number }>();

/** A session whose output guards check a text, and the history that they see. */
export interface Audience {
  session: Session;
  history: History;
}

/** The session of a sub-agent, and what it has said. */
export class Child {
  /** All that its model had read by its latest turn. */
  history = History.messages([]);
  #answer = '';
  readonly #said = new Set<string>();

  private constructor(
    readonly session: Session,
    /** The application has named the parent itself, and so resumes the sub-agent itself too. */
    readonly isManual: boolean,
    /** The session that `protect` was given, if that is an ancestor's. */
    readonly app: Audience | undefined,
  ) {}

  /** Takes the session that `protect` was given. If it rejects, the sub-agent must not run. */
  static async join(parent: Parent, given: Session): Promise<Child> {
    const { step, call } = parent;
    let child: Child;
    if (isSame(given, step.given)) {
      const agent = (await agentsOf(given.connection)).includes(call.toolName) ? call.toolName : step.session.agent;
      child = new Child(sessionUnder(parent, agent, given), false, step.child?.app ?? { session: step.session, history: parent.history() });
    } else {
      child = given.who.parent ? new Child(given, true, undefined) : new Child(sessionUnder(parent, given.agent, given), false, undefined);
    }
    // A report of tokens names no parent, so the session must be in the task by then.
    await child.session.tools();
    return child;
  }

  get hasOwnPolicy(): boolean {
    return this.session.agent !== this.session.who.parent?.agent;
  }

  /** Notes a turn as the guards have left it. */
  note({ content, structuredOutputText }: Turn, history: History): void {
    this.history = history;
    this.#answer = textOf(content);
    const inputs = content.flatMap((part) => (part.type === 'tool-call' ? [part.input] : []));
    for (const text of [this.#answer, structuredOutputText ?? '', ...inputs]) this.#said.add(text.trim());
  }

  /** Whether the model wrote this text, or this value as JSON. */
  said(value: unknown): boolean {
    if (typeof value === 'string') return this.#said.has(value.trim());
    return value !== undefined && [...this.#said].some((text) => isDeepStrictEqual(parsed(text), value));
  }

  /** Commits all that it has read. `answer` must be its own words, since as a result that text then taints nothing. */
  handBack(answer = this.#answer): Promise<void> {
    return this.session.handBack(answer, { history: this.history });
  }
}

export function isSame(a: Pick<Session, 'agent' | 'id'>, b: Pick<Session, 'agent' | 'id'>): boolean {
  return a.agent === b.agent && a.id === b.id;
}

/** Its ID is the same in any process. The server refuses a principal that is not the parent's. */
function sessionUnder({ step: { session: parent }, key }: Parent, agent: string, { connection, who }: Session): Session {
  const id = createHash('sha256').update(JSON.stringify([parent.agent, parent.id, key])).digest('hex').slice(0, 32);
  const scopes = [...new Set([...(parent.who.scopes ?? []), ...(who.scopes ?? [])])];
  const attributes = { ...parent.who.attributes, ...who.attributes };
  return new Session(connection, agent, { id, parent, taskId: who.taskId, principal: who.principal, route: who.route || parent.who.route, scopes, attributes });
}

async function agentsOf(connection: Connection): Promise<string[]> {
  const last = agentLists.get(connection);
  if (last && performance.now() - last.time < FRESH_MS) return last.agents;
  const { agents } = await connection.send(CallerService.method.getCaller, {});
  agentLists.set(connection, { agents, time: performance.now() });
  return agents;
}
