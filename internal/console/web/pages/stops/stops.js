import { call, now, poll } from '../../lib/api.js';
import { caller } from '../../lib/caller.js';
import { fill, h, repeat } from '../../lib/dom.js';
import { safeToRepeat } from '../../lib/doubt.js';
import { brief, fullTime } from '../../lib/format.js';
import { clearTyped, keepTyped } from '../../lib/work.js';
import { confirmDialog, failure, isAbort, toast } from '../../ui/feedback.js';
import { card, empty, field, heading, notice, padded, select, time } from '../../ui/parts.js';
import { stopped, stopsChanged } from '../../ui/stops.js';

const inForce = async () => (await call('AdminService/ListStops', {})).stops ?? [];

const spans = [['', 'When it is lifted'], ['900', 'In 15 minutes'], ['3600', 'In an hour'], ['86400', 'In a day']];

/**
 * @param {URLSearchParams} query may give any of the four names
 * @param {() => Promise<void>} refresh
 * @param {AbortSignal} signal
 */
function stopForm(query, refresh, signal) {
  const input = (/** @type {string} */ name) => h('input', { value: query.get(name) ?? '', placeholder: 'Any', autocapitalize: 'off', spellcheck: 'false' });
  const [tool, principal, session, reason] = [input('tool'), input('principal'), input('session'), h('input', { maxlength: 2000 })];
  const agents = (caller.key?.agents ?? ['', ...(caller.agents ?? [])]).map((name) => [name, name || 'Any']);
  const [agent, lasts, warnings] = [select({}, agents, query.get('agent')), select({}, spans), h('div.stack')];
  const typed = { agent, tool, principal, session, reason, lasts };
  for (const [name, control] of Object.entries(typed)) keepTyped(`stop?${query}.${name}`, control);

  /** @param {v1.Stop} target */
  function creator(target) {
    const [began, why] = [now(), reason.value];
    const all = Object.values(target).every((name) => !name);
    const isIt = (/** @type {v1.Stop} */ stop) => Date.parse(stop.create_time ?? '') > began - 5000 && (stop.reason ?? '') === why
      && Object.entries(target).every(([name, value]) => (stop[/** @type {keyof v1.Stop} */ (name)] ?? '') === value);
    const send = safeToRepeat(() => {
      const until = lasts.value ? new Date(now() + 1000 * Number(lasts.value)).toISOString() : undefined;
      return call('AdminService/CreateStop', { ...target, all, reason: why, expire_time: until });
    }, async () => (await inForce()).some(isIt) && { warnings: [] });
    return async () => {
      fill(warnings, (await send()).warnings?.map((warning) => notice('warn', warning)));
      clearTyped(...Object.values(typed));
      toast('The stop is in force.');
      await refresh();
    };
  }
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const target = { agent: agent.value, tool: tool.value.trim(), principal_id: principal.value.trim(), session_id: session.value.trim() };
    confirmDialog({ title: 'Stop these calls?', confirm: 'Stop them', action: creator(target), signal },
      h('p', null, 'Within a second every replica denies ', h('strong', null, stopped(target)), ', also those that were approved. Calls that are running go on.'));
  };
  return card('Make a stop', padded(h('form.stack', { onsubmit },
    h('div.halves', null, field('Agent', agent), field('Tool', tool), field('Principal’s ID', principal), field('Session’s ID', session)),
    field('Reason', reason, 'People see it, and the model does not.'), field('It ends', lasts),
    warnings, h('div', null, h('button.danger', null, 'Stop calls…')))));
}

/**
 * @param {v1.Stop} stop
 * @param {() => Promise<void>} refresh
 * @param {AbortSignal} signal
 */
function stopItem(stop, refresh, signal) {
  const lift = safeToRepeat(() => call('AdminService/DeleteStop', { stop_id: stop.id }), async () => (await inForce()).every(({ id }) => id !== stop.id) && {});
  const action = () => lift().then(refresh);
  const onclick = () => confirmDialog({ title: 'Lift this stop?', confirm: 'Lift it', action, signal },
    h('p', null, 'The policy then decides ', h('strong', null, stopped(stop)), ' again, unless another stop covers them.'));
  return h('li', null,
    h('p', null, h('strong', null, 'Stops ', stopped(stop))), stop.reason && h('blockquote', null, stop.reason),
    h('p.muted', null, `By ${brief(stop.creator, 80)} on `, time(stop.create_time), stop.expire_time ? `, until ${fullTime(stop.expire_time)}` : ', until it is lifted'),
    h('div', null, h('button', { type: 'button', onclick }, 'Lift…')));
}

/** @type {Page} */
export async function stopsPage({ query, signal }) {
  const [list, notes] = [h('div'), h('div')];
  /** @type {string | undefined} */
  let shown;
  async function refresh() {
    const { stops = [] } = await poll('AdminService/ListStops', {}, signal);
    const ids = stops.map((stop) => stop.id).join();
    fill(notes);
    if (ids === shown) return;
    shown = ids;
    fill(list, stops.length > 0 ? h('ul.findings', null, stops.map((stop) => stopItem(stop, refresh, signal))) : empty('No stop is in force.', 'Each call is decided by its policy.'));
    stopsChanged();
  }
  await refresh();
  repeat(3000, signal, () => refresh().catch((error) => isAbort(error) || fill(notes, failure(error))));
  return [
    heading({ title: 'Stops', about: 'A stop denies every call that matches it, whatever the policy.' }),
    h('div.columns.reversed', null, stopForm(query, refresh, signal), h('div.stack', null, notes, card('In force', list))),
  ];
}
