// What the console says while the server is away, and when a reply is lost.
import { asks, button, capAt, edit, expect, loseReply, press, region, rows, test } from './fixtures.js';

const warning = (page) => page.getByText(/No answer from Interlock since/);

test('an approval whose reply was lost is not said to be unrecorded', async ({ page, open, agent }) => {
  await agent.apply(asks);
  const { approval_id: id } = await agent.call('pay', { amount: 500 });
  await page.route('**/GetApproval', (route) => (route.request().postDataJSON().wait ? route.abort() : route.fallback()));
  await open(`approvals/${id}`);
  const reconnect = await loseReply(page, 'ResolveApproval');
  await press(page, 'Approve once');
  await expect(region(page, 'Answer').getByRole('alert')).toBeVisible();
  await reconnect();
  await press(page, 'Approve once');
  await expect(region(page, 'Answer')).toContainText('Approved by admin');
  await expect(region(page, 'Answer')).not.toContainText('not recorded');
});

test('a save whose reply was lost blames nobody, and a change made since is saved on top', async ({ page, open, agent }) => {
  await agent.apply(capAt(100));
  await open(`policies/${agent.name}/edit`);
  await edit(page, '< 100', '< 50');
  await button(page, 'Review and save').click();
  await expect(region(page, 'Backtest')).toContainText('No live calls');
  const reconnect = await loseReply(page, 'ApplyPolicy');
  await press(page.getByRole('dialog'), 'Save');
  await expect(page.getByRole('dialog').getByRole('alert')).toBeVisible();
  await reconnect();
  await page.keyboard.press('Escape');
  await edit(page, '< 50', '< 40');
  await button(page, 'Review and save').click();
  await press(page.getByRole('dialog'), 'Save');
  await expect(page.getByRole('heading', { level: 1 })).toContainText('Revision 3');
  await expect(page.getByText('Someone')).toHaveCount(0);
  expect((await agent.stored()).yaml).toBe(agent.policy(capAt(40)));
});

test('Enforce and a stop can be tried again after a lost reply, and happen once', async ({ page, open, agent }) => {
  async function confirmTwice(method, name) {
    const reconnect = await loseReply(page, method);
    await press(page.getByRole('dialog'), name);
    await expect(page.getByRole('dialog').locator('footer').getByRole('alert')).toContainText('may or may not');
    await reconnect();
    await press(page.getByRole('dialog'), name);
    await expect(page.getByRole('dialog')).toHaveCount(0);
  }
  await agent.apply('mode: test\n');
  await open(`policies/${agent.name}`);
  await button(page, 'Enforce this policy').click();
  await confirmTwice('EnforcePolicy', 'Enforce');
  await expect(page.getByRole('heading', { level: 1 })).toContainText('EnforcingRevision 2');

  await open(`stops?agent=${agent.name}`);
  await button(page, 'Stop calls…').click();
  await confirmTwice('CreateStop', 'Stop them');
  await button(page, 'Lift…').click();
  await confirmTwice('DeleteStop', 'Lift it');
  await expect(page.getByText('No stop is in force.')).toBeVisible();
});

test('a grant that lapses stops saying Approved, on its page and in the list', async ({ page, context, open, agent }) => {
  await agent.apply(`approval_expiry: 5s\n${asks}`);
  const list = await context.newPage();
  for (const tab of [list, page]) await open('sessions', undefined, tab);
  const { approval_id: id } = await agent.call('pay', { amount: 500 });
  await agent.rpc('ApprovalService/ResolveApproval', { approval_id: id, approve: true });
  await open(`approvals?status=all&agent=${agent.name}`, undefined, list);
  await open(`approvals/${id}`);
  await expect(region(page, 'Answer')).toContainText('has lapsed');
  await expect(rows(list)).toHaveText([/Lapsed unused/]);
});

test('every page warns while the server is paused, and stops when it is back', async ({ page, open, server }) => {
  await open('sessions');
  server.signal('SIGSTOP');
  try {
    await expect(warning(page)).toBeVisible();
  } finally {
    server.signal('SIGCONT');
  }
  await expect(warning(page)).toHaveCount(0);
});

for (const [what, pattern] of [['the API', '**/interlock.v1.*/*'], ['one of its files', '**/routes.js']]) {
  test(`a page opened while ${what} is away opens by itself later`, async ({ page, open }) => {
    await open('sessions');
    await page.route(pattern, (route) => route.abort());
    await page.reload();
    await expect(page.getByRole('alert')).toBeVisible();
    await page.unroute(pattern);
    await expect(page.getByRole('heading', { name: 'Sessions' })).toBeVisible();
  });
}

test('a link followed during an outage loads by itself later', async ({ page, open }) => {
  await open('sessions');
  await page.route('**/interlock.v1.*/*', (route) => route.abort());
  await open('decisions');
  await expect(page.getByRole('heading', { name: 'This page could not be loaded' })).toBeVisible();
  await page.unroute('**/interlock.v1.*/*');
  await expect(page.getByRole('heading', { name: 'Decisions' })).toBeVisible();
});
