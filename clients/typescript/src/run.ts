import type { RequestOptions } from './connection.js';
import type { Call, Decision, EvaluateOptions } from './decision.js';
import { feedbackFor } from './error.js';
import { Outcome } from './gen/interlock/v1/decision_pb.js';
import { Effect } from './gen/interlock/v1/tool_pb.js';
import { asExactText, asText } from './json.js';
import { outcomeOfFailure, type Reporter, reportOutcome } from './outcome.js';
import { checkAttempts, checkTimeout, pause, sleep } from './timing.js';
import { cancelled, explain, ToolError, WITHHELD } from './tool-error.js';

/** A function that `Session.run` may call. */
export interface Tool<Arguments = Record<string, unknown>> {
  name: string;
  /**
   * Is given the arguments that were evaluated, and as `json` their text, in which numbers are exact.
   * It returns text, or a value to write as JSON. Of its errors, only a `ToolError` reaches the model.
   */
  run: (args: Arguments, context: { signal: AbortSignal; json: string }) => unknown;
  /** Bounds one attempt. The default is 30 s. */
  timeoutMs?: number;
  /** Applies only if the policy declares the tool a read. Any other runs once. The default is 3. */
  attempts?: number;
  /**
   * Is evaluated and run with the same arguments if this tool fails. It never follows a denial, and
   * follows a write only after a `ToolError` that is `notExecuted`.
   */
  fallback?: Tool<Arguments>;
}

export type RunOptions = Omit<EvaluateOptions, 'testMode'>;

/** What came of a call. */
export interface Result {
  /** For the model: the tool's result, or JSON that says why there is none. */
  text: string;
  ok: boolean;
  /** The last tool tried. */
  tool: string;
  /** Its decision, if it could be evaluated. */
  decision?: Decision;
  /** The cause of a failure other than a verdict, for your log. */
  error?: unknown;
}

/** What the wrapper needs of a session. */
interface Checker extends Reporter {
  evaluate(call: Call, options: EvaluateOptions): Promise<Decision>;
  checkResult(decision: Decision, result: string, options: RequestOptions): Promise<string>;
}

/** The most that is waited at a tool's request. A longer wait is the model's to decide. */
const LONGEST_RETRY_AFTER_MS = 5000;

export async function run<A>(session: Checker, tool: Tool<A>, call: Omit<Call, 'tool'>, options: EvaluateOptions): Promise<Result> {
  const { name, timeoutMs = 30_000, attempts = 3 } = tool;
  const { signal } = options;
  let json: string, decision: Decision;
  try {
    if (options.testMode) throw new TypeError('interlock: a verdict in test mode does not permit a run');
    checkTimeout(timeoutMs);
    checkAttempts(attempts);
    json = asExactText('the arguments', call.arguments);
    decision = await session.evaluate({ tool: name, arguments: json, id: call.id }, options);
  } catch (error) {
    return { text: feedbackFor(error), ok: false, tool: name, error };
  }
  if (!decision.allowed) return { text: decision.feedback, ok: false, tool: name, decision };

  const started = performance.now();
  const isRead = decision.effect === Effect.READ;
  const once = () => attempt(tool, json.trim() ? json : '{}', timeoutMs, signal);
  let result: Result;
  try {
    result = { text: await retry(once, isRead ? attempts : 1, signal), ok: true, tool: name, decision };
  } catch (error) {
    result = { text: JSON.stringify(explain(error, isRead)), ok: false, tool: name, decision, error };
  }
  const outcome = result.ok ? Outcome.OK : outcomeOfFailure(decision, result.error);
  const unreported = await reportOutcome(session, decision, outcome, result.text, started);

  const harmless = !result.ok && (isRead || outcome === Outcome.NOT_EXECUTED);
  if (harmless && tool.fallback && !signal?.aborted) return run(session, tool.fallback, { id: call.id, arguments: json }, options);
  // A failure in the wrapper's own words holds no outside text.
  if (unreported && (result.ok || result.error instanceof ToolError)) return { ...result, text: WITHHELD, ok: false, error: unreported.error };
  try {
    return { ...result, text: await session.checkResult(decision, result.text, { signal }) };
  } catch (error) {
    return { ...result, text: WITHHELD, ok: false, error };
  }
}

async function retry(once: () => Promise<string>, attempts: number, signal?: AbortSignal): Promise<string> {
  for (let n = 1; ; n++) {
    try {
      return await once();
    } catch (error) {
      const { retryable, retryAfterMs } = explain(error, true);
      if (n >= attempts || !retryable || retryAfterMs > LONGEST_RETRY_AFTER_MS || !(await sleep(Math.max(retryAfterMs, pause(n)), signal))) throw error;
    }
  }
}

/** Ends at its time-out, even if the tool ignores its signal. */
async function attempt<A>(tool: Tool<A>, json: string, timeoutMs: number, outer?: AbortSignal): Promise<string> {
  if (outer?.aborted) throw cancelled();
  const controller = new AbortController();
  const { signal } = controller;
  const stopped = new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason as Error)));
  const cancel = () => controller.abort(outer?.reason);
  const timer = setTimeout(() => controller.abort(new DOMException(`${tool.name} did not answer in ${timeoutMs} ms`, 'TimeoutError')), timeoutMs);
  outer?.addEventListener('abort', cancel);
  try {
    const running = new Promise((resolve) => resolve(tool.run(JSON.parse(json) as A, { signal, json })));
    return asText('the result', await Promise.race([stopped, running]));
  } finally {
    clearTimeout(timer);
    outer?.removeEventListener('abort', cancel);
  }
}
