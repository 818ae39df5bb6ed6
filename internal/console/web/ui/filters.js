// A list's filters. They live in the address, so a link shares them.
import { go, here, href } from '../lib/address.js';
import { now } from '../lib/api.js';
import { caller, callerChanges } from '../lib/caller.js';
import { h } from '../lib/dom.js';
import { field, select, setOptions } from './parts.js';

/** @typedef {{name: string, label: string, options?: string[][], type?: string, hint?: string, clears?: string[]}} Filter setting it empties those that it `clears` */

const agentOptions = () => [['', 'All agents'], ...(caller.agents ?? []).map((agent) => [agent, agent])];

/** @returns {Filter} */
export const agentFilter = () => ({ name: 'agent', label: 'Agent', options: agentOptions() });

callerChanges.addEventListener('change', () => {
  const control = document.getElementById('filter-agent');
  if (control instanceof HTMLSelectElement) setOptions(control, agentOptions(), control.value);
});

/** @type {Record<string, [name: string, hours: number]>} */
export const periods = { '1h': ['Last hour', 1], '24h': ['Last 24 hours', 24], '7d': ['Last 7 days', 168], '30d': ['Last 30 days', 720] };

export const periodOptions = Object.entries(periods).map(([value, [name]]) => [value, name]);

/** @param {string} period */
export function startOf(period) {
  if (!Object.hasOwn(periods, period)) throw new Error(`The link asks for the period "${period}". Choose one of ${Object.keys(periods).join(', ')}.`);
  return new Date(now() - periods[period][1] * 3_600_000).toISOString();
}

/** @type {Filter} */
export const periodFilter = { name: 'period', label: 'Period', options: [['', 'Any time'], ...periodOptions], clears: ['from', 'to'] };

/** @type {Filter[]} */
export const timeFilters = [{ name: 'from', label: 'From', type: 'datetime-local', clears: ['period'] }, { name: 'to', label: 'Before', type: 'datetime-local' }];

/** Every one that is set applies. @param {URLSearchParams} query */
export function timesOf(query) {
  const [period, from, to] = ['period', 'from', 'to'].map((name) => query.get(name) || undefined);
  const damaged = [from, to].find((time) => time && Number.isNaN(Date.parse(time)));
  if (damaged) throw new Error(`The link has "${damaged}" for a time. Set From and Before again`);
  const start = [from, period && startOf(period)].filter((time) => time !== undefined).sort((a, b) => Date.parse(a) - Date.parse(b)).at(-1);
  if (start && to && Date.parse(start) > Date.parse(to)) throw new Error(`${start === from ? 'From' : 'The start of the period'} is later than Before, so nothing can match. Change one of them`);
  return { start_time: start, end_time: to };
}

/** A link holds UTC, and the control the device's time. @param {string} time */
function localTime(time) {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? '' : new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/**
 * @param {URLSearchParams} query
 * @param {Filter[]} main
 * @param {Filter[]} [more] shown on request, or when one of them is set
 */
export function filterBar(query, main, more = []) {
  const all = [...main, ...more];
  const control = (/** @type {Filter} */ { name, label, options, type = 'text', hint, clears = [] }) => {
    const [id, value] = [`filter-${name}`, query.get(name) ?? ''];
    function oninput() {
      for (const other of input.value ? clears : []) /** @type {HTMLInputElement} */ (form.elements.namedItem(other)).value = '';
    }
    /** @type {HTMLInputElement | HTMLSelectElement} */
    const input = options
      ? select({ id, name, oninput, onchange: apply }, options, value)
      : h('input', { id, name, type, oninput, placeholder: hint, autocomplete: 'off', spellcheck: 'false', value: type === 'datetime-local' ? localTime(value) : value });
    return field(label, input);
  };
  function apply(/** @type {Event} */ event) {
    event.preventDefault();
    const data = new FormData(form);
    go(href(here().path, Object.fromEntries(all.map(({ name, type }) => {
      const value = String(data.get(name));
      return [name, value && type === 'datetime-local' ? new Date(value).toISOString() : value];
    }))));
  }
  const extra = h('div.row.more', { hidden: !more.some(({ name }) => query.get(name)) }, more.map(control));
  const toggle = h('button.quiet', { type: 'button', 'aria-expanded': String(!extra.hidden), onclick: () => (toggle.ariaExpanded = String(!extra.toggleAttribute('hidden'))) }, 'More filters');
  const form = h('form.filters', { role: 'search', onsubmit: apply },
    h('div.row', null, main.map(control), all.some(({ options }) => !options) && h('button', { id: 'filter-apply' }, 'Search'), more.length > 0 && toggle,
      more.length > 0 && query.size > 0 && h('a.button.quiet', { href: href(here().path) }, 'Clear')),
    extra);
  return form;
}
