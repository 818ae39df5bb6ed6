// The overview's lists of constraints and tools. Each row leads to its decisions.
import { href } from '../../lib/address.js';
import { mayEdit } from '../../lib/caller.js';
import { h } from '../../lib/dom.js';
import { brief, capital, number, percent, word } from '../../lib/format.js';
import { bar, card, code, empty, link, muted } from '../../ui/parts.js';

/** @typedef {Record<string, string | undefined>} Scope the agent and the period, as filters of the decisions */

/** @typedef {{address: string | false, name: Child, agent?: string, n?: number, figure?: Child}} Entry */

const shown = 7;

/** @param {import('../../ui/parts.js').Tone} tone @param {Entry[]} entries */
function ranking(tone, entries) {
  entries.sort((a, b) => (b.n ?? 0) - (a.n ?? 0));
  const item = (/** @type {Entry} */ { address, name, agent, n, figure }) => h('li', null,
    h('span.clip', null, link(address, name), ' ', muted(agent === '*' ? 'all agents' : brief(agent, 80))), n && [bar(tone, n / (entries[0].n ?? 1)), h('span.figure', null, figure ?? number(n))]);
  const list = h('ol.ranking', null, entries.slice(0, shown).map(item));
  const more = h('button.plain', { type: 'button', onclick: () => (list.append(...entries.slice(shown).map(item)), more.remove()) }, `Show all ${number(entries.length)}`);
  return h('div.padded', null, list, entries.length > shown && more);
}

/** @param {v1.Cause} cause @param {Scope} scope @returns {Entry} */
const causeEntry = ({ agent, constraint_id: id, code: kind }, scope) => ({
  address: href(['decisions'], { ...scope, ...(agent !== '*' && { agent }), constraint: id, code: kind }), name: id ? code(id) : capital(word(kind)), agent,
});

/** @param {v1.GetOverviewResponse} overview @param {Scope} scope */
export function rankings({ causes = [], tools = [] }, scope) {
  const [fired, inTest, silent] = [causes.filter((c) => c.fired), causes.filter((c) => c.fired_in_test), causes.filter((c) => !c.fired && !c.fired_in_test)];
  const failing = tools.filter((t) => t.errors).map(({ agent, tool, ok, errors }) => ({
    address: href(['decisions'], { ...scope, agent, tool, verdict: 'failed' }), name: tool ? code(tool) : 'Undeclared tools', agent, n: Number(errors),
    figure: [number(errors), muted(` · ${percent(errors, Number(errors) + Number(ok ?? 0))}`)],
  }));
  return [
    card('What fires most', fired.length > 0
      ? ranking('bad', fired.map((c) => ({ ...causeEntry(c, { ...scope, fired: 'MODE_ENFORCE' }), n: Number(c.fired) })))
      : empty('Nothing has fired.', 'No enforced check found against a call or an answer in this period.')),
    card('What test mode would have blocked', inTest.length > 0
      ? ranking('test', inTest.map((c) => ({ ...causeEntry(c, { ...scope, fired: 'MODE_TEST' }), n: Number(c.fired_in_test) })))
      : empty('Nothing in test mode has fired.', 'Give a new constraint ', code('mode: test'), ' to see here what it would stop.')),
    card('Constraints that never fired', silent.length > 0
      ? ranking('plain', silent.map(({ agent = '', constraint_id: id }) => ({ address: mayEdit(agent) && href(['policies', agent]), name: code(id), agent })))
      : empty('None.', 'A constraint that does not fire in this period is listed here.'), silent.length > 0 && muted('Not needed yet, or not working')),
    card('Tool failures', failing.length > 0
      ? ranking('warn', failing)
      : empty('No tool has failed.', tools.length > 0 ? 'No call was reported with an error in this period.' : ['Failures show once your orchestrator sends each outcome to ', code('Report'), '.'])),
  ];
}
