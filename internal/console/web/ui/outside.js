// The facts from outside the call that a decision rests on.
import { h } from '../lib/dom.js';
import { fullTime, number } from '../lib/format.js';
import { leaves } from '../lib/json.js';
import { badge, card, code, muted, padded, row } from './parts.js';
import { table } from './table.js';
import { longText } from './text.js';

const mostRows = 40;

/** @param {string} json */
function answer(json) {
  const values = leaves(json);
  if (!values?.length || values.length > mostRows) return padded(longText(json));
  return h('div.arguments', null, table([
    ['Field', ({ label }) => code(label)],
    ['Value', ({ text, isString }) => h('bdi', { class: isString ? 'value string' : 'value' }, text), 'grow'],
  ], values));
}

/** @param {v1.LookupAnswer} lookup */
const lookupPart = ({ name, source, key = [], json, error, fetch_time: fetched }) => [
  padded(
    row(code(`lookups.${name}`), muted('asked ', code(source), ' for ', code(key.join('/')), fetched && ` on ${fullTime(fetched)}`),
      error ? badge('bad', 'Failed') : !json && badge('warn', 'Nothing found')),
    error && h('p', null, error)),
  json && answer(json),
];

/** @param {v1.DataVersion} read */
const dataPart = ({ name, version }) => row(code(`data.${name}`), version ? muted(`version ${number(version)}`) : badge('bad', 'Had not been put'));

/** @param {v1.Decision} decision */
export const outsideCard = ({ data, lookups }) => (data || lookups) && card('Facts from your systems', [lookups?.map(lookupPart), data && padded(data.map(dataPart))]);
