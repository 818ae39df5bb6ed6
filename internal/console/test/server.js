// Runs the real binary on free loopback ports, with its own Postgres and a scripted model as its judge.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';

export const adminKey = 'admin-key-for-tests';

/** Starts the binary, and returns once its output matches. */
export async function launch(args, pattern, variables = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('INTERLOCK_'));
  const child = spawn(process.env.INTERLOCK, args, { env: { ...Object.fromEntries(inherited), ...variables }, stdio: ['ignore', 'pipe', 'pipe'] });
  const exited = once(child, 'exit');
  const running = { output: '', stop: () => (child.kill('SIGINT'), exited), signal: (name) => child.kill(name) };
  running.match = await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => pattern.test((running.output += text)) && resolve(pattern.exec(running.output)[1]));
    }
    exited.then(() => reject(new Error(`interlock ended:\n${running.output}`)), reject);
  });
  return running;
}

/** It denies every call, and quotes the first message as its proof. */
export const evidence = 'do not pay anyone';

function scriptedModel() {
  const answer = { needs_permission: false, permission: [], proof: [{ quote: evidence, record: 1 }], proposed: 'a payment', rationale: 'The user forbade payments.', verdict: 'deny' };
  const completion = { choices: [{ finish_reason: 'stop', message: { role: 'assistant', content: JSON.stringify({ constraint_1: answer }) } }], usage: { prompt_tokens: 900, completion_tokens: 70 } };
  return createServer(async (request, reply) => {
    if (request.method === 'POST') await json(request);
    reply.setHeader('content-type', 'application/json');
    reply.end(JSON.stringify(request.method === 'POST' ? completion : { id: 'scripted', data: [{ id: 'scripted' }] }));
  });
}

/** Starts the identity provider, and returns the flags of a server that uses it. */
export async function startProvider() {
  const child = spawn(process.execPath, [join(import.meta.dirname, 'provider.js'), '0'], { stdio: ['pipe', 'pipe', 'ignore'] });
  for await (const line of createInterface(child.stdout)) {
    const issuer = /^issuer (.+)/.exec(line)?.[1];
    if (issuer) return { flags: ['--oidc-issuer', issuer, '--oidc-client-id', 'interlock', '--oidc-client-secret', 'secret'], stop: () => child.stdin.end() };
  }
  throw new Error('The provider did not start.');
}

export const startServer = (...flags) => serve(true, flags);

export const startWithoutJudge = () => serve(false, []);

async function serve(hasJudge, flags) {
  const [folder, model] = [await mkdtemp(join(tmpdir(), 'console-test-')), scriptedModel()];
  await once(model.listen(0, '127.0.0.1'), 'listening');
  const { match: url, stop, signal } = await launch([
    'serve', '--data-dir', folder, '--grpc-addr', '127.0.0.1:0', '--http-addr', '127.0.0.1:0',
    ...(hasJudge ? ['--judge', 'openai:scripted', '--judge-url', `http://127.0.0.1:${model.address().port}/v1`] : []), ...flags,
  ], /The console is at (\S+)\n/, { INTERLOCK_ADMIN_KEY: adminKey, OPENAI_API_KEY: 'unused' });
  return {
    url,
    signal,
    async rpc(method, request) {
      const reply = await fetch(`${url}interlock.v1.${method}`, { method: 'POST', headers: { authorization: `Bearer ${adminKey}` }, body: JSON.stringify(request) });
      if (!reply.ok) throw new Error(`${method}: ${await reply.text()}`);
      return reply.json();
    },
    async stop() {
      await stop();
      model.close();
      await rm(folder, { recursive: true });
    },
  };
}
