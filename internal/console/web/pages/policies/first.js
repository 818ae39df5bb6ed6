// The last step after a new policy: a first decision, from here and then from the agent.
import { href } from '../../lib/address.js';
import { call, poll } from '../../lib/api.js';
import { fill, h, repeat } from '../../lib/dom.js';
import { attempt, copier } from '../../ui/feedback.js';
import { findingList } from '../../ui/findings.js';
import { card, code, empty, field, link, muted, notice, padded, row, select, verdict } from '../../ui/parts.js';
import { current, firstSteps, frame } from './frame.js';

/** @param {string} text */
const shellWord = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** @param {v1.EvaluateRequest} request */
const curlOf = (request) => [
  `curl ${shellWord(new URL('interlock.v1.DecisionService/Evaluate', location.href).href)}`,
  '-H "Authorization: Bearer $INTERLOCK_KEY"', `--json ${shellWord(JSON.stringify(request))}`,
].join(' \\\n  ');

/** It says so once the agent has made a live call. @param {string} agent @param {AbortSignal} signal */
function firstLiveCall(agent, signal) {
  const element = h('div', { role: 'status' }, muted('Waiting for its first live call…'));
  const waiting = new AbortController();
  repeat(2000, AbortSignal.any([signal, waiting.signal]), async () => {
    const [d] = (await poll('AuditService/ListDecisions', { agent, live: true, page_size: 1 }, signal).catch(() => undefined))?.decisions ?? [];
    if (!d) return;
    waiting.abort();
    fill(element, notice('good', 'A live call has come in: ', code(d.tool), ' ', verdict(d.response?.verdict), ' ', link(href(['decisions', d.audit_id]), 'See its decision')));
  });
  return element;
}

/** @type {Page} */
export async function firstDecisionPage({ params: [agent], signal }) {
  const stored = await current(agent, signal);
  const { tools = [] } = stored.policy ? await call('AdminService/ListArguments', { yaml: stored.yaml }, signal) : {};
  if (tools.length === 0) return [frame(agent, stored, 'first'), h('div.card', null, empty('This agent has no tool to call.', link(href(['policies', agent, 'edit']), 'Declare one'), '.'))];

  const [args, said] = [h('textarea.mono', { rows: 3, spellcheck: 'false' }), h('textarea', { rows: 2 })];
  const tool = select({ onchange: chooseTool }, tools.map(({ tool: name = '' }) => [name, name]));
  const [outlet, command] = [h('div.stack.trial', { role: 'status' }), h('pre.command')];
  /** @returns {v1.EvaluateRequest} */
  const request = () => ({
    proposal: { tool: tool.value, arguments: args.value },
    history: { agent, session_id: 'first', messages: said.value ? [{ role: 'ROLE_USER', text: said.value }] : undefined },
  });
  const showCommand = () => fill(command, curlOf(request()));
  function chooseTool() {
    args.value = tools.find(({ tool: name }) => name === tool.value)?.example ?? '{}';
    showCommand();
  }
  const onsubmit = attempt(outlet, async () => {
    const reply = await call('DecisionService/Evaluate', { ...request(), test_mode: true }, signal);
    fill(outlet, row(verdict(reply.verdict), reply.reason), findingList(reply.findings), link(href(['decisions', reply.audit_id]), 'See every check of this decision'));
  });
  chooseTool();
  return [
    frame(agent, stored, 'first'), firstSteps(3),
    h('div.halves', null,
      card('Try a call', padded(h('form.stack', { onsubmit, oninput: showCommand },
        field('Tool', tool), field('Arguments', args), field('The user said', said),
        row(h('button.primary', null, 'Decide it'), muted('It is recorded as a test, and spends nothing.')), outlet))),
      card('Connect the agent', padded(
        h('p', null, 'Make a key for it, and put that in ', code('INTERLOCK_KEY'), ':'),
        h('pre.command', null, `interlock keys create agent --scopes evaluate --agents=${shellWord(agent)}`),
        h('p', null, 'Before each tool call, it asks as below, and runs the tool only on ', code('VERDICT_ALLOW'), '. The clients, the MCP gateway and the model proxy do that for you.'),
        command, row(h('button', { type: 'button', onclick: copier(() => curlOf(request()), 'Command copied. It holds no key.') }, 'Copy the command')),
        firstLiveCall(agent, signal)))),
  ];
}
