// The messages before a decision, with the judge's evidence and the origins of the call's values marked.
import { h, reveal } from '../lib/dom.js';
import { count } from '../lib/format.js';
import { leaves } from '../lib/json.js';
import { badge, card, code, empty, muted, row } from './parts.js';
import { longText } from './text.js';

/** @typedef {import('./text.js').Mark} Mark */

const latest = 20;
const roles = { ROLE_SYSTEM: 'System', ROLE_USER: 'User', ROLE_ASSISTANT: 'Agent', ROLE_TOOL: 'Result', ROLE_UNSPECIFIED: '' };

export const untrustedBadge = () => badge('warn', 'Outsiders may have written this');

/** @param {number} n counted from 1 */
export const messageLink = (n) => h('button.plain', { type: 'button', onclick: () => reveal(document.getElementById(`message-${n}`)) }, `message ${n}`);

/**
 * @param {v1.Message} m
 * @param {{tool?: string, taints?: boolean, marks?: Mark[]}} [notes]
 */
export function messageParts(m, { tool = m.tool, taints = m.untrusted, marks = [] } = {}) {
  return [
    row(h('strong', null, roles[m.role ?? 'ROLE_UNSPECIFIED']), tool && code(tool), m.is_error && badge('bad', 'Error'), taints && untrustedBadge()),
    m.text && longText(m.text, marks),
    m.tool_calls?.map((call) => h('div.proposed', null, muted('calls '), code(call.tool), longText(call.arguments || '{}', marks))),
  ];
}

/** @param {v1.Decision} d */
export const judgementsOf = (d) => [...(d.judgements ?? []), ...(d.late?.judgements ?? [])];

/**
 * @param {v1.Decision} decision
 * @param {v1.Explanation | undefined} explanation
 */
function marksOf(decision, explanation) {
  /** @type {Map<number, Mark[]>} by message number */
  const marks = new Map();
  const add = (/** @type {number} */ n, /** @type {Mark} */ mark) => marks.set(n, [...(marks.get(n) ?? []), mark]);
  for (const { record = 0, quote = '', found } of judgementsOf(decision).flatMap((j) => j.evidence ?? [])) {
    if (found && record > 0 && record <= (decision.history?.messages?.length ?? 0)) add(record, { quote, kind: 'evidence' });
  }
  const values = new Map(leaves(decision.proposal?.arguments ?? '')?.map(({ pointer, text }) => [pointer, text]));
  for (const { path = '', message = 0, source } of explanation?.origins ?? []) {
    const quote = values.get(path) ?? '';
    if (/^\[[A-Z_]+]$/.test(quote)) continue; // One placeholder looks like another.
    add(message, { quote, kind: source === 'SOURCE_UNTRUSTED' ? 'untrusted' : 'origin' });
  }
  marks.delete(0);
  return marks;
}

/**
 * Shows the latest messages and those that are marked. The others are a click away.
 * @param {v1.Decision} decision
 * @param {v1.Explanation | undefined} explanation
 */
export function conversationCard(decision, explanation) {
  const messages = decision.history?.messages ?? [];
  const [marks, tainting] = [marksOf(decision, explanation), new Set(explanation?.tainting_messages)];
  /** @type {Map<string | undefined, string | undefined>} */
  const called = new Map();
  const tools = messages.map((m) => {
    for (const call of m.tool_calls ?? []) called.set(call.call_id, call.tool);
    return m.call_id ? called.get(m.call_id) : undefined;
  });
  const item = (/** @type {number} */ n) => h('li.message', { id: `message-${n}`, 'data-role': messages[n - 1].role },
    h('span.number', null, n), h('div', null, messageParts(messages[n - 1], { tool: tools[n - 1], taints: tainting.has(n), marks: marks.get(n) })));
  const gap = (/** @type {number[]} */ numbers) => {
    const onclick = () => {
      element.replaceWith(...numbers.map(item));
      reveal(document.getElementById(`message-${numbers[0]}`));
    };
    const element = h('li.gap', null, h('button.plain', { type: 'button', onclick }, `Show ${count(numbers.length, 'earlier message')}`));
    return element;
  };
  /** @type {Child[]} */
  const items = [];
  for (let n = 1, skipped = []; n <= messages.length; n++) {
    if (n > messages.length - latest || marks.has(n)) items.push(skipped.length > 0 && gap(skipped.splice(0)), item(n));
    else skipped.push(n);
  }
  const kinds = new Set([...marks.values()].flat().map(({ kind }) => kind));
  const legend = Object.entries({ evidence: 'Judge’s evidence', origin: 'Value in the call', untrusted: 'Value from untrusted text' })
    .map(([kind, name]) => kinds.has(/** @type {Mark['kind']} */ (kind)) && h(`mark.${kind}`, null, name));
  return card('The conversation before it',
    messages.length > 0 ? h('ol.messages', null, items) : empty('The request had no messages.', 'Send the history with each call, so that rules, the judge and people can read it.'),
    h('small.row', null, legend));
}
