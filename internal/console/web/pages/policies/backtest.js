// Decides stored calls again under a draft and under the policy in force, and shows what would change.
import { href } from '../../lib/address.js';
import { stream } from '../../lib/api.js';
import { caller } from '../../lib/caller.js';
import { fill, h } from '../../lib/dom.js';
import { capital, count, number, word } from '../../lib/format.js';
import { failure, isAbort } from '../../ui/feedback.js';
import { periodOptions, startOf } from '../../ui/filters.js';
import { bar, card, checkbox, code, empty, muted, notice, padded, row, select, time, verdict } from '../../ui/parts.js';
import { table } from '../../ui/table.js';

const pageSize = 20;
// More than this would take a browser's memory, and nobody would read them there.
const mostKept = 5000;

/** @type {import('../../ui/table.js').Column<v1.BacktestCause>[]} */
const causeColumns = [
  ['Cause', (c) => (c.constraint_id ? code(c.constraint_id) : capital(word(c.code))), 'grow'],
  ['Fired', (c) => `${number(c.fired_before)} → ${count(c.fired_after, 'time')}`, 'figure'],
  ['Stricter', (c) => number(c.tightened), 'figure minor'],
  ['Looser', (c) => number(c.loosened), 'figure minor'],
  ['In test mode', (c) => number(c.trials), 'figure minor'],
];

/** @type {import('../../ui/table.js').Column<v1.BacktestChange>[]} */
const changeColumns = [
  ['Decision', (c) => h('a', { href: href(['decisions', c.audit_id]) }, time(c.create_time))],
  ['Change', (c) => [verdict(c.before), '→ ', verdict(c.after)]],
  ['Call', (c) => [h('div', null, code(c.tool), ' ', c.arguments && code(c.arguments)), muted(c.reason)], 'grow'],
];

/** @param {v1.BacktestChange[]} calls the first of them @param {number} total */
function callList(calls, total) {
  const outlet = h('div');
  const show = (/** @type {number} */ most) => fill(outlet, table(changeColumns, calls.slice(0, most)), most < calls.length
    ? padded(row(h('button', { type: 'button', onclick: () => show(most + 5 * pageSize) }, 'Show more'), muted(`${number(most)} of ${number(total)}`)))
    : total > calls.length && padded(muted(`These are the first ${number(calls.length)}. `, code('interlock backtest --json'), ' lists them all.')));
  show(pageSize);
  return outlet;
}

/**
 * @param {v1.BacktestSummary} summary
 * @param {v1.BacktestChange[]} changes
 * @param {v1.BacktestChange[]} tried those that rules in test mode would stop
 */
function results({ decisions, tightened, loosened, trials, unjudged, unanswered, erased, guards_changed: guardsChanged, causes = [] }, changes, tried) {
  const fromZero = causes.filter((c) => c.starts_from_zero).map((c) => c.constraint_id).join(', ');
  const newLimits = fromZero && notice('plain', 'A new limit counts from zero when it goes live, so at first it stops fewer calls than a backtest shows: ', code(fromZero), '.');
  if (!decisions) return [empty('No live calls in this period.', 'Choose a longer one, or save in test mode and watch what it would stop.'), newLimits && padded(newLimits)];
  const moved = causes.filter((c) => c.tightened || c.loosened || c.trials || c.fired_before !== c.fired_after);
  const changed = Number(tightened ?? 0) + Number(loosened ?? 0);
  return [
    padded(
      notice(changed > 0 ? 'warn' : 'good', changed > 0
        ? `Of ${count(decisions, 'call')}, ${number(tightened)} would get a stricter verdict and ${number(loosened)} a looser one than under the policy in force.`
        : `No verdict would change from the policy in force, in ${count(decisions, 'call')}.`),
      trials && notice('test', `Rules in test mode would stop ${count(trials, 'call')}.`),
      newLimits,
      erased && notice('plain', `That leaves out ${count(erased, 'call')} whose content was erased.`),
      unjudged && notice('warn', `In ${count(unjudged, 'call')} the judge was not asked, and its constraint was taken as met.`),
      unanswered && notice('warn', `In ${count(unanswered, 'call')} a constraint was taken as met for want of its look-up’s answer or its data.`),
      guardsChanged && notice('warn', 'The output guards change too. A backtest compares only calls, so it does not show their effect.')),
    moved.length > 0 && table(causeColumns, moved),
    changes.length > 0 && callList(changes, changed),
    tried.length > 0 && [padded(h('h3', null, 'What rules in test mode would stop')), callList(tried, Number(trials))],
  ];
}

/**
 * Starts at once, and again whenever its settings change.
 * @param {{yaml?: string, policy?: v1.Policy}} draft
 * @param {AbortSignal} signal
 */
export function backtestCard(draft, signal, firstPeriod = '24h') {
  const [period, judge, outlet] = [select({ 'aria-label': 'Period', onchange: run }, periodOptions, firstPeriod), h('input', { onchange: run }), h('div')];
  let running = new AbortController();
  async function run() {
    running.abort();
    running = new AbortController();
    /** @type {v1.BacktestChange[][]} */
    const [changes, tried] = [[], []];
    fill(outlet, padded(muted('Starting…')));
    try {
      const request = { ...draft, start_time: startOf(period.value), use_judge: judge.checked };
      for await (const { progress: p, change, trial, summary } of stream('AdminService/Backtest', request, AbortSignal.any([signal, running.signal]))) {
        if (p) fill(outlet, padded(muted(`${number(p.decisions)} of ${count(p.total, 'call')} decided again…`), bar('plain', Number(p.decisions) / Number(p.total))));
        if (change && changes.length < mostKept) changes.push(change);
        if (trial && tried.length < mostKept) tried.push(trial);
        if (summary) fill(outlet, results(summary, changes, tried));
      }
    } catch (error) {
      if (!isAbort(error)) fill(outlet, padded(failure(error, run)));
    }
  }
  run();
  return card('Backtest', outlet, row(caller.has_judge && checkbox('Ask the judge', judge), period));
}
