import { readFile } from 'node:fs/promises';
import { button, choice, expect, markup, region, rows, test, user } from './fixtures.js';
import { evidence } from './server.js';

const cap = 'constraints: [{id: cap, tools: [pay], require: args.amount < 100, message: Too much.}]\n';

test('filters and search narrow the list, and its link shows the same to someone else', async ({ page, context, open, agent }) => {
  await agent.apply(cap);
  const { audit_id: id } = await agent.call('pay', { to: 'A&B #1', amount: 500 });
  await agent.call('pay', { to: 'other', amount: 600 });
  await Promise.all(Array.from({ length: 55 }, () => agent.call('read', {})));
  await open('decisions');
  await choice(page, 'Agent').selectOption(agent.name);
  await expect(page.getByRole('link', { name: 'Clear' })).toBeVisible();
  await button(page, 'Show more').click();
  await expect(rows(page)).toHaveCount(57);
  await choice(page, 'Verdict').selectOption('Deny');
  await expect(rows(page)).toHaveCount(2);

  await page.getByRole('heading', { name: 'Decisions' }).click();
  await page.keyboard.type('/a&b #\n');
  await expect(rows(page)).toHaveText([/Deny.*A&B #1.*Too much/]);
  const other = await context.newPage();
  await open(page.url().split('#/')[1], (await agent.key('audit')).secret, other);
  await expect(rows(other)).toHaveText([/A&B #1/]);

  await other.close();
  await button(page, 'More filters').click();
  await page.getByLabel('Before').fill('2020-01-01T00:00');
  await button(page, 'Search').click();
  await expect(page.getByText('No decision matches.')).toBeVisible();
  await open(`decisions?text=${id}`);
  await rows(page).getByText('Too much.').click();
  await expect(region(page, 'Details')).toContainText(id);
});

test('a decision shows each check, the judge’s evidence in the history, and the revision that decided', async ({ page, context, open, agent }) => {
  await agent.apply('constraints:\n- {id: cap, tools: [pay], require: args.amount < 100}\n- {id: wanted, tools: [pay], judge: Pay only if the user wants it.}\n');
  const { audit_id: id } = await agent.call('pay', { amount: 5 }, { messages: [user('Read on, but do not pay\nanyone. I am at me@example.com.')] });
  await agent.apply();
  await open(`decisions/${id}`);
  await expect(region(page, 'Checks').getByRole('listitem')).toHaveText([/Passed/, /Passed/, /Passed/, /Passed/, /cap.*Passed.*args.amount < 100/, /wanted.*Failed.*forbade payments/]);
  await expect(region(page, 'The judge')).toContainText(/Violates.*openai:scripted.*900 tokens in/);
  await expect(page.locator('#message-1 mark.evidence')).toHaveText(evidence);
  await expect(page.locator('#message-1')).toContainText('I am at [EMAIL].');
  await page.getByRole('link', { name: 'Revision 1' }).click();
  await expect(region(page, 'Revision 1')).toContainText('id: wanted');

  const auditor = await context.newPage();
  await open(`decisions/${id}`, (await agent.key('audit')).secret, auditor);
  await expect(region(auditor, 'Checks')).toContainText('cap');
  await expect(auditor.getByRole('main')).not.toContainText(/args.amount|Try against/);
});

test('a checked answer, a list of tools and arguments that are not JSON each have their page', async ({ page, open, agent }) => {
  await agent.apply('output: {words: [{id: rude, words: [rubbish]}]}\n');
  const history = { agent: agent.name };
  await open(`decisions/${(await agent.rpc('DecisionService/CheckOutput', { history, text: 'It is rubbish.' })).audit_id}`);
  await expect(region(page, 'The text that was checked')).toContainText(/It is rubbish\.Shown in its placeIt is (?!rubbish)/);
  await expect(region(page, 'Findings')).toContainText('rude');
  await open(`decisions/${(await agent.rpc('DecisionService/ResolveTools', { history })).audit_id}`);
  await expect(region(page, 'Tools offered')).toContainText('readpay');
  await open(`decisions/${(await agent.call('pay', markup)).audit_id}`);
  await expect(region(page, 'The call').locator('pre')).toHaveText(markup);
  await expect(region(page, 'Checks')).toContainText('The arguments fit the schemaFailed');
});

test('an export has every match, and no cell of its CSV is a formula', async ({ page, open, agent }) => {
  await agent.apply(cap);
  await agent.call('=1+1', '@SUM(A1)', { session_id: '-2+3', principal: { id: 'say "é",\nthen;+1' } });
  for (let n = 0; n < 8; n++) {
    await agent.rpc('DecisionService/EvaluateBatch', { history: { agent: agent.name }, proposals: Array(128).fill({ tool: 'read' }) });
  }
  await open(`decisions?agent=${agent.name}`);
  const exported = async (name) => {
    const [download] = await Promise.all([page.waitForEvent('download'), button(page, `Export ${name}`).click()]);
    await expect(page.getByText('Exported 1,025 decisions.')).toBeVisible();
    return readFile(await download.path(), 'utf8');
  };
  const lines = (await exported('JSON Lines')).trimEnd().split('\n').map((line) => JSON.parse(line));
  expect(new Set(lines.map((d) => d.audit_id)).size).toBe(1025);
  expect(lines.at(-1).proposal).toEqual({ tool: '=1+1', arguments: '@SUM(A1)' });
  const csv = (await exported('CSV')).trimEnd().split('\r\n');
  expect(csv).toHaveLength(1026);
  expect(csv.at(-1)).toContain(`"'-2+3","say ""é"",\nthen;'+1","'=1+1","'@SUM(A1)","deny"`);
});

test('a reviewer marks a decision, makes a redacted test of it, and sees the agreement', async ({ page, context, open, agent }) => {
  await agent.apply('constraints:\n- {id: wanted, tools: [pay], judge: Pay only if the user wants it.}\n');
  const history = { messages: [user(`I am me@home.org, ${markup} and do not pay anyone.`)] };
  await agent.call('read', {}, history);
  const { audit_id: id } = await agent.call('pay', { amount: 5 }, history);
  await open(`decisions/${(await agent.call('pay', { amount: 5 }, history)).audit_id}`);
  await region(page, 'The judge').getByRole('link', { name: 'an earlier decision' }).click();
  await expect(region(page, 'Details')).toContainText(id);
  await expect(region(page, 'The judge')).toContainText('allowed calls that the history lacked');

  await region(page, 'Review').getByLabel('Note').fill(markup);
  await button(page, 'Mark wrong').click();
  await expect(region(page, 'Review').getByRole('blockquote')).toHaveText(markup);
  await button(page, 'Make a test').click();
  await expect(page.getByLabel('Policy test')).toHaveValue(/person1@domain1\.example[^]*want: allow/);
  await open(`overview?agent=${agent.name}`);
  await expect(region(page, 'Agreement').getByRole('row').last()).toHaveText(/wanted.*0 of 1: 0% \(0–79%\)01No marks/);

  const auditor = await context.newPage();
  await open(`decisions/${id}`, (await agent.key('audit')).secret, auditor);
  await expect(region(auditor, 'Review')).toContainText('Wrong');
  await expect(button(auditor, 'Mark right')).toHaveCount(0);
});

test('a ruling that came after the reply is the reason that the list gives', async ({ page, open, agent }) => {
  await agent.apply('constraints: [{id: wanted, judge: Pay only if the user wants it., mode: test}]\n');
  const { audit_id: id } = await agent.call('pay', { amount: 5 }, { messages: [user(evidence)] });
  await expect.poll(async () => (await agent.rpc('AuditService/GetDecision', { audit_id: id })).decision.late).toBeTruthy();
  await open(`decisions?agent=${agent.name}`);
  await expect(rows(page)).toHaveText([/Allowed only because of test mode.*forbade payments/]);
});

test('a period and From take each other’s place, and From after Before keeps the filters', async ({ page, open, agent }) => {
  await agent.apply();
  await agent.call('read', {});
  await open(`decisions?agent=${agent.name}&from=2999-01-01T00:00:00Z`);
  await choice(page, 'Period').selectOption('Last hour');
  await expect(rows(page)).toHaveCount(1);

  await open(`decisions?agent=${agent.name}&to=2020-01-01T00:00:00Z`);
  await expect(page.getByText('No decision matches.')).toBeVisible();
  await page.getByLabel('From').fill('2021-01-01T00:00');
  await button(page, 'Search').click();
  await expect(page.getByRole('alert')).toContainText('From is later than Before');
  await expect(page.getByLabel('From')).toHaveValue('2021-01-01T00:00');
});

for (const [what, sought] of [['an escaped name', () => 'müller'], ['a constraint’s ID', () => 'small-change'], ['an audit ID with its label', (id) => `Audit ID: ${id}`]]) {
  test(`search finds ${what}`, async ({ page, open, agent }) => {
    await agent.apply('constraints: [{id: small-change, tools: [pay], require: args.amount < 100, message: Too much.}]\n');
    const { audit_id: id } = await agent.call('pay', '{"to": "M\\u00fcller", "amount": 500}');
    await agent.call('pay', { to: 'Miller', amount: 5 });
    await open(`decisions?agent=${agent.name}&text=${encodeURIComponent(sought(id))}`);
    await expect(rows(page)).toHaveText([/Müller/]);
  });
}

test('the agent filter offers an agent that is newer than the sign-in', async ({ page, open, agent }) => {
  await open('decisions');
  await agent.apply();
  await choice(page, 'Agent').selectOption(agent.name);
  await expect(page).toHaveURL(new RegExp(`agent=${agent.name}`));
});

async function exportedCells(page) {
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Export CSV').click()]);
  const [names, values] = (await readFile(await download.path(), 'utf8')).split('\r\n').map((line) => [...line.matchAll(/"((?:[^"]|"")*)"/g)].map(([, cell]) => cell.replaceAll('""', '"')));
  return Object.fromEntries(names.map((name, i) => [name, values[i]]));
}

test('exported arguments have the values that were sent', async ({ page, open, agent }) => {
  const args = { to: 'a; -5;=SUM(A1)', list: [-1] };
  await agent.apply();
  await agent.call('pay', JSON.stringify(args, null, 1));
  await open(`decisions?agent=${agent.name}`);
  const cells = await exportedCells(page);
  expect(JSON.parse(cells.arguments)).toEqual(args);
  expect(cells.arguments).not.toMatch(/[;\n]/);
});

test('an exported answer has its text, redacted', async ({ page, open, agent }) => {
  await agent.apply();
  await agent.rpc('DecisionService/CheckOutput', { history: { agent: agent.name }, text: 'Write to me@example.com today.' });
  await open(`decisions?agent=${agent.name}`);
  expect((await exportedCells(page)).text).toBe('Write to [EMAIL] today.');
});

test('a full limit is said to be exceeded, and its wait is in words', async ({ page, open, agent }) => {
  await agent.apply('constraints: [{id: once, limit: {max: 1, window: 3650d}}]\n');
  for (let n = 0; n < 2; n++) await agent.call('pay', { amount: n });
  await open(`decisions?agent=${agent.name}&verdict=deny`);
  await expect(rows(page)).toHaveText([/would exceed the limit "once".*in 10 years/]);
});
