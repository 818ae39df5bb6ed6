// Starts one server, and runs the test files that it is given against it.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Client } from '@interlock-pdp/client';
import { AdminService } from '@interlock-pdp/client/v1';

const data = mkdtempSync(join(tmpdir(), 'interlock-'));
chmodSync(data, 0o755); // Under root, Postgres runs as another user.
const adminKey = randomUUID();
const policies = ['test/policy.yaml', 'test/flagging.yaml', '../../examples/storefront/policy.yaml'].flatMap((file) => ['--policy', file]);
const server = spawn(process.env.INTERLOCK, ['serve', '--data-dir', data, '--grpc-addr', '127.0.0.1:0', '--http-addr', '127.0.0.1:0', '--json', ...policies], {
  env: { ...process.env, INTERLOCK_ADMIN_KEY: adminKey },
  stdio: ['ignore', 'ignore', 'pipe'],
});
const stopped = once(server, 'close');
try {
  const address = await new Promise((resolve, reject) => {
    const log = [];
    createInterface({ input: server.stderr }).on('line', (line) => (line.includes('"serving"') ? resolve(JSON.parse(line).grpc) : log.push(line)));
    stopped.then(() => reject(new Error(`the server stopped:\n${log.join('\n')}`)), reject);
  });
  const admin = new Client({ server: address, key: adminKey });
  const { secret } = await admin.call(AdminService.method.createKey, { name: 'agent', scopes: ['evaluate'] });
  admin.close();
  const env = { ...process.env, INTERLOCK_SERVER: address, INTERLOCK_KEY: secret, INTERLOCK_ADMIN_KEY: adminKey };
  const [code] = await once(spawn(process.execPath, ['--test', '--test-reporter=spec', ...process.argv.slice(2)], { env, stdio: 'inherit' }), 'close');
  process.exitCode = code ?? 1;
} finally {
  server.kill();
  await stopped.finally(() => rmSync(data, { recursive: true }));
}
