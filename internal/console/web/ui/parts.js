// The small parts that every page is made of.
import { fill, h } from '../lib/dom.js';
import { capital, dayAndClock, fullTime, word } from '../lib/format.js';
import { lastList } from '../lib/place.js';
import { icon } from './icons.js';

/** @typedef {'good' | 'warn' | 'bad' | 'test' | 'plain'} Tone */

/** @param {Tone} tone @param {Child[]} content */
export const badge = (tone, ...content) => h(`span.badge.${tone}`, null, content);

/** @type {Record<string, [Tone, import('./icons.js').Icon]>} */
const verdicts = { VERDICT_ALLOW: ['good', 'yes'], VERDICT_ASK: ['warn', 'wait'], VERDICT_DENY: ['bad', 'no'] };

/** @param {v1.Verdict | undefined} value */
export const toneOf = (value) => verdicts[value ?? '']?.[0] ?? 'plain';

/** A list of tools has no verdict. @param {v1.Verdict | undefined} value */
export const verdict = (value) => (value ? badge(toneOf(value), icon(verdicts[value][1]), capital(word(value))) : badge('plain', 'Tools'));

/** @param {string | undefined} at */
export const time = (at, format = dayAndClock) => h('time', { datetime: at, title: fullTime(at) }, format(at));

/** @param {Child[]} content */
export const code = (...content) => h('code', null, content);

/** @param {Child[]} content */
export const muted = (...content) => h('span.muted', null, content);

/** @param {Child[]} content */
export const row = (...content) => h('div.row', null, content);

/** Without an address, as for a page that the key may not open, it is only text. @param {string | false | undefined} address @param {Child[]} content */
export const link = (address, ...content) => (address ? h('a', { href: address }, content) : h('span', null, content));

/**
 * @param {{title: Child, back?: string, about?: Child, actions?: Child}} parts back names a section
 */
export function heading({ title, back, about, actions }) {
  return h('header.heading', null,
    h('div', null, back && h('a.back.returns', { href: lastList(back) }, capital(back)), h('h1', null, title), about && h('p.muted', null, about)),
    actions && row(actions));
}

/** @param {string} title @param {Child} content @param {Child} [aside] */
export const card = (title, content, aside) => h('section.card', { 'aria-label': title }, h('header', null, h('h2', null, title), aside), content);

/** @param {Child[]} content */
export const padded = (...content) => h('div.padded', null, content);

/** Pairs with no value are left out. @param {[string, Child][]} pairs */
export const facts = (pairs) => h('dl.facts', null, pairs.map(([name, value]) => value && [h('dt', null, name), h('dd', null, value)]));

/** @param {Tone} tone @param {Child[]} content */
export const notice = (tone, ...content) => h(`div.notice.${tone}`, { role: tone === 'bad' ? 'alert' : 'status' }, icon(tone === 'good' ? 'yes' : 'warning'), h('div', null, content));

/** @param {string} title @param {Child[]} advice what to do next */
export const empty = (title, ...advice) => h('div.empty', null, h('strong', null, title), h('p', null, advice));

/** @param {string} label @param {HTMLElement} control @param {Child} [hint] */
export const field = (label, control, hint) => h('label.field', null, h('span', null, label), control, hint && h('small', null, hint));

/** @param {string} label @param {HTMLInputElement} box */
export const checkbox = (label, box) => h('label.checkbox', null, Object.assign(box, { type: 'checkbox' }), label);

/**
 * @param {Record<string, unknown>} attributes
 * @param {string[][]} options each a value and its name
 * @param {string | null} [chosen] it is added if it is not among them
 */
export const select = (attributes, options, chosen) => setOptions(h('select', attributes), options, chosen);

/**
 * Leaves a control alone if it has these options already, since its list may be open.
 * @param {HTMLSelectElement} control
 * @param {string[][]} options
 * @param {string | null} [chosen] as in `select`
 */
export function setOptions(control, options, chosen) {
  const all = chosen && !options.some(([value]) => value === chosen) ? [...options, [chosen, chosen]] : options;
  const isSame = all.length === control.length && all.every(([value], i) => value === control.options[i].value);
  if (!isSame) fill(control, all.map(([value, name]) => h('option', { value, selected: value === chosen }, name)));
  return control;
}

/** @param {string} label @param {[address: string, name: string, current: boolean][]} items */
export const tabs = (label, items) => h('nav.tabs', { 'aria-label': label }, items.map(([address, name, current]) => h('a', { href: address, 'aria-current': current && 'page' }, name)));

/** @param {Tone} tone @param {number} share from 0 to 1 */
export const bar = (tone, share) => h(`span.bar.${tone}`, null, h('span', { style: { width: `${100 * Math.min(Math.max(share || 0, 0), 1)}%` } }));

/** @param {[key: string, action: string][]} keys */
export const keyHints = (...keys) => h('p.keys.muted', null, keys.map(([key, action]) => h('span', null, h('kbd', null, key), ' ', action)));
