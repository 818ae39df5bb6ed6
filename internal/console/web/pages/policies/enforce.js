// The step from test mode to enforcing.
import { reload } from '../../lib/address.js';
import { call } from '../../lib/api.js';
import { h } from '../../lib/dom.js';
import { toast } from '../../ui/feedback.js';
import { notice } from '../../ui/parts.js';
import { revising } from './frame.js';
import { backtestDialog, failingTests } from './review.js';

/**
 * Returns the policy as it will be. What fired in the past is no guide to it, since the rule may have changed.
 * @param {v1.Policy} policy
 * @param {string | undefined} id
 * @returns {v1.Policy}
 */
function enforced(policy, id) {
  if (!id) return { ...policy, mode: 'MODE_ENFORCE' };
  return { ...policy, constraints: policy.constraints?.map((k) => (k.id === id ? { ...k, mode: 'MODE_ENFORCE' } : k)) };
}

/**
 * @param {string} agent
 * @param {v1.GetPolicyResponse} stored the revision that the user is looking at
 * @param {string | undefined} id a constraint's, or none for the whole policy
 * @param {AbortSignal} signal
 */
export function enforceButton(agent, stored, id, signal) {
  const { policy = {}, revision } = stored;
  const enforce = revising(agent, stored, () => call('AdminService/EnforcePolicy', { agent, constraint_id: id, expected_revision: revision }));
  async function action() {
    const done = await enforce();
    toast(`Enforcing, as of revision ${done.revision}.${failingTests(done.warnings)}`);
    reload();
  }
  const onclick = () => backtestDialog({ title: `Enforce ${id ?? 'this policy'}?`, confirm: 'Enforce', action, signal }, [
    h('p', null, 'It takes effect within a second, as a new revision that you can roll back.', !id && ' Constraints with a test mode of their own keep it.'),
    id && policy.mode === 'MODE_TEST' && notice('warn', 'The whole policy is in test mode, so this constraint stops nothing until you enforce that too.'),
    !id && policy.output && notice('warn', 'Its output guards are enforced too. A backtest compares only calls, so it does not show their effect.'),
  ], { policy: enforced(policy, id) }, '7d');
  return id ? h('button', { type: 'button', 'aria-label': `Enforce ${id}`, onclick }, 'Enforce') : h('button.primary', { type: 'button', onclick }, 'Enforce this policy');
}
