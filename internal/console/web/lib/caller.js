// Who is signed in, and what their key may do.
import { callAtTheDoor, connection, failedWith, poll } from './api.js';
import { forget, forgetAll, keep, takeMark, watchForSignOut } from './keyring.js';
import { deleteAllWork, openWork } from './work.js';

/** @type {v1.GetCallerResponse} */
export let caller = {};

/** @param {'evaluate' | 'approve' | 'audit' | 'stop' | 'admin'} scope */
export const may = (scope) => Boolean(caller.key?.scopes?.some((held) => held === scope || held === 'admin'));

/** @param {string} agent */
export const mayEdit = (agent) => may('admin') && (caller.key?.agents?.includes(agent) ?? true);

/** Sends `change` whenever `caller` has been read again. */
export const callerChanges = new EventTarget();

/** @param {number} [patience] in milliseconds */
export async function refreshCaller(patience) {
  caller = await poll('CallerService/GetCaller', {}, connection.signal, patience);
  callerChanges.dispatchEvent(new Event('change'));
}

/** Sends `signout` when another tab has signed out, `refusal` when the server no longer takes the key, and `expiry` if that came from the provider. */
export const endings = new EventTarget();

let signedIn = new AbortController();

/** Drops the key from memory, and ends every request that uses it. */
function disconnect() {
  signedIn.abort();
  connection.key = '';
  caller = {};
}

const revoke = () => callAtTheDoor('CallerService/SignOut', {}, connection.key).catch((error) => failedWith(error, 'KEY_INVALID') || Promise.reject(error));

/** @param {'signout' | 'refusal'} why */
function end(why) {
  const wasPerson = caller.key?.signed_in;
  if (wasPerson && why === 'signout') revoke().catch(() => {}); // It may be another key than that tab's.
  if (why === 'signout') deleteAllWork();
  forget(connection.key);
  disconnect();
  endings.dispatchEvent(new Event(wasPerson && why === 'refusal' ? 'expiry' : why));
}

connection.onRefusal = () => {
  if (caller.key) end('refusal');
};

/**
 * Checks a key, and keeps it for this tab or for the device. A sign-out meanwhile aborts it.
 * @param {string} key
 */
export async function signIn(key, remember = false) {
  disconnect();
  if (!/^[!-~]+$/.test(key)) throw new Error('A key has only ASCII characters and no spaces. Copy it again.');
  signedIn = new AbortController();
  const [{ signal }, mark] = [signedIn, takeMark()];
  connection.key = key;
  connection.signal = signal;
  connection.check = watchForSignOut(mark, () => end('signout'), signal);
  try {
    await refreshCaller();
  } catch (error) {
    if (failedWith(error, 'KEY_INVALID')) forget(key);
    if (!signal.aborted) disconnect();
    throw error;
  }
  keep(key, mark, remember);
  openWork(caller.key ?? {});
}

/** Signs out every tab of this browser at once, and then ends any sign-in through the provider at the server. */
export async function signOut() {
  const revoked = caller.key?.signed_in && revoke();
  disconnect();
  forgetAll();
  deleteAllWork();
  await revoked;
}
