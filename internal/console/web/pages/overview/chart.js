// A chart of stacked columns. It is one stop for the keyboard, whose arrows move through it.
import { go } from '../../lib/address.js';
import { fill, h } from '../../lib/dom.js';
import { compact, number } from '../../lib/format.js';

/**
 * @typedef {{name: string, tone: string}} Series
 * @typedef {{label: string, values: number[], address?: string}} Point one value for each series
 */

/** The least round number from n up, whose half is whole too. @param {number} n */
function ceiling(n) {
  const unit = 10 ** Math.max(0, Math.floor(Math.log10(n || 1)));
  return [2, 4, 6, 8, 10].map((step) => step * unit).find((top) => top >= n) ?? n;
}

/**
 * @param {string} title
 * @param {Series[]} series
 * @param {Point[]} points
 */
export function chart(title, series, points) {
  const top = ceiling(Math.max(...points.map(({ values }) => values.reduce((a, b) => a + b, 0))));
  const legend = h('div.legend', { 'aria-live': 'polite' });
  let chosen = -1;
  const columns = points.map(({ values }, i) => h('div.column', { onpointerenter: () => choose(i), onclick: follow },
    values.map((value, s) => value > 0 && h(`span.${series[s].tone}`, { style: { height: `${(100 * value) / top}%` } }))));
  /** @param {number} i */
  function choose(i) {
    columns[chosen]?.classList.remove('chosen');
    columns[(chosen = i)]?.classList.add('chosen');
    fill(legend, series.map(({ name, tone }, s) => h(`span.${tone}`, null, name, points[i] && h('b', null, number(points[i].values[s])))), h('span.when', null, points[i]?.label));
  }
  function follow() {
    const address = points[chosen]?.address;
    if (address) go(address);
  }
  function onkeydown(/** @type {KeyboardEvent} */ event) {
    const next = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: points.length - 1 }[event.key];
    if (event.key === 'Enter') follow();
    if (next === undefined) return;
    event.preventDefault();
    choose(Math.min(Math.max(next, 0), points.length - 1));
  }
  choose(-1);
  const ticks = new Set([0, 1, 2, 3, 4].map((n) => Math.round((n * (points.length - 1)) / 4)));
  return h('div.chart', null, legend,
    h('div.scale', { 'aria-hidden': 'true' }, [top, top / 2, 0].map((n) => h('span', null, compact(n)))),
    h('div', {
      class: points.length > 80 ? 'plot dense' : 'plot', tabindex: 0, role: 'group', 'aria-label': `${title}. The arrow keys read each column.`,
      onkeydown, onfocus: () => chosen < 0 && choose(points.length - 1), onblur: () => choose(-1), onpointerleave: () => choose(-1),
    }, columns),
    h('div.ticks', { 'aria-hidden': 'true' }, [...ticks].map((i) => h('span', { style: { left: `${(100 * (i + 0.5)) / points.length}%` } }, points[i].label))));
}
