// What surrounds every page: navigation, the count of waiting approvals, any stops, the theme and the key.
import { href, reload } from '../lib/address.js';
import { poll } from '../lib/api.js';
import { caller, may } from '../lib/caller.js';
import { fill, h, repeat } from '../lib/dom.js';
import { capital } from '../lib/format.js';
import { onDevice } from '../lib/storage.js';
import { contactWarning } from './contact.js';
import { jobs, toasts } from './feedback.js';
import { icon } from './icons.js';
import { brand } from './signin.js';
import { stopsBanner } from './stops.js';

/** Each part of the console, and the scope that it needs. */
export const sections = /** @type {const} */ ([['approvals', 'approve'], ['overview', 'audit'], ['decisions', 'audit'], ['sessions', 'audit'], ['policies', 'admin'], ['stops', 'stop']]);

const root = document.documentElement;
root.dataset.theme = onDevice.get('theme') ?? '';

/** A choice that is the system's own is not kept, so the console follows the system again. */
function switchTheme() {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const next = (root.dataset.theme || system) === 'dark' ? 'light' : 'dark';
  root.dataset.theme = next === system ? '' : next;
  onDevice.set('theme', root.dataset.theme);
}

/**
 * @param {() => void} leave signs out
 * @param {AbortSignal} signal
 */
export function shell(leave, signal) {
  const [main, waiting] = [h('main', { tabindex: -1 }), h('span.count')];
  /** A link to the page that is open brings it up to date. @param {string} address */
  const refresh = (address) => () => location.hash === address && reload();
  const links = sections.filter(([, scope]) => may(scope)).map(([name]) =>
    h('a', { href: href([name]), 'data-section': name, onclick: refresh(href([name])) }, icon(name), h('span', null, capital(name)), name === 'approvals' && waiting));
  if (may('approve')) {
    repeat(3000, signal, () => poll('ApprovalService/ListApprovals', { status: 'APPROVAL_STATUS_PENDING', page_size: 20 }, signal).then(
      ({ approvals = [], next_page_token: more }) => fill(waiting, approvals.length > 0 && `${approvals.length}${more ? '+' : ''}`),
      () => fill(waiting))); // The approvals page says why.
  }
  const { name, scopes = [], agents, signed_in: isPerson } = caller.key ?? {};
  const element = h('div.shell', null,
    h('button.skip', { type: 'button', onclick: () => main.focus() }, 'Skip to the content'),
    h('aside', null, brand(), h('nav', { 'aria-label': 'Sections' }, links),
      h('div.account', null,
        h('div', null, h('strong', null, name), h('small', null, scopes.join(', '), !isPerson && ' key', agents && ` · ${agents.join(', ')}`)),
        h('button.quiet', { type: 'button', title: 'Switch between light and dark', onclick: switchTheme }, icon('theme')),
        h('button.quiet', { type: 'button', title: 'Sign out', onclick: leave }, icon('out')))),
    h('div.content', null, stopsBanner(signal), main), h('section.overlay', { 'aria-label': 'Notices' }, contactWarning(signal), jobs), toasts);
  fill(jobs);
  /** @param {string} section */
  const mark = (section) => links.forEach((a) => (a.ariaCurrent = a.dataset.section === section ? 'page' : null));
  return { element, main, mark };
}
