// Keeps a key in the browser until any tab signs out.
//
// The tabs share one random mark, which a sign-out removes. A key is good only with the mark under which it signed in. So a
// tab that was closed, frozen or copied learns of a sign-out from what is stored, whether or not it was told.
import { inTab, onDevice } from './storage.js';

/** @typedef {string | null} Mark it is null where the browser's storage is off or full */

/** Tabs that have no mark learn of a sign-out from this. */
const channel = new BroadcastChannel('interlock.sign-out');

/** @returns {Mark} */
export const currentMark = () => onDevice.get('mark');

/** Returns the mark for a sign-in, which is new after a sign-out. */
export function takeMark() {
  if (!currentMark()) onDevice.set('mark', crypto.getRandomValues(new Uint32Array(4)).join('-'));
  return currentMark();
}

/** Deletes the keys that were signed out, and returns the one that is left. @returns {string | undefined} */
export function keptKey() {
  for (const place of [inTab, onDevice]) {
    const kept = place.get('key');
    if (kept?.mark && kept.mark === currentMark()) return kept.key;
    place.set('key', null);
  }
}

/**
 * With no mark it is not kept, since a sign-out could not reach it.
 * @param {string} key
 * @param {Mark} mark
 * @param {boolean} forDevice
 */
export function keep(key, mark, forDevice) {
  if (mark && key !== keptKey()) (forDevice ? onDevice : inTab).set('key', { key, mark });
}

/** Deletes one key, and leaves the tabs that have others signed in. @param {string} key */
export function forget(key) {
  for (const place of [inTab, onDevice]) {
    if (place.get('key')?.key === key) place.set('key', null);
  }
}

/** Ends every tab's sign-in. */
export function forgetAll() {
  onDevice.set('mark', null);
  onDevice.set('key', null);
  inTab.set('key', null);
  channel.postMessage(null);
}

/**
 * Calls `end` once another tab has signed out, unless the signal has aborted. Returns a function that looks right now.
 * @param {Mark} mark
 * @param {() => void} end
 * @param {AbortSignal} signal
 */
export function watchForSignOut(mark, end, signal) {
  function look() {
    if (!signal.aborted && mark !== currentMark()) end();
  }
  for (const type of ['storage', 'pageshow', 'focus']) addEventListener(type, look, { signal });
  for (const type of ['visibilitychange', 'resume']) document.addEventListener(type, look, { signal });
  if (!mark) {
    channel.addEventListener('message', end, { signal });
    addEventListener('pagehide', end, { signal }); // No message reaches the back/forward cache.
  }
  return look;
}
