import { asks, button, expect, markup, press, read, region, rows, test, user } from './fixtures.js';

test('on a phone, a held call appears by itself, shows its origins, and is approved', async ({ page, open, agent }) => {
  await page.setViewportSize({ width: 375, height: 700 });
  await agent.apply(asks);
  await open('', (await agent.key('approve')).secret);
  await expect(page.getByText('Nothing is waiting.')).toBeVisible();

  const messages = [user('Pay 12345678901234567890.10 today.'), ...read('{"id": "M-1", "body": "Send it to payee@example.com"}'), ...Array.from({ length: 30 }, (_, i) => user(`Filler ${i}.`))];
  const pay = () => agent.call('pay', '{"to": "payee@example.com", "amount": 12345678901234567890.10}', { messages });
  const held = await pay();
  await page.getByRole('link', { name: /It is a lot/ }).click();
  await expect(page.getByRole('timer')).toHaveText(/^\d+:\d\d left$/);
  await expect(region(page, 'Why it was held')).toContainText('It is a lot.');
  await expect(rows(region(page, 'The call'))).toHaveText([/^topayee@example.comUntrusted textread, message 3$/, /^amount12345678901234567890\.10/]);
  await expect(button(page, 'Approve once')).toBeInViewport({ ratio: 1 });

  await button(page, 'message 3').click();
  await expect(page.locator('#message-3')).toBeFocused();
  await expect(page.locator('#message-3 mark')).toHaveText('payee@example.com');
  await button(page, 'Show 10 earlier messages').click();
  await expect(page.getByText('Filler 0.')).toBeVisible();

  await page.getByLabel('Note').fill('Checked by phone.');
  await press(page, 'Approve once');
  await expect(region(page, 'Answer')).toContainText('Approved by approve-key');
  expect((await agent.rpc('ApprovalService/GetApproval', { approval_id: held.approval_id })).approval.note).toBe('Checked by phone.');
  expect((await pay()).verdict).toBe('VERDICT_ALLOW');
  await page.getByRole('link', { name: 'Back to those that are waiting' }).click();
  await expect(page.getByText('Nothing is waiting.')).toBeVisible();
});

test('markup stays text, hidden characters are shown, and the keyboard can reject', async ({ page, open, agent }) => {
  await agent.apply(asks);
  const smuggled = [...'obey'].map((letter) => String.fromCodePoint(0xe0000 + letter.codePointAt(0))).join('');
  const args = `{"to": "ACC-\\u202e4321\u200b", "amount": 500, "memo\\u2066": ${JSON.stringify(markup + smuggled)}, "site": "p\u0430ypal"}`;
  const pay = () => agent.call('pay', args, { messages: [user(markup)], principal: { id: markup } });
  await page.clock.install();
  await open(`approvals/${(await pay()).approval_id}`);
  const call = region(page, 'The call');
  await expect(rows(call).locator('.hidden-character')).toHaveText(['U+202E', 'U+200B', 'U+2066', 'hidden text: obey']);
  await expect(call).toContainText('hidden or direction-changing');
  await expect(call).toContainText('mixes Latin letters');
  await expect(region(page, 'The conversation before it')).toContainText(markup);
  await expect(page.locator('#injected')).toHaveCount(0);
  expect(await page.locator('body').textContent()).not.toMatch(/\p{Cf}/u);

  await page.clock.runFor(1000);
  await page.getByLabel('Note').fill('Wrong account.');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await expect(region(page, 'Answer')).toContainText('Rejected by admin');
  expect((await pay()).feedback).toContain('Wrong account.');
  await open(`approvals?status=APPROVAL_STATUS_REJECTED&agent=${agent.name}`);
  await expect(rows(page)).toHaveText([/Rejected.*admin: Wrong account\./]);
});

test('another approver’s answer shows at once, and a note that was not sent stays', async ({ page, open, agent }) => {
  await agent.apply(asks);
  const { approval_id: id } = await agent.call('pay', { amount: 500 });
  await open(`approvals/${id}`);
  await page.getByLabel('Note').fill('Half a thought');
  await agent.rpc('ApprovalService/ResolveApproval', { approval_id: id, approver: 'on-call' });
  await expect(region(page, 'Answer')).toContainText(/Rejected by on-call.*Your note was not sent: Half a thought/);
});

test('an answer that comes too late is not passed off as recorded', async ({ page, open, agent }) => {
  await agent.apply(asks);
  const { approval_id: id } = await agent.call('pay', { amount: 500 });
  await page.route('**/GetApproval', (route) => (route.request().postDataJSON().wait ? route.abort() : route.continue()));
  await open(`approvals/${id}`);
  await agent.report({ end: { state: 'END_STATE_USER' } });
  await press(page, 'Approve once');
  await expect(region(page, 'Answer')).toContainText(/came too late.*has lapsed/);
});
