// Follows what a session has used of its budgets and limits, event by event.
import { h } from '../../lib/dom.js';
import { compact, number, seconds, span } from '../../lib/format.js';
import { bar, code } from '../../ui/parts.js';

/** @typedef {{name: string, used: number, most: number, format: (n: number) => string, isPart?: boolean}} Gauge with `isPart`, other sessions of the task may use it up too */

/** As the `tokens` budget counts them. @param {v1.Totals} [t] */
export const tokensOf = (t = {}) => Math.max(Number(t.tokens_used ?? 0), Number(t.input_tokens ?? 0) + Number(t.output_tokens ?? 0));

const keyOf = (/** @type {v1.Spending} */ s) => `${Boolean(s.shared)} ${s.constraint_id}`;

export class Ledger {
  /** @type {v1.Allowance} */
  #allowance = {};
  /** @type {v1.SessionEvent} the latest that changed the session */
  #latest = {};
  /** @type {Map<string, number>} */
  #spent = new Map();
  #isInTask = false;

  /** @param {v1.SessionEvent} event */
  take(event) {
    this.#allowance = event.allowance ?? this.#allowance;
    this.#isInTask ||= Boolean(event.decision?.in_task);
    if (event.totals && event.report?.end?.state !== 'END_STATE_ABANDONED') this.#latest = event;
    for (const spending of event.spending ?? []) this.#spent.set(keyOf(spending), Number(spending.amount));
  }

  get started() {
    return Boolean(this.#latest.totals);
  }

  get tainted() {
    return Boolean(this.#latest.totals?.tainted);
  }

  /**
   * One for each budget, and for each limit that has been spent on. A limit with `per` has many counts, so it
   * has a gauge only beside an event that changed one.
   * @param {v1.SessionEvent} [event]
   * @returns {Gauge[]}
   */
  gauges(event = {}) {
    const [{ budget = {}, limits = [] }, { totals, elapsed }] = [this.#allowance, this.#latest];
    /** @type {(name: string, used: string | number | undefined, most: string | number | undefined, format?: Gauge['format']) => Gauge[]} */
    const gauge = (name, used, most, format = number) => (most === undefined ? [] : [{ name, used: Number(used ?? 0), most: Number(most), format }]);
    const shared = (/** @type {Gauge} */ own) => ({ ...own, isPart: this.#isInTask });
    const changed = new Set(event.spending?.map(keyOf));
    const isShown = (/** @type {v1.Spending} */ limit) => (limit.per ? changed : this.#spent).has(keyOf(limit));
    const ofLimit = (/** @type {v1.Spending} */ limit) => gauge(`${limit.constraint_id}${limit.per ? ', for this value' : ''}`, this.#spent.get(keyOf(limit)), limit.amount);
    return [
      ...gauge('Calls', totals?.tool_calls, budget.tool_calls).map(shared),
      ...gauge('Tokens', tokensOf(totals), budget.tokens, compact).map(shared),
      ...gauge('Denials', totals?.denials, budget.denials),
      ...gauge('Time', seconds(elapsed), budget.wall_clock && seconds(budget.wall_clock), span),
      ...limits.filter(isShown).flatMap(ofLimit).map(shared),
    ];
  }

  /** Says what each limit with `per` allows, since no one figure is left of it. */
  limitsPerValue() {
    return (this.#allowance.limits ?? []).filter(({ per }) => per).map((limit) => h('p', null, code(limit.constraint_id), ` allows ${limit.amount} for each `, code(limit.per), '.'));
  }
}

/** The bar is what is left, so it drains. @param {Gauge} gauge */
export function meter({ name, used, most, format, isPart }) {
  if (isPart) return h('div.meter.plain', null, h('span', null, name), h('span', null, `${format(used)} of ${format(most)} used here`));
  const [left, text] = [most > 0 ? 1 - used / most : 0, `${format(Math.max(most - used, 0))} of ${format(most)} left`];
  const tone = left <= 0 ? 'bad' : left <= 0.25 ? 'warn' : 'plain';
  return h(`div.meter.${tone}`, { role: 'meter', 'aria-label': name, 'aria-valuemax': most, 'aria-valuenow': Math.max(most - used, 0), 'aria-valuetext': text },
    h('span', null, name), h('span', null, text), bar(tone, left));
}
