import { confirmDialog } from '../../ui/feedback.js';
import { card } from '../../ui/parts.js';
import { backtestCard } from './backtest.js';
import { changes } from './changes.js';

/**
 * Asks before a text is put in force, with its changes and a backtest.
 * @param {Parameters<typeof confirmDialog>[0]} options
 * @param {string} before
 * @param {string} after
 */
export function reviewDialog(options, before, after) {
  backtestDialog(options, card('Changes', changes(before, after)), { yaml: after });
}

/**
 * Asks before a change, with a backtest that runs while the dialog is open.
 * @param {Parameters<typeof confirmDialog>[0]} options
 * @param {Child} about
 * @param {Parameters<typeof backtestCard>[0]} draft
 * @param {string} [period]
 */
export function backtestDialog(options, about, draft, period) {
  const open = new AbortController();
  const dialog = confirmDialog(options, about, backtestCard(draft, open.signal, period));
  dialog.classList.add('wide');
  dialog.addEventListener('close', () => open.abort());
}

/**
 * Names the tests that fail after a change that went through in spite of them, as a sentence to add.
 * @param {v1.Problem[] | undefined} warnings
 */
export function failingTests(warnings = []) {
  const names = warnings.filter((w) => w.check === 'failing-test').map((w) => `“${w.subject}”`);
  return names.length > 0 ? ` These of its tests fail: ${names.join(', ')}.` : '';
}
