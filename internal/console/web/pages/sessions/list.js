import { href } from '../../lib/address.js';
import { call } from '../../lib/api.js';
import { h } from '../../lib/dom.js';
import { brief, compact, count, number, span } from '../../lib/format.js';
import { asLeft, noteNewest } from '../../lib/place.js';
import { copyLink } from '../../ui/feedback.js';
import { agentFilter, filterBar, periodFilter, timeFilters, timesOf } from '../../ui/filters.js';
import { badge, code, empty, heading, link, muted, time } from '../../ui/parts.js';
import { listOrWhyNot, pagedTable } from '../../ui/table.js';
import { tokensOf } from './budgets.js';

/** @type {Record<v1.EndState, [import('../../ui/parts.js').Tone, string, string]>} a tone, a name and a sentence */
export const endings = {
  END_STATE_UNSPECIFIED: ['plain', 'Open', 'The session is still open.'],
  END_STATE_COMPLETED: ['good', 'Completed', 'The agent completed its task.'],
  END_STATE_DECLINED: ['good', 'Declined', 'The agent said that it could not do the task.'],
  END_STATE_BUDGET: ['bad', 'Out of budget', 'The session ended over its budget.'],
  END_STATE_ERROR: ['bad', 'Error', 'The session ended with an error.'],
  END_STATE_USER: ['plain', 'Stopped by the user', 'The user stopped the session.'],
  END_STATE_ABANDONED: ['warn', 'Abandoned', 'The session went silent, and the server closed it.'],
  END_STATE_ERASED: ['plain', 'Erased', 'The content of the session was erased.'],
};

/** @param {v1.Totals} [totals] */
export function standing({ end_state: end = 'END_STATE_UNSPECIFIED', tainted, exceeded_budget: over } = {}) {
  return [badge(endings[end][0], endings[end][1]), over && end !== 'END_STATE_BUDGET' && badge('bad', 'Over budget'), tainted && badge('warn', 'Tainted')];
}

/** The silence after its last request is no part of it. @param {v1.Session} s */
export const lengthOf = (s) => span((Date.parse(s.active_time ?? '') - Date.parse(s.start_time ?? '')) / 1000);

/** @type {import('../../ui/table.js').Column<v1.Session>[]} */
const columns = [
  ['Started', (s) => link(href(['sessions', s.agent, s.session_id]), time(s.start_time))],
  ['Agent', (s) => s.agent, 'name'],
  ['Session', (s) => [code(brief(s.session_id)), s.principal?.id && muted(' for ', brief(s.principal.id))], 'grow clip'],
  ['State', (s) => standing(s.totals)],
  ['Calls', (s) => number(s.totals?.tool_calls), 'figure minor'],
  ['Denied', ({ totals: { denials } = {} }) => (denials ? h('span.bad.tinted', { title: count(denials, 'denied call') }, number(denials)) : muted('0')), 'figure minor'],
  ['Tokens', (s) => compact(tokensOf(s.totals)), 'figure minor'],
  ['Length', lengthOf, 'figure minor'],
];

/** @param {Visit} visit */
function matching({ query, signal, place }) {
  const [agent, principal, route, state] = ['agent', 'principal', 'route', 'state'].map((name) => query.get(name) || undefined);
  const filter = { agent, principal_id: principal, route, end_state: /** @type {v1.EndState} */ (state), ...asLeft(timesOf(query), place) };
  return pagedTable(columns, async (token) => {
    const page = await call('AuditService/ListSessions', { ...filter, page_token: token }, signal);
    noteNewest(place, page.sessions?.[0].start_time);
    return { items: page.sessions, next: page.next_page_token };
  }, query.size > 0
    ? empty('No session matches.', link(href(['sessions']), 'Clear the filters'), ', or widen the period.')
    : empty('No sessions yet.', 'A session starts with the first request that has a ', code('session_id'), '.'), place);
}

/** @type {Page} */
export async function sessionsPage(visit) {
  return [
    heading({ title: 'Sessions', about: 'Each conversation of each agent, newest first.', actions: copyLink() }),
    filterBar(visit.query, [
      { name: 'principal', label: 'Acting for', type: 'search', hint: 'A principal’s whole ID' }, agentFilter(),
      { name: 'state', label: 'State', options: [['', 'Any state'], ...Object.entries(endings).filter(([value]) => value !== 'END_STATE_ERASED').map(([value, [, name]]) => [value, name])] }, periodFilter,
    ], [{ name: 'route', label: 'Route' }, ...timeFilters]),
    await listOrWhyNot(async () => matching(visit)),
  ];
}
