import { callAtTheDoor, failedWith } from '../lib/api.js';
import { signIn } from '../lib/caller.js';
import { fill, h } from '../lib/dom.js';
import { leaveForProvider } from '../lib/provider.js';
import { attempt } from './feedback.js';
import { checkbox, field } from './parts.js';

export const brand = () => h('div.brand', null, h('img', { src: 'console/icon.svg', alt: '' }), 'Interlock');

/** It stays empty unless the server has an identity provider. @param {HTMLElement} outlet */
function providerButton(outlet) {
  const place = h('div.stack');
  const addressOfProvider = async () => (await callAtTheDoor('CallerService/GetProvider', {})).authorization_url ?? '';
  const onclick = attempt(outlet, () => addressOfProvider().then(leaveForProvider));
  addressOfProvider().catch((error) => failedWith(error, 'PROVIDER_UNAVAILABLE')).then((hasOne) => {
    if (hasOne) fill(place, h('button.primary', { type: 'button', onclick }, 'Use single sign-on'), h('p.muted', null, 'Or use a key:'));
  });
  return place;
}

/**
 * @param {() => void} done
 * @param {Child} [why] the reason why a key is asked for again
 */
export function signInPage(done, why) {
  const key = h('input', { type: 'password', required: true, autofocus: true, autocomplete: 'current-password', placeholder: 'ilk_…' });
  const [remember, outlet] = [h('input'), h('div', null, why)];
  const onsubmit = attempt(outlet, () => signIn(key.value.trim(), remember.checked).then(done));
  return h('main.sign-in', null, h('form.card.stack', { onsubmit },
    brand(), h('h1', null, 'Sign in'), outlet, providerButton(outlet), field('Key', key), checkbox('Stay signed in on this device', remember), h('button.primary', null, 'Sign in'),
    h('p.muted', null, 'The server says at its start where its admin key is. To make a key for someone else, run:'),
    h('pre', null, 'interlock keys create NAME \\\n  --scopes approve,audit')));
}
