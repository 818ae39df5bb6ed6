import type { Connection } from './connection.js';
import type { Decision } from './decision.js';
import { Outcome } from './gen/interlock/v1/decision_pb.js';
import { Effect } from './gen/interlock/v1/tool_pb.js';
import { ToolError } from './tool-error.js';

/** What became of an allowed call. `Outcome.NOT_EXECUTED` gives back what it spent. */
export interface CallReport {
  auditId: string;
  outcome: Outcome;
  result?: string;
  latencyMs?: number;
}

/** What a report needs of a session. */
export interface Reporter {
  readonly connection: Connection;
  reportCall(report: CallReport): Promise<unknown>;
}

/** Only a write is given back, so that failing reads still use up the budget. */
export function outcomeOfFailure(decision: Decision, error: unknown): Outcome {
  return error instanceof ToolError && error.notExecuted && decision.effect !== Effect.READ ? Outcome.NOT_EXECUTED : Outcome.ERROR;
}

/**
 * Does not reject, and cannot be cancelled. It gives the cause if the report failed. A model must then
 * not read the result, since its taint is not stored.
 */
export async function reportOutcome(session: Reporter, { auditId }: Decision, outcome: Outcome, result = '', started = performance.now()): Promise<{ error: unknown } | undefined> {
  try {
    await session.reportCall({ auditId, outcome, result, latencyMs: performance.now() - started });
    return undefined;
  } catch (error) {
    session.connection.warn(`the outcome of ${auditId} could not be reported`, error);
    return { error };
  }
}
