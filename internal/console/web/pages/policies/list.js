import { go, href } from '../../lib/address.js';
import { call } from '../../lib/api.js';
import { h } from '../../lib/dom.js';
import { capital } from '../../lib/format.js';
import { confirmDialog } from '../../ui/feedback.js';
import { code, empty, field, heading, link, muted, time } from '../../ui/parts.js';
import { pagedTable } from '../../ui/table.js';
import { authors, nameOf } from './frame.js';

/** @param {AbortSignal} signal */
function askForAgent(signal) {
  const name = h('input', { autocomplete: 'off', spellcheck: 'false' });
  async function action() {
    if (!name.value.trim()) throw new Error('Give the agent a name');
    go(href(['policies', name.value.trim(), 'edit']));
  }
  const dialog = confirmDialog({ title: 'New policy', confirm: 'Start a draft', action, signal, harmless: true },
    field('Agent', name, ['The name that its requests give. ', code('*'), ' holds constraints for all agents.']));
  name.addEventListener('keydown', (event) => event.key === 'Enter' && dialog.querySelector('.primary')?.dispatchEvent(new Event('click')));
  name.focus();
}

/** @type {Page} */
export async function policiesPage({ signal }) {
  const author = await authors(signal);
  /** @type {import('../../ui/table.js').Column<v1.Revision>[]} */
  const columns = [
    ['Agent', (r) => link(href(['policies', r.agent]), h('strong', null, nameOf(r.agent))), 'name'],
    ['Revision', (r) => r.revision, 'figure minor'],
    ['Latest change', (r) => [capital(r.summary ?? ''), muted(', by ', author(r))], 'grow clip'],
    ['Changed', (r) => time(r.create_time)],
  ];
  return [
    heading({ title: 'Policies', about: 'One for each agent: its prompt, tools, permissions and constraints.', actions: h('button.primary', { type: 'button', onclick: () => askForAgent(signal) }, 'New policy') }),
    await pagedTable(columns, async (token) => {
      const page = await call('AdminService/ListPolicies', { page_token: token, page_size: 200 }, signal);
      return { items: page.policies, next: page.next_page_token };
    }, empty('No policies yet, so every call is denied.', 'Write one with “New policy”, or run ', code('interlock apply policy.yaml'), '.')),
  ];
}
