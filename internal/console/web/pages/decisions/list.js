import { href } from '../../lib/address.js';
import { call, ifFound } from '../../lib/api.js';
import { h } from '../../lib/dom.js';
import { brief, capital, fullTime, word } from '../../lib/format.js';
import { asLeft, noteNewest } from '../../lib/place.js';
import { argumentsOf, hostAsked, reasonOf, titleOf } from '../../ui/context.js';
import { copyLink } from '../../ui/feedback.js';
import { agentFilter, filterBar, periodFilter, timeFilters, timesOf } from '../../ui/filters.js';
import { badge, code, empty, heading, link, muted, time, verdict } from '../../ui/parts.js';
import { listOrWhyNot, pagedTable, table } from '../../ui/table.js';
import { exportButtons } from './export.js';

/** @type {v1.Code[]} */
const codes = [
  'CODE_STOPPED', 'CODE_PRINCIPAL_UNVERIFIED',
  'CODE_UNKNOWN_AGENT', 'CODE_UNKNOWN_TOOL', 'CODE_TOOL_NOT_ALLOWED', 'CODE_SESSION_REQUIRED', 'CODE_SESSION_ENDED', 'CODE_BUDGET_EXCEEDED',
  'CODE_LOOP_DETECTED', 'CODE_INVALID_ARGUMENTS', 'CODE_RULE_VIOLATED', 'CODE_RULE_ERROR', 'CODE_LIMIT_EXCEEDED', 'CODE_LOOKUP_FAILED', 'CODE_JUDGE_VIOLATED',
  'CODE_JUDGE_UNCERTAIN', 'CODE_JUDGE_UNAVAILABLE', 'CODE_APPROVAL_REJECTED', 'CODE_PERSONAL_DATA', 'CODE_SENSITIVE_VALUE', 'CODE_UNKNOWN_SOURCE',
  'CODE_UNSUPPORTED_CLAIM', 'CODE_FALSE_SUCCESS', 'CODE_LISTED_WORD',
];

/** @type {Record<string, [string, v1.ListDecisionsRequest]>} */
const outcomes = {
  allow: ['Allow', { verdict: 'VERDICT_ALLOW' }], ask: ['Ask', { verdict: 'VERDICT_ASK' }], deny: ['Deny', { verdict: 'VERDICT_DENY' }],
  test: ['Allowed only by test mode', { test_blocked: true }], failed: ['Ran, and the tool failed', { failed: true }],
};

/** @param {URLSearchParams} query @returns {v1.ListDecisionsRequest} */
function filterOf(query) {
  const get = (/** @type {string} */ name) => query.get(name) || undefined;
  const outcome = get('verdict');
  if (outcome && !Object.hasOwn(outcomes, outcome)) throw new Error(`The link asks for the verdict "${outcome}". Choose one of ${Object.keys(outcomes).join(', ')}.`);
  if (get('fired') && !get('constraint') && !get('code')) throw new Error('“It fired” needs a constraint or a finding. Choose one, or set it to “Either way”');
  return {
    text: get('text')?.trim(), agent: get('agent'), tool: get('tool'), session_id: get('session'), constraint_id: get('constraint'),
    code: /** @type {v1.Code} */ (get('code')), finding_mode: /** @type {v1.Mode} */ (get('fired')), live: query.has('live'),
    kind: /** @type {v1.DecisionKind} */ (get('kind')), ...timesOf(query), ...(outcome && outcomes[outcome][1]),
  };
}

/** What else is worth knowing at a glance. @param {v1.Decision} d */
export function remarks(d) {
  const enforced = d.late?.test_verdict ?? d.response?.test_verdict;
  return [
    d.erased && badge('plain', 'Erased'),
    d.test_mode && badge('plain', 'Test request'),
    d.host_read && badge('plain', 'Read by the host'),
    hostAsked(d) && badge('plain', 'Left to the host’s user'),
    hostAsked(d) && d.report && badge('plain', d.report.outcome === 'OUTCOME_NOT_EXECUTED' ? 'Did not run' : 'Ran'),
    enforced && enforced !== d.response?.verdict && badge('test', `Would ${word(enforced)}`),
    d.report?.outcome === 'OUTCOME_ERROR' && badge('bad', 'Tool failed'),
  ];
}

/** @type {import('../../ui/table.js').Column<v1.Decision>[]} */
const columns = [
  ['Time', (d) => link(href(['decisions', d.audit_id]), time(d.create_time))],
  ['Verdict', (d) => verdict(d.response?.verdict)],
  ['Agent', (d) => brief(d.history?.agent, 80), 'name'],
  ['Request', (d) => [d.proposal ? code(titleOf(d)) : titleOf(d), ' ', argumentsOf(d), muted(brief(d.offered_tools?.join(', ')))], 'half clip'],
  ['Reason', (d) => [remarks(d), h('span', { class: !d.response?.findings && 'muted' }, brief(reasonOf(d)))], 'half clip'],
];

/** An audit ID in the search box finds its decision, however old. It may have its label, or quotes. */
const auditID = /^\W*(?:audit[ _]?id\W*)?([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\W*$/i;

/** @param {URLSearchParams} query @param {AbortSignal} signal */
async function byID(query, signal) {
  const id = auditID.exec(query.get('text') ?? '')?.[1];
  return id && (await ifFound(call('AuditService/GetDecision', { audit_id: id }, signal)))?.decision;
}

/** @param {Visit} visit */
function matching({ query, signal, place }) {
  const filter = asLeft(filterOf(query), place);
  return pagedTable(columns, async (token) => {
    const page = await call('AuditService/ListDecisions', { ...filter, page_token: token }, signal);
    noteNewest(place, page.decisions?.[0].create_time);
    const isShort = page.searched_time && (page.decisions?.length ?? 0) < 50;
    return { items: page.decisions, next: page.next_page_token, note: isShort && muted(`Searched back to ${fullTime(page.searched_time)}. Filters make a search reach further.`) };
  }, query.size > 0
    ? empty('No decision matches.', link(href(['decisions']), 'Clear the filters'), ', or widen the period. Personal data is redacted, and cannot be searched for.')
    : empty('No decisions yet.', 'Each call that an agent asks about appears here. To make one, run ', code('interlock eval --agent AGENT TOOL'), '.'), place);
}

/** @returns {import('../../ui/filters.js').Filter[]} */
const mainFilters = () => [
  { name: 'text', label: 'Search', type: 'search', hint: 'Arguments, reason, constraint or audit ID' }, agentFilter(),
  { name: 'verdict', label: 'Verdict', options: [['', 'Any verdict'], ...Object.entries(outcomes).map(([value, [name]]) => [value, name])] }, periodFilter,
];

/** @type {import('../../ui/filters.js').Filter[]} */
const moreFilters = [
  { name: 'tool', label: 'Tool' }, { name: 'session', label: 'Session' }, { name: 'constraint', label: 'Constraint' },
  { name: 'code', label: 'Finding', options: [['', 'Any or none'], ...codes.map((value) => [value, capital(word(value))])] },
  { name: 'fired', label: 'It fired', options: [['', 'Either way'], ['MODE_ENFORCE', 'While enforced'], ['MODE_TEST', 'In test mode']] },
  { name: 'kind', label: 'Kind', options: [['', 'Calls and answers'], ['DECISION_KIND_CALL', 'Calls'], ['DECISION_KIND_OUTPUT', 'Answers'], ['DECISION_KIND_TOOLS', 'Tools offered']] },
  { name: 'live', label: 'Requests', options: [['', 'Live and test'], ['only', 'Only live']] },
  ...timeFilters,
];

/** @type {Page} */
export async function decisionsPage(visit) {
  const { query, signal } = visit;
  const exact = await byID(query, signal);
  return [
    heading({ title: 'Decisions', about: 'Every verdict, newest first, with personal data redacted.', actions: [copyLink(), !exact && exportButtons(() => filterOf(query))] }),
    filterBar(query, mainFilters(), moreFilters),
    exact ? h('div.card.list', null, table(columns, [exact])) : await listOrWhyNot(async () => matching(visit)),
  ];
}
