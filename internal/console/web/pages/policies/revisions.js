import { go, href } from '../../lib/address.js';
import { call, ifFound } from '../../lib/api.js';
import { h } from '../../lib/dom.js';
import { capital } from '../../lib/format.js';
import { toast } from '../../ui/feedback.js';
import { badge, card, empty, link, muted, row, select, time } from '../../ui/parts.js';
import { pagedTable } from '../../ui/table.js';
import { changes } from './changes.js';
import { plainLines } from './draft.js';
import { authors, current, frame, revising } from './frame.js';
import { failingTests, reviewDialog } from './review.js';

/**
 * Revision 0, and one that deleted the policy, have no text.
 * @param {string} agent
 * @param {number} revision
 * @param {AbortSignal} signal
 */
async function textOf(agent, revision, signal) {
  if (revision < 1) return '';
  return plainLines((await ifFound(call('AdminService/GetPolicy', { agent, revision }, signal)))?.yaml);
}

/**
 * @param {string} agent
 * @param {v1.GetPolicyResponse} stored the policy in force
 * @param {number} revision the one to restore
 * @param {string} text its text
 * @param {AbortSignal} signal
 */
function askToRollBack(agent, stored, revision, text, signal) {
  const rollBack = revising(agent, stored, () => call('AdminService/RollbackPolicy', { agent, revision, expected_revision: stored.revision ?? 0 }));
  async function action() {
    const done = await rollBack();
    toast(`Revision ${done.revision} is in force, with the content of revision ${revision}.${failingTests(done.warnings)}`);
    go(href(['policies', agent, 'revisions']));
  }
  reviewDialog({ title: `Roll back to revision ${revision}?`, confirm: 'Roll back', action, signal }, plainLines(stored.yaml), text);
}

/** @type {Page} */
export async function revisionsPage({ params: [agent], query, signal, place }) {
  const list = (/** @type {string | undefined} */ token) => call('AdminService/ListRevisions', { agent, page_token: token }, signal);
  const [stored, author, first] = await Promise.all([current(agent, signal), authors(signal), ifFound(list(undefined))]);
  if (!first) return [frame(agent, stored, 'revisions'), h('div.card', null, empty('No revisions yet.', link(href(['policies', agent, 'edit']), 'Write the first'), '.'))];

  const latest = first.revisions?.[0].revision ?? 0;
  /** @param {string} name @param {number} least @param {number} otherwise */
  function asked(name, least, otherwise) {
    const revision = Number(query.get(name) ?? otherwise);
    if (!Number.isInteger(revision) || revision < least || revision > latest) throw new Error(`The link asks for revision ${query.get(name)}, and this policy has 1 to ${latest}`);
    return revision;
  }
  const chosen = asked('revision', 1, latest);
  const other = asked('against', 0, chosen - 1);
  place.pages = Math.max(place.pages ?? 1, Math.ceil((latest - chosen + 1) / (first.revisions?.length ?? 1))); // The list reaches the one that is shown.
  const [before, after] = await Promise.all([other, chosen].map((revision) => textOf(agent, revision, signal)));

  /** @type {import('../../ui/table.js').Column<v1.Revision>[]} */
  const columns = [
    ['Revision', ({ revision }) => h('a', { href: href(['policies', agent, 'revisions'], { revision, against: query.get('against') ?? undefined }), 'aria-current': revision === chosen && 'true' }, `Revision ${revision}`)],
    ['Change', (r) => [capital(r.summary ?? ''), ' ', r.revision === stored.revision && badge('good', 'In force'), h('div', null, muted(time(r.create_time), ', by ', author(r)))], 'grow'],
  ];
  const compare = select({ id: 'compare', 'aria-label': 'Compare', onchange: () => go(href(['policies', agent, 'revisions'], { revision: chosen, against: compare.value })) },
    [...Array.from({ length: latest }, (_, i) => [`${latest - i}`, `Against revision ${latest - i}`]), ['0', 'The whole text']], String(other));
  return [
    frame(agent, stored, 'revisions'),
    h('div.columns.reversed', null,
      await pagedTable(columns, async (token) => {
        const page = token ? await list(token) : first;
        return { items: page.revisions, next: page.next_page_token };
      }, null, place),
      card(`Revision ${chosen}`, changes(before, after), row(compare,
        after && chosen !== stored.revision && h('button', { type: 'button', onclick: () => askToRollBack(agent, stored, chosen, after, signal) }, 'Roll back to this')))),
  ];
}
