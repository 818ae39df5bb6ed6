// Tables, and lists that come in pages.
import { append, fill, h } from '../lib/dom.js';
import { attempt } from './feedback.js';

/**
 * @template Item
 * @typedef {[name: string, cell: (item: Item) => Child, classes?: string]} Column on a phone a row wraps, and drops its `minor` cells
 */

/**
 * @template Item
 * @param {Column<Item>[]} columns
 * @param {Item[]} items
 */
export function rows(columns, items) {
  /** A click on the row follows its first link, which is what the keyboard reaches. */
  const onclick = (/** @type {MouseEvent} */ event) => {
    const isControl = event.target instanceof Element && event.target.closest('a, button');
    if (!isControl && !getSelection()?.toString()) /** @type {Element} */ (event.currentTarget).querySelector('a')?.click();
  };
  return items.map((item) => h('tr', { onclick }, columns.map(([, cell, classes]) => h('td', { class: classes }, cell(item)))));
}

/**
 * @template Item
 * @param {Column<Item>[]} columns
 * @param {Item[]} items
 */
export function table(columns, items) {
  const head = h('tr', null, columns.map(([name, , classes]) => h('th', { scope: 'col', class: classes }, name)));
  return h('table', null, h('thead', null, head), h('tbody', null, rows(columns, items)));
}

/**
 * Loads the first page, and offers the next while there is one.
 * @template Item
 * @param {Column<Item>[]} columns
 * @param {(token?: string) => Promise<{items?: Item[], next?: string, note?: Child}>} load
 * @param {Child} none what to show if the list is empty
 */
export async function pagedTable(columns, load, none) {
  const [grid, footer, outlet] = [table(columns, []), h('footer'), h('div')];
  const body = grid.tBodies[0];
  /** @param {string} [token] */
  async function more(token) {
    const { items = [], next, note } = await load(token);
    const added = rows(columns, items);
    append(body, added);
    grid.hidden = body.rows.length === 0;
    const button = h('button', { type: 'button', onclick: attempt(outlet, () => more(next)) }, note ? 'Search further back' : 'Show more');
    fill(footer, next ? [note, button, outlet] : grid.hidden && none);
    if (token) (added[0]?.querySelector('a') ?? button).focus({ preventScroll: true });
  }
  await more();
  return h('div.card.list', null, grid, footer);
}
