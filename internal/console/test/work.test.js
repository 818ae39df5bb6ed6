// A user's place, and what they have typed, outlast a reload and a visit to another page. Neither outlasts a sign-out.
import { readFile } from 'node:fs/promises';
import { asks, button, capAt, choice, edit, editorText, expect, gate, press, region, rows, test } from './fixtures.js';

const cards = (page) => page.getByRole('list', { name: 'Waiting approvals' }).getByRole('link');
const topOf = async (locator) => (await locator.boundingBox()).y;

/** Holds payments of 1001, 1002 and so on, and returns their approvals' IDs. */
async function hold(agent, count) {
  const ids = [];
  for (let n = 1; n <= count; n++) ids.push((await agent.call('pay', { amount: 1000 + n }, { session_id: `s-${n}` })).approval_id);
  return ids;
}

test('Back, a reload and the link at the top each return to the same row of the same list', async ({ page, open, agent }) => {
  await agent.apply();
  for (let n = 0; n < 130; n++) await agent.call('pay', { amount: n });
  await open(`decisions?agent=${agent.name}`);
  for (const count of [100, 130]) {
    await button(page, 'Show more').click();
    await expect(rows(page)).toHaveCount(count);
  }
  const row = rows(page).filter({ hasText: /amount: 19(?!\d)/ });
  await row.scrollIntoViewIfNeeded();
  const top = await topOf(row);
  for (const goBack of [() => page.goBack(), () => page.locator('a.back').click()]) {
    await row.getByRole('link').click();
    await expect(region(page, 'Checks')).toBeVisible();
    await agent.call('read', {});
    await goBack();
    await expect(rows(page)).toHaveCount(130);
    await expect(row.getByRole('link')).toBeFocused();
    expect(await topOf(row)).toBeCloseTo(top, 0);
  }
  await page.reload();
  await expect(rows(page)).toHaveCount(132);
  await expect(row).toBeInViewport();
});

test('after an answer the list is where it was, with its filter', async ({ page, open, agent }) => {
  await agent.apply(asks);
  await hold(agent, 30);
  await open(`approvals?agent=${agent.name}`);
  await cards(page).filter({ hasText: '1015' }).click();
  await press(page, 'Approve once');
  await page.getByRole('link', { name: 'Back to those that are waiting' }).click();
  await expect(cards(page)).toHaveCount(29);
  await expect(choice(page, 'Agent')).toHaveValue(agent.name);
  await expect(cards(page).filter({ hasText: '1016' })).toBeInViewport();
});

test('an approver works through the list from the keyboard', async ({ page, open, agent }) => {
  await agent.apply(asks);
  const ids = await hold(agent, 3);
  await open(`approvals?agent=${agent.name}`);
  await expect(cards(page)).toHaveCount(3);
  for (const key of ['j', 'j', 'Enter']) await page.keyboard.press(key);
  await expect(region(page, 'The call')).toContainText('1002');
  await page.keyboard.press('r');
  await page.waitForTimeout(700);
  await page.keyboard.press('Enter');
  await expect(region(page, 'Answer')).toContainText('Rejected');
  for (const amount of ['1003', '1001']) {
    await page.keyboard.press('n');
    await expect(region(page, 'The call')).toContainText(amount);
  }
  expect(await Promise.all(ids.map((id) => agent.status(id)))).toEqual(['PENDING', 'REJECTED', 'PENDING']);
  await page.keyboard.press('u');
  await expect(cards(page)).toHaveCount(2);
});

test('no card moves under the pointer', async ({ page, open, agent }) => {
  await agent.apply(asks);
  const [first] = await hold(agent, 3);
  await open(`approvals?agent=${agent.name}`);
  const second = cards(page).filter({ hasText: '1002' });
  await second.hover();
  const top = await topOf(second);
  await agent.rpc('ApprovalService/ResolveApproval', { approval_id: first });
  await agent.call('pay', { amount: 2000 });
  await expect(cards(page).last()).toContainText('2000');
  expect(await topOf(second)).toBe(top);
  await expect(cards(page).first()).toContainText('No longer waiting');
  await page.mouse.move(5, 500);
  await expect(cards(page)).toHaveCount(3);
});

test('past 200 waiting, those nearest to expiry are the ones shown', async ({ page, open, agent }) => {
  await agent.apply(asks);
  await hold(agent, 204);
  await agent.apply(`approval_expiry: 10m\n${asks}`);
  await agent.call('pay', { amount: 2000 });
  await open(`approvals?agent=${agent.name}`);
  await expect(cards(page)).toHaveCount(200);
  await expect(cards(page).nth(0)).toContainText('2000');
  await expect(cards(page).nth(1)).toContainText('1001');
  for (let n = 1; n <= 204; n++) await agent.report({ end: { state: 'END_STATE_USER' } }, `s-${n}`);
});

test('a typed note outlasts a reload', async ({ page, open, agent }) => {
  await agent.apply(asks);
  const { approval_id: approval, audit_id: decision } = await agent.call('pay', { amount: 500 });
  for (const [path, card] of [[`approvals/${approval}`, 'Answer'], [`decisions/${decision}`, 'Review']]) {
    await open(path);
    await expect(region(page, card)).toBeVisible();
    await page.getByLabel(/^Note/).fill(`About ${path}`);
    await page.reload();
    await expect(page.getByLabel(/^Note/)).toHaveValue(`About ${path}`);
  }
});

test('on a phone, a long note leaves the call in view', async ({ page, open, agent }) => {
  await page.setViewportSize({ width: 375, height: 700 });
  await agent.apply(asks);
  const { approval_id: id } = await agent.call('pay', { amount: 500 });
  await agent.rpc('ApprovalService/ResolveApproval', { approval_id: id, note: 'This is a long note. '.repeat(90) });
  await open(`approvals/${id}`);
  await rows(region(page, 'The call')).click({ trial: true, timeout: 5000 });
});

test('a draft outlasts a reload and then the closing of its tab', async ({ page, context, open, agent }) => {
  await agent.apply(capAt(100));
  await open(`policies/${agent.name}/edit`);
  await edit(page, '< 100', '< 77');
  page.on('dialog', (leaving) => leaving.accept());
  await page.reload();
  await page.close({ runBeforeUnload: true });
  const next = await context.newPage();
  await open(`policies/${agent.name}/edit`, undefined, next);
  expect(await editorText(next)).toContain('< 77');
  await expect(next.getByText('you left unsaved in another tab')).toBeVisible();
});

test('typing in one tab does not cost the draft of another that was closed', async ({ page, context, open, agent }) => {
  await agent.apply(capAt(100));
  const other = await context.newPage();
  for (const tab of [page, other]) await open(`policies/${agent.name}/edit`, undefined, tab);
  await edit(other, '< 100', '< 77');
  await other.close();
  await edit(page, '< 100', '< 1');
  await edit(page, '< 1', '< 100');
  await page.reload();
  expect(await editorText(page)).toContain('< 77');
});

test('a stop that is half typed keeps its target through a reload', async ({ page, open }) => {
  await open('stops');
  await page.getByLabel('Tool').fill('pay');
  await page.getByLabel(/^Reason/).fill('The bank is down.');
  await page.reload();
  await expect(page.getByLabel(/^Reason/)).toHaveValue('The bank is down.');
  await expect(page.getByLabel('Tool')).toHaveValue('pay');
});

test('a draft opens for no other key, and a sign-out deletes it', async ({ page, server, open, agent }) => {
  await agent.apply(capAt(100));
  await open(`policies/${agent.name}/edit`);
  await edit(page, '< 100', '< 77');
  await page.goto(`${server.url}#key=${(await agent.key('admin')).secret}`);
  await expect(page.locator('.account')).toContainText('admin-key');
  await open(`policies/${agent.name}/edit`);
  expect(await editorText(page)).toContain('< 100');

  await edit(page, '< 100', '< 88');
  await button(page, 'Sign out').click();
  await press(page.getByRole('dialog'), 'Sign out');
  await expect(page.getByRole('heading', { name: 'Sign in' })).toBeVisible();
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain('args.amount');
});

test('text typed during a slow save stays in the draft', async ({ page, open, agent }) => {
  const slow = gate();
  await agent.apply(capAt(100));
  await open(`policies/${agent.name}/edit`);
  await page.route('**/ApplyPolicy', (route) => slow.promise.then(() => route.continue()));
  await edit(page, '< 100', '< 50');
  await button(page, 'Review and save').click();
  await press(page.getByRole('dialog'), 'Save');
  await page.keyboard.press('Escape');
  await edit(page, '< 50', '< 40');
  slow.resolve();
  await expect(page.locator('.toasts')).toContainText('Saved as revision 2');
  await expect(page.getByText('Unsaved draft')).toBeVisible();
  page.on('dialog', (leaving) => leaving.accept());
  await page.reload();
  expect(await editorText(page)).toContain('< 40');
  expect((await agent.stored()).yaml).toContain('< 50');
});

test('an export goes on when a row is opened', async ({ page, open, agent }) => {
  const slow = gate();
  await agent.apply();
  await agent.call('read', {});
  await open(`decisions?agent=${agent.name}`);
  await page.route('**/ListDecisions', (route) => slow.promise.then(() => route.continue()));
  await button(page, 'Export JSON Lines').click();
  await rows(page).getByRole('link').click();
  await expect(region(page, 'Checks')).toBeVisible();
  const download = page.waitForEvent('download');
  slow.resolve();
  expect(JSON.parse(await readFile(await (await download).path(), 'utf8')).tool).toBe('read');
});
