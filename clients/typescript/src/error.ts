import { fromBinary } from '@bufbuild/protobuf';
import { type ServiceError, status } from '@grpc/grpc-js';
import { ErrorInfoSchema, StatusSchema } from './gen/status_pb.js';
import { withAdvice } from './transport.js';

/** A request that got no answer. The tool must not run. */
export class InterlockError extends Error {
  override readonly name = 'InterlockError';

  constructor(
    message: string,
    /** gRPC's status code. */
    readonly code: status,
    /** The server's stable name for the cause, such as KEY_INVALID, if it gave one. */
    readonly reason = '',
    options?: ErrorOptions,
  ) {
    super(`interlock: ${message}`, options);
  }

  /** Whether the same request may succeed later. */
  get retryable(): boolean {
    return isTransient(this.code);
  }
}

/** An adapter cannot stop some of a run's tools, so the run does not go on. */
export class UnguardedToolError extends Error {
  override readonly name = 'UnguardedToolError';
  /** Their names. */
  readonly tools: string[];

  /** Takes why each tool cannot be guarded, by its name. */
  constructor(reasons: Record<string, string>) {
    const tools = Object.keys(reasons).sort();
    const listed = tools.map((name) => `${JSON.stringify(name)}: ${reasons[name]}`).join('; ');
    super(`interlock: cannot guard ${listed}. To let these run all the same, give protect the option unguarded: ${JSON.stringify(tools)}.`);
    this.tools = tools;
  }
}

/**
 * The result to give a model whose call could not be checked because of `error`. It does not show
 * the cause, and does not taint the session.
 */
export function feedbackFor(error: unknown): string {
  return JSON.stringify({ blocked_by: 'interlock', error: 'not_checked', message: 'The call did not run, because it could not be checked.', retryable: isRetryable(error) });
}

export function isRetryable(error: unknown): boolean {
  return error instanceof InterlockError && error.retryable;
}

function isTransient(code: status): boolean {
  return code === status.UNAVAILABLE || code === status.DEADLINE_EXCEEDED;
}

export function fromStatus(cause: ServiceError, server: string, late: boolean): InterlockError {
  // A server cancels a request at its deadline, and that can arrive before the client's own timer fires.
  const { code, details } = late && cause.code === status.CANCELLED ? { code: status.DEADLINE_EXCEEDED, details: 'Deadline exceeded' } : cause;
  const reason = reasonOf(cause);
  const message = isTransient(code) && !reason ? `no answer from ${server}: ${withAdvice(details)}` : details;
  return new InterlockError(message, code, reason, { cause });
}

function reasonOf({ metadata }: ServiceError): string {
  const [bytes] = metadata.get('grpc-status-details-bin') as Buffer[];
  const info = bytes && fromBinary(StatusSchema, bytes).details.find((detail) => detail.typeUrl.endsWith('/google.rpc.ErrorInfo'));
  return info ? fromBinary(ErrorInfoSchema, info.value).reason : '';
}
