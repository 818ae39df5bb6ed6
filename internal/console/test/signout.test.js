import { asks, button, expect, gate, press, region, test } from './fixtures.js';
import { adminKey } from './server.js';

const payee = 'Acme Holdings';

async function expectSignedOut(tab) {
  await expect(tab.getByRole('heading', { level: 1 })).toHaveText('Sign in');
  await expect(tab.locator('body')).not.toContainText(payee);
  await expect(tab).toHaveTitle('Sign in · Interlock');
  expect(await tab.evaluate(() => JSON.stringify([sessionStorage, localStorage]))).not.toContain(adminKey);
}

/** Opens an approval, and returns its ID. */
async function openApproval({ page, open, agent }) {
  await agent.apply(asks);
  const { approval_id: id } = await agent.call('pay', { to: payee, amount: 500 });
  await open(`approvals/${id}`);
  await expect(region(page, 'The call')).toContainText(payee);
  return id;
}

async function signOutElsewhere({ context, open }) {
  const other = await context.newPage();
  await open('policies', adminKey, other);
  await button(other, 'Sign out').click();
  return other;
}

/** The tab gets none of the events by which it could learn of a sign-out. Nor does it learn of one by polling: each poll is made once. */
async function deafen(tab) {
  await tab.addInitScript(() => {
    for (const type of ['storage', 'focus', 'visibilitychange']) addEventListener(type, (event) => event.stopImmediatePropagation(), { capture: true });
    const later = setTimeout;
    window.setTimeout = (work, delay) => (delay >= 1000 ? 0 : later(work, delay));
  });
  await tab.route('**/GetApproval', (route) => route.request().postDataJSON().wait || route.continue());
}

test('a sign-out reaches a tab that stays signed in, a copy of it, and one with another key', async ({ page, context, server, open, agent }) => {
  await agent.apply(asks);
  const { approval_id: id } = await agent.call('pay', { to: payee, amount: 500 });
  const own = await context.newPage();
  await open(`approvals/${id}`, (await agent.key('approve')).secret, own);
  const [copy] = await Promise.all([context.waitForEvent('page'), own.evaluate(() => void window.open(location.href))]);
  await page.bringToFront();
  await page.goto(`${server.url}#/approvals/${id}`);
  await page.getByLabel('Stay signed in').check();
  await page.getByLabel('Key', { exact: true }).fill(adminKey);
  await page.keyboard.press('Enter');
  await expect(region(page, 'The call')).toContainText(payee);
  const remembered = await context.newPage();
  await remembered.goto(page.url());
  for (const tab of [own, copy, remembered]) await expect(region(tab, 'The call')).toContainText(payee);

  await page.bringToFront();
  await button(page, 'Sign out').click();
  for (const tab of [own, copy, remembered]) {
    await expectSignedOut(tab);
    await tab.reload();
    await expectSignedOut(tab);
  }
  expect(await agent.status(id)).toBe('PENDING');
});

test('a tab that was not told cannot approve, even after a new sign-in elsewhere', async ({ page, context, open, agent }) => {
  await deafen(page);
  const id = await openApproval({ page, open, agent });
  const other = await signOutElsewhere({ context, open });
  await other.getByLabel('Key', { exact: true }).fill(adminKey);
  await other.keyboard.press('Enter');
  await expect(other.getByRole('link', { name: 'New policy' })).toBeVisible();
  await page.bringToFront();
  await press(page, 'Approve once');
  await expect(button(page, 'Approve once')).toHaveCount(0);
  expect(await agent.status(id)).toBe('PENDING');
  await expectSignedOut(page);
});

test('a tab that was frozen wakes signed out', async ({ page, context, open, agent }) => {
  await openApproval({ page, open, agent });
  const browser = await context.newCDPSession(page);
  await browser.send('Page.setWebLifecycleState', { state: 'frozen' });
  await signOutElsewhere({ context, open });
  await browser.send('Page.setWebLifecycleState', { state: 'active' });
  await expectSignedOut(page);
});

test('a tab that was on another page comes back signed out', async ({ page, context, server, open, agent }) => {
  await openApproval({ page, open, agent });
  await page.goto(`${server.url}console/icon.svg`);
  await signOutElsewhere({ context, open });
  await page.goBack();
  await expectSignedOut(page);
});

test('a page from the back/forward cache is cleared before it is shown', async ({ page, context, open, agent }) => {
  await deafen(page);
  await openApproval({ page, open, agent });
  await signOutElsewhere({ context, open });
  await expect.poll(() => page.evaluate(() => localStorage.length)).toBe(0);
  // Playwright turns that cache off, so this is the event with which a browser restores a page.
  const shown = await page.evaluate(() => {
    dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }));
    return document.body.textContent;
  });
  expect(shown).not.toContain(payee);
});

for (const [name, method] of [['a page', 'GetApproval'], ['a sign-in', 'GetCaller']]) {
  test(`${name} that is on its way at a sign-out is not shown`, async ({ page, context, open, agent }) => {
    const [asked, signedOut] = [gate(), gate()];
    await deafen(page);
    await openApproval({ page, open, agent });
    await page.route(`**/${method}`, async (route) => {
      const response = await route.fetch();
      asked.resolve();
      await signedOut.promise;
      await route.fulfill({ response });
    });
    await page.reload();
    await asked.promise;
    await signOutElsewhere({ context, open });
    await expect.poll(() => page.evaluate(() => localStorage.length)).toBe(0);
    signedOut.resolve();
    await expectSignedOut(page);
  });
}

test('a sign-out reaches other tabs where the browser stores nothing', async ({ page, context, open, agent }) => {
  await context.addInitScript(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException('It is full.', 'QuotaExceededError');
    };
  });
  await openApproval({ page, open, agent });
  await signOutElsewhere({ context, open });
  await expectSignedOut(page);
});

test('a revoked key signs out only the tabs that use it', async ({ page, context, open, agent }) => {
  const id = await openApproval({ page, open, agent });
  const [{ key, secret }, other] = [await agent.key('approve'), await context.newPage()];
  await open('approvals', secret, other);
  await agent.rpc('AdminService/RevokeKey', { id: key.id });
  await expect(other.getByRole('alert')).toContainText('revoked');
  await page.bringToFront();
  await press(page, 'Approve once');
  await expect.poll(() => agent.status(id)).toBe('APPROVED');
});
