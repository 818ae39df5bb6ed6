import { test as base, button, expect, markup, press, region } from './fixtures.js';
import { startProvider, startServer } from './server.js';

const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  server: [async ({}, use) => {
    const provider = await startProvider();
    const server = await startServer(...provider.flags, '--oidc-group', 'finance=approve', '--oidc-group', 'legal=approve', '--oidc-group', 'on-call=stop');
    await use(server);
    await server.stop();
    provider.stop();
  }, { scope: 'worker', timeout: 300_000 }],
});

const twoFromFinance = 'constraints: [{id: large, tools: [pay], require: args.amount < 100, otherwise: ask, approvers: {groups: [finance], count: 2}}]\n';

async function signInAs(name, page, address) {
  await page.goto(address);
  await button(page, 'Use single sign-on').click();
  await page.getByRole('link', { name, exact: true }).click();
}

test('two people sign in through the provider, and both approve one payment', async ({ agent, browser, page, server }) => {
  await agent.apply(twoFromFinance);
  const pay = () => agent.call('pay', { to: 'Acme', amount: 5000 }, { principal: { id: 'kim@example.com' } });
  const { approval_id: id } = await pay();
  const [second, outsider] = [await browser.newPage(), await browser.newPage()];

  await signInAs('cy', outsider, `${server.url}#/approvals?agent=${agent.name}`);
  await expect(outsider.locator('.waiting')).toContainText('Not for you to answerAwaits 2 of finance');
  await outsider.locator('.waiting').click();
  await expect(region(outsider, 'Answer')).toContainText('you are in none of its groups');
  await expect(button(outsider, 'Approve once')).toHaveCount(0);

  await signInAs('bo', second, `${server.url}#/approvals?agent=${agent.name}`);
  await expect(second.locator('.waiting')).toContainText('You can answerAwaits 2 of finance');

  await page.bringToFront();
  await signInAs('ann', page, `${server.url}#/approvals/${id}`);
  await expect(page).toHaveURL(`${server.url}#/approvals/${id}`);
  await page.getByLabel('Note').fill(markup);
  await press(page, 'Approve once');
  await expect(region(page, 'Answer')).toContainText('You have approved this already');
  expect((await pay()).verdict).toBe('VERDICT_ASK');

  await second.bringToFront();
  await expect(second.locator('.waiting')).toContainText('Awaits 1 more of finance');
  await second.locator('.waiting').click();
  await expect(region(second, 'Answer')).toContainText(`ann@example.com approved: ${markup}`);
  await press(second, 'Approve once');
  for (const tab of [second, page]) await expect(region(tab, 'Answer')).toContainText('Approved by ann@example.com, bo@example.com');
  expect((await pay()).verdict).toBe('VERDICT_ALLOW');
});

test('a sign-in reaches a new tab, and a sign-out ends it in every tab and at the server', async ({ context, page, server }) => {
  await signInAs('ann', page, server.url);
  await expect(page.locator('.account')).toContainText('ann@example.com');
  const { key } = await page.evaluate(() => JSON.parse(localStorage.getItem('interlock.key')));
  const other = await context.newPage();
  await other.goto(server.url);
  await other.getByTitle('Sign out').click();
  await expect(page.getByText('This browser has been signed out.')).toBeVisible();
  const ask = () => fetch(`${server.url}interlock.v1.CallerService/GetCaller`, { method: 'POST', headers: { authorization: `Bearer ${key}` }, body: '{}' });
  await expect.poll(async () => (await ask()).status).toBe(401);
});

test('a sign-in that has ended, was refused or began elsewhere says so', async ({ page, server }) => {
  await page.goto(`${server.url}?code=planted&state=planted`);
  await expect(page.getByRole('alert')).toContainText('did not begin in this tab');
  await expect(page).toHaveURL(server.url);
  await signInAs('di', page, server.url);
  await expect(page.getByRole('alert')).toContainText('is in no group');

  await page.context().clearCookies();
  await signInAs('cy', page, server.url);
  await expect(page.locator('.account')).toContainText('cy@example.com');
  const { keys } = await server.rpc('AdminService/ListKeys', {});
  await Promise.all(keys.filter((key) => key.person === 'cy@example.com').map(({ id }) => server.rpc('AdminService/RevokeKey', { id })));
  await expect(page.getByText('Your sign-in has ended.')).toBeVisible();
});

test('someone on call stops a tool, everyone sees a banner, and they lift it', async ({ agent, browser, page, server }) => {
  await agent.apply();
  const verdict = async () => (await agent.call('pay', { amount: 1 })).verdict;
  const approver = await browser.newPage();
  await signInAs('ann', approver, server.url);
  await page.bringToFront();
  await signInAs('bo', page, `${server.url}#/stops`);
  await page.getByRole('combobox', { name: 'Agent' }).selectOption(agent.name);
  await page.getByLabel('Tool').fill('pay');
  await page.getByLabel('Reason').fill(markup);
  await button(page, 'Stop calls…').click();
  await expect(page.getByRole('dialog')).toContainText(`all calls of the tool pay by the agent ${agent.name}`);
  expect(await verdict()).toBe('VERDICT_ALLOW');
  await press(page, 'Stop them');
  for (const tab of [page, approver]) await expect(region(tab, 'Stops in force')).toContainText(`bo@example.com has stopped all calls of the tool pay by the agent ${agent.name}. ${markup}`);
  expect(await verdict()).toBe('VERDICT_DENY');

  await button(page, 'Lift…').click();
  await press(page, 'Lift it');
  await expect(page.getByText('No stop is in force.')).toBeVisible();
  await expect(region(approver, 'Stops in force')).toBeHidden();
  expect(await verdict()).toBe('VERDICT_ALLOW');
});
