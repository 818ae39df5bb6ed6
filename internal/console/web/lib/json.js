// Reads JSON for display. JSON.parse would round long numbers and drop a repeated key.

const token = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s"{}[\],:]+/g;

/** @typedef {{pointer: string, label: string, text: string, isString: boolean}} Leaf */

/** @param {string} text */
export function isJSON(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/**
 * Lists the values of a JSON object in the order written, or returns null if the text is none.
 * @param {string} json
 * @returns {Leaf[] | null}
 */
export function leaves(json) {
  if (!json.trim()) return [];
  if (!isJSON(json)) return null;
  const tokens = json.match(token) ?? [];
  if (tokens[0] !== '{') return null;
  /** @type {Leaf[]} */
  const found = [];
  /** @type {(string | number)[]} */
  const path = [];
  const add = (/** @type {string} */ text, isString = false) => found.push({ pointer: path.map(pointerStep).join(''), label: path.map(labelStep).join(''), text, isString });
  for (let i = 0; i < tokens.length; i++) {
    const [text, next, last] = [tokens[i], tokens[i + 1], path.at(-1)];
    if (path.length > 64) return null;
    if (text + next === '{}' || text + next === '[]') {
      if (i++ > 0) add(text + next);
    } else if (text === '{' || text === '[') path.push(text === '[' ? 0 : '');
    else if (text === '}' || text === ']') path.pop();
    else if (next === ':') path[path.length - 1] = JSON.parse(text);
    else if (text === ',' && typeof last === 'number') path[path.length - 1] = last + 1;
    else if (text[0] === '"') add(JSON.parse(text), true);
    else if (text !== ',' && text !== ':') add(text);
  }
  return found;
}

const pointerStep = (/** @type {string | number} */ step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`;

/** A key that could pass for a path is quoted. */
function labelStep(/** @type {string | number} */ step, /** @type {number} */ depth) {
  if (typeof step === 'number') return `[${step}]`;
  return /^[^\s.[\]"]+$/.test(step) ? `${depth > 0 ? '.' : ''}${step}` : `["${step}"]`;
}

/**
 * Puts a call's arguments on one line.
 * @param {string} json
 */
export function oneLine(json = '') {
  const values = json.length < 10_000 && leaves(json);
  return values ? values.map(({ label, text, isString }) => `${label}: ${isString ? `"${text}"` : text}`).join(', ') : json;
}
