import { href } from '../../lib/address.js';
import { call, failedWith } from '../../lib/api.js';
import { may } from '../../lib/caller.js';
import { fill, h, repeat } from '../../lib/dom.js';
import { fullTime } from '../../lib/format.js';
import { callCard, erasedNotice } from '../../ui/call.js';
import { contextFacts, titleOf } from '../../ui/context.js';
import { conversationCard, judgementsOf } from '../../ui/conversation.js';
import { deliberateButton } from '../../ui/deliberate.js';
import { attempt, copyLink } from '../../ui/feedback.js';
import { findingList, judgementList } from '../../ui/findings.js';
import { icon } from '../../ui/icons.js';
import { outsideCard } from '../../ui/outside.js';
import { card, facts, field, heading, link, notice, padded, row, time } from '../../ui/parts.js';
import { quorumList, whyNot } from './quorums.js';
import { keepTime, pending, status } from './status.js';

/** @param {v1.Approval} approval */
function settled({ status, approver, answers, resolve_time: at, note }) {
  const names = (status !== 'APPROVAL_STATUS_REJECTED' && answers?.map(({ person }) => person).join(', ')) || approver;
  const who = [' by ', h('strong', null, names), ` on ${fullTime(at)}.`, note && h('blockquote', null, note)];
  if (status === 'APPROVAL_STATUS_REJECTED') return notice('plain', 'Rejected', who);
  if (status === 'APPROVAL_STATUS_EXPIRED') return notice('plain', 'This approval has lapsed, and the call did not run. The agent must ask again.', approver && [' It had been approved', who]);
  return notice('good', 'Approved', who);
}

/**
 * The form gives way to the answer, whoever gives it.
 * @param {v1.Approval} approval
 * @param {HTMLElement} badge shows the status
 * @param {AbortSignal} signal
 */
function answerPanel(approval, badge, signal) {
  const [panel, outlet, open] = [h('section.card.answer', { 'aria-label': 'Answer' }), h('div'), new AbortController()];
  const note = h('textarea', { rows: 2, maxlength: 2000, placeholder: 'Add a note, if you like' });
  const [request, approvers] = [{ approval_id: approval.id }, h('div', null, quorumList(approval))];
  const back = link(href(['approvals']), 'Back to those that are waiting');
  /** Shows one that still waits, with the buttons only for someone who can answer. */
  const update = (/** @type {v1.Approval} */ waiting) => {
    fill(approvers, quorumList(waiting));
    if (waiting.cannot_answer && !back.isConnected) fill(panel, approvers, notice('plain', whyNot(waiting)), back);
  };
  const settle = (/** @type {v1.Approval} */ answered, isOwn = false) => {
    open.abort();
    fill(badge, status(answered));
    fill(panel, settled(answered),
      !isOwn && note.value && note.value !== answered.note && h('p', null, 'Your note was not sent: ', h('q', null, note.value)),
      back);
    if (isOwn) panel.querySelector('a')?.focus();
  };
  const resolve = (/** @type {boolean} */ approve) => attempt(outlet, async () => {
    try {
      const { approval: answered = {} } = await call('ApprovalService/ResolveApproval', { ...request, approve, note: note.value });
      if (answered.status !== pending) return settle(answered, true);
      note.value = '';
      update(answered);
    } catch (error) {
      if (!failedWith(error, 'APPROVAL_NOT_PENDING')) throw error;
      settle((await call('ApprovalService/GetApproval', request)).approval ?? {});
      panel.prepend(notice('bad', 'Your answer came too late, and was not recorded.'));
    }
  });
  if (approval.status !== pending) {
    settle(approval);
    return panel;
  }
  const watching = AbortSignal.any([signal, open.signal]);
  fill(panel, approvers, outlet, field('Note', note, 'The agent is shown the note of a rejection.'), row(
    deliberateButton('danger', resolve(false), watching, icon('no'), 'Reject'),
    deliberateButton('primary', resolve(true), watching, icon('yes'), 'Approve once')));
  update(approval);
  repeat(1000, watching, async () => {
    // A failure here needs no notice: an answer that cannot be sent has its own.
    const latest = (await call('ApprovalService/GetApproval', { ...request, wait: approval.quorums ? '2s' : '25s' }, watching).catch(() => undefined))?.approval;
    if (latest && !outlet.ariaBusy && !watching.aborted) (latest.status === pending ? update : settle)(latest);
  });
  return panel;
}

/** @type {Page} */
export async function approvalPage({ params: [id], signal }) {
  const { approval = {}, explanation } = await call('ApprovalService/GetApproval', { approval_id: id, explain: true }, signal);
  const d = approval.decision ?? {};
  const [badge, judgements] = [h('span', null, status(approval)), judgementsOf(d)];
  keepTime(signal);
  return [
    heading({ back: [href(['approvals']), 'Approvals'], title: [titleOf(d), ' ', badge], about: [h('strong', null, d.history?.agent), ' asks to make this call once, exactly as it stands here.'], actions: copyLink() }),
    h('div.columns', null,
      h('div.stack', null,
        card('Why it was held', findingList(d.response?.findings)),
        d.erased ? erasedNotice() : callCard(d, explanation),
        outsideCard(d),
        judgements.length > 0 && card('The judge', judgementList(judgements, d)),
        !d.erased && conversationCard(d, explanation)),
      h('div.stack.side', null,
        answerPanel(approval, badge, signal),
        card('Details', padded(facts([
          ...contextFacts(d), ['Asked', time(approval.create_time)], ['Decision', may('audit') && link(href(['decisions', d.audit_id]), 'See every check')],
        ]))))),
  ];
}
