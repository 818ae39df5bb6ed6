// A text area over a coloured copy of its text, which has the line numbers and each problem at its line.
import { h } from '../../lib/dom.js';
import { hasHidden } from '../../lib/hidden.js';

/** An indent or a list's dash, a key, the rest, and a comment. It only colours, so it need not be exact. */
const yamlLine = /^(\s*(?:- )?)([\w-]+:(?=\s|$))?((?:[^#]|(?<=\S)#)*)(.*)$/s;

/** Its text must be as wide as the text area's, so hidden characters are flagged and not spelt out. @param {string} text */
function lineOf(text) {
  const line = h('div');
  const [, indent, key, rest, comment] = (text.length < 2000 && yamlLine.exec(text)) || ['', '', '', text, ''];
  const span = (/** @type {string} */ className, textContent = '') => Object.assign(h('span'), { className, textContent });
  line.append(indent, span('key', key), rest, span('comment', comment), span('remark', hasHidden(text) ? 'This line has hidden characters.' : ''));
  return line;
}

/**
 * @param {string} text
 * @param {(text: string) => void} onChange
 */
export function editor(text, onChange) {
  const copy = h('div.copy', { 'aria-hidden': 'true' });
  const area = h('textarea', {
    'aria-label': 'Policy', wrap: 'off', spellcheck: 'false', autocapitalize: 'off', autocomplete: 'off', autocorrect: 'off',
    oninput: () => (paint(), onChange(area.value)), onkeydown,
  });
  /** @type {string[]} */
  let painted = [];

  /** Redraws only the lines between the first and the last that differ. */
  function paint() {
    const lines = area.value.split('\n');
    let [start, end] = [0, 0];
    const common = Math.min(lines.length, painted.length);
    while (start < common && lines[start] === painted[start]) start++;
    while (start + end < common && lines.at(-1 - end) === painted.at(-1 - end)) end++;
    for (let n = painted.length - start - end; n > 0; n--) copy.children[start].remove();
    const fresh = new DocumentFragment();
    for (const line of lines.slice(start, lines.length - end)) fresh.append(lineOf(line));
    copy.insertBefore(fresh, copy.children[start] ?? null);
    painted = lines;
  }

  /** Enter keeps the indent. Tab is left to move the focus. @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.key !== 'Enter' || event.isComposing) return;
    const before = area.value.slice(0, area.selectionStart);
    const indent = /^ *(- )?/.exec(before.slice(before.lastIndexOf('\n') + 1))?.[0].length ?? 0;
    if (document.execCommand('insertText', false, `\n${' '.repeat(indent)}`)) event.preventDefault(); // Nothing else keeps undo.
  }

  /** @param {string} value */
  function set(value) {
    area.value = value;
    paint();
  }

  /** @param {v1.Problem[]} problems */
  function mark(problems) {
    for (const line of copy.querySelectorAll('[data-problem]')) {
      line.removeAttribute('data-problem');
      line.removeAttribute('class');
    }
    for (const { line = 0, message = '', warning } of problems.toSorted((a, b) => Number(b.warning ?? false) - Number(a.warning ?? false))) {
      const element = copy.children[Math.min(line, painted.length) - 1];
      element?.setAttribute('data-problem', message.slice(0, 160));
      element?.setAttribute('class', warning ? 'warn' : 'bad');
    }
  }

  /** Puts the cursor at a line and a column, counted from 1. */
  function goTo(line = 1, column = 1) {
    const offset = painted.slice(0, line - 1).reduce((sum, before) => sum + before.length + 1, 0) + [...(painted[line - 1] ?? '')].slice(0, column - 1).join('').length;
    area.focus({ preventScroll: true });
    area.setSelectionRange(offset, offset);
    copy.children[line - 1]?.scrollIntoView({ block: 'center', inline: 'start' });
  }

  set(text);
  return { element: h('div.editor', null, h('div', null, copy, area)), set, mark, goTo };
}
