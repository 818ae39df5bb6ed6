// Lets a reviewer mark a decision, and turn it into a policy test.
import { call } from '../../lib/api.js';
import { may } from '../../lib/caller.js';
import { fill, h } from '../../lib/dom.js';
import { fullTime } from '../../lib/format.js';
import { clearTyped, keepTyped } from '../../lib/work.js';
import { judgementsOf } from '../../ui/conversation.js';
import { attempt, copier } from '../../ui/feedback.js';
import { badge, card, checkbox, code, field, muted, notice, padded, row } from '../../ui/parts.js';

/** @param {v1.Mark | undefined} mark */
const shown = (mark) => (!mark ? muted('Nobody has marked it. Take all that is in test mode as enforced.') : h('div', null,
  row(badge(mark.right ? 'good' : 'bad', mark.right ? 'Right' : 'Wrong'), mark.constraint_ids?.map((id) => code(id))),
  h('p', null, muted(`Marked by ${mark.reviewer} on ${fullTime(mark.create_time)}.`)),
  mark.note && h('blockquote', null, mark.note)));

/** @param {v1.MakeTestResponse} made */
function testView({ yaml = '', agent, warning }) {
  const onclick = copier(() => yaml, 'Test copied.');
  return h('div.stack', null,
    warning && notice('warn', warning),
    h('p', null, muted('Paste it under ', code('tests'), ' in the policy of ', code(agent), '. Personal data and secrets are made up, but names are not.')),
    h('textarea', { readonly: true, rows: 10, spellcheck: false, 'aria-label': 'Policy test' }, yaml),
    row(h('button', { type: 'button', onclick }, 'Copy the test')));
}

/** The constraints that took part, if there is a choice among them. @param {v1.Decision} d */
function candidates(d) {
  const parts = [...(d.response?.findings ?? []), ...(d.late?.findings ?? []), ...judgementsOf(d)];
  const ids = [...new Set(parts.flatMap((part) => part.constraint_id ?? []))];
  return ids.length > 1 ? ids : [];
}

/** @param {v1.Decision} d */
export function reviewCard(d) {
  const [state, outlet, test] = [h('div', null, shown(d.mark)), h('div'), h('div')];
  const note = keepTyped(`mark.${d.audit_id}`, h('textarea', { rows: 2, maxlength: 2000, placeholder: 'Add a note, if you like' }));
  const boxes = candidates(d).map((id) => h('input', { value: id }));
  const mark = (/** @type {boolean} */ right) => attempt(outlet, async () => {
    const named = right ? [] : boxes.filter((box) => box.checked).map((box) => box.value);
    const reply = await call('ReviewService/MarkDecision', { audit_id: d.audit_id, right, constraint_ids: named, note: note.value });
    if (note.value === (reply.mark?.note ?? '')) clearTyped(note);
    fill(state, shown(reply.mark));
    fill(test);
  });
  const makeTest = attempt(outlet, async () => fill(test, testView(await call('ReviewService/MakeTest', { audit_id: d.audit_id }))));
  const isTestable = d.proposal || !d.tool;
  return card('Review', padded(state,
    may('approve') && [
      boxes.length > 0 && h('div', null, muted('If it was wrong, which ruled wrongly?'), boxes.map((box) => checkbox(box.value, box))),
      field('Note', note),
    ],
    row(may('approve') && [h('button', { type: 'button', onclick: mark(true) }, 'Mark right'), h('button', { type: 'button', onclick: mark(false) }, 'Mark wrong')],
      isTestable && h('button', { type: 'button', onclick: makeTest }, 'Make a test')),
    outlet, test));
}
