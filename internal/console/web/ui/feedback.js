// Tells the user how their actions went.
import { ApiError } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { capital } from '../lib/format.js';
import { deliberateButton } from './deliberate.js';
import { icon } from './icons.js';
import { notice, row } from './parts.js';

/** @type {Record<string, string>} by the error's reason */
const advice = {
  UNREACHABLE: 'Check that Interlock is running and that you are online, then try again.',
  DATABASE_UNAVAILABLE: 'No call is allowed until the database is back. Try again in a moment.',
  FORBIDDEN: 'Sign in with another key, or ask an admin for one.',
  NOT_FOUND: 'Check the link, and that it is for this server.',
  KEY_INVALID: 'Check that you copied all of it, or ask an admin for a new one.',
  STALE_REVISION: 'The policy has a newer revision than this page shows, so this attempt changed nothing. Reload to see it.',
  IN_DOUBT: 'Trying again is safe: it first looks at what happened.',
  DATA_DAMAGED: 'Tell whoever runs this server: its log names the record.',
};

/** @param {unknown} error */
export const isAbort = (error) => error instanceof DOMException && error.name === 'AbortError';

/** An error's message as a sentence. @param {unknown} error */
export const sentenceOf = (error) => capital(error instanceof Error ? error.message : String(error)).replace(/(?<![.?])$/, '.');

/**
 * Says what went wrong and what to do next.
 * @param {unknown} error
 * @param {() => unknown} [retry]
 */
export function failure(error, retry) {
  return notice('bad', h('strong.lines', null, sentenceOf(error)), error instanceof ApiError && h('p', null, advice[error.reason]),
    retry && h('button', { type: 'button', onclick: retry }, 'Try again'));
}

/**
 * Makes a listener that runs one action at a time, and shows its failure in an element.
 * @param {HTMLElement} outlet
 * @param {() => Promise<unknown>} action
 */
export function attempt(outlet, action) {
  return async (/** @type {Event | undefined} */ event = undefined) => {
    event?.preventDefault();
    if (outlet.ariaBusy) return;
    const control = event?.currentTarget instanceof HTMLElement ? event.currentTarget : outlet;
    fill(outlet);
    outlet.ariaBusy = control.ariaBusy = 'true';
    try {
      await action();
    } catch (error) {
      if (!isAbort(error)) fill(outlet, failure(error));
    } finally {
      outlet.ariaBusy = control.ariaBusy = null;
    }
  };
}

/** Shows work that goes on while the user moves between pages. */
export const jobs = h('div.stack');

export const toasts = h('div.toasts', { role: 'status' });

/** A tap dismisses it, and reaches nothing beneath. @param {string} text */
export function toast(text) {
  const element = h('div', { onclick: () => toasts.replaceChildren() }, text);
  toasts.replaceChildren(element);
  setTimeout(() => element.remove(), 6000);
}

/**
 * Opens a dialog whose main button runs an action, and closes it if that succeeds.
 * @param {{title: string, confirm: string, action: () => Promise<unknown>, signal: AbortSignal, harmless?: boolean}} options a harmless action changes nothing, so any press will do
 * @param {Child[]} content
 */
export function confirmDialog({ title, confirm, action, signal, harmless }, ...content) {
  const [outlet, open] = [h('div'), new AbortController()];
  /** @type {() => void} */
  const close = () => dialog.close();
  const run = attempt(outlet, () => action().then(close));
  function onclose() {
    open.abort();
    dialog.remove();
  }
  const dialog = h('dialog', { 'aria-label': title, onclose },
    h('h2', null, title), h('div.stack', null, content),
    h('footer', null, outlet, row(
      h('button', { type: 'button', autofocus: true, onclick: close }, 'Cancel'),
      harmless ? h('button.primary', { type: 'button', onclick: run }, confirm) : deliberateButton('primary', run, AbortSignal.any([signal, open.signal]), confirm))));
  signal.addEventListener('abort', close);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * The clipboard needs HTTPS or loopback.
 * @param {() => string} text
 * @param {string} done what to say once it is copied
 * @param {string} instead what to do if it cannot be
 */
export const copier = (text, done, instead = 'Select the text.') => async () => {
  try {
    await navigator.clipboard.writeText(text());
    toast(done);
  } catch {
    toast(`The browser would not copy. ${instead}`);
  }
};

export function copyLink() {
  const onclick = copier(() => location.href, 'Link copied. It holds no key.', 'Use the address bar: it has the same link.');
  return h('button', { type: 'button', onclick }, icon('link'), 'Copy link');
}
