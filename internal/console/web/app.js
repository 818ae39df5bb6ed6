// Signs in, and shows the page that the address names.
import { here, href, reload } from './lib/address.js';
import { caller, endings, may, signIn, signOut } from './lib/caller.js';
import { fill, h } from './lib/dom.js';
import { leavesDoubt } from './lib/doubt.js';
import { keptKey } from './lib/keyring.js';
import { shortcuts } from './lib/keys.js';
import { movePlace, takePlace } from './lib/place.js';
import { keyFromProvider } from './lib/provider.js';
import { unsavedDrafts } from './pages/policies/draft.js';
import { route, sectionOf } from './routes.js';
import { contact } from './ui/contact.js';
import { confirmDialog, failure, isAbort, toast, toasts } from './ui/feedback.js';
import { code, empty, heading, link, notice } from './ui/parts.js';
import { sections, shell } from './ui/shell.js';
import { signInPage } from './ui/signin.js';

/** These end when the user signs out, and when they leave a page. */
let [signedIn, visit] = [new AbortController(), new AbortController()];

/** The timer that signs in again with the kept key, while the server cannot be reached. */
let nextStart = 0;

/** @param {Child} [why] */
function askForKey(why) {
  signedIn.abort();
  visit.abort();
  document.title = 'Sign in · Interlock';
  fill(toasts);
  fill(document.body, signInPage(enter, why));
  document.querySelector('input')?.focus();
}

function leave() {
  const revoked = signOut();
  askForKey();
  revoked.catch(() => askForKey(notice('warn', 'This browser is signed out. The server could not be told, so the sign-in lasts there until it expires.')));
}

function askToLeave() {
  const agents = unsavedDrafts();
  if (agents.length === 0) return leave();
  confirmDialog({ title: 'Sign out, and lose your drafts?', confirm: 'Sign out', action: async () => leave(), signal: signedIn.signal },
    h('p', null, 'Signing out deletes your unsaved changes to the policy of ', code(agents.join(', ')), ', so that the next user of this browser cannot read them.'));
}

function enter() {
  clearTimeout(nextStart);
  signedIn.abort();
  signedIn = new AbortController();
  const { signal } = signedIn;
  const frame = shell(askToLeave, signal);
  fill(document.body, frame.element);
  addEventListener('hashchange', () => location.hash.startsWith('#key=') || show(frame), { signal });
  contact.addEventListener('answer', (event) => {
    const hasReturned = event instanceof CustomEvent && event.detail.wasLost;
    if (frame.main.querySelector('.retries') || (hasReturned && frame.main.ariaBusy)) show(frame);
  }, { signal });
  show(frame);
}

/** @param {AbortSignal} signal @param {Place} place */
function content(signal, place) {
  const { path, query } = here();
  const [found, scope] = [route(path), sections.find(([name]) => name === sectionOf(path))?.[1]];
  if (path.length === 0) {
    return [heading({ title: 'This key is for agents' }), empty('It can ask for verdicts, and see nothing here.', 'Sign in with a key that has the scope ', code('approve'), ', ', code('audit'), ', ', code('stop'), ' or ', code('admin'), '.')];
  }
  if (!found || !scope) return [heading({ title: 'Not found' }), empty('There is no such page.', link('#/', 'Go to the start'), '.')];
  if (!may(scope)) return [heading({ title: 'Not for this key' }), empty('Your key cannot open this page.', 'Ask an admin for one with the scope ', code(scope), '.')];
  return found.page({ params: found.params, query, signal, place });
}

/** On a server with no policy yet, an admin starts by making one. */
const firstPage = () => (may('admin') && !caller.agents ? 'start' : sections.find(([, scope]) => may(scope))?.[0]);

/** The page before stays until the next is ready. @param {ReturnType<typeof shell>} frame */
async function show({ main, mark }) {
  if (here().path.length === 0 && firstPage()) history.replaceState(null, '', href([firstPage()]));
  visit.abort();
  const { signal } = (visit = new AbortController());
  const place = movePlace();
  mark(sectionOf(here().path));
  main.ariaBusy = 'true';
  let page;
  try {
    page = await content(signal, place);
  } catch (error) {
    page = [heading({ title: 'This page could not be loaded' }), failure(error, reload), leavesDoubt(error) && h('p.muted.retries', null, 'It loads by itself once the server answers.')];
  }
  if (signal.aborted) return;
  const focused = document.activeElement?.id;
  fill(main, h('div.page', null, page));
  main.ariaBusy = null;
  document.title = `${main.querySelector('h1')?.textContent} · Interlock`;
  (takePlace(place, main) || (focused && document.getElementById(focused)) || main).focus({ preventScroll: true });
}

/**
 * Signs in with a key from the provider, from a link, or from earlier. A link's key that is refused leaves the earlier one in use.
 * @param {string} [given] a link's
 * @returns {Promise<void>}
 */
async function start(given) {
  clearTimeout(nextStart);
  try {
    const fresh = await keyFromProvider();
    const key = fresh ?? given ?? keptKey();
    if (!key) return askForKey();
    await signIn(key, Boolean(fresh)); // It expires, and links from elsewhere open in new tabs.
    enter();
  } catch (error) {
    if (isAbort(error)) return;
    if (leavesDoubt(error) && (given || keptKey())) return waitForServer(error, () => start(given));
    if (!given || !keptKey()) return askForKey(failure(error));
    await start();
    if (caller.key) toast(`The key in that link was refused. You are still signed in as ${caller.key.name}.`);
  }
}

/** @param {unknown} error @param {() => unknown} again */
function waitForServer(error, again) {
  if (!document.querySelector('.sign-in .retries')) askForKey([failure(error, again), h('p.muted.retries', null, 'The console opens by itself once the server answers.')]);
  const isTypingAKey = () => Boolean(document.querySelector('input')?.value);
  nextStart = setTimeout(() => isTypingAKey() || again(), 2000);
}

/** `interlock demo` prints a link with a key, which must not stay in the address. */
function takeKeyFromAddress() {
  const given = /^#key=(.+)/.exec(location.hash)?.[1];
  if (given) history.replaceState(null, '', '#/');
  return given;
}

endings.addEventListener('refusal', () => askForKey(failure('Your key has expired or been revoked, or the server no longer knows it. Sign in with another')));
endings.addEventListener('expiry', () => askForKey(notice('plain', 'Your sign-in has ended. Sign in again to go on.')));
endings.addEventListener('signout', () => askForKey(notice('plain', 'This browser has been signed out.')));

addEventListener('hashchange', () => location.hash.startsWith('#key=') && start(takeKeyFromAddress()));
shortcuts({ '/': () => /** @type {HTMLElement | null} */ (document.querySelector('input[type=search]'))?.focus() });
start(takeKeyFromAddress());
