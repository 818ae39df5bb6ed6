import { capAt, expect, region, rows, test, user } from './fixtures.js';
import { evidence } from './server.js';

test('the overview counts what happened, and each figure leads to its decisions', async ({ page, open, agent }) => {
  await agent.apply(`constraints:
- {id: cap, tools: [pay], require: args.amount < 100}
- {id: trial, tools: [pay], require: args.amount != 20, mode: test}
- {id: idle, tools: [pay], require: args.amount > 0}
- {id: wanted, tools: [pay], when: args.amount == 7, judge: Pay only if the user wants it.}
`);
  const address = `overview?agent=${agent.name}&period=24h`;
  await open(address);
  await expect(page.getByText('No decisions in this period.')).toBeVisible();

  for (const amount of [500, 600, 20, 7]) await agent.call('pay', { amount }, { messages: [user(evidence)] });
  for (const outcome of ['OUTCOME_OK', 'OUTCOME_ERROR']) await agent.report({ call: { audit_id: (await agent.call('read', {})).audit_id, outcome } });
  await page.reload();
  await expect(page.locator('a.tile')).toHaveText([/^Decisions650% allowed/, /^Denied3/, /^Asked a person0/, /^Test mode would block1/, /^Tool failures1/]);
  const entries = (name) => region(page, name).getByRole('listitem');
  await expect(entries('What fires most')).toHaveText([/^cap .*2$/, /^wanted .*1$/]);
  await expect(entries('What test mode would have blocked')).toHaveText([/^trial .*1$/]);
  await expect(entries('Constraints that never fired')).toHaveText([/^idle/]);
  await expect(entries('Tool failures')).toHaveText([/^read .*1 · 50%$/]);
  await expect(region(page, 'The judge')).toContainText(/Requests1.*Mean latency.*Tokens970/);

  for (const [name, found] of [['cap', [/600/, /500/]], ['read', [/Tool failed/]], [/Test mode would block/, [/Would deny/]]]) {
    await page.getByRole('link', { name, exact: true }).click();
    await expect(rows(page)).toHaveText(found);
    await page.goBack();
  }

  const chart = region(page, 'Verdicts over time');
  await chart.getByRole('group').focus();
  await page.keyboard.press('Home');
  await expect(chart).toContainText('Allowed0Asked0Denied0');
  await page.keyboard.press('Enter');
  await expect(page.getByText('No decision matches.')).toBeVisible();
  await page.goBack();
  await chart.locator('.column:has(span)').last().click();
  await expect(rows(page).first()).toContainText('Tool failed');
});

test('each count is that of the list that it opens, after test requests and after enforcing', async ({ page, open, agent }) => {
  await agent.apply(capAt(10, '    mode: test\n'));
  for (let n = 0; n < 4; n++) await agent.call('pay', { amount: 20 + n });
  await agent.apply(capAt(10));
  for (let n = 0; n < 2; n++) await agent.call('pay', { amount: 30 + n });
  await agent.call('pay', { amount: 40 }, {}, { test_mode: true });
  await open(`overview?agent=${agent.name}&period=24h`);
  const links = [
    [page.getByRole('link', { name: /^Decisions 6/ }), 6], [page.getByRole('link', { name: /^Denied 2/ }), 2],
    [region(page, 'What fires most').getByRole('link'), 2], [region(page, 'What test mode would have blocked').getByRole('link'), 4],
  ];
  for (const [link, count] of links) {
    await link.click();
    await expect(page.getByRole('heading', { name: 'Decisions' })).toBeVisible();
    await expect(rows(page)).toHaveCount(count);
    await page.goBack();
  }
});
