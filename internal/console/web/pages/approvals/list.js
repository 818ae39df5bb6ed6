import { href } from '../../lib/address.js';
import { call, pages } from '../../lib/api.js';
import { fill, h, repeat } from '../../lib/dom.js';
import { brief, capital } from '../../lib/format.js';
import { argumentsOf, titleOf } from '../../ui/context.js';
import { failure, isAbort } from '../../ui/feedback.js';
import { agentFilter, filterBar } from '../../ui/filters.js';
import { code, empty, heading, link, muted, notice, row, tabs, time } from '../../ui/parts.js';
import { pagedTable } from '../../ui/table.js';
import { awaitedLine } from './quorums.js';
import { keepTime, pending, status } from './status.js';

const mostWaiting = 200;

/** @param {v1.Approval} approval */
function waitingItem(approval) {
  const d = approval.decision ?? {};
  return h('li', { 'data-id': approval.id }, h('a.card.waiting', { href: href(['approvals', approval.id]) },
    row(h('code.tool', null, titleOf(d)), muted(d.history?.agent, d.history?.principal?.id && [', for ', brief(d.history.principal.id, 80)])), status(approval),
    argumentsOf(d), h('div.awaited', null, awaitedLine(approval)),
    h('ul', null, d.response?.findings?.filter((f) => !f.test).slice(0, 3).map((f) => h('li', null, brief(f.message))))));
}

/**
 * Keeps the list current. New approvals go last and the others stay put, so nothing moves under a finger.
 * @param {string | undefined} agent
 * @param {AbortSignal} signal
 */
async function waitingList(agent, signal) {
  const [list, notes] = [h('ul.stack', { 'aria-label': 'Waiting approvals', 'aria-live': 'polite' }), h('div')];
  async function refresh() {
    /** @type {v1.Approval[]} */
    const approvals = [];
    for await (const page of pages('ApprovalService/ListApprovals', { agent, status: pending, page_size: 100 }, signal)) {
      if (approvals.push(...(page.approvals ?? [])) > mostWaiting) break;
    }
    const fresh = new Map(approvals.slice(0, mostWaiting).reverse().map((a) => [a.id, a]));
    for (const item of list.querySelectorAll(':scope > li')) {
      const [approval, awaited] = [fresh.get(item.getAttribute('data-id') ?? ''), item.querySelector('.awaited')];
      if (approval && awaited) fill(awaited, awaitedLine(approval));
      if (!fresh.delete(approval?.id)) item.remove();
    }
    list.append(...[...fresh.values()].map(waitingItem));
    fill(notes, approvals.length > mostWaiting && notice('warn', `Only the newest ${mostWaiting} are shown. Choose an agent to see others.`),
      approvals.length === 0 && h('div.card', null, empty('Nothing is waiting.', 'A call appears here as soon as a constraint with ', code('otherwise: ask'), ' holds it. There is no need to reload.')));
  }
  await refresh();
  repeat(2000, signal, () => refresh().catch((error) => isAbort(error) || fill(notes, failure(error), h('p.muted', null, 'This list may be out of date. It keeps trying.'))));
  return [notes, list];
}

/** @type {import('../../ui/table.js').Column<v1.Approval>[]} */
const columns = [
  ['Asked', (a) => link(href(['approvals', a.id]), time(a.create_time))],
  ['Status', status],
  ['Agent', (a) => a.decision?.history?.agent, 'name'],
  ['Call', ({ decision: d = {} }) => [code(titleOf(d)), ' ', argumentsOf(d)], 'half clip'],
  ['Answer', (a) => [a.approver, a.note && muted(': ', brief(a.note))], 'half clip'],
];

/** @type {Page} */
export async function approvalsPage({ query, signal }) {
  const [agent, shown] = [query.get('agent') || undefined, query.get('status') || undefined];
  const statuses = [['all', 'Any status'], ...['APPROVED', 'USED', 'REJECTED', 'EXPIRED'].map((name) => [`APPROVAL_STATUS_${name}`, capital(name.toLowerCase())])];
  const history = () => pagedTable(columns, async (token) => {
    const filter = shown === 'all' ? undefined : /** @type {v1.ApprovalStatus} */ (shown);
    const page = await call('ApprovalService/ListApprovals', { agent, status: filter, page_token: token }, signal);
    return { items: page.approvals, next: page.next_page_token };
  }, empty('No approval matches.', 'Choose another agent or status.'));
  keepTime(signal);
  return [
    heading({ title: 'Approvals', about: 'Calls that a policy has held for a person.', actions: filterBar(query, shown ? [agentFilter(), { name: 'status', label: 'Status', options: statuses }] : [agentFilter()]) }),
    tabs('Approvals', [[href(['approvals'], { agent }), 'Waiting', !shown], [href(['approvals'], { agent, status: 'all' }), 'History', Boolean(shown)]]),
    await (shown ? history() : waitingList(agent, signal)),
  ];
}
