// The policy's text in CodeMirror, with each problem beneath its line.
import * as cm from '../../bundled/codemirror.js';
import { h } from '../../lib/dom.js';
import { brief, capital } from '../../lib/format.js';
import { hiddenCharacter, nameHidden } from '../../lib/hidden.js';
import { completions } from './completion.js';

const theme = cm.EditorView.theme({
  '&': { height: '100%', color: 'var(--text)' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { font: 'inherit' },
  '.cm-content': { padding: '10px 0 40px', caretColor: 'var(--text)' },
  '.cm-gutters': { border: '0', background: 'var(--surface)', color: 'var(--muted)' },
  '.cm-lineNumbers .cm-gutterElement': { minWidth: '44px', paddingRight: '10px' },
  '.cm-panels, .cm-tooltip': { borderColor: 'var(--edge)', background: 'var(--surface)', color: 'var(--text)' },
  '.cm-textfield, .cm-button': { border: '1px solid var(--edge)', background: 'var(--surface)', color: 'var(--text)' },
  '.cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]': { background: '#3152cf', color: '#fff' },
  '.cm-completionInfo': { fontFamily: 'Inter, system-ui, sans-serif' },
  '.bad': { '--ink': 'light-dark(#b3261e, #ff948c)', background: 'light-dark(#fdeae8, #351a1a)' },
  '.warn': { '--ink': 'light-dark(#835200, #f0bd5c)', background: 'light-dark(#fdf2d9, #2f2612)' },
  '.problem': { padding: '0 8px 2px 24px', color: 'var(--ink)', font: '12px/18px Inter, system-ui, sans-serif' },
  '.cm-specialChar': { padding: '0 3px', borderRadius: '3px', background: 'light-dark(#b3261e, #ff948c)', color: 'var(--surface)' },
});

const colours = cm.HighlightStyle.define([
  { tag: cm.tags.propertyName, color: 'var(--accent)' },
  { tag: [cm.tags.comment, cm.tags.separator, cm.tags.bracket], color: 'var(--muted)' },
  { tag: cm.tags.string, color: 'light-dark(#12693f, #6bd39b)' },
]);

class ProblemNote extends cm.WidgetType {
  /** @param {v1.Problem} problem */
  constructor(problem) {
    super();
    this.problem = problem;
  }

  toDOM() {
    return h(`div.problem.${this.problem.warning ? 'warn' : 'bad'}`, null, capital(brief(this.problem.message)));
  }
}

/** @type {import('@codemirror/state').StateEffectType<v1.Problem[]>} */
const setProblems = cm.StateEffect.define();

/** @param {import('@codemirror/state').Text} doc @param {v1.Problem[]} problems */
function decorate(doc, problems) {
  return cm.Decoration.set(problems.filter(({ line }) => line).flatMap((problem) => {
    const { from, to } = doc.line(Math.min(problem.line ?? 1, doc.lines));
    return [cm.Decoration.line({ class: problem.warning ? 'warn' : 'bad' }).range(from), cm.Decoration.widget({ widget: new ProblemNote(problem), block: true, side: 1 }).range(to)];
  }), true);
}

const problemMarks = cm.StateField.define({
  create: () => cm.Decoration.none,
  update(marks, { effects, changes, newDoc }) {
    const latest = effects.findLast((effect) => effect.is(setProblems));
    return latest ? decorate(newDoc, latest.value) : marks.map(changes);
  },
  provide: (field) => cm.EditorView.decorations.from(field),
});

/**
 * Inserts the texts that the browser gets wrong. Over a selection it tries to keep the colours with an inline style, which is
 * forbidden. Of several lines at once, as dictation gives them, it may lose a line break.
 */
const insertingText = cm.EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== 'insertText' || data === null) return false;
    if (view.state.selection.main.empty && !data.includes('\n')) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: 'input.type', scrollIntoView: true });
    return true;
  },
});

/**
 * @param {import('./draft.js').Draft} draft gives the first text, and the tools to complete
 * @param {(text: string) => void} onChange
 * @param {AbortSignal} signal
 */
export function editor(draft, onChange, signal) {
  const element = h('div.editor');
  // In a shadow root CodeMirror adopts its styles. Elsewhere it would need the inline ones that the content security policy forbids.
  const root = element.attachShadow({ mode: 'open' });
  const view = new cm.EditorView({
    doc: draft.text, parent: root, root,
    extensions: [
      theme, cm.yaml(), cm.syntaxHighlighting(colours), cm.lineNumbers(), cm.EditorView.lineWrapping, cm.bracketMatching(), cm.history(), problemMarks, insertingText,
      cm.highlightSpecialChars({ specialChars: new RegExp(hiddenCharacter, 'gu'), render: (code) => h('span.cm-specialChar', null, nameHidden(String.fromCodePoint(code))) }),
      cm.autocompletion({ override: [completions(() => draft.tools())], icons: false }),
      // Tab accepts a completion, and otherwise moves the focus.
      cm.keymap.of([{ key: 'Tab', run: cm.acceptCompletion }, ...cm.defaultKeymap, ...cm.historyKeymap, ...cm.searchKeymap]),
      cm.EditorView.contentAttributes.of({ 'aria-label': 'Policy', tabindex: '0' }),
      cm.EditorView.updateListener.of((update) => update.docChanged && onChange(update.state.doc.toString())),
    ],
  });
  // The page stays on the screen until the next is ready.
  signal.addEventListener('abort', () => setTimeout(() => element.isConnected || view.destroy(), 60_000));

  return {
    element,
    /** It can be undone. @param {string} text */
    set: (text) => view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } }),
    /** @param {v1.Problem[]} problems */
    mark: (problems) => view.dispatch({ effects: setProblems.of(problems) }),
    /** Puts the cursor at a line and a column, counted from 1. */
    goTo(number = 1, column = 1) {
      const line = view.state.doc.line(Math.min(Math.max(number, 1), view.state.doc.lines));
      const anchor = line.from + [...line.text].slice(0, column - 1).join('').length;
      view.dispatch({ selection: { anchor }, effects: cm.EditorView.scrollIntoView(anchor, { y: 'center' }) });
      view.focus();
    },
  };
}
