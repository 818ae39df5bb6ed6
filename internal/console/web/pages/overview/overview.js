import { href } from '../../lib/address.js';
import { call } from '../../lib/api.js';
import { caller } from '../../lib/caller.js';
import { h } from '../../lib/dom.js';
import { compact, dayAndMinute, minute, number, percent, seconds, span, utcDay } from '../../lib/format.js';
import { agentFilter, filterBar, periodOptions, startOf } from '../../ui/filters.js';
import { card, code, empty, heading, muted } from '../../ui/parts.js';
import { agreementCard } from './agreement.js';
import { chart } from './chart.js';
import { rankings } from './rankings.js';

/** @type {Record<string, {step: v1.Step, name: string, label: (time?: string) => string}>} */
const steps = {
  '1h': { step: 'STEP_MINUTE', name: 'By the minute', label: minute }, '24h': { step: 'STEP_HOUR', name: 'By the hour', label: minute },
  '7d': { step: 'STEP_HOUR', name: 'By the hour', label: dayAndMinute }, '30d': { step: 'STEP_DAY', name: 'By the day, in UTC', label: utcDay },
};

const verdicts = [{ name: 'Allowed', tone: 'good' }, { name: 'Asked', tone: 'warn' }, { name: 'Denied', tone: 'bad' }];
const verdictsOf = (/** @type {v1.Activity} */ a) => [a.allowed, a.asked, a.denied].map((n) => Number(n ?? 0));
const decisionsOf = (/** @type {v1.Activity} */ a) => verdictsOf(a).reduce((x, y) => x + y);

/** @param {string} name @param {string} figure @param {string} about @param {string} [address] */
const tile = (name, figure, about, address) => h(address ? 'a' : 'div', { class: address ? 'card tile' : 'tile', href: address }, h('span', null, name), h('strong', null, figure), muted(about));

/** @param {v1.GetOverviewResponse} overview @param {(time?: string) => string} label */
function judgeCard({ total = {}, points = [], judge_latencies: buckets = [] }, label) {
  const asked = Number(total.judgements ?? 0);
  if (asked === 0) {
    return card('The judge', caller.has_judge
      ? empty('The judge was not asked.', 'It rules on constraints with ', code('judge'), ' or ', code('intent'), ', when no rule has denied the call.')
      : empty('This server has no judge.', 'Start it with ', code('--judge PROVIDER:MODEL'), ' to enforce constraints in plain language.'));
  }
  let below = 0;
  const slow = buckets.find(({ count }) => (below += Number(count ?? 0)) >= 0.95 * asked);
  const [input, output] = [Number(total.judge_input_tokens ?? 0), Number(total.judge_output_tokens ?? 0)];
  return card('The judge', [
    h('div.tiles', null,
      tile('Requests', number(asked), `${number(total.judge_errors)} with no ruling`),
      tile('Mean latency', span(seconds(total.judge_time) / asked), `95% within ${span(seconds(slow?.bound))}`),
      tile('Tokens', compact(input + output), `${number(Math.round((input + output) / asked))} a request, and ${percent(total.judge_cached_tokens, input)} of input cached`)),
    h('div.halves', null,
      chart('Latency', [{ name: 'Answers, by latency', tone: 'accent' }], buckets.map(({ bound, count }) => ({ label: `≤ ${span(seconds(bound))}`, values: [Number(count ?? 0)] }))),
      chart('Tokens', [{ name: 'Input tokens', tone: 'accent' }, { name: 'Output tokens', tone: 'pale' }],
        points.map((p) => ({ label: label(p.start_time), values: [Number(p.judge_input_tokens ?? 0), Number(p.judge_output_tokens ?? 0)] })))),
  ]);
}

/** @type {Page} */
export async function overviewPage({ query, signal }) {
  const agent = query.get('agent') || undefined;
  const load = (/** @type {string} */ period) => call('AuditService/GetOverview', { agent, start_time: startOf(period), step: steps[period].step }, signal);
  let period = query.get('period') || '24h';
  let overview = await load(period);
  if (!query.get('period') && overview.points?.slice(0, -2).every((p) => decisionsOf(p) === 0)) {
    // A server that has only just started is better seen by the minute.
    const hour = await load('1h');
    if (decisionsOf(hour.total ?? {}) > 0 && decisionsOf(hour.total ?? {}) >= decisionsOf(overview.total ?? {})) [period, overview] = ['1h', hour];
  }
  const { total = {}, points = [] } = overview;
  const [all, scope, { name, label }] = [decisionsOf(total), { agent, from: total.start_time, live: 'only' }, steps[period]];
  const share = (/** @type {string} */ title, /** @type {string | undefined} */ n, /** @type {string} */ verdict) =>
    tile(title, number(n), `${percent(n, all)} of decisions`, href(['decisions'], { ...scope, verdict }));
  query.set('period', period);
  return [
    heading({ title: 'Overview', about: 'Live calls and answers. Test requests are left out.', actions: filterBar(query, [agentFilter(), { name: 'period', label: 'Period', options: periodOptions }]) }),
    h('div.tiles', null,
      tile('Decisions', number(all), `${percent(total.allowed, all)} allowed`, href(['decisions'], scope)),
      share('Denied', total.denied, 'deny'), share('Asked a person', total.asked, 'ask'), share('Test mode would block', total.test_blocked, 'test'),
      tile('Tool failures', number(total.tool_errors), 'as reported', href(['decisions'], { ...scope, verdict: 'failed' }))),
    card('Verdicts over time', all > 0
      ? chart('Verdicts over time', verdicts, points.map((p, i) => ({ label: label(p.start_time), values: verdictsOf(p), address: href(['decisions'], { ...scope, from: p.start_time, to: points[i + 1]?.start_time }) })))
      : empty('No decisions in this period.', 'Choose a longer one, or run ', code('interlock demo'), ' to see the console with scripted agents.'), muted(name)),
    h('div.halves', null, rankings(overview, scope)),
    judgeCard(overview, label),
    agreementCard(await call('ReviewService/GetAgreement', { agent, start_time: total.start_time }, signal)),
  ];
}
