import { href } from '../../lib/address.js';
import { call } from '../../lib/api.js';
import { h } from '../../lib/dom.js';
import { capital } from '../../lib/format.js';
import { code, empty, heading, link, muted, notice, time } from '../../ui/parts.js';
import { pagedTable } from '../../ui/table.js';
import { unsavedDrafts } from './draft.js';
import { authors, nameOf } from './frame.js';

/** @type {Page} */
export async function policiesPage({ signal, place }) {
  const [author, drafts] = [await authors(signal), unsavedDrafts()];
  /** @type {import('../../ui/table.js').Column<v1.Revision>[]} */
  const columns = [
    ['Agent', (r) => link(href(['policies', r.agent]), h('strong', null, nameOf(r.agent))), 'name'],
    ['Revision', (r) => r.revision, 'figure minor'],
    ['Latest change', (r) => [capital(r.summary ?? ''), muted(', by ', author(r))], 'grow clip'],
    ['Changed', (r) => time(r.create_time)],
  ];
  return [
    heading({ title: 'Policies', about: 'One for each agent: its prompt, tools, permissions and constraints.', actions: h('a.button.primary', { href: href(['start']) }, 'New policy') }),
    drafts.length > 0 && notice('plain', 'You have unsaved drafts: ', drafts.map((agent, i) => [i > 0 && ', ', link(href(['policies', agent, 'edit']), nameOf(agent))])),
    await pagedTable(columns, async (token) => {
      const page = await call('AdminService/ListPolicies', { page_token: token, page_size: 200 }, signal);
      return { items: page.policies, next: page.next_page_token };
    }, empty('No policies yet, so every call is denied.', 'Write one with “New policy”, or run ', code('interlock apply policy.yaml'), '.'), place),
  ];
}
