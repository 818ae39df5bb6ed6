// The parts of CodeMirror that the policy editor uses. `make generate` bundles them into web/bundled.
export { acceptCompletion, autocompletion } from '@codemirror/autocomplete';
export { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
export { yaml } from '@codemirror/lang-yaml';
export { bracketMatching, HighlightStyle, syntaxHighlighting } from '@codemirror/language';
export { searchKeymap } from '@codemirror/search';
export { StateEffect, StateField } from '@codemirror/state';
export { Decoration, EditorView, highlightSpecialChars, keymap, lineNumbers, WidgetType } from '@codemirror/view';
export { tags } from '@lezer/highlight';
