import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test as base, button, edit, expect, markup, region, rows } from './fixtures.js';
import { startServer } from './server.js';

const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  server: [async ({}, use) => {
    const orders = createServer((request, reply) => reply.end(JSON.stringify({ total: 40, note: markup })));
    await once(orders.listen(0, '127.0.0.1'), 'listening');
    const folder = await mkdtemp(join(tmpdir(), 'sources-'));
    await writeFile(join(folder, 'sources.json'), JSON.stringify({ orders: { url: `http://127.0.0.1:${orders.address().port}/{key}` } }));
    const server = await startServer('--lookups', join(folder, 'sources.json'));
    await use(server);
    await server.stop();
    orders.close();
    await rm(folder, { recursive: true });
  }, { scope: 'worker', timeout: 300_000 }],
});

test('an approver sees the look-up’s answer and the version of the data', async ({ page, open, agent }) => {
  await agent.rpc('AdminService/PutData', { name: 'blocked', json: '["A-6"]' });
  await agent.apply(`data: [blocked]
lookups: {order: {source: orders, key: args.to}}
constraints:
  - {id: not-blocked, tools: [pay], require: '!(args.to in data.blocked)'}
  - {id: at-most-paid, tools: [pay], require: args.amount <= lookups.order.total, otherwise: ask}
`);
  const { approval_id: id } = await agent.call('pay', { to: 'A-1', amount: 41 });
  await open(`approvals/${id}`, (await agent.key('approve')).secret);
  const facts = region(page, 'Facts from your systems');
  await expect(facts).toContainText(/lookups.orderasked orders for A-1.*data.blockedversion 1/);
  await expect(rows(facts)).toHaveText(['total40', `note${markup}`]);
});

test('a backtest lists, past its first page, the calls that a rule in test mode would stop', async ({ page, open, agent }) => {
  await agent.apply();
  for (let amount = 1; amount <= 25; amount++) await agent.call('pay', { amount });
  await open(`policies/${agent.name}/edit`);
  await edit(page, /$/, `constraints:
  - {id: small, tools: [pay], require: args.amount < 3, mode: test}
  - {id: rate, tools: [pay], limit: {max: 100, window: 1h}}
`);
  await button(page, 'Review and save').click();
  const backtest = region(page, 'Backtest');
  await expect(backtest).toContainText(/No verdict would change.*would stop 23 calls.*counts from zero.*rate/);
  await button(backtest, 'Show more').click();
  await expect(rows(backtest).filter({ hasText: '{"amount":' })).toHaveCount(23);
});
