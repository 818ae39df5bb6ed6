// Follows what a session has used of its budgets and limits, event by event.
import { h } from '../../lib/dom.js';
import { compact, number, seconds, span } from '../../lib/format.js';
import { bar } from '../../ui/parts.js';

/** @typedef {{name: string, used: number, most: number, format: (n: number) => string}} Gauge */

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

  /** @param {v1.SessionEvent} event */
  take(event) {
    this.#allowance = event.allowance ?? this.#allowance;
    if (event.totals) this.#latest = event;
    for (const spending of event.spending ?? []) this.#spent.set(keyOf(spending), Number(spending.amount));
  }

  get started() {
    return Boolean(this.#latest.totals);
  }

  get tainted() {
    return Boolean(this.#latest.totals?.tainted);
  }

  /** One for each budget, and for each limit that has been spent on. @returns {Gauge[]} */
  gauges() {
    const [{ budget = {}, limits = [] }, { totals, elapsed }] = [this.#allowance, this.#latest];
    /** @type {(name: string, used: string | number | undefined, most: string | number | undefined, format?: Gauge['format']) => Gauge[]} */
    const gauge = (name, used, most, format = number) => (most === undefined ? [] : [{ name, used: Number(used ?? 0), most: Number(most), format }]);
    return [
      ...gauge('Calls', totals?.tool_calls, budget.tool_calls),
      ...gauge('Tokens', tokensOf(totals), budget.tokens, compact),
      ...gauge('Denials', totals?.denials, budget.denials),
      ...gauge('Time', seconds(elapsed), budget.wall_clock && seconds(budget.wall_clock), span),
      ...limits.filter((limit) => this.#spent.has(keyOf(limit))).flatMap((limit) => gauge(limit.constraint_id ?? '', this.#spent.get(keyOf(limit)), limit.amount)),
    ];
  }
}

/** The bar is what is left, so it drains. @param {Gauge} gauge */
export function meter({ name, used, most, format }) {
  const [left, text] = [most > 0 ? 1 - used / most : 0, `${format(Math.max(most - used, 0))} of ${format(most)} left`];
  const tone = left <= 0 ? 'bad' : left <= 0.25 ? 'warn' : 'plain';
  return h(`div.meter.${tone}`, { role: 'meter', 'aria-label': name, 'aria-valuemax': most, 'aria-valuenow': Math.max(most - used, 0), 'aria-valuetext': text },
    h('span', null, name), h('span', null, text), bar(tone, left));
}
