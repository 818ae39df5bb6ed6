// A proposed call, exactly as it was made, with where each of its values came from.
import { h } from '../lib/dom.js';
import { number } from '../lib/format.js';
import { hasHidden, mixesAlphabets } from '../lib/hidden.js';
import { leaves } from '../lib/json.js';
import { messageLink } from './conversation.js';
import { badge, card, code, muted, notice, padded } from './parts.js';
import { table } from './table.js';
import { sessionLink } from './task.js';

const mostRows = 200;

/** @type {Record<string, [import('./parts.js').Tone, string]>} */
const sources = {
  SOURCE_USER: ['good', 'The user'],
  SOURCE_TRUSTED_FIELD: ['good', 'Trusted field'],
  SOURCE_UNTRUSTED: ['bad', 'Untrusted text'],
  SOURCE_AGENT: ['warn', 'The agent'],
  SOURCE_NONE: ['plain', 'Not in the conversation'],
};

export const erasedNotice = () => notice('plain', 'The arguments, conversation and results were erased with the rest of their principal’s content.');

/** @param {v1.Origin | undefined} o */
const origin = (o) => o?.source && [
  badge(...sources[o.source]),
  (o.message || o.session) && h('small', null, o.tool && [code(o.tool), ', '], o.session ? sessionLink(o.session) : messageLink(o.message ?? 0)),
];

/**
 * @param {v1.Decision} decision
 * @param {v1.Explanation | undefined} explanation
 */
export function callCard({ proposal: { tool = '', arguments: json = '' } = {}, tool: declared, response, host_read: isRead }, explanation) {
  const values = leaves(json);
  const origins = new Map(explanation?.origins?.map((o) => [o.path, o]));
  const texts = [tool, ...(values?.flatMap(({ label, text }) => [label, text]) ?? [json])];
  const unlisted = (values?.length ?? 0) - mostRows;
  const warnings = [
    texts.some(hasHidden) && notice('warn', 'This call holds hidden or direction-changing characters. Each is shown by its code, such as ', h('span.hidden-character', null, 'U+200B'), '.'),
    texts.some(mixesAlphabets) && notice('warn', 'A word in this call mixes Latin letters with Cyrillic or Greek ones, which can look the same.'),
    !values && notice('warn', 'The arguments cannot be read as one JSON object, so they are shown only as text.'),
    unlisted > 0 && notice('warn', `The table leaves out ${number(unlisted)} values. The text below it has them all.`),
  ];
  const effect = { EFFECT_READ: badge('plain', 'Reads'), EFFECT_WRITE: badge('plain', 'Writes'), EFFECT_DESTRUCTIVE: badge('bad', 'Destructive'), EFFECT_UNSPECIFIED: null };
  return card(isRead ? 'The host’s read' : 'The call', [
    padded(h('div.row', null, h('code.tool', null, tool), declared !== tool && muted('declared as ', code(declared)), response?.effect && effect[response.effect], values?.length === 0 && muted('No arguments')), warnings),
    values && values.length > 0 && h('div.arguments', null, table([
      ['Argument', ({ label }) => code(label)],
      ['Value', ({ text, isString }) => h('bdi', { class: isString ? 'value string' : 'value' }, text), 'grow'],
      ['Came from', ({ pointer }) => origin(origins.get(pointer)), 'origin'],
    ], values.slice(0, mostRows))),
    h('details', { open: !values || unlisted > 0 }, h('summary', null, isRead ? 'As the host sent it' : 'As the model wrote it'), h('pre', null, json || '{}')),
  ]);
}
