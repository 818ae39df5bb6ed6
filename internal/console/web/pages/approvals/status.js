import { now, poll } from '../../lib/api.js';
import { fill, h, repeat } from '../../lib/dom.js';
import { capital, fullTime, span, word } from '../../lib/format.js';
import { badge } from '../../ui/parts.js';

export const pending = 'APPROVAL_STATUS_PENDING';
/** It is approved, and lapses unless the agent makes its call in time. */
export const granted = 'APPROVAL_STATUS_APPROVED';

/** @type {Record<string, import('../../ui/parts.js').Tone>} */
const tones = { APPROVAL_STATUS_APPROVED: 'good', APPROVAL_STATUS_USED: 'good', APPROVAL_STATUS_REJECTED: 'bad' };

/** @param {HTMLElement} timer */
function tick(timer) {
  const left = Math.max(0, Math.floor((Date.parse(timer.dataset.until ?? '') - now()) / 1000));
  timer.textContent = `${left >= 3600 ? span(left) : `${Math.floor(left / 60)}:${String(left % 60).padStart(2, '0')}`} left`;
  timer.className = `badge ${left < 60 ? 'bad' : 'warn'}`;
}

/** @param {v1.Approval} approval */
function nameOf({ status, approver }) {
  if (status === 'APPROVAL_STATUS_USED') return 'Approved and used';
  return status === 'APPROVAL_STATUS_EXPIRED' && approver ? 'Lapsed unused' : capital(word(status));
}

/** A pending approval shows the time that it has left. @param {v1.Approval} approval */
export function status(approval) {
  const until = approval.expire_time;
  if (approval.status !== pending) return badge(tones[approval.status ?? ''] ?? 'plain', nameOf(approval));
  const timer = h('span', { role: 'timer', 'data-until': until, title: `Expires ${fullTime(until)}` });
  tick(timer);
  return timer;
}

/** @param {AbortSignal} signal */
export const keepTime = (signal) => repeat(1000, signal, () => document.querySelectorAll('[role=timer]').forEach((timer) => tick(/** @type {HTMLElement} */ (timer))));

/**
 * Is `status` for a row of a list. It asks again once the approval's time is up, since that settles it one way or another.
 * @param {v1.Approval} approval
 * @param {AbortSignal} signal
 */
export function statusUntilSettled(approval, signal) {
  const element = h('span', null, status(approval));
  const isUnsettled = () => approval.status === pending || approval.status === granted;
  if (isUnsettled()) {
    repeat(1000, signal, async () => {
      if (!isUnsettled() || now() < Date.parse(approval.expire_time ?? '')) return;
      approval = (await poll('ApprovalService/GetApproval', { approval_id: approval.id }, signal).catch(() => undefined))?.approval ?? approval;
      fill(element, status(approval));
    });
  }
  return element;
}
