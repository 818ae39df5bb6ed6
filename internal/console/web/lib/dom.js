// Builds elements. Every string becomes text, with its hidden characters made visible.
import { nameHidden, splitHidden } from './hidden.js';

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag | `${Tag}.${string}`} selector a tag and its classes, such as `div.card.wide`
 * @param {Record<string, unknown> | null} [attributes] `onclick` and the like are listeners; false and undefined are left out
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(/** @type {Tag} */ (tag));
  if (classes.length > 0) element.className = classes.join(' ');
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === 'function') element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (name === 'style') Object.assign(element.style, value); // The content security policy forbids the attribute.
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? '' : String(value));
  }
  append(element, children);
  return element;
}

/**
 * @param {ParentNode} parent
 * @param {Child} child
 */
export function append(parent, child) {
  if (Array.isArray(child)) {
    for (const one of child) append(parent, one);
  } else if (child instanceof Node) {
    parent.append(child);
  } else if (child || child === 0) {
    splitHidden(String(child)).forEach((part, i) => {
      if (i % 2 === 1) parent.append(h('span.hidden-character', { title: 'Characters that would not be seen' }, nameHidden(part)));
      else if (part) parent.append(part);
    });
  }
}

/**
 * Replaces what an element holds.
 * @param {ParentNode} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren();
  append(parent, children);
}

/**
 * Brings an element into view, and the keyboard to it.
 * @param {HTMLElement | null | undefined} element
 */
export function reveal(element) {
  if (!element) return;
  element.tabIndex = -1;
  element.scrollIntoView({ block: 'center' });
  element.focus({ preventScroll: true });
}

/**
 * Calls work now and then again after each pause, until the signal aborts. Two calls never overlap.
 * @param {number} pause in milliseconds
 * @param {AbortSignal} signal
 * @param {() => unknown} work
 */
export async function repeat(pause, signal, work) {
  while (!signal.aborted) {
    await work();
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}
