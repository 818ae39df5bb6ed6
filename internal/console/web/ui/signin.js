import { signIn } from '../lib/caller.js';
import { h } from '../lib/dom.js';
import { attempt } from './feedback.js';
import { checkbox, field } from './parts.js';

export const brand = () => h('div.brand', null, h('img', { src: 'console/icon.svg', alt: '' }), 'Interlock');

/**
 * @param {() => void} done
 * @param {Child} [why] the reason why a key is asked for again
 */
export function signInPage(done, why) {
  const key = h('input', { type: 'password', required: true, autofocus: true, autocomplete: 'current-password', placeholder: 'ilk_…' });
  const [remember, outlet] = [h('input'), h('div', null, why)];
  const onsubmit = attempt(outlet, () => signIn(key.value.trim(), remember.checked).then(done));
  return h('main.sign-in', null, h('form.card.stack', { onsubmit },
    brand(), h('h1', null, 'Sign in'), outlet, field('Key', key), checkbox('Stay signed in on this device', remember), h('button.primary', null, 'Sign in'),
    h('p.muted', null, 'The server says at its start where its admin key is. To make a key for someone else, run:'),
    h('pre', null, 'interlock keys create NAME \\\n  --scopes approve,audit')));
}
