import { go, href, reload } from '../../lib/address.js';
import { fill, h } from '../../lib/dom.js';
import { count } from '../../lib/format.js';
import { attempt, confirmDialog, failure, isAbort, toast } from '../../ui/feedback.js';
import { card, muted, notice } from '../../ui/parts.js';
import { Draft } from './draft.js';
import { firstSteps, frame, problemList } from './frame.js';
import { playground } from './playground.js';
import { reviewDialog } from './review.js';
import { ruleDialog } from './rule.js';

/** How long after the last keystroke the draft is checked, in milliseconds. */
const pause = 350;

/** @param {v1.GetPolicyResponse} latest @param {number} conflicts */
function mergeNotice({ revision }, conflicts) {
  if (!revision) return notice('warn', 'Someone deleted this policy while you were editing. Your draft is not saved yet, and saving it brings the policy back.');
  return notice(conflicts > 0 ? 'bad' : 'warn', `Someone saved revision ${revision} while you were editing, so your draft is not saved yet. `, conflicts > 0
    ? `In ${count(conflicts, 'place')} you both changed the same lines. Both versions are in the draft, between markers.`
    : 'Their changes are now merged with yours. Review it again to save.');
}

/** @param {Draft} draft @param {v1.GetPolicyResponse} stored */
function catchUp(draft, stored) {
  if (draft.revision === (stored.revision ?? 0)) return draft.isFromElsewhere && notice('plain', 'This is the draft that you left unsaved in another tab.');
  const isOwn = draft.isOwn(stored);
  const conflicts = draft.rebase(stored);
  if (isOwn) return notice('good', `Your last save went through, as revision ${stored.revision}.`);
  return draft.changed && mergeNotice(stored, conflicts);
}

/** @param {v1.Problem[]} errors */
function whyNotSaved(errors) {
  const failing = errors.filter((p) => p.check === 'failing-test').length;
  return `The draft ${failing === errors.length ? `fails ${count(failing, 'test')} of its own` : 'has errors'}, so it cannot be saved. See Problems`;
}

/** Only this page needs CodeMirror, which is large. A browser remembers a module that failed to load, so it must then start afresh. */
async function loadEditor() {
  try {
    return (await import('./editor.js')).editor;
  } catch (error) {
    throw new Error('The editor could not be loaded. Reload the page: your draft is kept', { cause: error });
  }
}

/** @type {Page} */
export async function editPage({ params: [agent], query, signal }) {
  const [{ stored, draft }, editor] = await Promise.all([Draft.open(agent, signal), loadEditor()]);
  const [news, outlet, problems, state] = [h('div.stack', null, catchUp(draft, stored)), h('div'), h('div.padded', { role: 'status' }), muted()];
  const trial = playground(draft, query.get('decision'), signal);
  const addRule = attempt(outlet, askForRule);
  const discard = h('button', { type: 'button', onclick: askToDiscard }, 'Discard');
  const save = h('button.primary', { type: 'button', onclick: attempt(outlet, review) }, 'Review and save');
  let [timer, checking] = [0, new AbortController()];

  const text = editor(draft, (value) => {
    draft.write(value);
    trial.outdate();
    showState();
    clearTimeout(timer);
    timer = setTimeout(checkAside, pause);
  }, signal);

  function showState() {
    save.disabled = discard.disabled = !draft.changed;
    fill(state, draft.changed && 'Unsaved draft');
  }

  /** Returns what keeps the draft from being saved. */
  async function check() {
    clearTimeout(timer);
    checking.abort();
    checking = new AbortController();
    const found = await draft.check(AbortSignal.any([signal, checking.signal]));
    text.mark(found);
    const place = (/** @type {v1.Problem} */ p) => h('button.plain', { type: 'button', onclick: () => text.goTo(p.line, p.column) }, `Line ${p.line}`);
    fill(problems, found.length > 0 ? problemList(found, place) : muted('None. The draft loads, no test fails, and lint has no remarks.'));
    return found.filter((p) => !p.warning);
  }

  /** @returns {Promise<unknown>} */
  function checkAside() {
    return check().catch((error) => isAbort(error) || fill(problems, failure(error, checkAside)));
  }

  async function askForRule() {
    const [yaml, errors] = [draft.text, await check()];
    if (errors.some((p) => p.check !== 'failing-test')) throw new Error('Mend the errors under Problems first, since a rule is written for the tools that the draft declares');
    const tools = await draft.tools();
    if (tools.length === 0) throw new Error('There is no tool to write a rule for. Declare one first');
    if (draft.text === yaml) ruleDialog(yaml, tools, showRule, signal);
  }

  /** @param {v1.SuggestRuleResponse} made */
  function showRule({ yaml = '', constraint, tests = [], sentence }) {
    text.set(yaml);
    fill(news, notice('good', `Added to the draft, with ${count(tests.length, 'test')}: ${sentence} It takes effect when you save.`));
    setTimeout(() => text.goTo(yaml.split('\n').findLastIndex((line) => line.endsWith(`- id: ${constraint?.id}`)) + 1)); // By then the dialog has closed.
  }

  async function review() {
    const [reviewed, errors] = [draft.text, await check()];
    if (errors.length > 0) throw new Error(whyNotSaved(errors));
    if (draft.text === reviewed) reviewDialog({ title: 'Review the draft', confirm: 'Save', action: apply, signal }, draft.base, draft.text);
  }

  async function apply() {
    const { saved, latest } = await draft.save();
    if (latest) {
      fill(news, mergeNotice(latest, draft.rebase(latest)));
      text.set(draft.text);
      await checkAside();
    } else if (saved?.changed) {
      const isFirst = !stored.policy && agent !== '*';
      toast(`Saved as revision ${saved.revision}, which is now in force.`);
      if (!draft.changed && !signal.aborted) go(href(['policies', agent, ...(isFirst ? ['first'] : [])]));
      else fill(news, notice('good', `Revision ${saved.revision} is in force. The changes that you have made since are not saved yet.`));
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
  if (query.has('add')) {
    history.replaceState(history.state, '', href(['policies', agent, 'edit'])); // A reload must not open the form again.
    addRule();
  }
  return [
    frame(agent, stored, 'edit', [state, h('button', { type: 'button', onclick: addRule }, 'Add a rule'), discard, save]),
    !stored.policy && agent !== '*' && firstSteps(2), news, outlet,
    h('div.columns.workbench', null, text.element, h('div.stack', null, card('Problems', problems), trial.element)),
  ];
}
