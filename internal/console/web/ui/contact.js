// Warns on every page while the server does not answer, since what the page shows may then be out of date.
import { now } from '../lib/api.js';
import { refreshCaller } from '../lib/caller.js';
import { fill, h, repeat } from '../lib/dom.js';
import { clock } from '../lib/format.js';
import { isAbort, sentenceOf } from './feedback.js';
import { notice } from './parts.js';

/** In milliseconds: between questions, and for an answer. */
const [pause, patience] = [2000, 5000];

/** Sends `answer` each time that the server answers. Its `detail.wasLost` says that it had not the time before. */
export const contact = new EventTarget();

/** @param {AbortSignal} signal */
export function contactWarning(signal) {
  const warning = h('div.contact');
  let lastAnswer = now();
  repeat(pause, signal, async () => {
    const wasLost = warning.hasChildNodes();
    try {
      await refreshCaller(patience);
    } catch (error) {
      if (isAbort(error) || wasLost) return;
      fill(warning, notice('bad', h('strong', null, `No answer from Interlock since ${clock(lastAnswer)}.`), ` This page may be out of date. ${sentenceOf(error)}`));
      return;
    }
    lastAnswer = now();
    fill(warning);
    contact.dispatchEvent(new CustomEvent('answer', { detail: { wasLost } }));
  });
  return warning;
}
