// What a user can be shown of the model's text, by any path.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { Client } from '@interlock-pdp/client';
import { protect } from '@interlock-pdp/client/ai';
import { hasToolCall, Output, stepCountIs, streamText } from 'ai';
import { MockLanguageModelV4 } from 'ai/test';
import { z } from 'zod';
import { answered, call, converse, hosts, pay, scripted, toolOf } from './agent.js';
import { seeded } from './random.js';
import { admin, client, stored } from './server.js';

const EMAIL = 'kim@example.com';
const REFUSAL = 'I cannot say that.';
const thought = (text) => ({ type: 'reasoning', text, providerMetadata: { mock: { signature: 'signed', details: [text] } } });
const partOf = ({ result }, type) => result.content.find((part) => part.type === type);
const reasoningSent = ({ prompt }) => prompt.flatMap(({ content }) => content).filter((part) => part.type === 'reasoning').map((part) => [part.text, part.providerOptions]);

for (const [name, host] of Object.entries(hosts)) {
  describe(name, () => {
    /** Runs with every way to see the reply turned on, and checks that none shows what a guard removes or denies. */
    async function run(turns, settings, session = client.session('shop')) {
      const done = await converse(host, session, turns, { include: { rawChunks: true, responseBody: true }, ...settings });
      assert.doesNotMatch(done.visible, /kim[@\\]|( |\\n)darn|4111 ?1111 ?1111/);
      return done;
    }

    it('shows no copy of the text in raw chunks, the body or metadata', async () => {
      const { text, result } = await run([`Write to ${EMAIL}.`]);
      assert.deepEqual([text, result.steps[0].providerMetadata], ['Write to [EMAIL].', { mock: { responseId: 'r-1' } }]);
    });

    it('checks the text of a model that prepareStep chose', async () => {
      const model = scripted([`Write to ${EMAIL}.`]);
      const { text } = await host(client.session('shop'), { model: scripted([]), messages: [{ role: 'user', content: 'Hi.' }], prepareStep: () => ({ model }) });
      assert.equal(text, 'Write to [EMAIL].');
    });

    it('keeps a structured output JSON, however it is spelt', async () => {
      const output = Output.object({ schema: z.looseObject({}) });
      const { result } = await run(['{"to": "kim\\u0040example.com", "card": 4111111111111111, "note": "a\\nb", "ids": [1]}'], { output });
      assert.deepEqual(await result.output, { to: '[EMAIL]', card: '[CARD]', note: 'a\nb', ids: [1] });
      await assert.rejects(async () => (await run(['{"note": "Oh\\ndarn"}'], { output })).result.output, { text: REFUSAL });
    });

    it('checks an answer that comes as a call', async () => {
      const byName = ({ steps }) => steps.at(-1).toolCalls.some(({ toolName }) => toolName === 'answer');
      for (const settings of [
        { more: { answer: toolOf(({ text }) => text) }, stopWhen: [stepCountIs(9), hasToolCall('answer')] },
        { more: { answer: toolOf(({ text }) => text) }, stopWhen: byName },
        { more: { answer: toolOf() }, stopWhen: hasToolCall('answer'), options: { unguarded: ['answer'] } },
        { more: { answer: toolOf() }, toolChoice: 'required', options: { answers: { answer: true } } },
      ]) {
        assert.deepEqual(partOf(await run([call('answer', { text: `Ask ${EMAIL}` })], settings), 'tool-call').input, { text: 'Ask [EMAIL]' });
        const denied = await run([call('answer', { text: 'Oh darn.' })], settings);
        assert.deepEqual([denied.text, partOf(denied, 'tool-call')], [REFUSAL, undefined]);
      }
    });

    it('checks an answer that a repair wrote', async () => {
      const repairToolCall = ({ toolCall }) => ({ ...toolCall, toolName: 'answer', input: JSON.stringify({ text: EMAIL }) });
      const done = await run([call('anser')], { repairToolCall, more: { answer: toolOf(() => 'ok') }, stopWhen: hasToolCall('answer') });
      assert.deepEqual(partOf(done, 'tool-call').input, { text: '[EMAIL]' });
    });

    it('checks an answer that comes as a result, and shows none before it', async () => {
      const byResult = ({ steps }) => steps.at(-1).toolResults.some(({ toolName }) => toolName === 'answer');
      for (const stopWhen of [hasToolCall('answer'), byResult]) {
        for (const [text, shown] of [[EMAIL, { text: '[EMAIL]' }], ['Oh darn.', REFUSAL]]) {
          const answer = toolOf(async function* () {
            yield { text: `Asking ${EMAIL}` };
            yield { text };
          });
          assert.deepEqual(partOf(await run([call('answer')], { more: { answer }, stopWhen }), 'tool-result').output, shown);
        }
      }
    });

    it('leaves the arguments of other calls as they are', async () => {
      let asked = 0;
      for (const settings of [{ stopWhen: stepCountIs(1) }, { stopWhen: () => ++asked > 0 }, { stopWhen: hasToolCall('send'), options: { answers: { send: false } } }]) {
        assert.deepEqual((await converse(host, client.session('shop'), [call('send', { to: EMAIL })], settings)).ran, [`send ${EMAIL}`]);
      }
      assert.equal(asked, 1);
    });

    it('checks reasoning, and gives the model its own back', async () => {
      for (const [text, shown] of [[`Ask ${EMAIL}`, 'Ask [EMAIL]'], ['Oh darn.', ''], ['Pay her.', 'Pay her.']]) {
        const done = await run([[thought(text), pay(1)]]);
        assert.deepEqual([partOf(done, 'reasoning').text, reasoningSent(done)], [shown, [[text, thought(text).providerMetadata]]]);
      }
      assert.equal(partOf(await run([[thought('Be rude.'), 'Oh darn.']]), 'reasoning').text, '');
    });

    it('gives reasoning back in another process that has the key, and only there', async (t) => {
      t.mock.method(console, 'warn', () => {});
      const { id } = client.session('shop');
      const paused = await run([[thought(EMAIL), pay(60)]], {}, client.session('shop', { id }));
      const other = new Client();
      t.after(() => other.close());
      const resume = (from) => run([], { messages: answered(paused, false) }, from.session('shop', { id }));
      assert.deepEqual([reasoningSent(await resume(other)), reasoningSent(await resume(admin))], [[[EMAIL, thought(EMAIL).providerMetadata]], []]);
    });

    it('drops sources, citations and files of text that a guard would change', async () => {
      const source = (title) => ({ type: 'source', sourceType: 'url', id: '1', url: 'https://example.com/a', title });
      const file = { type: 'file', mediaType: 'text/csv', data: { type: 'data', data: btoa(EMAIL) } };
      for (const part of [source(EMAIL), file, { type: 'text', text: '', citations: [{ source: source('A'), citedText: EMAIL }] }]) {
        const done = await run([['Found.', part]]);
        assert.deepEqual([done.text, partOf(done, 'source'), partOf(done, 'file')], ['Found.', undefined, undefined]);
      }
      assert.equal(partOf(await run([['Found.', source('A')]]), 'source').title, 'A');
    });

    it('shows nothing guarded, however a reply is put together', async () => {
      const { pick, between } = seeded(15);
      for (let round = 0; round < 12; round++) {
        const words = () => `${pick(['Ask', '"Quoted"\n', '😀'])} ${pick([EMAIL, 'darn', '4111 1111 1111 1111', 'nobody'])}\t.`;
        const cutInTwo = (text, at = between(0, 12)) => [[...text].slice(0, at).join(''), [...text].slice(at).join('')];
        const piece = (_, i) => pick([() => cutInTwo(words()), () => thought(words()), () => call('answer', { text: words() }, `a${i}`), () => pay(1, `p${i}`)])();
        await run([Array.from({ length: between(1, 4) }, piece).flat()], { more: { answer: toolOf(({ text }) => text) }, stopWhen: hasToolCall('answer') });
      }
    });
  });
}

it('checks a structured output that the provider gives apart from the text', async () => {
  const model = scripted(['Here it is.']);
  const generate = model.doGenerate;
  model.doGenerate = async (request) => ({ ...(await generate(request)), structuredOutputText: JSON.stringify({ to: EMAIL }) });
  const { output } = await hosts.generateText(client.session('shop'), { model, prompt: 'Hi.', output: Output.json() });
  assert.deepEqual(output, { to: '[EMAIL]' });
});

describe('a stream', () => {
  const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

  /** Returns what is shown before and after the model finishes. It finishes once its ping, which follows the first parts, has come out. */
  async function watch(session, first, settings) {
    let source;
    const stream = new ReadableStream({ start: (controller) => void (source = controller) });
    for (const part of [...first, { type: 'ping' }]) source.enqueue(part);
    const result = streamText(protect(session, { model: new MockLanguageModelV4({ doStream: async () => ({ stream }) }), prompt: 'Hi.', onError() {}, ...settings }));
    const shown = [''];
    for await (const part of result.fullStream) {
      if (part.type.endsWith('-delta')) shown[shown.length - 1] += part.text ?? part.delta;
      if (part.type !== 'ping') continue;
      shown.push('');
      source.enqueue({ type: 'finish', finishReason: { unified: 'stop' }, usage });
      source.close();
    }
    return shown;
  }
  const saying = (delta, type = 'text') => [{ type: `${type}-start`, id: '1' }, { type: `${type}-delta`, id: '1', delta }];

  it('flows where no guard can remove or deny, and is still checked', async () => {
    const session = client.session('chat');
    assert.deepEqual(await watch(session, [...saying('Hm. ', 'reasoning'), ...saying('Oh darn.')]), ['Hm. Oh darn.', '']);
    assert.deepEqual((await stored(session)).decisions.flatMap(({ response }) => response.findings.map((finding) => finding.constraintId)), ['rude']);
  });

  it('is held where one can', async () => {
    assert.deepEqual(await watch(client.session('shop'), [...saying('Hm. ', 'reasoning'), ...saying('Hello.')]), ['', 'Hm. Hello.']);
    assert.deepEqual(await watch(client.session('shop'), saying(`{"to": "${EMAIL}"}`), { output: Output.json() }), ['', '{"to":"[EMAIL]"}']);
  });

  it('is held if the server does not say', async (t) => {
    t.mock.method(console, 'warn', () => {});
    const session = client.session('chat');
    t.mock.method(session, 'tools', () => Promise.reject(new Error('lost')));
    assert.deepEqual(await watch(session, saying('Hello.')), ['', 'Hello.']);
  });

  it('shows nothing of an answer whose call was cut off', async () => {
    const begun = [{ type: 'tool-input-start', id: '1', toolName: 'answer' }, { type: 'tool-input-delta', id: '1', delta: `{"text": "${EMAIL}` }];
    assert.deepEqual(await watch(client.session('shop'), begun, { tools: { answer: toolOf(() => 'ok') }, stopWhen: hasToolCall('answer') }), ['', '']);
  });
});
