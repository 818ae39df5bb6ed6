// Signs in through the identity provider, by the authorization code flow with PKCE.
import { callAtTheDoor } from './api.js';
import { inTab } from './storage.js';

/** @param {Uint8Array} bytes */
const base64url = (bytes) => btoa(String.fromCharCode(...bytes)).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');

const random = () => base64url(crypto.getRandomValues(new Uint8Array(32)));

const redirectUri = () => location.origin + location.pathname;

/** Leaves for the provider, which sends the browser back to this page. @param {string} authorizationUrl */
export async function leaveForProvider(authorizationUrl) {
  const [state, verifier, address] = [random(), random(), new URL(authorizationUrl)];
  if (!isSecureContext || !/^https?:$/.test(address.protocol)) throw new Error('Single sign-on needs HTTPS, or loopback');
  if (!inTab.set('sign-in', { state, verifier, page: location.hash })) throw new Error('Single sign-on needs the browser’s storage, which is off or full');
  const challenge = base64url(new Uint8Array(await crypto.subtle.digest('SHA-256', new TextEncoder().encode(verifier))));
  for (const [name, value] of Object.entries({ redirect_uri: redirectUri(), state, code_challenge: challenge, code_challenge_method: 'S256' })) {
    address.searchParams.set(name, value);
  }
  location.assign(address);
}

/** Returns a key if the browser has just come back from the provider. The address is then that of the page that it left. */
export async function keyFromProvider() {
  const [answer, begun] = [new URLSearchParams(location.search), inTab.get('sign-in')];
  if (!answer.has('state')) return;
  const isOwn = answer.get('state') === begun?.state;
  inTab.set('sign-in', null);
  history.replaceState(null, '', location.pathname + (isOwn ? begun.page : ''));
  if (!isOwn) throw new Error('That sign-in did not begin in this tab. Start again');
  const code = answer.get('code');
  if (!code) throw new Error(`The provider refused the sign-in: ${answer.get('error_description') ?? answer.get('error')}`);
  return (await callAtTheDoor('CallerService/SignIn', { code, code_verifier: begun.verifier, redirect_uri: redirectUri() })).secret;
}
