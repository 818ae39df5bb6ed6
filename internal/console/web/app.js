// Signs in, and shows the page that the address names.
import { here, href, reload } from './lib/address.js';
import { failedWith } from './lib/api.js';
import { endings, may, signIn, signOut } from './lib/caller.js';
import { fill, h } from './lib/dom.js';
import { keptKey } from './lib/keyring.js';
import { keyFromProvider } from './lib/provider.js';
import { route } from './routes.js';
import { failure, isAbort, toasts } from './ui/feedback.js';
import { code, empty, heading, link, notice } from './ui/parts.js';
import { sections, shell } from './ui/shell.js';
import { signInPage } from './ui/signin.js';

/** These end when the user signs out, and when they leave a page. */
let [signedIn, visit] = [new AbortController(), new AbortController()];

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

function enter() {
  signedIn.abort();
  signedIn = new AbortController();
  const frame = shell(leave, signedIn.signal);
  fill(document.body, frame.element);
  addEventListener('hashchange', () => location.hash.startsWith('#key=') || show(frame), { signal: signedIn.signal });
  show(frame);
}

/** @param {AbortSignal} signal */
function content(signal) {
  const { path, query } = here();
  const [found, scope] = [route(path), sections.find(([name]) => name === path[0])?.[1]];
  if (path.length === 0) {
    return [heading({ title: 'This key is for agents' }), empty('It can ask for verdicts, and see nothing here.', 'Sign in with a key that has the scope ', code('approve'), ', ', code('audit'), ', ', code('stop'), ' or ', code('admin'), '.')];
  }
  if (!found || !scope) return [heading({ title: 'Not found' }), empty('There is no such page.', link('#/', 'Go to the start'), '.')];
  if (!may(scope)) return [heading({ title: 'Not for this key' }), empty('Your key cannot open this page.', 'Ask an admin for one with the scope ', code(scope), '.')];
  return found.page({ params: found.params, query, signal });
}

/** The page before stays until the next is ready. @param {ReturnType<typeof shell>} frame */
async function show({ main, mark }) {
  const first = sections.find(([, scope]) => may(scope));
  if (here().path.length === 0 && first) history.replaceState(null, '', href([first[0]]));
  visit.abort();
  const { signal } = (visit = new AbortController());
  mark(here().path[0]);
  main.ariaBusy = 'true';
  let page;
  try {
    page = await content(signal);
  } catch (error) {
    page = [heading({ title: 'This page could not be loaded' }), failure(error, reload)];
  }
  if (signal.aborted) return;
  const focused = document.activeElement?.id;
  fill(main, h('div.page', null, page));
  main.ariaBusy = null;
  document.title = `${main.querySelector('h1')?.textContent} · Interlock`;
  scrollTo(0, 0);
  ((focused && document.getElementById(focused)) || main).focus({ preventScroll: true });
}

/** `interlock demo` prints a link with a key, which must not stay in the address. */
async function start() {
  const given = /^#key=(.+)/.exec(location.hash)?.[1];
  if (given) history.replaceState(null, '', '#/');
  try {
    const fresh = await keyFromProvider();
    const key = fresh ?? given ?? keptKey();
    if (!key) return askForKey();
    await signIn(key, Boolean(fresh)); // It expires, and links from elsewhere open in new tabs.
    enter();
  } catch (error) {
    if (isAbort(error)) return;
    const refused = failedWith(error, 'KEY_INVALID');
    askForKey(failure(error, refused || given || !keptKey() ? undefined : start));
  }
}

endings.addEventListener('refusal', () => askForKey(failure('Your key has expired or been revoked, or the server no longer knows it. Sign in with another')));
endings.addEventListener('expiry', () => askForKey(notice('plain', 'Your sign-in has ended. Sign in again to go on.')));
endings.addEventListener('signout', () => askForKey(notice('plain', 'This browser has been signed out.')));

addEventListener('hashchange', () => location.hash.startsWith('#key=') && start());
addEventListener('keydown', (event) => {
  const search = document.querySelector('input[type=search]');
  const typing = event.target instanceof Element && event.target.matches('input, textarea, select');
  if (event.key === '/' && !typing && search instanceof HTMLElement) {
    event.preventDefault();
    search.focus();
  }
});
start();
