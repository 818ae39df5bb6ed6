// The first step to a policy: an agent's name and its tools, from which the server drafts one.
import { go, href } from '../../lib/address.js';
import { call } from '../../lib/api.js';
import { caller } from '../../lib/caller.js';
import { h } from '../../lib/dom.js';
import { capital } from '../../lib/format.js';
import { clearTyped, keepTyped } from '../../lib/work.js';
import { attempt } from '../../ui/feedback.js';
import { card, code, field, heading, padded, row } from '../../ui/parts.js';
import { Draft, unsavedDrafts } from './draft.js';
import { current, firstSteps } from './frame.js';

/** @param {string} name @param {string} description @param {Record<string, string>} types of its arguments */
const declaration = (name, description, types) =>
  ({ name, description, inputSchema: { type: 'object', properties: Object.fromEntries(Object.entries(types).map(([key, type]) => [key, { type }])), required: Object.keys(types) } });

const exampleTools = [
  declaration('get_order', 'Look up one order by its ID.', { order_id: 'string' }),
  declaration('refund_order', 'Refund some or all of an order.', { order_id: 'string', amount: 'number' }),
  declaration('send_email', 'Send an email to a customer.', { to: 'string', body: 'string' }),
];

/** @type {Page} */
export async function startPage({ signal }) {
  const line = (/** @type {string} */ name, attributes = {}) => keepTyped(`start.${name}`, h('input', { autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false', ...attributes }));
  const [agent, domains, outlet] = [line('agent', { required: true }), line('domains', { placeholder: 'example.com' }), h('div')];
  const tools = keepTyped('start.tools', h('textarea.mono', { rows: 12, required: true, spellcheck: 'false', placeholder: '[{"name": "refund_order", "description": "…", "inputSchema": {…}}]' }));

  async function draft() {
    const name = agent.value.trim();
    if ((await current(name, signal)).policy) throw new Error(`The agent “${name}” has a policy already. Edit that under Policies, or choose another name`);
    if (unsavedDrafts().includes(name)) throw new Error(`You have an unsaved draft for “${name}”. Open it under Policies, and go on with it or discard it`);
    const { yaml = '', warnings = [] } = await call('AdminService/SuggestPolicy', { agent: name, tools: tools.value, domains: domains.value.split(/[\s,]+/).filter(Boolean) }, signal);
    new Draft(name, {}).write(warnings.map((warning) => `# ${capital(warning).replace(/[\p{C}\p{Z}]/gu, ' ')}.\n`).join('') + yaml);
    clearTyped(agent, domains, tools);
    go(href(['policies', name, 'edit']));
  }

  function startBlank() {
    if (!agent.reportValidity() || !agent.value.trim()) return;
    go(href(['policies', agent.value.trim(), 'edit']));
    clearTyped(agent);
  }

  function useExample() {
    agent.value ||= 'support';
    tools.value = `[\n${exampleTools.map((tool) => `  ${JSON.stringify(tool)}`).join(',\n')}\n]\n`;
    example.hidden = true;
  }
  const example = h('button', { type: 'button', hidden: Boolean(tools.value), onclick: useExample }, 'Use example tools');
  tools.addEventListener('input', () => (example.hidden = Boolean(tools.value)));

  return [
    heading({
      back: caller.agents && 'policies', title: caller.agents ? 'New policy' : 'Welcome to Interlock',
      about: 'An agent with no policy has every call denied. Paste its tools, and Interlock drafts one against prompt injection, with no model.',
    }),
    firstSteps(1),
    card('The agent and its tools', padded(h('form.stack', { onsubmit: attempt(outlet, draft) },
      h('div.halves', null,
        field('Agent', agent, ['The name that its requests give. ', code('*'), ' holds rules for all agents, and starts blank.']),
        field('Your own domains', domains, 'Optional. Mail and links to these need no approval.')),
      field('Tools', tools, ['As you give them to OpenAI, Anthropic or Gemini, or the reply to MCP’s ', code('tools/list'), '.']),
      outlet,
      row(h('button.primary', null, 'Draft a policy'), h('button', { type: 'button', onclick: startBlank }, 'Start blank'), example)))),
  ];
}
