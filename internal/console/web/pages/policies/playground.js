// Tries a call, a stored decision or the policy's own tests against the draft. Nothing is stored.
import { href } from '../../lib/address.js';
import { call } from '../../lib/api.js';
import { caller } from '../../lib/caller.js';
import { fill, h } from '../../lib/dom.js';
import { capital, word } from '../../lib/format.js';
import { keepTyped } from '../../lib/work.js';
import { attempt } from '../../ui/feedback.js';
import { findingList, judgementList } from '../../ui/findings.js';
import { badge, card, checkbox, code, field, link, muted, notice, row, select, verdict } from '../../ui/parts.js';

/** @typedef {{name: string, controls: Child, run: (yaml: string, signal: AbortSignal) => Promise<Child>}} Trial */

const input = (attributes = {}) => h('input', { autocomplete: 'off', spellcheck: 'false', ...attributes });
const area = (attributes = {}) => h('textarea.mono', { rows: 2, spellcheck: 'false', ...attributes });
const listOf = (/** @type {HTMLInputElement} */ { value }) => value.split(',').map((item) => item.trim()).filter(Boolean);

/** @param {import('./draft.js').Draft} draft @returns {Trial} */
function callTrial(draft) {
  const names = h('datalist', { id: 'tools' });
  const suggest = () => draft.tools().then((tools) => fill(names, tools.map(({ tool }) => h('option', { value: tool }))), () => {}); // They are only a help.
  const toolInput = (attributes = {}) => input({ list: 'tools', onfocus: suggest, ...attributes });
  const typed = {
    tool: toolInput({ required: true }), args: area({ placeholder: '{}' }), said: h('textarea', { rows: 2 }),
    earlier: toolInput(), earlierArgs: input({ placeholder: '{}' }), result: area(), principal: input(), roles: input(), route: input(), scopes: input(),
  };
  for (const [name, control] of Object.entries(typed)) keepTyped(`playground.${draft.agent}.${name}`, control);
  const { tool, args, said, earlier, earlierArgs, result, principal, roles, route, scopes } = typed;
  const agent = draft.agent === '*' ? select({}, [['', 'The first that has the tool'], ...(caller.agents ?? []).map((name) => [name, name])]) : undefined;

  /** The shared policy has no tools of its own, so its calls are some agent's. */
  async function agentOfCall() {
    const name = agent && (agent.value || (await draft.tools()).find((t) => t.tool === tool.value.trim())?.agent);
    if (agent && !name && caller.agents) throw new Error(`No agent declares the tool “${tool.value.trim()}”. Choose the agent that makes the call`);
    return name;
  }

  return {
    name: 'A call',
    controls: [
      agent && field('Agent', agent), field('Tool', tool), names, field('Arguments', args), field('The user said', said),
      h('details', { open: [earlier, principal, roles, route, scopes].some(({ value }) => value) }, h('summary', null, 'An earlier result, and who is acting'), h('div.halves', null,
        field('Earlier tool', earlier), field('Its arguments', earlierArgs), h('div.across', null, field('Its result', result)),
        field('Principal', principal), field('Roles', roles), field('Route', route), field('Scopes', scopes))),
    ],
    async run(yaml, signal) {
      if (result.value && !earlier.value) throw new Error('Name the earlier tool that gave this result');
      const asAgent = await agentOfCall();
      /** @param {{tool: string, args: string}} proposal @param {v1.TestTurn[]} history */
      async function decide(proposal, ...history) {
        /** @type {v1.PolicyTest} */
        const test = {
          name: 'playground', want: 'VERDICT_ALLOW', ...proposal, history: [...(said.value ? [{ user: said.value }] : []), ...history],
          principal: { id: principal.value, roles: listOf(roles) }, session: { route: route.value, scopes: listOf(scopes) },
        };
        return (await call('AdminService/TestPolicy', { yaml, tests: [test], as_agent: asAgent }, signal)).results?.[0] ?? {};
      }
      const first = { tool: earlier.value.trim(), args: earlierArgs.value };
      const before = first.tool ? await decide(first) : undefined;
      const hasRun = before?.verdict === 'VERDICT_ALLOW';
      const outcome = await decide({ tool: tool.value.trim(), args: args.value }, ...(hasRun ? [{ ...first, result: result.value }] : []));
      return [
        before && !hasRun && notice('warn', `The earlier call would ${before.verdict === 'VERDICT_ASK' ? 'wait for a person' : 'be denied'}, so this is tried without it or its result. `, before.findings?.[0].message),
        row(verdict(outcome.verdict), muted(outcome.findings ? 'with everything in test mode enforced' : 'The call passed every check.'), asAgent && muted('as ', code(asAgent))),
        findingList(outcome.findings), outcome.judgements && judgementList(outcome.judgements),
      ];
    },
  };
}

/** @param {string | null} auditID @returns {Trial} */
function decisionTrial(auditID) {
  const [id, judge] = [input({ required: true, value: auditID ?? '' }), h('input')];
  return {
    name: 'A stored decision',
    controls: [field('Audit ID', id, 'It is decided again after the earlier calls of its session.'), caller.has_judge && checkbox('Ask the judge new questions', judge)],
    async run(yaml, signal) {
      const request = { yaml, audit_id: id.value.trim(), use_judge: judge.checked };
      const { before = {}, after = {}, unjudged } = await call('AdminService/TryDecision', request, signal);
      return [
        row(link(href(['decisions', request.audit_id]), 'It was'), verdict(before.verdict), 'and would be', verdict(after.verdict)),
        h('p', null, after.reason), findingList(after.findings), unjudged && notice('warn', 'The judge was not asked, so a constraint for it was taken as met.'),
      ];
    },
  };
}

/** @type {Record<string, import('../../ui/parts.js').Tone>} */
const tones = { TEST_STATUS_PASSED: 'good', TEST_STATUS_FAILED: 'bad', TEST_STATUS_SKIPPED: 'plain' };

/** @returns {Trial} */
const testsTrial = () => ({
  name: 'Its tests',
  controls: muted('Runs the ', code('tests'), ' of the draft.'),
  async run(yaml, signal) {
    const { results } = await call('AdminService/TestPolicy', { yaml }, signal);
    return results
      ? h('ul.findings', null, results.map((r) => h('li', null, row(badge(tones[r.status ?? ''], capital(word(r.status))), r.name), r.message && h('p', null, r.message))))
      : muted('The draft has none. Add ', code('tests: [{name: …, tool: …, args: {…}, want: deny}]'), '.');
  },
});

/**
 * @param {import('./draft.js').Draft} draft
 * @param {string | null} auditID a decision to start with
 * @param {AbortSignal} signal
 */
export function playground(draft, auditID, signal) {
  const trials = [callTrial(draft), decisionTrial(auditID), testsTrial()];
  const [controls, outlet] = [h('div.stack'), h('div.stack.trial', { role: 'status' })];
  let chosen = trials[0];
  const buttons = trials.map((trial, i) => h('button', { type: 'button', onclick: () => choose(i) }, trial.name));
  function choose(/** @type {number} */ i) {
    buttons.forEach((button, n) => (button.ariaPressed = String(n === i)));
    fill(controls, (chosen = trials[i]).controls);
    fill(outlet);
  }
  const run = attempt(outlet, async () => {
    outlet.classList.remove('stale');
    fill(outlet, await chosen.run(draft.text, signal));
  });
  choose(auditID ? 1 : 0);
  if (auditID) run();
  const form = h('form.padded', { onsubmit: run }, h('div.segments', null, buttons), controls, row(h('button', null, 'Try it')), outlet);
  return { element: card('Playground', form), outdate: () => outlet.classList.add('stale') };
}
