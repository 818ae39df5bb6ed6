import { isJSON } from './json.js';

// A spreadsheet may part cells at a semicolon, a tab or a line break as well, whatever the quotes say.
const formulaStart = /(?<=^|[;\t\r\n])(?=[\p{Z}\p{Cf}"]{0,256}[=+\-@＝＋－＠])|^(?=[\p{Z}\p{C}])/gu;

/**
 * Writes one row as RFC 4180 has it. An apostrophe goes before whatever could be taken for a formula.
 * @param {(string | number | boolean | undefined)[]} cells
 */
export const csvRow = (cells) => `${cells.map((cell) => `"${String(cell ?? '').replace(formulaStart, "'").replaceAll('"', '""')}"`).join(',')}\r\n`;

/**
 * Spells JSON so that csvRow has nothing to add to it, and it still has the same values. Other text is left as it is.
 * @param {string} [json]
 */
export function inertJSON(json = '') {
  if (json.search(formulaStart) < 0 || !isJSON(json)) return json;
  // Valid JSON has tabs and line breaks only between its tokens, and semicolons only within its strings.
  return json.trim().replace(/[\t\r\n]/g, ' ').replaceAll(';', '\\u003b');
}
