import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';

const markup = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'setHTMLUnsafe', 'createContextualFragment'];

export default defineConfig(
  { ignores: ['test-results', 'web/bundled'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'prefer-const': 'error', 'no-eval': 'error' } },
  { ignores: ['web/**'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: ['web/**'],
    languageOptions: { globals: globals.browser },
    rules: { 'no-restricted-properties': ['error', ...markup.map((property) => ({ property, message: 'Build elements with h(), so that text stays text.' }))] },
  },
);
