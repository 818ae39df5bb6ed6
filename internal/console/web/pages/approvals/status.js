import { now } from '../../lib/api.js';
import { h, repeat } from '../../lib/dom.js';
import { capital, fullTime, span, word } from '../../lib/format.js';
import { badge } from '../../ui/parts.js';

export const pending = 'APPROVAL_STATUS_PENDING';

/** @type {Record<string, import('../../ui/parts.js').Tone>} */
const tones = { APPROVAL_STATUS_APPROVED: 'good', APPROVAL_STATUS_USED: 'good', APPROVAL_STATUS_REJECTED: 'bad' };

/** @param {HTMLElement} timer */
function tick(timer) {
  const left = Math.max(0, Math.floor((Date.parse(timer.dataset.until ?? '') - now()) / 1000));
  timer.textContent = `${left >= 3600 ? span(left) : `${Math.floor(left / 60)}:${String(left % 60).padStart(2, '0')}`} left`;
  timer.className = `badge ${left < 60 ? 'bad' : 'warn'}`;
}

/** A pending approval shows the time that it has left. @param {v1.Approval} approval */
export function status({ status, expire_time: until }) {
  if (status !== pending) return badge(tones[status ?? ''] ?? 'plain', status === 'APPROVAL_STATUS_USED' ? 'Approved and used' : capital(word(status)));
  const timer = h('span', { role: 'timer', 'data-until': until, title: `Expires ${fullTime(until)}` });
  tick(timer);
  return timer;
}

/** @param {AbortSignal} signal */
export const keepTime = (signal) => repeat(1000, signal, () => document.querySelectorAll('[role=timer]').forEach((timer) => tick(/** @type {HTMLElement} */ (timer))));
