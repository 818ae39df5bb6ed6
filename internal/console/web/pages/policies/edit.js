import { go, href, reload } from '../../lib/address.js';
import { refreshCaller } from '../../lib/caller.js';
import { fill, h } from '../../lib/dom.js';
import { count } from '../../lib/format.js';
import { attempt, confirmDialog, failure, isAbort, toast } from '../../ui/feedback.js';
import { card, muted, notice } from '../../ui/parts.js';
import { Draft } from './draft.js';
import { editor } from './editor.js';
import { current, frame, problemList } from './frame.js';
import { playground } from './playground.js';
import { reviewDialog } from './review.js';

/** How long after the last keystroke the draft is checked, in milliseconds. */
const pause = 350;

/** @param {v1.GetPolicyResponse} latest @param {number} conflicts */
function mergeNotice({ revision }, conflicts) {
  if (!revision) return notice('warn', 'Someone deleted this policy while you were editing. Your draft is not saved yet, and saving it brings the policy back.');
  return notice(conflicts > 0 ? 'bad' : 'warn', `Someone saved revision ${revision} while you were editing, so your draft is not saved yet. `, conflicts > 0
    ? `In ${count(conflicts, 'place')} you both changed the same lines. Both versions are in the draft, between markers.`
    : 'Their changes are now merged with yours. Review it again to save.');
}

/** @type {Page} */
export async function editPage({ params: [agent], query, signal }) {
  const stored = await current(agent, signal);
  const draft = new Draft(agent, stored);
  const [news, outlet, problems, state] = [h('div'), h('div'), h('div.padded', { role: 'status' }), muted()];
  if (draft.revision !== (stored.revision ?? 0)) fill(news, mergeNotice(stored, draft.rebase(stored)));
  const trial = playground(draft, stored.policy?.tools ?? [], query.get('decision'), signal);
  const discard = h('button', { type: 'button', onclick: askToDiscard }, 'Discard');
  const save = h('button.primary', { type: 'button', onclick: attempt(outlet, review) }, 'Review and save');
  let [timer, checking] = [0, new AbortController()];

  const text = editor(draft.text, (value) => {
    draft.write(value);
    trial.outdate();
    showState();
    clearTimeout(timer);
    timer = setTimeout(checkAside, pause);
  });

  function showState() {
    save.disabled = discard.disabled = !draft.changed;
    fill(state, draft.changed && 'Unsaved draft');
  }

  /** Reports whether the draft loads. */
  async function check() {
    clearTimeout(timer);
    checking.abort();
    checking = new AbortController();
    const found = await draft.check(AbortSignal.any([signal, checking.signal]));
    text.mark(found);
    const place = (/** @type {v1.Problem} */ p) => h('button.plain', { type: 'button', onclick: () => text.goTo(p.line, p.column) }, `Line ${p.line}`);
    fill(problems, found.length > 0 ? problemList(found, place) : muted('None. The draft loads, and lint has no remarks.'));
    return found.every((p) => p.warning);
  }

  /** @returns {Promise<unknown>} */
  function checkAside() {
    return check().catch((error) => isAbort(error) || fill(problems, failure(error, checkAside)));
  }

  async function review() {
    const reviewed = draft.text;
    if (!(await check())) throw new Error('The draft has errors, so it cannot be saved. They are listed under Problems');
    if (draft.text === reviewed) reviewDialog({ title: 'Review the draft', confirm: 'Save', action: apply, signal }, draft.base, draft.text);
  }

  async function apply() {
    const { saved, latest } = await draft.save();
    if (latest) {
      fill(news, mergeNotice(latest, draft.rebase(latest)));
      text.set(draft.text);
      showState();
      await checkAside();
    } else if (saved?.changed) {
      toast(`Saved as revision ${saved.revision}, which is now in force.`);
      await refreshCaller();
      go(href(['policies', agent]));
    } else {
      fill(news, notice('warn', 'Only comments or layout differ, which makes no revision. Your draft is kept, and they will be saved with your next real change.'));
    }
  }

  function askToDiscard() {
    const action = async () => (draft.write(draft.base), reload());
    confirmDialog({ title: 'Discard the draft?', confirm: 'Discard', action, signal }, h('p', null, 'Your unsaved changes will be lost.'));
  }

  addEventListener('keydown', (event) => {
    if (event.key !== 's' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (!document.querySelector('dialog')) save.click();
  }, { signal });
  showState();
  await checkAside();
  if (query.has('line')) setTimeout(() => text.goTo(Number(query.get('line')) || 1)); // By then the page is in place.
  return [
    frame(agent, stored, 'edit', [state, discard, save]), news, outlet,
    h('div.columns.workbench', null, text.element, h('div.stack', null, card('Problems', problems), trial.element)),
  ];
}
