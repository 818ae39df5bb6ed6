import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from '@bufbuild/protobuf';
import { awaitAnswer } from './approval.js';
import type { Config } from './config.js';
import { Connection, type RequestOptions } from './connection.js';
import { type Approval, ApprovalService } from './gen/interlock/v1/approval_pb.js';
import { CallerService } from './gen/interlock/v1/caller_pb.js';
import { Session, type SessionOptions } from './session.js';
import { endOfWait } from './timing.js';

/** A person's answer to an approval. */
export interface Resolution {
  /** False rejects the call for the rest of its session. */
  approve: boolean;
  /** The model is shown the note of a rejection. */
  note?: string;
  /** Who is answering. The default is the name of the key. */
  approver?: string;
}

/** A connection to a server. Make one and share it. */
export class Client {
  readonly #connection: Connection;

  /** Checks the settings. It connects on first use. */
  constructor(config: Config = {}) {
    this.#connection = new Connection(config);
  }

  /** Makes no request. */
  session(agent: string, options: SessionOptions = {}): Session {
    return new Session(this.#connection, agent, options);
  }

  /** Those that have a policy and that the key covers. */
  async agents({ signal }: RequestOptions = {}): Promise<string[]> {
    return (await this.#connection.send(CallerService.method.getCaller, {}, { signal })).agents;
  }

  /**
   * Returns the approval once it is no longer pending, or as it stands after `waitMs`. It outlasts a
   * restart of the server. Evaluate an approved call again before you run it.
   */
  async waitForApproval(id: string, waitMs: number, { signal }: RequestOptions = {}): Promise<Approval> {
    return awaitAnswer(this.#connection, id, endOfWait(waitMs), signal);
  }

  /** Needs a key with the `approve` scope, which the agent's own client should not have. It is not retried. */
  async resolveApproval(id: string, { approve, note, approver }: Resolution, options?: RequestOptions): Promise<Approval> {
    if (typeof approve !== 'boolean') throw new TypeError('interlock: approve must be true or false');
    return (await this.call(ApprovalService.method.resolveApproval, { approvalId: id, approve, note, approver }, options)).approval!;
  }

  /** Makes any unary RPC of `@interlock-pdp/client/v1`, with the key and a deadline. It is not retried. */
  call<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    request: MessageInitShape<I>,
    options?: RequestOptions & { timeoutMs?: number },
  ): Promise<MessageShape<O>> {
    return this.#connection.send(method, request, { ...options, attempts: 1 });
  }

  /** Ends the connection. An idle one does not keep the process alive. */
  close(): void {
    this.#connection.close();
  }
}
