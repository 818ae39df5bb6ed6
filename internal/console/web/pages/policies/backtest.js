// Decides stored calls again under a draft, and shows what would change.
import { href } from '../../lib/address.js';
import { stream } from '../../lib/api.js';
import { caller } from '../../lib/caller.js';
import { fill, h } from '../../lib/dom.js';
import { capital, count, number, word } from '../../lib/format.js';
import { failure, isAbort } from '../../ui/feedback.js';
import { periodOptions, startOf } from '../../ui/filters.js';
import { bar, card, checkbox, code, empty, muted, notice, padded, row, select, time, verdict } from '../../ui/parts.js';
import { table } from '../../ui/table.js';

const mostChanges = 20;

/** @type {import('../../ui/table.js').Column<v1.BacktestCause>[]} */
const causeColumns = [
  ['Cause', (c) => (c.constraint_id ? code(c.constraint_id) : capital(word(c.code))), 'grow'],
  ['Fired', (c) => `${number(c.fired_before)} → ${count(c.fired_after, 'time')}`, 'figure'],
  ['Stricter', (c) => number(c.tightened), 'figure minor'],
  ['Looser', (c) => number(c.loosened), 'figure minor'],
];

/** @type {import('../../ui/table.js').Column<v1.BacktestChange>[]} */
const changeColumns = [
  ['Decision', (c) => h('a', { href: href(['decisions', c.audit_id]) }, time(c.create_time))],
  ['Change', (c) => [verdict(c.before), '→ ', verdict(c.after)]],
  ['Reason', (c) => [code(c.tool), ' ', muted(c.reason)], 'grow clip'],
];

/** @param {v1.BacktestSummary} summary @param {v1.BacktestChange[]} changes the first few */
function results({ decisions, tightened, loosened, unjudged, erased, causes = [] }, changes) {
  if (!decisions) return empty('No live calls in this period.', 'Choose a longer one, or save in test mode and watch what it would stop.');
  const moved = causes.filter((c) => c.tightened || c.loosened || c.fired_before !== c.fired_after);
  const changed = Number(tightened ?? 0) + Number(loosened ?? 0);
  return [
    padded(
      notice(changed > 0 ? 'warn' : 'good', changed > 0
        ? `Of ${count(decisions, 'call')}, ${number(tightened)} would get a stricter verdict and ${number(loosened)} a looser one.`
        : `No verdict would change, in ${count(decisions, 'call')}.`),
      erased && notice('plain', `That leaves out ${count(erased, 'call')} whose content was erased.`),
      unjudged && notice('warn', `In ${count(unjudged, 'call')} the judge was not asked, and its constraint was taken as met.`)),
    moved.length > 0 && table(causeColumns, moved),
    changes.length > 0 && table(changeColumns, changes),
    changed > changes.length && padded(muted(`These are the first ${changes.length}. `, code('interlock backtest'), ' lists them all.')),
  ];
}

/**
 * Starts at once, and again whenever its settings change.
 * @param {string} yaml
 * @param {AbortSignal} signal
 */
export function backtestCard(yaml, signal) {
  const [period, judge, outlet] = [select({ 'aria-label': 'Period', onchange: run }, periodOptions, '24h'), h('input', { onchange: run }), h('div')];
  let running = new AbortController();
  async function run() {
    running.abort();
    running = new AbortController();
    /** @type {v1.BacktestChange[]} */
    const changes = [];
    fill(outlet, padded(muted('Starting…')));
    try {
      const request = { yaml, start_time: startOf(period.value), use_judge: judge.checked };
      for await (const { progress: p, change, summary } of stream('AdminService/Backtest', request, AbortSignal.any([signal, running.signal]))) {
        if (p) fill(outlet, padded(muted(`${number(p.decisions)} of ${count(p.total, 'call')} decided again…`), bar('plain', Number(p.decisions) / Number(p.total))));
        if (change && changes.length < mostChanges) changes.push(change);
        if (summary) fill(outlet, results(summary, changes));
      }
    } catch (error) {
      if (!isAbort(error)) fill(outlet, padded(failure(error, run)));
    }
  }
  run();
  return card('Backtest', outlet, row(caller.has_judge && checkbox('Ask the judge', judge), period));
}
