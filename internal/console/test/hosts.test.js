import { asks, button, expect, read, region, rows, test, user } from './fixtures.js';

const events = (page) => region(page, 'Timeline').getByRole('listitem');

test('an ask that the host’s user answers has no approval, and its report says whether it ran', async ({ page, open, agent }) => {
  await agent.apply(asks);
  const ids = [];
  for (const [amount, outcome] of [[500, 'OUTCOME_OK'], [600, 'OUTCOME_NOT_EXECUTED'], [700], [5]]) {
    const { audit_id: id } = await agent.call('pay', { amount }, {}, { host_asks: true });
    if (outcome) await agent.report({ call: { audit_id: id, outcome } });
    ids.push(id);
  }
  await open(`decisions?agent=${agent.name}`);
  await expect(rows(page).locator('td:last-child')).toHaveText([/^The call passed/, /^Left to the host’s user(?!Ran|Did)/, /^Left to the host’s userDid not run/, /^Left to the host’s userRan/]);
  for (const [i, words] of ['reported that the call ran', 'reported that the call did not run', 'has not reported whether the call ran'].entries()) {
    await open(`decisions/${ids[i]}`);
    await expect(page.getByRole('main')).toContainText(`no approval to answer here. It ${words}`);
    await expect(page.getByRole('main')).not.toContainText(/See the approval|What the model was told/);
  }
  await open(`sessions/${agent.name}/s`);
  await expect(events(page)).toHaveText([/AskpayLeft to/, /ResultpayRan/, /AskpayLeft to/, /ResultpayDid not run/, /AskpayLeft to/, /Allowpay\{/]);
});

test('a host’s read is not passed off as the model’s call', async ({ page, open, agent }) => {
  await agent.apply();
  await agent.call('resources/read', { uri: 'file:///notes.txt' }, {}, { host_read: true });
  await open(`sessions/${agent.name}/s`);
  await expect(events(page)).toHaveText([/Allowresources\/readRead by the host/]);
  await open(`decisions?agent=${agent.name}`);
  await expect(rows(page)).toHaveText([/Read by the host/]);
  await rows(page).getByRole('link').click();
  await expect(region(page, 'The host’s read')).toContainText(/notes\.txt.*As the host sent it/);
  await expect(page.getByRole('main')).not.toContainText(/the model wrote|may use the tool|Not reached/);
});

test('a resumed session that the server did not know starts tainted, and no message is blamed', async ({ page, open, agent }) => {
  await agent.apply();
  const [said, outside] = [[user('Go on.')], [user('Go on.'), ...read('Outside text.')]];
  const { audit_id: id } = await agent.call('pay', {}, { session_id: 'call', resumed: true, messages: said });
  await agent.rpc('DecisionService/ResolveTools', { history: { agent: agent.name, session_id: 'tools', resumed: true } });
  await agent.call('pay', {}, { session_id: 'both', resumed: true, messages: outside });
  await agent.call('pay', {}, { session_id: 'known', messages: said });
  await agent.call('pay', {}, { session_id: 'known', resumed: true, messages: outside });

  for (const [session, shown] of [
    ['call', [/started tainted/, /User.*Go on/, /Allow/]],
    ['tools', [/started tainted/, /Tools offered/]],
    ['both', [/started tainted/, /User.*Go on/, /calls read/, /Outsiders may have written this/, /Allow/]],
    ['known', [/User.*Go on/, /Allow/, /calls read/, /Outsiders may have written this/, /Taint came in here/, /Allow/]],
  ]) {
    await open(`sessions/${agent.name}/${session}`);
    await expect(events(page)).toHaveText(shown);
    await button(page, 'Go to the taint').click();
    await expect(page.locator('.taint')).toBeFocused();
  }
  await open(`decisions/${id}`);
  await expect(region(page, 'Details')).toContainText('A resumed session starts tainted');
});
