import { button, capAt, choice, edit, editor, editorText, expect, press, region, rows, save, test } from './fixtures.js';

test('prompt, tools and permissions stand side by side with lint’s remarks', async ({ page, open, agent }) => {
  await agent.apply('prompt: Use the issue_refund tool when a customer complains.\npermissions: [records.erase]\n');
  await open('policies');
  await page.getByRole('link', { name: agent.name, exact: true }).click();
  await expect(region(page, 'Tools')).toContainText('Pay a bill.');
  await expect(region(page, 'Permissions').locator('.problems')).toContainText('records.erase');
  await expect(region(page, 'Prompt').locator('.problems')).toContainText('issue_refund');
  await region(page, 'Permissions').getByRole('link', { name: 'Line 9' }).click();
  await expect(editor(page)).toBeFocused();
  await page.keyboard.insertText('#');
  expect(await editorText(page)).toContain('\n#permissions');
});

test('a draft is checked at its lines, tried, backtested and saved', async ({ page, open, agent }) => {
  await agent.apply(capAt(100, 'tests: [{name: a small bill, tool: pay, args: {amount: 60}, want: allow}]\n'));
  const { audit_id: id } = await agent.call('pay', { amount: 80 });
  await agent.call('pay', { amount: 10 });
  await open(`decisions/${id}`);
  await page.getByRole('link', { name: 'Try against a draft' }).click();
  const playground = region(page, 'Playground');
  await expect(playground).toContainText('It wasAllowand would beAllow');

  await edit(page, 'args.amount < 100', 'args.amont < 50');
  await expect(region(page, 'Problems')).toContainText(/Line 11.*did you mean "amount"/);
  await expect(page.locator('.cm-line.bad')).toHaveText(/args.amont/);
  await button(page, 'Review and save').click();
  await expect(page.getByRole('alert')).toContainText('cannot be saved');
  await edit(page, 'amont', 'amount');
  page.once('dialog', (leaving) => leaving.accept());
  await page.reload();
  await expect(playground).toContainText('It wasAllowand would beDeny');

  await button(playground, 'A call').click();
  await playground.getByLabel('Tool', { exact: true }).fill('pay');
  await playground.getByLabel('Arguments', { exact: true }).fill('{"amount": 70}');
  await button(playground, 'Try it').click();
  await expect(playground.getByRole('status')).toContainText(/Deny.*cap/);
  await button(playground, 'Its tests').click();
  await button(playground, 'Try it').click();
  await expect(playground.getByRole('status')).toContainText(/Faileda small bill/);

  await edit(page, 'amount: 60', 'amount: 40');
  await editor(page).press('Control+s');
  await expect(region(page, 'Changes').locator('ins').first()).toHaveText(/args.amount < 50/);
  await expect(region(page, 'Backtest')).toContainText('Of 2 calls, 1 would get a stricter verdict and 0 a looser one than under the policy in force.');
  await press(page.getByRole('dialog'), 'Save');
  await expect(page.getByRole('heading', { level: 1 })).toContainText('Revision 2');
  expect((await agent.call('pay', { amount: 80 })).verdict).toBe('VERDICT_DENY');
});

test('two people editing at once lose nothing', async ({ page, context, open, agent }) => {
  await agent.apply(capAt(100));
  const other = await context.newPage();
  for (const tab of [page, other]) await open(`policies/${agent.name}/edit`, undefined, tab);
  await edit(page, 'Pay a bill.', 'Pay one bill.');
  await edit(other, '< 100', '< 200');
  await save(other);
  await expect(other.getByRole('heading', { level: 1 })).toContainText('Revision 2');
  await save(page);
  await expect(page.getByText('Their changes are now merged with yours.')).toBeVisible();
  await expect.poll(() => editorText(page)).toBe(agent.policy(capAt(200)).replace('Pay a bill.', 'Pay one bill.'));

  await edit(page, '< 200', '< 300');
  await agent.apply(capAt(400));
  await save(page);
  await expect(region(page, 'Problems')).toContainText('You both changed these lines');
  await expect.poll(() => editorText(page)).toMatch(/yours\n.*< 300\n=======\n.*< 400\n>>>>>>>/);
  await edit(page, /<<<<<<<.*\n(.*\n)[^]*theirs\n/, '$1');
  await save(page);
  await expect(page.getByRole('heading', { level: 1 })).toContainText('Revision 4');
  expect((await agent.stored()).yaml).toBe(agent.policy(capAt(300)).replace('Pay a bill.', 'Pay one bill.'));
});

test('a draft cannot land on another agent, and one that makes no revision is kept', async ({ page, open, agent }) => {
  await agent.apply();
  await open(`policies/${agent.name}/edit`);
  await edit(page, agent.name, 'stranger');
  await expect(region(page, 'Problems')).toContainText('the draft is for "stranger"');
  await button(page, 'Discard').click();
  await press(page.getByRole('dialog'), 'Discard');
  await expect.poll(() => editorText(page)).toBe(agent.policy());
  await edit(page, 'The first line', 'A better line');
  await save(page);
  await expect(page.getByText('Only comments or layout differ')).toBeVisible();
  await expect.poll(() => editorText(page)).toMatch(/A better line/);
});

test('a revision shows its diff, and can be rolled back to', async ({ page, open, agent }) => {
  await agent.apply(capAt(100));
  await agent.apply(capAt(5));
  await agent.call('pay', { amount: 50 });
  await open(`policies/${agent.name}/revisions`);
  await expect(region(page, 'Revision 2').locator('del, ins')).toHaveText([/< 100$/, /< 5$/]);
  await page.getByRole('link', { name: 'Revision 1' }).click();
  await button(page, 'Roll back to this').click();
  await expect(region(page, 'Backtest')).toContainText('0 would get a stricter verdict and 1 a looser one');
  await press(page.getByRole('dialog'), 'Roll back');
  await expect(rows(page.getByRole('main')).first()).toContainText(/Revision 3Roll back to revision 1 In force.*by admin/);
  expect((await agent.stored()).yaml).toBe(agent.policy(capAt(100)));
});

test('a rollback names the tests that it leaves failing', async ({ page, open, agent }) => {
  await agent.apply(capAt(100, 'tests: [{name: a small bill, tool: pay, args: {amount: 60}, want: allow}]\n'));
  await agent.rpc('AdminService/UpdateConstraint', { agent: agent.name, constraint: { id: 'cap', require: 'args.amount < 5' } });
  await agent.apply(capAt(200));
  await open(`policies/${agent.name}/revisions`);
  await page.getByRole('link', { name: 'Revision 2' }).click();
  await button(page, 'Roll back to this').click();
  await press(page.getByRole('dialog'), 'Roll back');
  await expect(page.locator('.toasts')).toContainText('These of its tests fail: “a small bill”.');
});

test('a new policy starts in test mode, and one step enforces it or a constraint', async ({ page, open, agent }) => {
  await open('policies');
  await page.getByRole('link', { name: 'New policy' }).click();
  await page.getByLabel(/^Agent/).fill(agent.name);
  await button(page, 'Start blank').click();
  await edit(page, /$/, '  - {id: never, require: "false", mode: test}\n');
  await save(page);
  await expect(page.getByRole('heading', { level: 1 })).toContainText('Test modeRevision 1');
  await page.getByRole('link', { name: 'Summary' }).click();
  const lookUp = async () => (await agent.call('get_order', { order_id: 'O-1' })).findings.filter((f) => !f.test).map((f) => f.constraint_id);
  expect(await lookUp()).toEqual([]);
  await button(page, 'Enforce never').click();
  await expect(page.getByRole('dialog')).toContainText('stops nothing until you enforce that too');
  await page.keyboard.press('Escape');

  for (const [name, revision, enforced] of [['Enforce this policy', 2, ['own-order']], ['Enforce never', 3, ['own-order', 'never']]]) {
    await button(page, name).click();
    await press(page.getByRole('dialog'), 'Enforce');
    await expect(page.getByRole('heading', { level: 1 })).toContainText(`EnforcingRevision ${revision}`);
    expect(await lookUp()).toEqual(enforced);
  }
  expect((await agent.stored()).yaml).toContain('mode: enforce #');
});

test('Enforce counts what the rule would stop as it now stands', async ({ page, open, agent }) => {
  await agent.apply(capAt(95, '    mode: test\n'));
  for (const amount of [20, 30, 40, 50, 60]) await agent.call('pay', { amount });
  await agent.apply(capAt(10, '    mode: test\n'));
  await open(`policies/${agent.name}`);
  await button(page, 'Enforce cap').click();
  await expect(page.getByRole('dialog')).toContainText('5 would get a stricter verdict');
});

test('each test that a draft fails says so at its line, before Save', async ({ page, open, agent }) => {
  await agent.apply(capAt(100, 'tests:\n  - {name: small, tool: pay, args: {amount: 6}, want: allow}\n  - {name: middling, tool: pay, args: {amount: 60}, want: allow}\n'));
  await open(`policies/${agent.name}/edit`);
  await edit(page, '< 100', '< 50');
  await expect(region(page, 'Problems')).toContainText(/Line 14 Test "middling" fails: want allow, got deny/);
  await expect(page.locator('.cm-line.bad')).toHaveText([/middling/]);
  await expect(page.locator('.cm-line.bad + .problem')).toContainText('want allow, got deny');
  await button(page, 'Review and save').click();
  await expect(page.getByRole('alert')).toContainText('fails 1 test of its own');
});

async function tryCall(page, fields) {
  const playground = region(page, 'Playground');
  if (fields['Earlier tool']) await playground.getByText('An earlier result').click();
  for (const [label, value] of Object.entries(fields)) await playground.getByLabel(label, { exact: true }).fill(value);
  await button(playground, 'Try it').click();
  return playground.locator('.trial');
}

test('the playground does not count the result of an earlier call that would be refused', async ({ page, open, agent }) => {
  await agent.apply(`constraints:
  - {id: no-reading, tools: [read], require: "tool != 'read'", message: Reading is off.}
  - {id: read-first, tools: [pay], require: 'calls.exists(c, c.tool == "read" && c.ok)'}
`);
  await open(`policies/${agent.name}/edit`);
  const outcome = await tryCall(page, { Tool: 'pay', 'Earlier tool': 'read', 'Its result': '{}' });
  await expect(outcome).toContainText(/The earlier call would be denied.*Reading is off.*Deny.*read-first/);
});

test('the playground of the shared policy knows a read from a write', async ({ page, open, agent }) => {
  await agent.apply('  - {name: browse, effect: read}\n  - {name: publish}\n');
  await open('policies/*/edit');
  await edit(page, '[]', `[{id: only-reads, require: 'effect == "read"'}]`);
  await expect(await tryCall(page, { Tool: 'browse' })).toContainText('Allow');
  await expect(await tryCall(page, { Tool: 'publish' })).toContainText(/Deny.*only-reads/);
});

test('any two revisions compare', async ({ page, open, agent }) => {
  for (const most of [1, 2, 3, 4]) await agent.apply(capAt(most));
  await open(`policies/${agent.name}/revisions?revision=3`);
  await choice(page, 'Compare').selectOption('Against revision 1');
  await expect(region(page, 'Revision 3').locator('del, ins')).toHaveText([/< 1$/, /< 3$/]);
});
