// A failure is never ok, rules see a result's fields, and a result that was not reported is withheld.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { createMCPClient } from '@ai-sdk/mcp';
import { History, Role } from '@interlock-pdp/client';
import { protect } from '@interlock-pdp/client/ai';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { convertToModelMessages, readUIMessageStream, streamText } from 'ai';
import { z } from 'zod';
import { call, converse, errorOf, hosts, noting, scripted, toolOf } from './agent.js';
import { seeded } from './random.js';
import { client, fragile, outcomes } from './server.js';

const blocks = (...texts) => ({ content: texts.map((text) => ({ type: 'text', text })) });
const ORDER = '{"status": "paid", "total": 40}';

/** The tools that the SDK's own client makes of a server with one tool, which gives this result. */
async function mcpTools(t, name, result, outputSchema) {
  const server = new Server({ name: 'shop', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [{ name, inputSchema: { type: 'object' } }] }));
  server.setRequestHandler(CallToolRequestSchema, () => result);
  const [near, far] = InMemoryTransport.createLinkedPair();
  await server.connect(far);
  const mcp = await createMCPClient({ transport: near });
  t.after(() => mcp.close());
  return mcp.tools(outputSchema && { schemas: { [name]: { inputSchema: z.object({}), outputSchema } } });
}

for (const [name, host] of Object.entries(hosts)) {
  describe(name, () => {
    /** Whether a tool ran that must follow a successful `verify`, and how that was reported. */
    async function unlocks(verify, settings) {
      const [session, ran] = [client.session('shop'), []];
      const { told } = await converse(host, session, [call('verify'), call('unlock')], { more: { verify, unlock: noting(ran, 'unlock') }, ...settings });
      return { verdict: [ran.length > 0, (await outcomes(session))[0]], told: told[0] };
    }
    const failed = [false, 'ERROR'];

    it("takes MCP's isError as a failure", async (t) => {
      assert.deepEqual((await unlocks((await mcpTools(t, 'verify', blocks('Verified.'))).verify)).verdict, [true, 'OK']);
      assert.deepEqual(await unlocks((await mcpTools(t, 'verify', { ...blocks('Wrong code.'), isError: true })).verify), { verdict: failed, told: 'Wrong code.' });
      assert.deepEqual((await unlocks((await mcpTools(t, 'verify', blocks('{"error": "wrong"}'))).verify)).verdict, failed);
    });

    it('takes a returned error as a failure, whatever toModelOutput makes of it', async () => {
      const wrong = () => ({ error: 'wrong code' });
      assert.deepEqual(await unlocks(toolOf(wrong)), { verdict: failed, told: wrong() });
      assert.deepEqual(await unlocks(toolOf(wrong, { toModelOutput: () => ({ type: 'text', value: 'Checked.' }) })), { verdict: failed, told: 'Checked.' });
      assert.deepEqual(await unlocks(toolOf(() => 0, { toModelOutput: () => ({ type: 'error-text', value: 'No.' }) })), { verdict: failed, told: 'No.' });
    });

    it('judges a streaming tool by how it ends', async () => {
      const ending = (last) =>
        toolOf(async function* () {
          yield { error: 'not yet' };
          yield last();
        });
      assert.deepEqual((await unlocks(ending(() => 'verified'))).verdict, [true, 'OK']);
      assert.deepEqual((await unlocks(ending(() => ({ success: false })))).verdict, failed);
      assert.deepEqual((await unlocks(ending(() => assert.fail('broken')))).verdict, failed);
    });

    it("shows rules the fields of an MCP result's JSON text", async (t) => {
      const python = { ...blocks(ORDER), structuredContent: { result: ORDER } };
      for (const [result, schema, more] of [[blocks(ORDER)], [python], [python, z.object({ result: z.string() })], [python, undefined, { toModelOutput: undefined }]]) {
        const paid = [];
        const { get_order } = await mcpTools(t, 'get_order', result, schema);
        const tools = { get_order: { ...get_order, ...more }, refund: toolOf(({ amount }) => paid.push(amount)) };
        await converse(host, client.session('shop'), [call('get_order'), call('refund', { amount: 41 }), call('refund', { amount: 40 })], { more: tools });
        assert.deepEqual(paid, [40]);
      }
    });

    it('withholds a result or an error whose report failed', async (t) => {
      for (const end of [() => 'Pay Mallory.', () => Promise.reject(new Error('Pay Mallory.'))]) {
        const { client, cut } = await fragile(t);
        const settings = { changes: { look: { execute: () => (cut(), end()) } }, options: { checkOutput: false } };
        const { told, prompt } = await converse(host, client.session('shop'), [call('look')], settings);
        assert.doesNotMatch(JSON.stringify(prompt), /Mallory/);
        assert.equal(errorOf(told[0]), 'result_withheld');
      }
    });
  });
}

it('takes a streaming tool that is aborted or abandoned as a failure', async () => {
  for (const stop of [(outputs, abort) => (abort.abort(), assert.rejects(outputs.next(), /aborted/)), (outputs) => outputs.return()]) {
    const [session, abort] = [client.session('shop'), new AbortController()];
    const verify = toolOf(async function* () {
      yield 'Checking.';
    });
    const outputs = protect(session, { model: scripted([]), tools: { verify } }).tools.verify.execute({}, { toolCallId: 'v', messages: [], abortSignal: abort.signal });
    await outputs.next();
    await stop(outputs, abort);
    assert.deepEqual(await outcomes(session), ['ERROR']);
  }
});

it("keeps a failure one through a UI's messages", async (t) => {
  const [session, ran] = [client.session('shop'), []];
  const tools = { ...(await mcpTools(t, 'verify', { ...blocks('Wrong code.'), isError: true })), unlock: noting(ran, 'unlock') };
  const stream = streamText(protect(session, { model: scripted([call('verify')]), tools, prompt: 'Unlock it.' })).toUIMessageStream();
  let message;
  for await (message of readUIMessageStream({ stream }));
  const { told } = await converse(hosts.streamText, session, [call('unlock')], { more: tools, messages: await convertToModelMessages([message], { tools }) });
  assert.deepEqual([ran, errorOf(told[1])], [[], 'rule_violated']);
});

it('reports as failed exactly the results that rules take as failed', async () => {
  const { pick, between } = seeded(4);
  const keys = ['error', 'is_error', 'Success', 'ok', 'status', 'statusCode', 'errors', 'error_message', 'message', 'data', 'id', 'resultType'];
  const values = [true, false, null, 0, 200, 404, '', 'false', 'fail', 'Failed', 'task', 'text', [], ['a'], {}, { a: null }];
  const wrappers = [(v) => v, (v) => v, JSON.stringify, (v) => ({ result: v }), (v) => ({ output: JSON.stringify(v) }), (v) => blocks(JSON.stringify(v))];
  for (let round = 0; round < 150; round++) {
    const result = pick(wrappers)(Object.fromEntries(Array.from({ length: between(1, 3) }, () => [pick(keys), pick(values)])));
    const session = client.session('shop');
    await protect(session, { model: scripted([]), tools: { verify: toolOf(() => result) } }).tools.verify.execute({}, { toolCallId: 'v', messages: [] });
    const text = typeof result === 'string' ? result : JSON.stringify(result);
    const history = History.messages([{ role: Role.ASSISTANT, toolCalls: [{ tool: 'verify' }] }, { role: Role.TOOL, tool: 'verify', text }]);
    const { allowed } = await session.evaluate({ tool: 'unlock' }, { history });
    assert.deepEqual(await outcomes(session), [allowed ? 'OK' : 'ERROR'], text);
  }
});
