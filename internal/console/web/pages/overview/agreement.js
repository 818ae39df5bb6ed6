// How often people agreed with each constraint.
import { href } from '../../lib/address.js';
import { number, percent } from '../../lib/format.js';
import { card, code, empty, link, muted } from '../../ui/parts.js';
import { table } from '../../ui/table.js';

/** @param {v1.Agreement} agreement */
function agreed({ right = '0', wrong_allows: allows = '0', wrong_stops: stops = '0', low = 0, high = 0 } = {}) {
  const all = Number(right) + Number(allows) + Number(stops);
  if (all === 0) return muted('No marks');
  return [`${number(right)} of ${number(all)}: ${percent(right, all)} `, muted(`(${Math.round(100 * low)}–${Math.round(100 * high)}%)`)];
}

/** @type {import('../../ui/table.js').Column<v1.ConstraintAgreement>[]} */
const columns = [
  ['Constraint', (k) => [link(href(['decisions'], { agent: k.agent, constraint: k.constraint_id }), code(k.constraint_id)), ' ', muted(k.agent, k.judged && ', judged')], 'grow'],
  ['Reviewers agree', (k) => agreed(k.reviewers)],
  ['Wrong allows', (k) => number(k.reviewers?.wrong_allows), 'minor'],
  ['Wrong stops', (k) => number(k.reviewers?.wrong_stops), 'minor'],
  ['Approvers agree', (k) => agreed(k.approvers)],
];

/** @param {v1.GetAgreementResponse} reply */
export const agreementCard = ({ constraints, truncated }) => card('Agreement',
  constraints ? table(columns, constraints) : empty('No decision of this period is marked.', 'Open one and mark it right or wrong. Answers to approvals count too.'),
  constraints && muted(truncated && 'The latest 10,000 marks. ', 'With 95% intervals. An approver agrees by rejecting.'));
