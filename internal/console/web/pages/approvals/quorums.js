// Who must answer an approval that names its approvers, and who has.
import { h } from '../../lib/dom.js';
import { capital } from '../../lib/format.js';
import { badge, code, muted, row } from '../../ui/parts.js';

/** @param {v1.Quorum} quorum */
function awaited({ count = 0, people = [], groups = [] }) {
  const missing = count - people.length;
  return missing > 0 && `${missing}${people.length > 0 ? ' more' : ''} of ${groups.join(' or ')}`;
}

/** @param {v1.Approval} approval */
export function awaitedLine({ quorums, cannot_answer: whyNot }) {
  return quorums && row(whyNot ? badge('plain', 'Not for you to answer') : badge('warn', 'You can answer'), muted('Awaits ', quorums.map(awaited).filter(Boolean).join(', and ')));
}

/** @param {v1.Approval} approval */
export const whyNot = (approval) => approval.cannot_answer && `${capital(approval.cannot_answer)}.`;

/** @param {v1.Approval} approval */
export function quorumList({ quorums, answers = [] }) {
  return quorums && h('ul.stack', { 'aria-label': 'Approvers' },
    quorums.map((quorum) => h('li', null, code(quorum.constraint_id), ' ', awaited(quorum) ? `needs ${awaited(quorum)}` : 'has its approvers')),
    answers.map(({ person, note }) => h('li', null, h('strong', null, person), ' approved', note && [': ', h('q', null, note)])));
}
