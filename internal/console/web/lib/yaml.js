// Tells where in a YAML document a cursor stands. It reads only indentation and brackets, since a line that is being typed does not parse.

const keyLine = /^(\s*(?:- +)*)([\w$-]+):(?:\s|$)/;
const token = /"(?:[^"\\]|\\.)*"|'[^']*'|(?<=^|[\s{,])[\w$-]+:(?=\s)|[{}[\],]|(?<=^|\s)#/g;

/**
 * @param {string} before the text up to the cursor
 * @returns {{keys: string[], isKey: boolean} | undefined} the keys above the cursor, and whether one more could stand there. In a comment it is undefined.
 */
export function placeIn(before) {
  const lines = before.split('\n');
  const own = lines.pop() ?? '';
  const keys = [];
  let indent = /^\s*(?:- +)*/.exec(own)?.[0].length ?? 0;
  for (let i = lines.length - 1; i >= 0 && indent > 0; i--) {
    const [, lead, key] = keyLine.exec(lines[i]) ?? [];
    if (key && lead.length < indent) {
      keys.unshift(key);
      indent = lead.length;
    }
  }
  /** @type {{key?: string, isList?: boolean}[]} the line itself, and each bracket that is open */
  const open = [{}];
  for (const [text] of own.matchAll(token)) {
    const inner = open[open.length - 1];
    if (text === '#') return undefined;
    if (text === '{' || text === '[') open.push({ isList: text === '[' });
    else if ((text === '}' || text === ']') && open.length > 1) open.pop();
    else if (text === ',' && open.length > 1) inner.key = undefined;
    else if (text.endsWith(':')) inner.key ??= text.slice(0, -1);
  }
  const inner = open[open.length - 1];
  return { keys: [...keys, ...open.flatMap(({ key }) => key ?? [])], isKey: !inner.key && !inner.isList };
}

/**
 * Returns the text of the item of a top-level list that a cursor stands in.
 * @param {string} text
 * @param {number} cursor
 */
export function itemAt(text, cursor) {
  const before = text.slice(0, cursor);
  const list = [...before.matchAll(/^[\w$-]+:/gm)].at(-1)?.index ?? 0;
  const dash = /^ *- /m.exec(before.slice(list))?.[0];
  if (!dash) return '';
  const rest = text.slice(before.lastIndexOf(`\n${dash}`) + 1);
  return rest.split(new RegExp(`\\n(?:${dash}|[\\w$])`), 1)[0];
}
