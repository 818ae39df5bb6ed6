// Shortcuts on the keyboard.

/** Reports whether a key goes into some text. The editor's lies in a shadow root. @param {KeyboardEvent} event */
function isTyped(event) {
  const [target] = event.composedPath();
  return target instanceof HTMLElement && (target.isContentEditable || target.matches('input, textarea, select'));
}

/**
 * Listens for single keys that are pressed outside any text and any dialog.
 * @param {Record<string, () => unknown>} actions by key
 * @param {AbortSignal} [signal]
 */
export function shortcuts(actions, signal) {
  addEventListener('keydown', (event) => {
    const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey;
    if (!isPlain || !Object.hasOwn(actions, event.key) || isTyped(event) || document.querySelector('dialog')) return;
    event.preventDefault();
    actions[event.key]();
  }, { signal });
}
