// The calls that wait for a person, nearest to expiry first, kept up to date.
import { href } from '../../lib/address.js';
import { poll } from '../../lib/api.js';
import { fill, h, repeat } from '../../lib/dom.js';
import { brief } from '../../lib/format.js';
import { shortcuts } from '../../lib/keys.js';
import { argumentsOf, titleOf } from '../../ui/context.js';
import { failure, isAbort } from '../../ui/feedback.js';
import { badge, code, empty, keyHints, muted, notice, row } from '../../ui/parts.js';
import { awaitedLine } from './quorums.js';
import { pending, status } from './status.js';

const mostShown = 200;

/** @param {v1.Approval} approval */
function waitingCard(approval) {
  const d = approval.decision ?? {};
  const [state, awaited] = [h('div.state', null, status(approval)), h('div', null, awaitedLine(approval))];
  const element = h('li', null, h('a.card.waiting', { href: href(['approvals', approval.id]) },
    row(h('code.tool', null, titleOf(d)), muted(d.history?.agent, d.history?.principal?.id && [', for ', brief(d.history.principal.id, 80)])), state,
    argumentsOf(d), awaited,
    h('ul', null, d.response?.findings?.filter((f) => !f.test).slice(0, 3).map((f) => h('li', null, brief(f.message))))));
  /** Takes undefined once it is not among those that wait. The card then keeps its height. @param {v1.Approval | undefined} latest */
  function update(latest) {
    if (latest) fill(awaited, awaitedLine(latest));
    if (element.classList.contains('gone') === !latest) return;
    element.style.height = latest ? '' : `${element.getBoundingClientRect().height}px`;
    element.classList.toggle('gone', !latest);
    fill(state, latest ? status(latest) : badge('plain', 'No longer waiting'));
  }
  return { element, update };
}

/** @param {string | undefined} agent @param {AbortSignal} signal */
async function fetchWaiting(agent, signal) {
  /** @type {v1.Approval[]} */
  const approvals = [];
  /** @type {string | undefined} */
  let token;
  do {
    /** @type {v1.ListApprovalsRequest} */
    const request = { agent, status: pending, by_expiry: true, page_size: mostShown - approvals.length, page_token: token };
    const page = await poll('ApprovalService/ListApprovals', request, signal);
    approvals.push(...(page.approvals ?? []));
    token = page.next_page_token;
  } while (token && approvals.length < mostShown);
  return { approvals, hasMore: Boolean(token) };
}

/** Nobody can be aiming at a card. A finger gives no warning, so where there is no mouse that is only while the page is hidden. @param {HTMLElement} list */
const mayMove = (list) => document.hidden || !list.isConnected || (matchMedia('(hover: hover)').matches && !list.closest('main')?.matches(':hover') && !list.matches(':focus-within'));

/** @param {HTMLElement} list @param {number} step */
function moveFocus(list, step) {
  const links = [...list.querySelectorAll('a')];
  const focused = links.findIndex((link) => link === document.activeElement);
  (focused < 0 ? links.find((link) => link.getBoundingClientRect().top >= 0) : links[focused + step])?.focus();
}

/**
 * While a card may be aimed at, none moves: one that is settled stays in its place, and a new one goes last. Notices go beneath.
 * @param {string | undefined} agent
 * @param {AbortSignal} signal
 */
export async function waitingList(agent, signal) {
  const [list, notes] = [h('ul.stack', { 'aria-label': 'Waiting approvals', 'aria-live': 'polite' }), h('div.stack')];
  /** @type {Map<string | undefined, ReturnType<typeof waitingCard>>} by the approval's ID */
  const cards = new Map();
  async function refresh() {
    const { approvals, hasMore } = await fetchWaiting(agent, signal);
    const waiting = new Map(approvals.map((approval) => [approval.id, approval]));
    cards.forEach((card, id) => card.update(waiting.get(id)));
    for (const approval of approvals.filter(({ id }) => !cards.has(id))) {
      const card = waitingCard(approval);
      cards.set(approval.id, card);
      list.append(card.element);
    }
    if (mayMove(list)) tidy([...waiting.keys()]);
    fill(notes, hasMore && notice('warn', `These are the ${mostShown} nearest to expiry. More are waiting, and appear as these are answered.`),
      approvals.length > 0
        ? keyHints(['j', 'down'], ['k', 'up'], ['Enter', 'open'])
        : h('div.card', null, empty('Nothing is waiting.', 'A call appears here as soon as a constraint with ', code('otherwise: ask'), ' holds it. There is no need to reload.')));
  }
  /** Leaves only these cards, in this order. @param {(string | undefined)[]} ids */
  function tidy(ids) {
    for (const [id, { element }] of cards) {
      if (ids.includes(id)) continue;
      element.remove();
      cards.delete(id);
    }
    const elements = ids.flatMap((id) => cards.get(id)?.element ?? []);
    if (elements.some((element, i) => element !== list.children[i])) list.replaceChildren(...elements);
  }
  await refresh();
  repeat(2000, signal, () => refresh().catch((error) => isAbort(error) || fill(notes, failure(error), h('p.muted', null, 'This list may be out of date. It keeps trying.'))));
  shortcuts({ j: () => moveFocus(list, 1), k: () => moveFocus(list, -1) }, signal);
  return [list, notes];
}
