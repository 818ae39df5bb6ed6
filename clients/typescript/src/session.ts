import { randomUUID } from 'node:crypto';
import type { JsonObject, MessageInitShape } from '@bufbuild/protobuf';
import { durationFromMs } from '@bufbuild/protobuf/wkt';
import { status } from '@grpc/grpc-js';
import { awaitAnswer } from './approval.js';
import type { Connection, RequestOptions } from './connection.js';
import { type Fields, plan, whole } from './continuation.js';
import { type Call, type Decision, decisionOf, type EvaluateOptions, proposalOf } from './decision.js';
import { InterlockError } from './error.js';
import { ApprovalStatus } from './gen/interlock/v1/approval_pb.js';
import { type CheckOutputResponse, DecisionService, type EndState, type ReportRequestSchema, type ResolveToolsResponse } from './gen/interlock/v1/decision_pb.js';
import type { SessionHistorySchema } from './gen/interlock/v1/history_pb.js';
import type { ToolFormat } from './gen/interlock/v1/tool_pb.js';
import { History } from './history.js';
import { asExactText } from './json.js';
import type { CallReport } from './outcome.js';
import { type Result, run, type RunOptions, type Tool } from './run.js';
import { endOfWait } from './timing.js';

/** The person or system that an agent acts for, as you have authenticated it. */
export interface Principal {
  id?: string;
  roles?: string[];
  attributes?: Record<string, unknown>;
  /** Theirs from the identity provider. The server then takes the rest from its claims. */
  token?: string;
}

export interface SessionOptions {
  /** Names the conversation, so that another process can go on with it. The default is a new one. */
  id?: string;
  principal?: Principal;
  /** Selects the budget. */
  route?: string;
  /** Each narrows the tools. */
  scopes?: string[];
  attributes?: Record<string, unknown>;
  /** Sessions with the same one share what they have read, whatever their agents. */
  taskId?: string;
  /** The session that started this one, or its name. Both are then in one task, and this one spends the parent's budget too. */
  parent?: { agent: string; id: string };
}

/** One request to a model. */
export interface Usage {
  /** Makes a report that is made twice count once. The default is a new one. */
  id?: string;
  /** The model that answered. */
  model?: string;
  /** Who served it, such as `openai`, for traces. By default it is told from the model's name. */
  provider?: string;
  /** The model that was asked for. The default is `model`. */
  requestModel?: string;
  inputTokens?: number;
  outputTokens?: number;
  latencyMs?: number;
}

/** Bounds the result in a report, in bytes. A result that is cut counts as outside text. */
const MAX_REPORTED = 1 << 20;

const rpc = DecisionService.method;

/** One conversation of one agent. The server holds its budgets and approvals. */
export class Session {
  readonly id: string;
  readonly agent: string;
  /** @internal */
  readonly connection: Connection;
  /** @internal */
  readonly who;

  /** @internal */
  constructor(connection: Connection, agent: string, { id, principal, route, scopes, attributes, taskId, parent }: SessionOptions) {
    this.connection = connection;
    this.agent = agent;
    this.id = id || randomUUID();
    // The copy is JSON all through, and out of reach of later changes to the options.
    const who = { agent, sessionId: this.id, principal, route, scopes, attributes, taskId, parent: parent && { agent: parent.agent, sessionId: parent.id } };
    this.who = JSON.parse(asExactText("the session's options", who)) as typeof who & { attributes?: JsonObject; principal?: { attributes?: JsonObject } };
    if ([scopes, principal?.roles].some((list) => list != null && !Array.isArray(list))) throw new TypeError('interlock: scopes and roles must be arrays');
    if (typeof (principal ?? {}) !== 'object') throw new TypeError('interlock: the principal must be an object, such as {id: "u-9"}');
  }

  /** Decides one call. Run the tool only if the decision is `allowed`. After an error, give the model its `feedbackFor`. */
  async evaluate(call: Call, options: EvaluateOptions = {}): Promise<Decision> {
    const { signal, waitMs = 0 } = options;
    const { history, ...context } = this.#context(options);
    const request = { proposal: proposalOf(call), ...context };
    for (const until = endOfWait(waitMs); ; ) {
      const decision = decisionOf(await this.#send(history, (part) => this.connection.send(rpc.evaluate, { ...request, history: part }, { signal })), call.tool);
      if (!decision.needsApproval || !decision.approvalId || performance.now() >= until) return decision;
      const { status } = await awaitAnswer(this.connection, decision.approvalId, until, signal);
      if (status === ApprovalStatus.PENDING || status === ApprovalStatus.EXPIRED) return decision;
    }
  }

  /** Decides the parallel calls of one model turn, in order. It does not wait for approvals. */
  async evaluateBatch(calls: readonly Call[], options: Omit<EvaluateOptions, 'waitMs'> = {}): Promise<Decision[]> {
    const proposals = calls.map(proposalOf);
    const { history, ...context } = this.#context(options);
    const { signal } = options;
    const { decisions } = await this.#send(history, (part) => this.connection.send(rpc.evaluateBatch, { proposals, ...context, history: part }, { signal }));
    checkCount('calls', decisions, proposals);
    return decisions.map((reply, i) => decisionOf(reply, proposals[i]!.tool));
  }

  /** Evaluates a call of the tool, runs it if it is allowed, and reports the outcome. It does not reject. */
  run<Arguments>(tool: Tool<Arguments>, call: Omit<Call, 'tool'> = {}, options: RunOptions = {}): Promise<Result> {
    return run(this, tool, call, options);
  }

  /** The tools that the session may call. With a format, `declarations` is the value of `tools` in that vendor's request. */
  tools({ format, signal }: RequestOptions & { format?: ToolFormat } = {}): Promise<ResolveToolsResponse> {
    return this.connection.send(rpc.resolveTools, { history: this.who, format }, { signal });
  }

  /** Those of the names that the session may call. */
  async permitted(names: readonly string[], { signal }: RequestOptions = {}): Promise<string[]> {
    const { matches } = await this.connection.send(rpc.resolveTools, { history: this.who, hostTools: names.map((name) => ({ name })) }, { signal });
    checkCount('tools', matches, names);
    return names.filter((_, i) => matches[i]!.permitted);
  }

  /** Whether text may be shown before `checkOutput`, since no guard can remove or deny. After an error, hold it. */
  async mayStream({ signal }: RequestOptions = {}): Promise<boolean> {
    return (await this.tools({ signal })).mayStream;
  }

  /** Runs the policy's output guards on an answer. Show the reply's `text` in its place, and after an error show neither. */
  async checkOutput(answer: string, { history, signal }: RequestOptions & { history?: History } = {}): Promise<CheckOutputResponse> {
    return this.#send(History.fields(history), (part) => this.connection.send(rpc.checkOutput, { history: part, text: answer }, { signal }));
  }

  /**
   * For the answer of a session with a parent, if it goes to an agent and not to a person. It runs no guard. The task
   * then knows all that the session has read, so the same text as a tool's result neither taints nor vouches.
   */
  async handBack(answer: string, { history, signal }: RequestOptions & { history?: History } = {}): Promise<void> {
    await this.#send(History.fields(history), (part) => this.connection.send(rpc.checkOutput, { history: part, text: answer, toAgent: true }, { signal }));
  }

  /** A tool's result as the model may read it. It makes a request only if the policy redacts this tool's results. */
  async checkResult(decision: Decision, result: string, { signal }: RequestOptions = {}): Promise<string> {
    if (!decision.checkResult) return result;
    return (await this.#send({}, (part) => this.connection.send(rpc.checkOutput, { history: part, text: result, tool: decision.tool }, { signal }))).text;
  }

  async reportCall({ auditId, outcome, result = '', latencyMs = 0 }: CallReport, options?: RequestOptions): Promise<void> {
    result = Buffer.from(result.slice(0, MAX_REPORTED)).toString('utf8', 0, MAX_REPORTED);
    await this.#report({ case: 'call', value: { auditId, outcome, result, latency: durationFromMs(Math.round(latencyMs)) } }, options);
  }

  /** Counts a model's tokens towards the session's budget. */
  async reportModel({ id, model, provider, requestModel, inputTokens = 0, outputTokens = 0, latencyMs = 0 }: Usage, options?: RequestOptions): Promise<void> {
    const tokens = { inputTokens: BigInt(inputTokens), outputTokens: BigInt(outputTokens) };
    const value = { id: id || randomUUID(), model, provider, requestModel, ...tokens, latency: durationFromMs(Math.round(latencyMs)) };
    await this.#report({ case: 'model', value }, options);
  }

  /** Ends the session. Its later calls are denied. */
  async end(state: EndState, options?: RequestOptions): Promise<void> {
    await this.#report({ case: 'end', value: { state } }, options);
  }

  #report(report: MessageInitShape<typeof ReportRequestSchema>['report'], { signal }: RequestOptions = {}): Promise<unknown> {
    return this.connection.send(rpc.report, { agent: this.agent, sessionId: this.id, report }, { signal });
  }

  #context({ history, tokensUsed = 0, requestId, testMode }: EvaluateOptions) {
    return { history: { ...History.fields(history), tokensUsed: BigInt(tokensUsed) }, requestId: requestId || randomUUID(), testMode };
  }

  /** Makes a request with only what is new in its history, and again with all if the server needs that. */
  async #send<Reply extends { historyId: string }>(
    history: Fields & { tokensUsed?: bigint },
    request: (part: MessageInitShape<typeof SessionHistorySchema>) => Promise<Reply>,
  ): Promise<Reply> {
    const send = (part: Fields) => request({ ...this.who, tokensUsed: history.tokensUsed, ...part });
    const sendWhole = () => send(whole(history, Boolean(this.who.taskId || this.who.parent)));
    const { short, next } = plan(history, this.connection.sent.get(this.agent, this.id));
    let reply: Reply;
    try {
      reply = await (short ? send(short) : sendWhole());
    } catch (error) {
      if (!short || !(error instanceof InterlockError) || error.reason !== 'HISTORY_UNKNOWN') throw error;
      reply = await sendWhole();
    }
    if (next && reply.historyId) this.connection.sent.put(this.agent, this.id, { ...next, id: reply.historyId });
    return reply;
  }
}

function checkCount(what: string, answered: readonly unknown[], asked: readonly unknown[]): void {
  if (answered.length !== asked.length) throw new InterlockError(`the server answered for ${answered.length} ${what} of ${asked.length}`, status.INTERNAL);
}
