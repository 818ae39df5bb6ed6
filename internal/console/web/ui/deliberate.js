// Buttons that change something, and so take only a press that was aimed at them.
import { h, repeat } from '../lib/dom.js';

/** A press that comes sooner than this after a change was begun before it. In milliseconds. */
const reaction = 500;
const lookEvery = 50;
const hintTime = 6000;

// A held Enter would press whatever takes the focus next.
addEventListener('keydown', (event) => {
  const [target] = event.composedPath();
  const takesLines = target instanceof HTMLTextAreaElement || (target instanceof HTMLElement && target.isContentEditable);
  if (event.key === 'Enter' && event.repeat && !takesLines) event.preventDefault();
}, { capture: true });

/**
 * Where a button is on the screen, and which parts of it nothing covers.
 * @param {HTMLElement} button
 */
function placeOf(button) {
  const { x, y, width, height } = button.getBoundingClientRect();
  const shares = [0.1, 0.5, 0.9];
  const uncovered = shares.flatMap((across) => shares.map((down) => button.contains(document.elementFromPoint(x + across * width, y + down * height))));
  const screen = [screenX, screenY, visualViewport?.offsetLeft, visualViewport?.offsetTop, visualViewport?.scale];
  return [[x, y, width, height].map(Math.round), uncovered, screen].join();
}

/** Follows what happens around one button, to tell whether a person can have aimed at it. */
class Aim {
  #button;
  /** When it appeared, came back with its window, or was last pressed. No press is taken just after. */
  #offered = Infinity;
  /** When it moved, was covered or uncovered, or something else was pressed. That misleads only a pointer. */
  #disturbed = -Infinity;
  #place = '';
  #isAway = !document.hasFocus();

  /** @param {HTMLElement} button @param {AbortSignal} signal */
  constructor(button, signal) {
    this.#button = button;
    repeat(lookEvery, signal, () => this.#look());
    addEventListener('blur', () => (this.#isAway = true), { signal });
    addEventListener('focus', () => this.#comeBack(), { signal });
    addEventListener('pageshow', () => this.#offer(), { signal });
    for (const type of ['visibilitychange', 'resume']) document.addEventListener(type, () => this.#offer(), { signal });
    for (const type of ['pointerdown', 'pointerup']) {
      addEventListener(type, (event) => {
        if (!event.composedPath().includes(button)) this.#disturbed = performance.now();
      }, { signal, capture: true });
    }
  }

  #offer() {
    if (this.#button.isConnected) this.#offered = performance.now();
  }

  #comeBack() {
    this.#isAway = false;
    this.#offer();
  }

  #look() {
    if (!this.#button.isConnected || document.hidden) return;
    if (this.#offered === Infinity) this.#offer();
    const place = placeOf(this.#button);
    if (place !== this.#place) this.#disturbed = performance.now();
    this.#place = place;
  }

  /**
   * Reports whether a press that begins with this event is aimed at the button. It goes by the event's own time, since a
   * busy page handles a press late. Every press starts the wait again, so no run of presses gets through.
   * @param {Event} event
   * @param {boolean} byPointer
   */
  press(event, byPointer) {
    this.#look();
    const since = byPointer ? Math.max(this.#offered, this.#disturbed) : this.#offered;
    const isAimed = !this.#isAway && event.timeStamp - since >= reaction;
    this.#comeBack();
    return isAimed;
  }
}

/**
 * Makes a button for an action with consequences. A press that may have been aimed at something else is ignored, and the user is told.
 * @param {'primary' | 'danger'} kind
 * @param {(event: Event) => unknown} action
 * @param {AbortSignal} signal aborts when the button no longer applies, though it may still be on the screen
 * @param {Child[]} content
 */
export function deliberateButton(kind, action, signal, ...content) {
  const button = h(`button.${kind}`, { type: 'button', onpointerdown, onmousedown, onkeydown, onclick }, content);
  const aim = new Aim(button, signal);
  /** @type {boolean | undefined} whether the press under way is aimed at the button. Assistive tools may click with no press. */
  let isAimed;
  for (const type of ['pointerdown', 'pointercancel', 'blur']) addEventListener(type, () => (isAimed = undefined), { signal, capture: true });

  /** @param {PointerEvent} event */
  function onpointerdown(event) {
    isAimed = aim.press(event, true);
  }

  /** If a pointer left the focus here, a Space that is meant to scroll would press the button. @param {MouseEvent} event */
  function onmousedown(event) {
    event.preventDefault();
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.key !== 'Enter' && event.key !== ' ') return;
    if (event.repeat) event.preventDefault();
    else isAimed = aim.press(event, false);
  }

  /** @param {MouseEvent} event its `detail` counts the clicks of a double-click, and is 0 for a key */
  function onclick(event) {
    const isMeant = (isAimed ?? aim.press(event, event.detail > 0)) && event.detail <= 1;
    isAimed = undefined;
    button.parentElement?.querySelector('.ignored')?.remove();
    if (signal.aborted || button.ariaBusy) return;
    if (isMeant) action(event);
    else explain(button);
  }

  return button;
}

/**
 * The hint floats, so that the button stays where it is for the next press. It gives way to a user who wants what it covers.
 * @param {HTMLElement} button
 */
function explain(button) {
  /** @type {() => void} */
  const dismiss = () => hint.remove();
  const hint = h('p.ignored', { role: 'alert', onclick: dismiss }, 'That press was ignored, in case it was an accident. Wait a moment, then press again.');
  button.parentElement?.append(hint);
  addEventListener('focusin', dismiss, { once: true });
  setTimeout(dismiss, hintTime);
}
