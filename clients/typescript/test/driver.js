// The driver of ../../conformance.
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { create, fromBinary, fromJson, toBinary } from '@bufbuild/protobuf';
import { Client as Channel, credentials, Metadata } from '@grpc/grpc-js';
import { context, trace, TraceFlags } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';
import { ApprovalStatus, Client, EndState, feedbackFor, History, InterlockError, Outcome, ToolError, ToolFormat, Verdict } from '@interlock-pdp/client';
import { EvaluateRequestSchema, EvaluateResponseSchema, MessageSchema } from '@interlock-pdp/client/v1';
import { isLoopback } from '../dist/transport.js';

context.setGlobalContextManager(new AsyncLocalStorageContextManager());

const ms = (seconds) => seconds && seconds * 1000;
const valueOf = (values, word) => values[word?.toUpperCase()];
const wordOf = (values, value) => values[value].toLowerCase();
const formats = { openai_chat: History.openaiChat, openai_responses: History.openaiResponses, anthropic: History.anthropic, gemini: History.gemini };

function optionsOf({ history: h, ...r }) {
  const history = h && (h.format ? formats[h.format](h.items) : History.messages(h.messages.map((m) => fromJson(MessageSchema, m))));
  return { history, tokensUsed: r.tokens_used, waitMs: ms(r.wait_seconds), requestId: r.request_id, testMode: r.test_mode };
}

const decided = (decisions) => ({
  decisions: decisions.map((d) => ({
    allowed: d.allowed, needs_approval: d.needsApproval, reason: d.reason, feedback: d.feedback,
    audit_id: d.auditId, approval_id: d.approvalId, constraints: d.findings.map((f) => f.constraintId),
  })),
});

function scripted(tool, runs) {
  const steps = [...tool.steps];
  const run = (args) => {
    runs.push(tool.name);
    const { fail, ...step } = steps.length > 1 ? steps.shift() : steps[0];
    if (fail) throw new ToolError(fail.code, fail.message, { retryable: fail.retryable, retryAfterMs: ms(fail.retry_after_seconds), notExecuted: fail.not_executed });
    if (step.crash) throw new Error(step.crash);
    if (step.hang) return setTimeout(60_000, null, { ref: false });
    return step.echo ? args : step.return;
  };
  return { name: tool.name, run, timeoutMs: ms(tool.timeout_seconds), attempts: tool.attempts, fallback: tool.fallback && scripted(tool.fallback, runs) };
}

function bareEvaluate(channel, fields) {
  const [request, key] = [create(EvaluateRequestSchema, fields), new Metadata()];
  key.set('authorization', `Bearer ${process.env.INTERLOCK_KEY.trim()}`);
  const write = (message) => Buffer.from(toBinary(EvaluateRequestSchema, message));
  const read = (bytes) => fromBinary(EvaluateResponseSchema, bytes);
  return promisify((done) => channel.makeUnaryRequest('/interlock.v1.DecisionService/Evaluate', write, read, request, key, done));
}

const within = (span) => (span ? trace.setSpanContext(context.active(), { traceId: span.trace_id, spanId: span.span_id, traceFlags: TraceFlags.SAMPLED }) : context.active());

const operations = {
  evaluate: async (r, session) => decided([await session.evaluate(r.call, optionsOf(r))]),
  batch: async (r, session) => decided(await session.evaluateBatch(r.calls, optionsOf(r))),
  permitted: async (r, session) => ({ names: await session.permitted(r.names) }),
  report_call: (r, session) => session.reportCall({ auditId: r.audit_id, outcome: valueOf(Outcome, r.outcome), result: r.text }),
  report_model: ({ usage: u }, session) => session.reportModel({ id: u.id, model: u.model, inputTokens: u.input_tokens, outputTokens: u.output_tokens }),
  end: (r, session) => session.end(valueOf(EndState, r.state)),
  loopback: (r) => ({ names: r.names.filter(isLoopback) }),
  async tools(r, session) {
    const { tools, declarations } = await session.tools({ format: valueOf(ToolFormat, r.format) });
    return { names: tools.map((tool) => tool.name), text: declarations };
  },
  async check_output(r, session) {
    const { verdict, text } = await session.checkOutput(r.text ?? '', optionsOf(r));
    return { verdict: wordOf(Verdict, verdict), text };
  },
  async wait(r, _, client) {
    const { status, note } = await client.waitForApproval(r.approval_id, ms(r.wait_seconds ?? 0));
    return { status: wordOf(ApprovalStatus, status), text: note };
  },
  async resolve(r, _, client) {
    const { status } = await client.resolveApproval(r.approval_id, { approve: r.approve ?? false, note: r.text });
    return { status: wordOf(ApprovalStatus, status) };
  },
  async run(r, session) {
    const runs = [];
    const { ok, text } = await session.run(scripted(r.tool, runs), r.call, optionsOf(r));
    return { ok, text, runs };
  },
  async bench({ call, count }, session) {
    const channel = new Channel(process.env.INTERLOCK_SERVER, credentials.createInsecure());
    const bare = { proposal: { tool: call.tool, arguments: JSON.stringify(call.arguments) }, history: { agent: session.agent, sessionId: session.id } };
    const ways = [() => session.evaluate(call), bareEvaluate(channel, bare)];
    const times = [[], []];
    for (let n = 0; n < 4 * count; n++) {
      const start = performance.now();
      await ways[n % 2]();
      times[n % 2].push((performance.now() - start) * 1000);
    }
    channel.close();
    const [client_micros, stub_micros] = times.map((all) => all.slice(count).sort((a, b) => a - b)[count >> 1]);
    return { client_micros, stub_micros };
  },
};

async function answer({ client: c, session: s, ...r }) {
  let client;
  try {
    client = new Client({
      server: c.server, key: c.key, serverCa: c.server_ca, clientCert: c.client_cert, clientKey: c.client_key,
      timeoutMs: ms(c.timeout_seconds), attempts: c.attempts, logger: { warn() {} },
    });
    const session = () => client.session(s.agent, { ...s, taskId: s.task_id });
    for (const history of r.earlier ?? []) await session().evaluate(r.call, optionsOf({ history }));
    return (await context.with(within(r.span), () => operations[r.op](r, session(), client))) ?? {};
  } catch (error) {
    const { code, reason } = error instanceof InterlockError ? error : {};
    return { error: { code, reason, message: error.message, feedback: feedbackFor(error) } };
  } finally {
    client?.close();
  }
}

for await (const line of createInterface({ input: process.stdin })) console.log(JSON.stringify(await answer(JSON.parse(line))));
