import { href } from '../../lib/address.js';
import { call } from '../../lib/api.js';
import { may } from '../../lib/caller.js';
import { h } from '../../lib/dom.js';
import { shortcuts } from '../../lib/keys.js';
import { callCard, erasedNotice } from '../../ui/call.js';
import { contextFacts, titleOf } from '../../ui/context.js';
import { conversationCard, judgementsOf } from '../../ui/conversation.js';
import { copyLink } from '../../ui/feedback.js';
import { findingList, judgementList } from '../../ui/findings.js';
import { outsideCard } from '../../ui/outside.js';
import { card, facts, heading, keyHints, link, padded, time } from '../../ui/parts.js';
import { answerPanel } from './answer.js';
import { nextWaiting } from './next.js';
import { keepTime, pending } from './status.js';

/** @type {Page} */
export async function approvalPage({ params: [id], signal }) {
  const { approval = {}, explanation } = await call('ApprovalService/GetApproval', { approval_id: id, explain: true }, signal);
  const d = approval.decision ?? {};
  const [badge, judgements, next] = [h('span'), judgementsOf(d), nextWaiting(approval, signal)];
  keepTime(signal);
  shortcuts({ n: next.open, u: () => /** @type {HTMLElement | null} */ (document.querySelector('a.back'))?.click() }, signal);
  return [
    heading({
      back: 'approvals', title: [titleOf(d), ' ', badge], about: [h('strong', null, d.history?.agent), ' asks to make this call once, exactly as it stands here.'],
      actions: [copyLink(), approval.status === pending && next.button()],
    }),
    h('div.columns', null,
      h('div.stack', null,
        card('Why it was held', findingList(d.response?.findings)),
        d.erased ? erasedNotice() : callCard(d, explanation),
        outsideCard(d),
        judgements.length > 0 && card('The judge', judgementList(judgements, d)),
        !d.erased && conversationCard(d, explanation)),
      h('div.stack.side', null,
        answerPanel(approval, badge, next.button, signal),
        keyHints(['a', 'to Approve'], ['r', 'to Reject'], ['Enter', 'press it'], ['n', 'next'], ['u', 'up to the list']),
        card('Details', padded(facts([
          ...contextFacts(d), ['Asked', time(approval.create_time)], ['Decision', may('audit') && link(href(['decisions', d.audit_id]), 'See every check')],
        ]))))),
  ];
}
