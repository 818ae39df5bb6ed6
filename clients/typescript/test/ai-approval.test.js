import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { ApprovalStatus, Client } from '@interlock-pdp/client';
import { approvalId } from '@interlock-pdp/client/ai';
import { AdminService } from '@interlock-pdp/client/v1';
import { answered, call, converse, errorOf, hosts, pay } from './agent.js';
import { admin, client, spent } from './server.js';

const statusOf = async ({ request }) => ApprovalStatus[(await admin.waitForApproval(approvalId(request), 0)).status];
const forwarding = { options: { approver: admin } };

for (const [name, host] of Object.entries(hosts)) {
  describe(name, () => {
    async function pause(turns = [pay(60)], settings = {}) {
      const session = client.session('shop', { id: `${crypto.randomUUID()}@example.com` });
      const paused = await converse(host, session, turns, settings);
      const resume = (messages, more, next = []) => converse(host, client.session('shop', { id: session.id }), next, { ...settings, messages, ...more });
      return { ...paused, session, resume };
    }

    it('pauses with the reason, and runs once after an approval in Interlock', async () => {
      const paused = await pause([pay(1), [pay(60), pay(2, 'sibling')]]);
      assert.deepEqual(paused.ran, ['pay 1', 'pay 2']);
      assert.match(paused.request.reason, /needs a supervisor/);
      await admin.resolveApproval(approvalId(paused.request), { approve: true });
      assert.deepEqual([(await paused.resume(answered(paused, true))).ran, await spent(paused.session)], [['pay 60'], 63]);
    });

    it("runs nothing on the SDK's yes alone", async () => {
      const paused = await pause();
      const { ran, told } = await paused.resume(answered(paused, true));
      assert.deepEqual([ran, errorOf(told[0]), await statusOf(paused)], [[], 'approval_required', 'PENDING']);
    });

    it('forwards no answer in place of named approvers', async () => {
      const { secret } = await admin.call(AdminService.method.createKey, { name: 'ann', scopes: ['approve'], person: 'ann', groups: ['finance'] });
      const [paused, approver] = [await pause([pay(67)]), new Client({ key: secret })];
      const { ran } = await paused.resume(answered(paused, true), { options: { approver } });
      await approver.close();
      assert.deepEqual([ran, await statusOf(paused)], [[], 'PENDING']);
    });

    it('tells the model of a rejection in Interlock', async () => {
      const paused = await pause();
      await admin.resolveApproval(approvalId(paused.request), { approve: false, note: 'Offer a voucher.' });
      const { ran, told } = await paused.resume(answered(paused, true), forwarding);
      assert.deepEqual(ran, []);
      assert.match(told[0], /Offer a voucher/);
    });

    it('forwards a yes, which pays for one run', async () => {
      const paused = await pause();
      const again = await paused.resume(answered(paused, true), forwarding, [pay(60)]);
      assert.deepEqual([again.ran, await statusOf(paused), await statusOf(again)], [['pay 60'], 'USED', 'PENDING']);
      assert.deepEqual((await paused.resume(answered(paused, true), forwarding)).ran, []);
    });

    it('runs once for a yes that is sent twice, in one message or at the same time', async (t) => {
      t.mock.method(console, 'warn', () => {});
      const paused = await pause();
      const messages = answered(paused, true);
      messages.at(-1).content.push(...messages.at(-1).content);
      const ran = [];
      await Promise.all([1, 2, 3].map(() => paused.resume(messages, { ...forwarding, ran })));
      assert.deepEqual([ran, await spent(paused.session)], [['pay 60'], 60]);
    });

    it("counts each replay of the application's own yes towards the cap", async () => {
      const paused = await pause([pay(50)], { toolApproval: { pay: 'user-approval' } });
      const ran = [];
      for (let i = 0; i < 3; i++) await paused.resume(answered(paused, true), { ran });
      assert.deepEqual([ran, await spent(paused.session)], [['pay 50', 'pay 50'], 100]);
    });

    it('resumes only with the id, principal and scopes that it paused with', async () => {
      for (const [first, settings] of [[pay(60), {}], [pay(30), { toolApproval: { pay: 'user-approval' } }]]) {
        const who = { id: crypto.randomUUID(), principal: { id: 'u-9', roles: ['a', 'b'] }, scopes: ['cashier'] };
        const paused = await converse(host, client.session('shop', who), [first], settings);
        const ran = [];
        const resume = (other, yes) => converse(host, client.session('shop', { ...who, ...other }), [call('wire', { to: 'Zoë' })], { ...settings, ...forwarding, ran, messages: answered(paused, yes) });
        for (const field of ['id', 'principal', 'scopes']) {
          for (const yes of [true, false]) await assert.rejects(resume({ [field]: undefined }, yes), new RegExp(`differs from this one in: ${field}\\.`));
        }
        assert.deepEqual(ran, []);
        await resume({ principal: { id: 'u-9', roles: ['b', 'a'] } }, true);
        assert.deepEqual(ran, [`pay ${JSON.parse(first.input).amount}`]);
      }
    });

    it('forwards a no', async () => {
      const paused = await pause();
      const { ran, told } = await paused.resume(answered(paused, false, 'Too much.'), forwarding, [pay(60, 'again')]);
      assert.deepEqual([ran, told[0], errorOf(told[1]), await statusOf(paused)], [[], 'Too much.', 'approval_rejected', 'REJECTED']);
    });

    it('forwards no yes to edited arguments', async () => {
      const paused = await pause();
      paused.messages[1].content[0].input.amount = 99;
      assert.deepEqual([(await paused.resume(answered(paused, true), forwarding)).ran, await statusOf(paused)], [[], 'PENDING']);
    });

    it("forwards nothing to another session's approval", async (t) => {
      t.mock.method(console, 'warn', () => {});
      const [mine, theirs] = [await pause(), await pause()];
      // Whoever writes the messages can take out what ties a call to its session.
      delete theirs.messages[1].content[0].providerOptions;
      for (const yes of [true, false]) assert.deepEqual((await mine.resume(answered(theirs, yes), forwarding)).ran, []);
      assert.equal(await statusOf(theirs), 'PENDING');
    });

    it("keeps the application's own approvals", async () => {
      for (const own of [{ toolApproval: { pay: 'user-approval' } }, { toolApproval: () => 'user-approval' }, { changes: { pay: { needsApproval: () => true } } }]) {
        const paused = await pause([pay(30)], own);
        assert.deepEqual([paused.ran, await spent(paused.session)], [[], 0]);
        assert.deepEqual([(await paused.resume(answered(paused, true))).ran, await spent(paused.session)], [['pay 30'], 30]);
      }
      assert.deepEqual((await pause([pay(30)], { toolApproval: { pay: () => 'denied' } })).ran, []);
      assert.deepEqual((await pause([pay(30), pay(60)], { toolApproval: { pay: 'approved' } })).ran, ['pay 30']);
    });
  });
}
