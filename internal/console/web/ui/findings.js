// What stood against a call, check by check.
import { href } from '../lib/address.js';
import { may } from '../lib/caller.js';
import { h } from '../lib/dom.js';
import { capital, count, forever, number, seconds, span, word } from '../lib/format.js';
import { messageLink } from './conversation.js';
import { icon } from './icons.js';
import { badge, card, code, link, muted, row } from './parts.js';

/** @param {v1.Finding[]} findings */
export const findingList = (findings = []) => h('ul.findings', null, findings.map((f) => h('li', null,
  row(f.constraint_id && code(f.constraint_id), muted(capital(word(f.code))), f.test && badge('test', 'Test mode')), h('p', null, f.message))));

const steps = {
  CHECK_KIND_TOOL: 'The session may use the tool', CHECK_KIND_SESSION: 'The session is open', CHECK_KIND_BUDGET: 'Within budget, and no loop',
  CHECK_KIND_ARGUMENTS: 'The arguments fit the schema', CHECK_KIND_APPROVAL: 'A person’s answer',
  CHECK_KIND_RULE: 'Rule', CHECK_KIND_LIMIT: 'Limit', CHECK_KIND_JUDGE: 'Judge', CHECK_KIND_UNSPECIFIED: '',
};

/**
 * @param {v1.Check} check
 * @param {import('./parts.js').Tone} tone that of the verdict
 * @returns {[import('./parts.js').Tone, import('./icons.js').Icon, string]}
 */
function outcome({ result, kind, conditional, test }, tone) {
  if (result === 'CHECK_RESULT_FAILED') return [test ? 'test' : tone, 'no', test ? 'Failed, not enforced' : 'Failed'];
  if (result === 'CHECK_RESULT_APPROVED') return ['good', 'yes', 'Met or approved'];
  if (result === 'CHECK_RESULT_SKIPPED') return ['plain', 'skip', kind === 'CHECK_KIND_JUDGE' ? 'Not asked' : 'Not reached'];
  return ['good', 'yes', conditional && kind !== 'CHECK_KIND_JUDGE' ? 'Met or did not apply' : 'Passed'];
}

/** @param {v1.Constraint} k */
export function constraintSource(k) {
  const { sum = 'calls', max, per, window } = k.limit ?? {};
  const period = !window ? 'in a session' : seconds(window) === forever ? 'for ever' : `in ${span(seconds(window))}`;
  const limit = max && `${sum === 'calls' ? sum : `the sum of ${sum}`} ≤ ${max}${per ? ` per ${per}` : ''} ${period}`;
  return h('div.source', null, k.when && [muted('when '), k.when, '\n'], k.require ?? limit ?? k.judge ?? 'Does the call serve what the user asked for?');
}

/**
 * @param {v1.Check[]} checks
 * @param {import('./parts.js').Tone} tone that of the verdict
 * @param {(check: v1.Check) => v1.Constraint | undefined} constraintOf gives nothing to a key that may not read policies
 */
export function checksCard(checks, tone, constraintOf) {
  return card('Checks', h('ol.checks', null, checks.map((check) => {
    const [[colour, sign, result], constraint, step] = [outcome(check, tone), constraintOf(check), steps[check.kind ?? 'CHECK_KIND_UNSPECIFIED']];
    return h(`li.${colour}`, null, icon(sign), h('div', null,
      row(check.constraint_id ? [code(check.constraint_id), muted(step, check.shared && ', for all agents')] : step, h('span.result', null, result)),
      constraint && constraintSource(constraint),
      check.findings?.map((f) => h('p', null, f.message, f.path && !f.message?.includes(f.path) && [' ', code(f.path)]))));
  })));
}

/** @type {Record<string, import('./parts.js').Tone>} */
const rulings = { RULING_COMPLIES: 'good', RULING_VIOLATES: 'bad', RULING_UNCERTAIN: 'warn' };

/**
 * @param {number | undefined} record
 * @param {v1.Decision | undefined} d the decision whose messages the page shows
 */
function cited(record = 0, d) {
  if (record < -1) return 'a person’s words elsewhere in the task';
  if (record <= 0) return record === 0 ? 'the call' : 'the policy’s prompt';
  if (!d) return `message ${record}`;
  const isAllowedCall = d.allowed_calls && record > (d.history?.messages?.length ?? 0);
  return isAllowedCall ? 'an allowed call' : messageLink(record);
}

/** @param {v1.Judgement} j */
function cost({ model, latency, grouped, repeats, input_tokens: input, cached_input_tokens: cached, output_tokens: output, cuts = [] }) {
  if (repeats) return ['The judge was not asked again. This stands from ', link(may('audit') && href(['decisions', repeats]), 'an earlier decision'), '.'];
  if (grouped) return `${model} · in the same request`;
  return model && [model, span(seconds(latency)), `${count(input, 'token')} in${cached ? `, ${number(cached)} cached` : ''}`, `${number(output)} out`, ...cuts].join(' · ');
}

/**
 * @param {v1.Judgement[]} judgements
 * @param {v1.Decision} [d] the decision whose messages the page shows
 */
export const judgementList = (judgements, d) => h('ul.findings', null, judgements.map((j) => h('li', null,
  row(code(j.constraint_id), j.ruling ? badge(rulings[j.ruling], capital(word(j.ruling))) : badge('bad', 'No ruling')),
  h('p', null, j.error ? capital(j.error) : j.rationale),
  j.doubt && h('p', null, `The model passed it, but ${j.doubt}.`),
  j.evidence?.map(({ quote, record, found }) => h('blockquote', null, quote, ' ',
    h('small', null, found ? cited(record, d) : badge('bad', 'Not in the record that it cites')))),
  h('small.muted', null, cost(j)))),
d?.allowed_calls && h('li', null, muted('It was also shown allowed calls that the history lacked: ',
  d.allowed_calls.slice(-20).map((id, i) => [i > 0 && ', ', link(may('audit') && href(['decisions', id]), code(id.slice(-6)))]))));
