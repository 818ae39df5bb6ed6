import { diff } from '../../lib/diff.js';
import { h } from '../../lib/dom.js';
import { count } from '../../lib/format.js';
import { empty } from '../../ui/parts.js';

const context = 3;

/**
 * Shows how two texts differ, with a few lines around each change.
 * @param {string} before
 * @param {string} after
 */
export function changes(before, after) {
  const [old, fresh] = [before, after].map((text) => (text ? text.replace(/\n$/, '').split('\n') : []));
  const edits = diff(old, fresh);
  if (edits.length === 0) return empty('The two are the same.', 'No line differs.');
  /** @type {HTMLElement[]} */
  const rows = [];
  let [a, b] = [0, 0];
  const line = (/** @type {'div' | 'del' | 'ins'} */ tag, /** @type {string} */ text) =>
    rows.push(h(tag, null, h('span', null, tag !== 'ins' && ++a), h('span', null, tag !== 'del' && ++b), h('span', null, text)));
  /** Shows the unchanged lines up to end, less those that are far from any change. */
  const keep = (/** @type {number} */ end, /** @type {number} */ head, /** @type {number} */ tail) => {
    const skipped = end - a - head - tail;
    if (skipped > 1) {
      old.slice(a, a + head).forEach((text) => line('div', text));
      rows.push(h('div.gap', null, count(skipped, 'unchanged line')));
      [a, b] = [a + skipped, b + skipped];
    }
    old.slice(a, end).forEach((text) => line('div', text));
  };
  edits.forEach(({ start, end, lines }, i) => {
    keep(start, i > 0 ? context : 0, context);
    old.slice(start, end).forEach((text) => line('del', text));
    lines.forEach((text) => line('ins', text));
  });
  keep(old.length, context, 0);
  return h('div.changes', null, rows);
}
