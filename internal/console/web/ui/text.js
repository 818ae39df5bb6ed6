// Long text that an agent or a tool wrote.
import { fill, h } from '../lib/dom.js';
import { brief, number } from '../lib/format.js';

/** @typedef {{quote: string, kind: 'evidence' | 'origin' | 'untrusted'}} Mark */

/**
 * Finds a quotation as loosely as the server does: in any letter case and spacing, and with JSON's escapes.
 * @param {string} text
 * @param {Mark} mark
 */
function locate(text, { quote, kind }) {
  const words = quote.slice(0, 2000).trim().split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll('"', '\\\\?"'));
  const pattern = words.join(String.raw`(?:\s|\\[nrt])+`);
  const match = pattern && (new RegExp(String.raw`(?<![\p{L}\p{N}])${pattern}(?![\p{L}\p{N}])`, 'iu').exec(text) ?? new RegExp(pattern, 'iu').exec(text));
  return match ? [{ start: match.index, end: match.index + match[0].length, kind }] : [];
}

/**
 * @param {string} text
 * @param {Mark[]} marks
 * @returns {Child[]}
 */
export function marked(text, marks) {
  const parts = [];
  let done = 0;
  for (const { start, end, kind } of marks.flatMap((mark) => locate(text, mark)).sort((a, b) => a.start - b.start)) {
    if (end <= done) continue;
    parts.push(text.slice(done, start), h(`mark.${kind}`, null, text.slice(Math.max(start, done), end)));
    done = end;
  }
  return [...parts, text.slice(done)];
}

/**
 * Shows the start of a long text, or all of it if it has marks.
 * @param {string} text
 * @param {Mark[]} [marks]
 */
export function longText(text, marks = []) {
  const shown = 700;
  const element = h('div.text', { dir: 'auto', class: /^\s*[{[]/.test(text) ? 'text mono' : undefined });
  const whole = () => fill(element, marked(text, marks));
  if (marks.length > 0 || text.length < 2 * shown) whole();
  else fill(element, brief(text, shown), ' ', h('button.plain', { type: 'button', onclick: whole }, `Show all ${number(text.length)} characters`));
  return element;
}
