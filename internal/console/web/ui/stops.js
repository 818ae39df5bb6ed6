// The stops in force, which every page shows.
import { href } from '../lib/address.js';
import { poll } from '../lib/api.js';
import { may } from '../lib/caller.js';
import { fill, h, repeat } from '../lib/dom.js';
import { brief } from '../lib/format.js';
import { code, link, notice } from './parts.js';

/** @param {v1.Stop} stop */
export function stopped({ tool, agent, principal_id: principal, session_id: session }) {
  const parts = [[' of the tool ', tool], [' by the agent ', agent], [' for the principal ', principal], [' in the session ', session]];
  return ['all calls', parts.map(([words, name]) => name && [words, code(brief(name, 80))])];
}

const changes = new EventTarget();

/** Brings the banner up to date after this tab has made or lifted a stop. */
export const stopsChanged = () => changes.dispatchEvent(new Event('change'));

/** @param {AbortSignal} signal */
export function stopsBanner(signal) {
  const banner = h('section.banner', { 'aria-label': 'Stops in force' });
  let shown = '';
  async function refresh() {
    const reply = await poll('AdminService/ListStops', {}, signal).catch(() => undefined); // The last that was known stays.
    const stops = reply?.stops ?? [];
    const ids = stops.map((stop) => stop.id).join();
    if (!reply || ids === shown) return;
    shown = ids;
    const [newest] = stops;
    fill(banner, newest && notice('warn', h('strong', null, brief(newest.creator, 80), ' has stopped ', stopped(newest), '. '), brief(newest.reason, 120), ' ',
      link(may('stop') && href(['stops']), stops.length > 1 ? `${stops.length} stops are in force.` : may('stop') && 'See the stop')));
  }
  if (may('stop') || may('approve') || may('audit')) repeat(3000, signal, refresh);
  changes.addEventListener('change', refresh, { signal });
  return banner;
}
