// Leads an approver from one waiting call to the next.
import { go, here, href } from '../../lib/address.js';
import { pages } from '../../lib/api.js';
import { h } from '../../lib/dom.js';
import { lastList } from '../../lib/place.js';
import { isAbort, sentenceOf, toast } from '../../ui/feedback.js';
import { pending } from './status.js';

/**
 * Finds the first that the user can answer and that expires after this one, or else the first of all. It keeps to the list's agent.
 * @param {v1.Approval} current as it was when its page opened
 * @param {AbortSignal} signal
 */
async function after(current, signal) {
  const agent = here(lastList('approvals')).query.get('agent') ?? undefined;
  const expiryOf = (/** @type {v1.Approval} */ a) => Date.parse(a.expire_time ?? '');
  const isLater = (/** @type {v1.Approval} */ a) => (expiryOf(a) - expiryOf(current) || (a.id ?? '').localeCompare(current.id ?? '')) > 0;
  let first;
  for await (const { approvals = [] } of pages('ApprovalService/ListApprovals', { agent, status: pending, by_expiry: true, page_size: 50 }, signal)) {
    const open = approvals.filter((a) => a.id !== current.id && !a.cannot_answer);
    const next = current.status === pending ? open.find(isLater) : open[0];
    if (next) return next;
    first ??= open[0];
  }
  return first;
}

/** @param {v1.Approval} current @param {AbortSignal} signal */
export function nextWaiting(current, signal) {
  async function open() {
    try {
      const next = await after(current, signal);
      if (next) go(href(['approvals', next.id]));
      else toast('Nothing else is waiting for you.');
    } catch (error) {
      if (!isAbort(error)) toast(`The next could not be found. ${sentenceOf(error)}`);
    }
  }
  return { open, button: () => h('button', { type: 'button', 'aria-keyshortcuts': 'n', onclick: open }, 'Next waiting') };
}
