// The sessions of a task as a tree, with the path that a value took through them.
import { href } from '../lib/address.js';
import { may } from '../lib/caller.js';
import { h } from '../lib/dom.js';
import { brief, count } from '../lib/format.js';
import { badge, card, code, link, muted, padded, row } from './parts.js';

/** @param {v1.SessionName} [name] */
const keyOf = ({ agent, session_id: id } = {}) => JSON.stringify([agent, id]);

/** @param {v1.SessionName} name */
export const sessionLink = ({ agent = '', session_id: id = '' }, isShown = may('audit')) => link(isShown && href(['sessions', agent, id]), agent, ' ', code(brief(id, 24)));

/** @param {v1.Hop} hop @param {number} step counted from 1 */
function did({ tool, passed }, step) {
  const what = passed ? ['gave it to ', code(tool)] : tool ? ['read it in the result of ', code(tool)] : 'had it in a message';
  return h('p', null, badge(step === 1 ? 'bad' : 'warn', String(step)), ' ', what);
}

/**
 * @param {v1.Session[]} sessions each after its parent
 * @param {v1.SessionName} own the session that the page is about
 * @param {v1.Finding} [finding] one with a trail, which the page's own call ends
 */
export function taskCard(sessions, own, finding) {
  const [top, trail] = [h('ul.task'), finding?.trail ?? []];
  /** @type {Map<string, HTMLElement>} */
  const childrenOf = new Map();
  for (const s of sessions) {
    const [children, isOwn] = [h('ul'), keyOf(s) === keyOf(own)];
    (childrenOf.get(keyOf(s.parent)) ?? top).append(h('li', { 'aria-current': isOwn && 'true' },
      row(sessionLink(s, Boolean(s.totals)), s.totals && muted(count(s.totals.tool_calls, 'call'))),
      trail.map((hop, i) => keyOf(hop.session) === keyOf(s) && did(hop, i + 1)),
      isOwn && finding && h('p', null, badge('warn', String(trail.length + 1)), ' proposed this call'),
      children));
    childrenOf.set(keyOf(s), children);
  }
  return card('Task', padded(finding && muted('The path of the value', finding.path && [' in ', code(finding.path)]), top), sessions[0]?.task_id && code(brief(sessions[0].task_id, 24)));
}
