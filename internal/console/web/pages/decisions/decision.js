import { href } from '../../lib/address.js';
import { call, ifFound } from '../../lib/api.js';
import { may, mayEdit } from '../../lib/caller.js';
import { h } from '../../lib/dom.js';
import { capital, fullTime, seconds, span, word } from '../../lib/format.js';
import { callCard, erasedNotice } from '../../ui/call.js';
import { contextFacts, hostAsked, reasonOf, titleOf } from '../../ui/context.js';
import { conversationCard, judgementsOf } from '../../ui/conversation.js';
import { copyLink } from '../../ui/feedback.js';
import { checksCard, findingList, judgementList } from '../../ui/findings.js';
import { outsideCard } from '../../ui/outside.js';
import { card, code, facts, heading, link, muted, notice, padded, row, toneOf, verdict } from '../../ui/parts.js';
import { taskCard } from '../../ui/task.js';
import { longText } from '../../ui/text.js';
import { remarks } from './list.js';
import { reviewCard } from './review.js';

/**
 * @param {string} agent
 * @param {number | undefined} revision
 * @param {AbortSignal} signal
 */
async function constraintsAt(agent, revision, signal) {
  if (!revision || !mayEdit(agent)) return [];
  return (await call('AdminService/GetPolicy', { agent, revision }, signal)).policy?.constraints ?? [];
}

/** @param {v1.CheckedOutput} output */
const outputCard = ({ text = '', shown }) => card('The text that was checked', padded(longText(text),
  shown === undefined ? muted('It was shown as it stands.') : [h('h3', null, 'Shown in its place'), longText(shown)]));

/** @param {v1.Decision} d */
const offerCard = ({ offered_tools: offered, changed_tools: changed }) => card('Tools offered', padded(
  offered ? row(offered.map((name) => code(name))) : muted('None: permissions, roles and scopes left this session no tool.'),
  changed && notice('warn', 'The caller’s description or schema was not the policy’s for: ', code(changed.join(', ')))));

/** @param {v1.CallReport} report */
const reportCard = ({ outcome, latency, result }, isRead = false) => card(isRead ? 'What the host got' : 'What the tool did',
  padded(result ? longText(result) : muted('No result was reported.')), muted(capital(word(outcome)).replace('Ok', 'Succeeded'), latency && ` in ${span(seconds(latency))}`));

/** Only the host's report says what became of its own ask, and it does not say why a call did not run. @param {v1.Decision} d */
function hostAskNotice({ report }) {
  const asked = 'The host asks its own user about this call, so there is no approval to answer here. ';
  if (!report) return notice('plain', asked, 'It has not reported whether the call ran. Unless it reports otherwise, the call counts against budgets and limits.');
  if (report.outcome === 'OUTCOME_NOT_EXECUTED') return notice('plain', asked, 'It reported that the call did not run, so what it spent was given back.');
  return notice('plain', asked, 'It reported that the call ran.');
}

/**
 * A host's read that the policy does not declare has no effect, and the steps that it skips are only for tools.
 * @param {v1.Decision} d
 * @param {v1.Check[]} checks
 */
function checksThatApply(d, checks) {
  if (!d.host_read || d.response?.effect) return checks;
  return checks.filter((check) => check.constraint_id || check.result !== 'CHECK_RESULT_SKIPPED');
}

/** @type {Page} */
export async function decisionPage({ params: [id], signal }) {
  const { decision: d = {}, explanation } = await call('AuditService/GetDecision', { audit_id: id, explain: true }, signal);
  const [agent, reply, judgements] = [d.history?.agent ?? '', d.response ?? {}, judgementsOf(d)];
  const [own, shared] = await Promise.all([constraintsAt(agent, reply.policy_revision, signal), constraintsAt('*', d.shared_policy_revision, signal)]);
  const session = { agent, session_id: d.history?.session_id };
  const task = d.in_task && (await ifFound(call('AuditService/GetTask', session, signal)));
  const [isOffer, findings] = [!d.proposal && !d.output, [...(reply.findings ?? []), ...(d.late?.findings ?? [])]];
  return [
    heading({
      back: 'decisions', title: [titleOf(d), ' ', !isOffer && verdict(reply.verdict), remarks(d)], about: reasonOf(d),
      actions: [copyLink(), !isOffer && !d.erased && reply.policy_revision && mayEdit(agent) && h('a.button', { href: href(['policies', agent, 'edit'], { decision: d.audit_id }) }, 'Try against a draft')],
    }),
    h('div.columns', null,
      h('div.stack', null,
        hostAsked(d) && hostAskNotice(d),
        !explanation && !d.erased && notice('warn', 'A revision that made this decision does not load on this server, so its checks and origins cannot be shown.'),
        d.erased ? erasedNotice() : d.proposal ? callCard(d, explanation) : d.output ? outputCard(d.output) : offerCard(d),
        outsideCard(d),
        explanation?.checks
          ? checksCard(checksThatApply(d, explanation.checks), toneOf(reply.verdict), (check) => (check.shared ? shared : own).find((k) => k.id === check.constraint_id))
          : findings.length > 0 && card('Findings', findingList(findings)),
        task && taskCard(task.sessions ?? [], session, findings.find((f) => f.trail)),
        judgements.length > 0 && card('The judge', judgementList(judgements, d)),
        d.report && !d.erased && reportCard(d.report, d.host_read),
        !isOffer && !d.erased && conversationCard(d, explanation)),
      h('div.stack.side', null,
        !isOffer && !d.erased && reviewCard(d),
        card('Details', padded(facts([
          ['Time', fullTime(d.create_time)], ['Decided as of', d.test_mode && fullTime(d.now)], ...contextFacts(d),
          ['Approval', d.approval_id && link(may('approve') && href(['approvals', d.approval_id]), may('approve') ? 'See the approval' : code(d.approval_id))],
          ['Audit ID', code(d.audit_id)], ['Key ID', d.key_id && code(d.key_id)], ['Request ID', d.request_id && code(d.request_id)],
        ]))),
        reply.feedback && card(hostAsked(d) ? 'Feedback sent to the host' : 'What the model was told', padded(longText(reply.feedback))))),
  ];
}
