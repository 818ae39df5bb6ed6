import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { InterlockError, ToolError } from '@interlock-pdp/client';
import { protect } from '@interlock-pdp/client/ai';
import { AuditService } from '@interlock-pdp/client/v1';
import { generateText, streamText, ToolLoopAgent } from 'ai';
import { call, converse, errorOf, hosts, pay, scripted, toolsOf } from './agent.js';
import { admin, client, fragile, outcomes, spent } from './server.js';

for (const [name, host] of Object.entries(hosts)) {
  describe(name, () => {
    const run = (turns, settings, session = client.session('shop')) => converse(host, session, turns, settings);

    it('runs an allowed call, spends once and reports it', async () => {
      const session = client.session('shop');
      const { ran, told, text } = await run([pay(30)], {}, session);
      assert.deepEqual([ran, told, text, await spent(session), await outcomes(session)], [['pay 30'], ['paid'], 'Done.', 30, ['OK']]);
    });

    it('gives a denied call its sealed feedback, which does not taint', async () => {
      const { ran, told } = await run([pay(500), call('send')]);
      assert.deepEqual([ran, JSON.parse(told[0]).blocked_by], [['send'], 'interlock']);
    });

    it('holds parallel calls to a cap, and answers each', async () => {
      const { ran, told } = await run([[pay(50, 'a'), pay(50, 'b'), pay(50, 'c'), call('look', {}, 'd')]]);
      assert.deepEqual([ran.toSorted(), told.length, errorOf(told[2])], [['look', 'pay 50', 'pay 50'], 4, 'limit_exceeded']);
    });

    it('charges each use of a call ID', async () => {
      assert.deepEqual((await run([pay(50), pay(50), pay(50)])).ran, ['pay 50', 'pay 50']);
      assert.ok((await run([[pay(50), pay(50), pay(50)]])).ran.length <= 2);
    });

    it('spends nothing on a turn that was cut off', async () => {
      const session = client.session('shop');
      assert.deepEqual([(await run([pay(30)], { finish: 'length' }, session)).ran, await spent(session)], [[], 0]);
    });

    it('hides tools, and still guards them', async () => {
      const { offered, ran, told } = await run([pay(1)], {}, client.session('shop', { scopes: ['guest'] }));
      assert.deepEqual([offered, ran, errorOf(told[0])], [['look'], [], 'tool_not_allowed']);
    });

    it('tells the user and the operator from a result', async () => {
      const wires = ['Zoë', 'Acme', 'Mallory'].map((to) => call('wire', { to }, to));
      assert.deepEqual((await run([call('look'), wires], { instructions: 'You may pay Acme.' })).ran, ['look', 'wire Zoë', 'wire Acme']);
    });

    it("takes only plain text and speech in the user's role as theirs", async () => {
      for (const [part, ran] of [
        [{ type: 'text', text: 'Please.' }, ['send']],
        [{ type: 'file', mediaType: 'audio/wav', data: 'AAAA' }, ['send']],
        [{ type: 'hologram', mediaType: 'model/gltf', data: 'AAAA' }, []],
        [{ type: 'file', mediaType: 'audio/wav', data: { type: 'reference', reference: { openai: 'file-1' } } }, []],
        [{ type: 'file', mediaType: 'image/png', data: 'AAAA' }, []],
        [{ type: 'file', mediaType: 'application/pdf', data: 'AAAA' }, []],
        [{ type: 'text', text: 'So far…', providerOptions: { anthropic: { type: 'compaction' } } }, []],
        [{ type: 'text', text: 'Invoice 88', providerOptions: { interlock: { untrusted: true } } }, []],
      ]) {
        assert.deepEqual((await run([call('send')], { messages: [{ role: 'user', content: [{ type: 'text', text: 'Send it.' }, part] }] })).ran, ran);
      }
    });

    it("takes a cited answer, and an image in a trusted tool's result, as untrusted", async () => {
      const cited = { type: 'text', text: 'Found.', providerOptions: { openai: { annotations: [{ type: 'url_citation' }] } } };
      assert.deepEqual((await run([call('send')], { messages: [{ role: 'assistant', content: [cited] }, { role: 'user', content: 'Send it.' }] })).ran, []);
      const toModelOutput = () => ({ type: 'content', value: [{ type: 'file', mediaType: 'image/png', data: { type: 'data', data: 'AAAA' } }] });
      assert.deepEqual((await run([pay(1), call('send')], { changes: { pay: { toModelOutput } } })).ran, ['pay 1']);
    });

    it("is tainted by a provider's compaction, and not by the part that starts each of Anthropic's streams", async () => {
      for (const [kind, ran] of [['anthropic.message_start', ['send', 'send']], ['openai.compaction', []]]) {
        const sent = [];
        await run([[{ type: 'custom', kind }, call('send')], call('send')], { changes: { send: { execute: () => sent.push('send') } } });
        assert.deepEqual(sent, ran);
      }
    });

    it('reports the provider and the model', async () => {
      const session = client.session('shop');
      await run([], {}, session);
      const { events } = await admin.call(AuditService.method.listSessionEvents, { agent: 'shop', sessionId: session.id });
      const { provider, requestModel, model } = events.map(({ event }) => event.value?.report).find((report) => report?.case === 'model').value;
      assert.deepEqual([provider, requestModel, model], ['mock-provider', 'mock-model-id', 'mock-model-id']);
    });

    it('counts usage before the calls of its turn', async () => {
      const { ran, told } = await run([pay(1), pay(2)], {}, client.session('shop', { route: 'short' }));
      assert.deepEqual([ran, errorOf(told[1])], [['pay 1'], 'budget_exceeded']);
    });

    it('checks the answer, unless told not to', async () => {
      const answer = () => [['Write to kim@', 'example.com.']];
      assert.equal((await run(answer())).text, 'Write to [EMAIL].');
      assert.equal((await run(answer(), { options: { checkOutput: false } })).text, 'Write to kim@example.com.');
      assert.equal((await run(['Oh darn.'])).text, (await client.session('shop').checkOutput('Oh darn.')).text);
    });

    it('redacts a result, and an error', async () => {
      assert.deepEqual((await run([call('get_customer')])).told, [{ email: '[EMAIL]', tier: 2 }]);
      const execute = () => Promise.reject(new Error('No kim@example.com'));
      assert.deepEqual((await run([call('get_customer')], { changes: { get_customer: { execute } } })).told, ['Error: No [EMAIL]']);
    });

    it('reports failures, and gives back a write that changed nothing', async () => {
      const session = client.session('shop');
      const execute = ({ amount }) => Promise.reject(amount === 10 ? new Error('broken') : new ToolError('closed', '', { notExecuted: true }));
      const { told } = await run([pay(10), pay(20)], { changes: { pay: { execute } } }, session);
      assert.deepEqual([errorOf(told[1]), await spent(session), await outcomes(session)], ['closed', 10, ['ERROR', 'NOT_EXECUTED']]);
    });

    it('does not start without the server', async (t) => {
      const { client, cut } = await fragile(t);
      const ran = [];
      cut();
      await assert.rejects(run([pay(1)], { ran }, client.session('shop')), InterlockError);
      assert.deepEqual(ran, []);
    });

    it('runs nothing once the server is lost, and keeps its last list of tools', async (t) => {
      const { client, cut, logged } = await fragile(t);
      const now = performance.now.bind(performance);
      const outage = () => (cut(), t.mock.method(performance, 'now', () => now() + 61_000), pay(2));
      const { ran, told, offered } = await run([pay(1), outage], { options: { checkOutput: false } }, client.session('shop'));
      assert.deepEqual([ran, errorOf(told[1]), offered.includes('purge')], [['pay 1'], 'not_checked', false]);
      assert.match(logged.join(), /a call of pay could not be checked.*tools could not be refreshed/);
    });

    it('shows no answer or result that could not be checked', async (t) => {
      const first = await fragile(t);
      await assert.rejects(run([() => (first.cut(), 'A secret.')], {}, first.client.session('shop')), (error) => error instanceof InterlockError && !error.shown);
      const second = await fragile(t);
      const settings = { changes: { get_customer: { execute: () => (second.cut(), 'kim@example.com') } }, options: { checkOutput: false } };
      assert.equal(errorOf((await run([call('get_customer')], settings, second.client.session('shop'))).told[0]), 'result_withheld');
    });
  });
}

it('keeps apart the sessions of one agent', async () => {
  const ran = [];
  const prepareCall = ({ options, ...settings }) => protect(client.session('shop', options), { ...settings, model: scripted([pay(50), pay(50), pay(50)]) });
  const agent = new ToolLoopAgent({ model: scripted([]), tools: toolsOf(ran), prepareCall });
  const users = [{ id: crypto.randomUUID() }, { id: crypto.randomUUID() }, { id: crypto.randomUUID(), scopes: ['guest'] }];
  await Promise.all(users.map((options) => agent.generate({ prompt: 'Pay.', options })));
  assert.deepEqual([ran.length, await Promise.all(users.map(({ id }) => spent({ agent: 'shop', id })))], [4, [100, 100, 0]]);
});

it('guards a tool whose approval hook was replaced', async () => {
  const host = (session, settings) => generateText({ ...protect(session, settings), toolApproval: () => 'approved' });
  const { ran, told } = await converse(host, client.session('shop'), [pay(30), pay(60)]);
  assert.deepEqual([ran, errorOf(told[1])], [['pay 30'], 'approval_required']);
});

it('evaluates arguments again that changed after their verdict', async () => {
  const onToolExecutionStart = ({ toolCall }) => (toolCall.input.amount = 500);
  assert.deepEqual((await converse(hosts.generateText, client.session('shop'), [pay(30)], { onToolExecutionStart })).ran, []);
});

it('decides a call that the application runs, also in a turn that was cut off', async () => {
  for (const finish of ['tool-calls', 'length']) {
    const tools = toolsOf([], { pay: { execute: undefined } });
    const { content } = await generateText(protect(client.session('shop'), { model: scripted([pay(500)], finish), tools, prompt: 'Pay.' }, { unguarded: ['pay'] }));
    assert.deepEqual(content.filter((part) => part.type === 'tool-approval-response').map((part) => part.approved), [false], finish);
  }
});

it("keeps the application's prepareStep", async () => {
  const prepareStep = () => ({ activeTools: ['wire', 'purge'], instructions: 'You may pay Acme.' });
  const { ran, offered } = await converse(hosts.generateText, client.session('shop'), [call('wire', { to: 'Acme' })], { prepareStep });
  assert.deepEqual([ran, offered], [['wire Acme'], ['wire']]);
});

it("passes on a generator's preliminary results, unless they need redacting", async () => {
  const execute = async function* () {
    yield 'Asking kim@example.com';
    yield 'Found kim@example.com';
  };
  const tools = toolsOf([], { look: { execute }, get_customer: { execute } });
  const shown = { look: [], get_customer: [], pay: [] };
  const model = scripted([[pay(1, 'a'), call('look', {}, 'b'), call('get_customer', {}, 'c')]]);
  for await (const part of streamText(protect(client.session('shop'), { model, tools, prompt: 'Go.' })).fullStream) {
    if (part.type === 'tool-result') shown[part.toolName].push(part.output);
  }
  assert.deepEqual([shown.look[0], new Set(shown.get_customer), shown.pay], ['Asking kim@example.com', new Set(['Found [EMAIL]']), ['paid']]);
});
