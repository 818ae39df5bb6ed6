// Keeps what a user has not sent yet, and where they were. It opens only for the same key or person, and a sign-out deletes it.
import { inTab, onDevice } from './storage.js';

const everyones = 'work.';
let own = everyones;

/** @type {Map<string, unknown>} stands in for the tab's storage where that is full or off */
const unstored = new Map();

/** @param {v1.Key} key a person gets a new one at each sign-in through the provider */
export function openWork(key) {
  own = `${everyones}${JSON.stringify(key.signed_in ? ['person', key.person] : ['key', key.id])}.`;
}

export function deleteAllWork() {
  unstored.clear();
  own = everyones;
  for (const area of [inTab, onDevice]) area.names(everyones).forEach((name) => area.set(name, null));
}

/** @param {typeof inTab} area @param {Map<string, unknown>} [fallback] */
const workIn = (area, fallback) => ({
  /** @param {string} name */
  get: (name) => fallback?.get(own + name) ?? area.get(own + name),
  /** Null removes it. @param {string} name @param {unknown} value */
  set(name, value) {
    if (own === everyones) return;
    if (area.set(own + name, value) || value === null) fallback?.delete(own + name);
    else fallback?.set(own + name, value);
  },
  /** Lists what follows a prefix in each name that has it. @param {string} prefix */
  names(prefix) {
    const start = own + prefix;
    return [...area.names(start), ...(fallback?.keys() ?? [])].filter((name) => name.startsWith(start)).map((name) => name.slice(start.length));
  },
});

export const workInTab = workIn(inTab, unstored);
export const workOnDevice = workIn(onDevice);

/**
 * Keeps what is typed into a control through a reload, and through a visit to another page.
 * @template {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control
 * @param {string} name
 * @param {Control} control
 */
export function keepTyped(name, control) {
  control.value = workInTab.get(`typed.${name}`) ?? control.value;
  control.addEventListener('input', () => workInTab.set(`typed.${name}`, control.value || null));
  return control;
}

/** Empties controls whose text has been sent. @param {(HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement)[]} controls */
export function clearTyped(...controls) {
  for (const control of controls) {
    control.value = '';
    control.dispatchEvent(new Event('input'));
    if (control instanceof HTMLSelectElement) control.selectedIndex = 0;
  }
}
