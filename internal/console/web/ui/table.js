// Tables, and lists that come in pages.
import { append, fill, h } from '../lib/dom.js';
import { leavesDoubt } from '../lib/doubt.js';
import { attempt, failure, isAbort } from './feedback.js';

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

/** A list that the user comes back to loads at most this many pages again. */
const mostPagesAgain = 40;

/**
 * Loads the first page, or as many as the user had loaded, and offers the next while there is one.
 * @template Item
 * @param {Column<Item>[]} columns
 * @param {(token?: string) => Promise<{items?: Item[], next?: string, note?: Child}>} load
 * @param {Child} none what to show if the list is empty
 * @param {Place} place
 */
export async function pagedTable(columns, load, none, place) {
  const [grid, footer, outlet] = [table(columns, []), h('footer'), h('div')];
  const [body, wanted] = [grid.tBodies[0], Math.min(place.pages ?? 1, mostPagesAgain)];
  let loaded = 0;
  /** Returns the token of the next page. @param {string} [token] */
  async function addPage(token) {
    const { items = [], next, note } = await load(token);
    append(body, rows(columns, items));
    place.pages = Math.max(++loaded, wanted);
    grid.hidden = body.rows.length === 0;
    const button = h('button', { type: 'button', onclick: attempt(outlet, () => showMore(next)) }, note ? 'Search further back' : 'Show more');
    fill(footer, next ? [note, button, outlet] : grid.hidden && none);
    return next;
  }
  /** @param {string} [token] */
  async function showMore(token) {
    const first = body.rows.length;
    await addPage(token);
    (body.rows[first]?.querySelector('a') ?? footer.querySelector('button'))?.focus({ preventScroll: true });
  }
  let next = await addPage();
  while (next && loaded < wanted) next = await addPage(next);
  return h('div.card.list', null, grid, footer);
}

/**
 * Shows why a list could not be made in its place, so that the filters above it stay. Only a server that is away fails the page.
 * @param {() => Promise<Child>} makeList
 */
export const listOrWhyNot = (makeList) => makeList().catch((error) => (isAbort(error) || leavesDoubt(error) ? Promise.reject(error) : failure(error)));
