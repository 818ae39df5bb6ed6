// A policy's prompt, tools and permissions side by side, each with lint's remarks on it.
import { href } from '../../lib/address.js';
import { call } from '../../lib/api.js';
import { h } from '../../lib/dom.js';
import { capital, count, number, seconds, span, word } from '../../lib/format.js';
import { constraintSource } from '../../ui/findings.js';
import { badge, card, code, empty, facts, link, muted, notice, padded, row } from '../../ui/parts.js';
import { marked } from '../../ui/text.js';
import { enforceButton } from './enforce.js';
import { current, frame, problemList } from './frame.js';

/** @typedef {(path: RegExp) => Child} Remarks shows those at a path that have not been shown yet */

/** @param {string[] | undefined} list */
const names = (list) => list && code(list.join(', '));

/** @param {v1.Tool} tool @param {Child} remarks */
const toolItem = ({ name, effect, description, needs, trusted, returns, aliases }, remarks) => h('li', null,
  row(code(name), badge(effect === 'EFFECT_DESTRUCTIVE' ? 'bad' : effect === 'EFFECT_READ' ? 'plain' : 'warn', capital(word(effect ?? 'EFFECT_WRITE')))),
  description && h('p', null, description), facts([['Needs', names(needs)], ['Trusted', names(trusted)], ['Returns', returns && capital(word(returns))], ['Aliases', names(aliases)]]), remarks);

/** @param {[string, v1.Lookup]} lookup @returns {[string, Child]} */
const lookupFact = ([name, { source, key }]) => [`Look-up ${name}`, [code(key), ' in ', code(source)]];

/** @param {v1.Budget} b */
const budgetText = (b) => [
  b.tool_calls && count(b.tool_calls, 'call'), b.tokens && count(b.tokens, 'token'), b.wall_clock && span(seconds(b.wall_clock)),
  b.denials && count(b.denials, 'denial'), b.repeats && count(b.repeats, 'repeat'),
].filter(Boolean).join(', ');

/** @param {v1.Policy} policy @param {Remarks} remarks */
function permissionsCard({ permissions = [], tools = [], roles, scopes, budgets, undeclared_tools: undeclared }, remarks) {
  const needed = new Set(tools.flatMap((tool) => tool.needs ?? []));
  const sets = (/** @type {Record<string, v1.ToolSet>} */ all) => facts(Object.entries(all).map(([name, set]) => [name, names(set.tools) ?? muted('No tools')]));
  return card('Permissions', padded(
    [...new Set([...permissions, ...needed])].map((name) => row(code(name), !permissions.includes(name) && badge('bad', 'Needed, and not held'), !needed.has(name) && badge('warn', 'No tool needs it'))),
    permissions.length + needed.size === 0 && muted('The agent holds none, and no tool needs one.'),
    remarks(/^permissions\b/),
    h('h3', null, 'Roles'), roles ? sets(roles) : muted('Everyone gets every tool.'),
    scopes && [h('h3', null, 'Session scopes'), sets(scopes)],
    h('h3', null, 'Budgets'), budgets ? facts(budgets.map((b) => [b.route ?? 'Default', budgetText(b)])) : muted('A session may use any amount.'),
    h('h3', null, 'Undeclared tools'), muted(undeclared === 'UNDECLARED_TOOLS_ALLOW' ? 'Allowed, as writes with untrusted results.' : 'Denied.'),
    remarks(/^(roles|scopes|budgets|undeclared_tools)\b/)));
}

/** @param {v1.Constraint} k @param {Child} action @param {Child} remarks */
const constraintItem = (k, action, remarks) => h('li.constraint', null,
  h('div', null,
    row(code(k.id), k.otherwise === 'OTHERWISE_ASK' ? badge('warn', 'Asks') : badge('bad', 'Denies'), k.invariant && badge('plain', 'Invariant'), k.mode === 'MODE_TEST' && badge('test', 'Test mode')),
    muted(k.limit ? 'Limit' : k.require ? 'Rule' : 'Judge', ' on ', k.tools?.join(', ') ?? 'every tool', k.except && ` except ${k.except.join(', ')}`),
    k.approvers && h('p.muted', null, `Needs ${k.approvers.count ?? 1} of ${k.approvers.groups?.join(' or ')}`)),
  h('div', null, constraintSource(k), k.message && h('p', null, k.message), remarks),
  h('div', null, action));

/** @type {Page} */
export async function summaryPage({ params: [agent], signal }) {
  const stored = await current(agent, signal);
  const { policy, yaml } = stored;
  const [edit, addRule] = [href(['policies', agent, 'edit']), href(['policies', agent, 'edit'], { add: 'rule' })];
  if (!policy) return [frame(agent, stored, ''), h('div.card', null, empty('This agent has no policy, so its calls are denied.', link(edit, 'Write one'), ', or roll back to an earlier revision if it had one.'))];

  const all = (await call('AdminService/LintPolicy', { yaml }, signal)).remarks ?? [];
  const left = new Set(all);
  /** @type {Remarks} */
  const remarks = (path) => {
    const found = [...left].filter((p) => path.test(p.path ?? '') && left.delete(p));
    return found.length > 0 && problemList(found, ({ line }) => link(href(['policies', agent, 'edit'], { line }), `Line ${line}`));
  };
  const passages = all.filter((p) => p.path === 'prompt').map((p) => ({ quote: p.subject ?? '', kind: /** @type {const} */ ('evidence') }));
  const { prompt, tools = [], constraints = [], assume, output, data, lookups } = policy;
  const enforce = (/** @type {string | undefined} */ id) => enforceButton(agent, stored, id, signal);
  const parts = [
    agent !== '*' && h('div.thirds', null,
      card('Prompt', padded(prompt ? h('div.text', null, marked(prompt, passages)) : muted('Add the agent’s system prompt, and lint will hold it against the tools and permissions.'), remarks(/^prompt\b/))),
      card('Tools', h('ul.findings.scrolls', { tabindex: 0 }, tools.map((tool, i) => toolItem(tool, remarks(new RegExp(String.raw`^tools\[${i}]`))))), muted(number(tools.length))),
      permissionsCard(policy, remarks)),
    card('Constraints', constraints.length > 0
      ? h('ul.findings', null, constraints.map((k, i) => constraintItem(k, k.mode === 'MODE_TEST' && enforce(k.id), remarks(new RegExp(String.raw`^constraints\[${i}]`)))))
      : empty('No constraints.', 'Only schemas, permissions and budgets limit the calls. ', link(addRule, 'Add one'), '.'), row(muted(number(constraints.length)), h('a.button', { href: addRule }, 'Add a rule'))),
    (data || lookups) && card('Facts from your systems', padded(facts([
      ['Data', names(data)], ...Object.entries(lookups ?? {}).map(lookupFact),
    ]), remarks(/^(data|lookups)\b/))),
    assume && card('Assumptions', padded(facts(Object.entries(assume).map(([key, value]) => [capital(key.replace('_', ' ')), Array.isArray(value) ? names(value) : 'Known'])), remarks(/^assume\b/))),
    output && card('Output guards', padded(facts(Object.entries(output).map(([key, guard]) => [capital(key.replace('_', ' ')), key === 'redact' ? output.redact?.map(word).join(', ') : code(JSON.stringify(guard))])), remarks(/^output\b/))),
  ];
  return [
    frame(agent, stored, '', [muted(all.length > 0 ? `Lint has ${count(all.length, 'remark')}` : 'Lint has no remarks'), policy.mode === 'MODE_TEST' && enforce(undefined)]),
    policy.mode === 'MODE_TEST' && notice('test', 'This policy is in test mode: it reports what it would stop, and stops only what breaks an invariant.'),
    left.size > 0 && card('Other remarks', padded(remarks(/^/))),
    parts,
  ];
}
