import { button, expect, test } from './fixtures.js';

const sections = (page) => page.getByRole('navigation', { name: 'Sections' }).getByRole('link');

test('a bad key is refused with its cause, and a good one leads to the page that was asked for', async ({ page, server, agent }) => {
  const { secret } = await agent.key('audit');
  await page.goto(`${server.url}#/sessions`);
  for (const [key, cause] of [['ilk_wrong', 'unknown, or has expired'], ['ключ', 'only ASCII']]) {
    await page.getByLabel('Key', { exact: true }).fill(key);
    await button(page, 'Sign in').click();
    await expect(page.getByRole('alert')).toContainText(cause);
  }
  await page.getByLabel('Key', { exact: true }).fill(` ${secret} `);
  await button(page, 'Sign in').click();
  await expect(page.getByText('No sessions yet.')).toBeVisible();
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain(secret);

  await page.reload();
  await button(page, 'Sign out').click();
  await page.reload();
  await expect(page.getByRole('heading', { name: 'Sign in' })).toBeVisible();
});

test('a key sees only what its scopes allow', async ({ context, open, agent }) => {
  for (const [scope, names] of [['approve', ['Approvals']], ['audit', ['Overview', 'Decisions', 'Sessions']], ['evaluate', []]]) {
    const tab = await context.newPage();
    await open('', (await agent.key(scope)).secret, tab);
    await expect(tab.getByRole('heading', { level: 1 })).toHaveText(names[0] ?? 'This key is for agents');
    await expect(sections(tab)).toHaveText(names);
    await open('policies', '', tab);
    await expect(tab.getByText('Your key cannot open this page.')).toBeVisible();
    await tab.close();
  }
});

test('a revoked key is signed out', async ({ page, open, agent }) => {
  const { key, secret } = await agent.key('audit');
  await open('decisions', secret);
  await agent.rpc('AdminService/RevokeKey', { id: key.id });
  await sections(page).getByText('Sessions').click();
  await expect(page.getByRole('alert')).toContainText('revoked');
  await expect(page.getByRole('heading', { name: 'Sign in' })).toBeVisible();
});

test('a bad link says what to do', async ({ page, open }) => {
  for (const [path, words] of [
    ['decisions/%E0%A4%A', 'There is no such page'], ['decisions/nothing', 'Check the link'], ['decisions?verdict=maybe', 'Choose one of allow'],
    ['overview?period=constructor', 'Choose one of 1h'], ['sessions?from=yesterday', 'yesterday'],
  ]) {
    await open(path);
    await expect(page.getByRole('main')).toContainText(words);
  }
});

test('the theme can be switched, and is remembered', async ({ page, open }) => {
  const isDark = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]) < 100);
  await open('policies');
  expect(await isDark()).toBe(false);
  await button(page, 'Switch between light and dark').click();
  await page.reload();
  await expect.poll(isDark).toBe(true);
});

test('the browser itself refuses to make markup of text', async ({ page, server }) => {
  await page.goto(server.url);
  await page.context().removeAllListeners('console');
  await expect(page.evaluate(() => (document.body.innerHTML = '<b>bold</b>'))).rejects.toThrow('TrustedHTML');
});

test('a link with a stale key leaves a good key in use', async ({ page, server, open }) => {
  await open('sessions');
  await page.goto(`${server.url}#key=ilk_stale`);
  await expect(page.locator('.toasts')).toContainText('refused. You are still signed in as admin');
  await page.reload();
  await expect(button(page, 'Sign out')).toBeVisible();
});
