// Writing a policy with no CEL: the first run, the form for rules, and the editor's completions.
import { button, choice, edit, editor, editorText, expect, markup, region, save, test } from './fixtures.js';
import { adminKey, startWithoutJudge } from './server.js';

const shop = `tools:
  - {name: get_order, description: Look up one order., effect: read, parameters: {properties: {order_id: {type: string}}, required: [order_id]}}
  - name: refund
    description: Refund one order.
    parameters:
      properties: {order_id: {type: string}, amount: {type: number}, currency: {type: string, enum: [EUR, USD]}}
      required: [order_id, amount, currency]
`;

async function addRule(page, kind, fields, sentence) {
  await button(page, 'Add a rule').click();
  const dialog = page.getByRole('dialog');
  await choice(dialog, 'Kind of rule').selectOption(kind);
  for (const [label, value] of Object.entries(fields)) {
    if (await choice(dialog, label).count()) await choice(dialog, label).selectOption(value);
    else await dialog.getByRole('textbox', { name: label }).fill(value);
  }
  await expect(region(dialog, 'What it will do')).toContainText(sentence);
  await button(dialog, 'Add to the draft').click();
  await expect(dialog).toHaveCount(0);
}

test('an empty server leads from pasted tools to a first decision, and no order is refunded twice', async ({ page }) => {
  const server = await startWithoutJudge();
  try {
    await page.goto(`${server.url}#key=${adminKey}`);
    await expect(page.getByRole('heading', { name: 'Welcome to Interlock' })).toBeVisible();
    await page.getByLabel(/^Agent/).fill('support');
    await page.getByLabel(/^Tools/).fill('{"tools": [{"name": "refund_order",]}');
    await button(page, 'Draft a policy').click();
    await expect(page.getByRole('alert')).toContainText(/tools:1:\d+/i);
    await page.getByLabel(/^Tools/).fill('');
    await button(page, 'Use example tools').click();
    await button(page, 'Draft a policy').click();

    const drafted = await editorText(page);
    await edit(page, 'constraints:\n', `constraints:
  - {id: in-words, tools: [refund_order], judge: Never refund an order twice.}
  - {id: counted, tools: [refund_order], limit: {max: 1, per: args.order_id}}
`);
    await expect(region(page, 'Problems')).toContainText(/"in-words" needs a judge, and this server has none[^]*"counted" has no window/);
    await edit(page, /^[^]*$/, () => drafted);
    await addRule(page, 'Only once for each value', { Tool: 'refund_order' }, 'A call to refund_order is denied if one with the same order_id was allowed at any time, in any session.');
    expect(await editorText(page)).toContain('window: forever');
    await save(page);

    await choice(region(page, 'Try a call'), 'Tool').selectOption('refund_order');
    await button(page, 'Decide it').click();
    await expect(region(page, 'Try a call').getByRole('status')).toContainText('Allow');
    const refund = (session) => server.rpc('DecisionService/Evaluate', { proposal: { tool: 'refund_order', arguments: '{"order_id": "O-1", "amount": 5}' }, history: { agent: 'support', session_id: session } });
    expect((await refund('one')).verdict).toBe('VERDICT_ALLOW');
    await expect(region(page, 'Connect the agent')).toContainText('A live call has come in');
    const [finding] = (await refund('two')).findings;
    expect([finding.code, finding.retry_after]).toEqual(['CODE_LIMIT_EXCEEDED', undefined]);
  } finally {
    await server.stop();
  }
});

test('every kind of rule can be added to one draft, which saves and does what it said', async ({ page, open, agent }) => {
  await agent.rpc('AdminService/ApplyPolicy', { yaml: `# Ours.\nagent: ${agent.name}\n${shop}` });
  await open(`policies/${agent.name}/edit`);
  await addRule(page, 'A cap on a number', { 'At most': '100' }, 'A call to refund is denied if its amount is more than 100.');
  await addRule(page, 'A list of allowed values', { Argument: 'args.currency', Values: 'EUR\n' }, 'anything but "EUR"');
  await addRule(page, 'A total over a period', { 'At most, in total': '150', 'Counted for': 'principal.id' }, 'for the same person in the last day');
  await addRule(page, 'Only after another tool', {}, 'unless a call to get_order with the same order_id has succeeded');
  await addRule(page, 'Only from a trusted source', { Argument: 'args.order_id' }, 'own words');
  await addRule(page, 'Ask a person', { Argument: 'args.amount', 'Ask above': '50' }, 'waits for a person if its amount is more than 50');
  await addRule(page, 'In plain language, for the judge', { Tool: 'get_order', 'What a call must keep to': markup, 'What a user might say': 'Do not look.' }, markup);
  await save(page);
  const { policy, yaml } = await agent.stored();
  expect([policy.constraints.length, policy.tests.length, yaml.startsWith('# Ours.')]).toEqual([7, 13, true]);
  const { findings } = await agent.call('refund', { order_id: 'O-1', amount: 200, currency: 'USD' }, { principal: { id: 'u' } });
  expect(findings.map((f) => f.constraint_id)).toEqual(policy.constraints.slice(0, 6).map((k) => k.id));
});

test('the form says why a rule cannot be written, and adds nothing', async ({ page, open, agent }) => {
  await agent.rpc('AdminService/ApplyPolicy', { yaml: `agent: ${agent.name}\n${shop}` });
  await open(`policies/${agent.name}`);
  await page.getByRole('link', { name: 'Add a rule' }).click();
  await page.getByLabel('At most').fill('1,000');
  await expect(region(page, 'What it will do')).toContainText('not a number in plain digits');
  await button(page, 'Add to the draft').click();
  await expect(page.getByRole('dialog').getByRole('alert')).toBeVisible();
  await page.keyboard.press('Escape');
  await expect(button(page, 'Review and save')).toBeDisabled();
});

test('the editor completes keys, values, tools and the fields of a constraint’s tools', async ({ page, open, agent }) => {
  const base = `agent: ${agent.name}\n${shop}`;
  await agent.rpc('AdminService/ApplyPolicy', { yaml: base });
  await open(`policies/${agent.name}/edit`);
  await editor(page).press('ControlOrMeta+End');
  async function complete(typed, offered) {
    await page.keyboard.type(typed);
    await expect(page.locator('.cm-completionLabel')).toHaveText(offered);
    await page.waitForTimeout(150); // The editor takes no key that comes just as its list opens.
    await page.keyboard.press('Tab');
  }
  await complete('constr', ['constraints']);
  await page.keyboard.insertText('\n  - id: cap\n    tools: [');
  await complete('ref', ['refund']);
  await page.keyboard.insertText(']\n    otherwise: ');
  await complete('as', ['ask']);
  await page.keyboard.insertText('\n    require: ');
  await complete('args.', ['args.amount', 'args.currency', 'args.order_id']);
  await page.keyboard.type(' < 9 / 3');
  expect(await editorText(page)).toBe(`${base}constraints: \n  - id: cap\n    tools: [refund]\n    otherwise: ask\n    require: args.amount < 9 / 3`);

  await page.keyboard.insertText('\u202e');
  await expect(page.locator('.cm-specialChar')).toHaveText('U+202E');
  await page.keyboard.press('Tab');
  await expect(editor(page)).not.toBeFocused();
});
