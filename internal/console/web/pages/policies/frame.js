// What the pages of one policy share.
import { href } from '../../lib/address.js';
import { call, ifFound, pages } from '../../lib/api.js';
import { caller } from '../../lib/caller.js';
import { h } from '../../lib/dom.js';
import { safeToRepeat } from '../../lib/doubt.js';
import { capital } from '../../lib/format.js';
import { badge, heading, muted, tabs } from '../../ui/parts.js';

/** @param {string | undefined} agent */
export const nameOf = (agent) => (agent === '*' ? 'All agents (*)' : agent);

/**
 * Returns the policy in force. That of an agent with none is empty.
 * @param {string} agent
 * @param {AbortSignal} [signal]
 * @returns {Promise<v1.GetPolicyResponse>}
 */
export const current = async (agent, signal) => (await ifFound(call('AdminService/GetPolicy', { agent }, signal))) ?? {};

/**
 * Makes a change to a policy safe to try again.
 * @param {string} agent
 * @param {v1.GetPolicyResponse} stored the revision that the change expects
 * @param {() => Promise<{revision?: number, warnings?: v1.Problem[]}>} send
 */
export const revising = (agent, stored, send) => safeToRepeat(send, async () => {
  const { revision, change } = await current(agent);
  return revision === (stored.revision ?? 0) + 1 && change?.key_id === caller.key?.id && { revision };
});

/** Returns a function that names who made a revision. @param {AbortSignal} signal */
export async function authors(signal) {
  const names = new Map();
  for await (const { keys = [] } of pages('AdminService/ListKeys', {}, signal)) keys.forEach((key) => names.set(key.id, key.name));
  return (/** @type {v1.Revision} */ { key_id: id }) => (id ? (names.get(id) ?? `key ${id}`) : 'a policy file');
}

/**
 * @param {string} agent
 * @param {v1.GetPolicyResponse} stored
 * @param {'' | 'edit' | 'revisions' | 'first'} tab
 * @param {Child} [actions]
 */
export function frame(agent, { policy, revision }, tab, actions) {
  const mode = !policy ? badge('plain', 'No policy in force') : policy.mode === 'MODE_TEST' ? badge('test', 'Test mode') : badge('good', 'Enforcing');
  return [
    heading({ back: 'policies', title: [nameOf(agent), ' ', mode, revision && badge('plain', `Revision ${revision}`)], actions }),
    tabs('Policy', ['', 'edit', 'revisions'].map((name) => [href(['policies', agent, ...(name ? [name] : [])]), capital(name || 'summary'), name === tab])),
  ];
}

/**
 * Lint's remarks, or the errors of a policy that does not load.
 * @param {v1.Problem[]} problems
 * @param {(problem: v1.Problem) => Child} [place] shows where one is
 */
export const problemList = (problems, place) => h('ul.problems', { tabindex: problems.length > 3 && 0 }, problems.map((p) => h(`li.${p.warning ? 'warn' : 'bad'}`, null,
  p.line && place && [place(p), ' '], capital(p.message ?? ''), p.fix && muted(`; ${p.fix}`), p.check && h('small.muted', null, ` [${p.check}]`))));

/** The way from no policy to a first decision. @param {1 | 2 | 3} step the one that the user is at */
export const firstSteps = (step) => h('ol.steps', { 'aria-label': 'Steps' },
  ['Paste the tools', 'Review the draft, add rules and save', 'Make a first decision'].map((name, i) => h('li', { 'aria-current': i + 1 === step && 'step' }, name)));
