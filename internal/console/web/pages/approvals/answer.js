// The panel in which an approval is answered, and which then follows what becomes of it.
import { call, failedWith, poll } from '../../lib/api.js';
import { caller } from '../../lib/caller.js';
import { fill, h, repeat } from '../../lib/dom.js';
import { safeToRepeat } from '../../lib/doubt.js';
import { fullTime } from '../../lib/format.js';
import { shortcuts } from '../../lib/keys.js';
import { lastList } from '../../lib/place.js';
import { clearTyped, keepTyped } from '../../lib/work.js';
import { deliberateButton } from '../../ui/deliberate.js';
import { attempt } from '../../ui/feedback.js';
import { icon } from '../../ui/icons.js';
import { field, notice, row } from '../../ui/parts.js';
import { quorumList, whyNot } from './quorums.js';
import { granted, pending, status } from './status.js';

/** @param {v1.Approval} approval */
function settled({ status, approver, answers, resolve_time: at, expire_time: until, note }) {
  const names = (status !== 'APPROVAL_STATUS_REJECTED' && answers?.map(({ person }) => person).join(', ')) || approver;
  const who = [' by ', h('strong', null, names), at ? ` on ${fullTime(at)}.` : '.'];
  const quoted = note && h('blockquote', null, note);
  if (status === 'APPROVAL_STATUS_REJECTED') return notice('plain', 'Rejected', who, quoted);
  if (status === 'APPROVAL_STATUS_EXPIRED') return notice('plain', 'This approval has lapsed, and the call did not run. The agent must ask again.', approver && [' It had been approved', who], quoted);
  return notice('good', 'Approved', who, status === granted ? ` The agent has not made the call yet, and has until ${fullTime(until)}.` : ' The call has been allowed.', quoted);
}

/** @param {v1.Approval} approval */
const hasOwnAnswer = ({ status, approver_key_id: key, answers }) =>
  (status !== pending && key === caller.key?.id) || Boolean(answers?.some(({ person }) => person === caller.key?.person));

/**
 * The form gives way to the answer, whoever gives it.
 * @param {v1.Approval} approval
 * @param {HTMLElement} badge shows the status
 * @param {() => HTMLElement} nextButton
 * @param {AbortSignal} signal
 */
export function answerPanel(approval, badge, nextButton, signal) {
  const [panel, outlet, state, form] = [h('section.card.answer', { 'aria-label': 'Answer' }), h('div'), h('div.stack.state'), new AbortController()];
  const note = keepTyped(`note.${approval.id}`, h('textarea', { rows: 2, maxlength: 2000, placeholder: 'Add a note, if you like' }));
  const request = { approval_id: approval.id };
  const onward = h('div.stack', null, nextButton(), h('a.returns', { href: lastList('approvals') }, 'Back to those that are waiting'));
  let latest = approval;

  /** @param {v1.Approval} known */
  function show(known) {
    latest = known;
    const isOpen = known.status === pending && !known.cannot_answer;
    const isUnsent = !isOpen && note.value && note.value !== known.note && !known.answers?.some((answer) => answer.note === note.value);
    fill(badge, status(known));
    fill(state, known.status === pending ? [quorumList(known), !isOpen && notice('plain', whyNot(known))] : settled(known),
      isUnsent && h('p', null, 'Your note was not sent: ', h('q', null, note.value)));
    panel.classList.toggle('open', isOpen);
    if (isOpen || form.signal.aborted) return;
    form.abort();
    fill(panel, state, onward);
  }

  const fetchLatest = async () => (await call('ApprovalService/GetApproval', request)).approval ?? {};
  const send = safeToRepeat(
    async (/** @type {boolean} */ approve) => (await call('ApprovalService/ResolveApproval', { ...request, approve, note: note.value })).approval ?? {},
    () => fetchLatest().then((known) => hasOwnAnswer(known) && known));

  const answer = (/** @type {boolean} */ approve) => attempt(outlet, async () => {
    try {
      const answered = await send(approve);
      const isAsAsked = approve !== (answered.status === 'APPROVAL_STATUS_REJECTED');
      if (isAsAsked) clearTyped(note);
      show(answered);
      if (!isAsAsked) panel.prepend(notice('bad', 'Your earlier answer had gone through, and it stands.'));
    } catch (error) {
      if (!failedWith(error, 'APPROVAL_NOT_PENDING')) throw error;
      show(await fetchLatest());
      panel.prepend(notice('bad', 'Your answer came too late, and was not recorded.'));
    }
    onward.querySelector('button')?.focus();
  });

  const answerable = AbortSignal.any([signal, form.signal]);
  const reject = deliberateButton('danger', answer(false), answerable, icon('no'), 'Reject');
  const approve = deliberateButton('primary', answer(true), answerable, icon('yes'), 'Approve once');
  shortcuts({ a: () => approve.focus(), r: () => reject.focus() }, answerable);
  fill(panel, state, outlet, field('Note', note, 'The agent is shown the note of a rejection.'), row(reject, approve));
  show(approval);

  // A failure here needs no notice: every page warns while the server is away.
  repeat(1000, signal, async () => {
    if (latest.status !== pending && latest.status !== granted) return;
    const before = latest;
    const reply = await poll('ApprovalService/GetApproval', { ...request, wait: approval.quorums ? '2s' : '25s' }, signal, 35_000).catch(() => undefined);
    const known = reply?.approval;
    const isNews = known && (known.status !== latest.status || known.answers?.length !== latest.answers?.length);
    if (isNews && latest === before && !outlet.ariaBusy) show(known);
  });
  return panel;
}
