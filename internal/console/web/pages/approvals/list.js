import { href } from '../../lib/address.js';
import { call } from '../../lib/api.js';
import { brief, capital } from '../../lib/format.js';
import { argumentsOf, titleOf } from '../../ui/context.js';
import { agentFilter, filterBar } from '../../ui/filters.js';
import { code, empty, heading, link, muted, tabs, time } from '../../ui/parts.js';
import { pagedTable } from '../../ui/table.js';
import { keepTime, statusUntilSettled } from './status.js';
import { waitingList } from './waiting.js';

/** @param {AbortSignal} signal @returns {import('../../ui/table.js').Column<v1.Approval>[]} */
const columns = (signal) => [
  ['Asked', (a) => link(href(['approvals', a.id]), time(a.create_time))],
  ['Status', (a) => statusUntilSettled(a, signal)],
  ['Agent', (a) => a.decision?.history?.agent, 'name'],
  ['Call', ({ decision: d = {} }) => [code(titleOf(d)), ' ', argumentsOf(d)], 'half clip'],
  ['Answer', (a) => [a.approver, a.note && muted(': ', brief(a.note))], 'half clip'],
];

/** @type {Page} */
export async function approvalsPage({ query, signal, place }) {
  const [agent, shown] = [query.get('agent') || undefined, query.get('status') || undefined];
  const statuses = [['all', 'Any status'], ...['APPROVED', 'USED', 'REJECTED', 'EXPIRED'].map((name) => [`APPROVAL_STATUS_${name}`, capital(name.toLowerCase())])];
  const history = () => pagedTable(columns(signal), async (token) => {
    const filter = shown === 'all' ? undefined : /** @type {v1.ApprovalStatus} */ (shown);
    const page = await call('ApprovalService/ListApprovals', { agent, status: filter, page_token: token }, signal);
    return { items: page.approvals, next: page.next_page_token };
  }, empty('No approval matches.', 'Choose another agent or status.'), place);
  keepTime(signal);
  return [
    heading({ title: 'Approvals', about: 'Calls that a policy has held for a person.', actions: filterBar(query, shown ? [agentFilter(), { name: 'status', label: 'Status', options: statuses }] : [agentFilter()]) }),
    tabs('Approvals', [[href(['approvals'], { agent }), 'Waiting', !shown], [href(['approvals'], { agent, status: 'all' }), 'History', Boolean(shown)]]),
    await (shown ? history() : waitingList(agent, signal)),
  ];
}
