// A spreadsheet may part cells at a semicolon, a tab or a line break as well, whatever the quotes say.
const formulaStart = /(?<=^|[;\t\r\n])(?=[\p{Z}\p{Cf}"]{0,256}[=+\-@＝＋－＠])|^(?=[\p{Z}\p{C}])/gu;

/**
 * Writes one row as RFC 4180 has it. An apostrophe goes before whatever could be taken for a formula.
 * @param {(string | number | boolean | undefined)[]} cells
 */
export const csvRow = (cells) => `${cells.map((cell) => `"${String(cell ?? '').replace(formulaStart, "'").replaceAll('"', '""')}"`).join(',')}\r\n`;
