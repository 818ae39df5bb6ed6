// The step from test mode to enforcing.
import { href, reload } from '../../lib/address.js';
import { call } from '../../lib/api.js';
import { fill, h } from '../../lib/dom.js';
import { count } from '../../lib/format.js';
import { confirmDialog, failure, toast } from '../../ui/feedback.js';
import { startOf } from '../../ui/filters.js';
import { link, muted, notice } from '../../ui/parts.js';
import { failingTests } from './review.js';

/**
 * Says how often it has fired in test mode.
 * @param {string} agent
 * @param {string | undefined} id
 * @param {AbortSignal} signal
 */
async function record(agent, id, signal) {
  const own = agent === '*' ? undefined : agent;
  const { total, causes = [] } = await call('AuditService/GetOverview', { agent: own, start_time: startOf('7d') }, signal);
  const fired = id ? causes.find((cause) => cause.agent === agent && cause.constraint_id === id)?.fired_in_test : total?.test_blocked;
  return ['In the last 7 days, ', id ? 'it' : 'test mode', ' would have stopped ',
    link(href(['decisions'], { agent: own, constraint: id, verdict: id ? undefined : 'test', period: '7d' }), count(fired ?? 0, 'decision')), '.'];
}

/**
 * @param {string} agent
 * @param {v1.GetPolicyResponse} stored the revision that the user is looking at
 * @param {string | undefined} id a constraint's, or none for the whole policy
 * @param {AbortSignal} signal
 */
export function enforceButton(agent, { policy, revision }, id, signal) {
  async function action() {
    const done = await call('AdminService/EnforcePolicy', { agent, constraint_id: id, expected_revision: revision });
    toast(`Enforcing, as of revision ${done.revision}.${failingTests(done.warnings)}`);
    reload();
  }
  function onclick() {
    const past = h('div', null, muted('Counting what it would have stopped…'));
    record(agent, id, signal).then((text) => fill(past, text), (error) => fill(past, failure(error)));
    confirmDialog({ title: `Enforce ${id ?? 'this policy'}?`, confirm: 'Enforce', action, signal }, past,
      h('p', null, 'It takes effect within a second, as a new revision that you can roll back.', !id && ' Constraints with a test mode of their own keep it.'),
      id && policy?.mode === 'MODE_TEST' && notice('warn', 'The whole policy is in test mode, so this constraint stops nothing until you enforce that too.'));
  }
  return id ? h('button', { type: 'button', 'aria-label': `Enforce ${id}`, onclick }, 'Enforce') : h('button.primary', { type: 'button', onclick }, 'Enforce this policy');
}
