import { href, reload } from '../../lib/address.js';
import { call, ifFound, pages } from '../../lib/api.js';
import { may } from '../../lib/caller.js';
import { h, reveal } from '../../lib/dom.js';
import { brief, fullTime, number } from '../../lib/format.js';
import { principalFacts } from '../../ui/context.js';
import { confirmDialog, copyLink, toast } from '../../ui/feedback.js';
import { card, code, facts, heading, muted, padded } from '../../ui/parts.js';
import { taskCard } from '../../ui/task.js';
import { meter, tokensOf } from './budgets.js';
import { lengthOf, standing } from './list.js';
import { Timeline } from './timeline.js';

/** @param {v1.Session} s */
const details = (s) => card('Details', padded(facts([
  ['Agent', s.agent], ...principalFacts(s.principal), ['Route', s.route], ['Started', fullTime(s.start_time)], ['Length', lengthOf(s)],
  ['Allowed calls', number(s.totals?.tool_calls)], ['Denied calls', number(s.totals?.denials)], ['Tokens', s.totals?.end_state !== 'END_STATE_ERASED' && number(tokensOf(s.totals))],
  ['Over budget', s.totals?.exceeded_budget && code(s.totals.exceeded_budget)], ['Labels', s.labels?.join(', ')],
  ['Added to limits', s.spending?.map((spent) => h('div', null, code(spent.constraint_id), ' ', spent.amount))],
])));

/** @param {v1.SessionName} name @param {AbortSignal} signal */
function endButton(name, signal) {
  async function action() {
    const { changed } = await call('DecisionService/Report', { ...name, end: { state: 'END_STATE_USER' } });
    toast(changed ? 'The session has ended.' : 'The session had ended already.');
    reload();
  }
  const onclick = () => confirmDialog({ title: 'End this session?', confirm: 'End it', action, signal },
    h('p', null, 'Its later calls are denied, and so are those of the sessions that it started. This cannot be undone.'));
  return h('button', { type: 'button', onclick }, 'End the session');
}

/** @type {Page} */
export async function sessionPage({ params: [agent, id], signal }) {
  const [request, timeline] = [{ agent, session_id: id }, new Timeline()];
  // Tests are recorded under a session without starting it.
  const summary = ifFound(call('AuditService/GetSession', { ...request, page_size: 1 }, signal));
  const read = async () => {
    for await (const page of pages('AuditService/ListSessionEvents', request, signal)) timeline.add(page.events ?? []);
  };
  const session = (await Promise.all([summary, read()]))[0]?.session;
  const task = session?.in_task && (await ifFound(call('AuditService/GetTask', request, signal)));
  const canGoOn = session && [undefined, 'END_STATE_ABANDONED'].includes(session.totals?.end_state);
  const budgets = [...timeline.ledger.gauges().map(meter), ...timeline.ledger.limitsPerValue()];
  const isErased = session?.totals?.end_state === 'END_STATE_ERASED';
  return [
    heading({
      back: 'sessions', title: [brief(id, 120), ' ', session && standing(session.totals)],
      actions: [
        timeline.taint && h('button', { type: 'button', onclick: () => reveal(timeline.taint) }, 'Go to the taint'),
        !session?.totals?.end_state && h('button', { type: 'button', onclick: reload }, 'Refresh'),
        canGoOn && may('evaluate') && endButton(request, signal),
        h('a.button', { href: href(['decisions'], { agent, session: id }) }, 'Its decisions'), copyLink(),
      ],
    }),
    h('div.columns', null,
      card('Timeline', timeline.element),
      h('div.stack.side.first', null,
        task && taskCard(task.sessions ?? [], request),
        !isErased && card('Budgets', padded(budgets.length > 0 ? budgets : muted('No budget or limit has applied. Add ', code('budgets'), ' to the policy to stop a runaway agent.'))),
        session && details(session))),
  ];
}
