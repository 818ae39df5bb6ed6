// Links between records, for those whose key can follow them.
import { href } from '../lib/address.js';
import { may, mayEdit } from '../lib/caller.js';
import { h } from '../lib/dom.js';
import { brief } from '../lib/format.js';
import { oneLine } from '../lib/json.js';
import { code, link, muted } from './parts.js';

/** @param {v1.Decision} d */
export const titleOf = (d) => (d.proposal ? brief(d.tool, 80) : !d.output ? 'Tools offered' : d.tool ? `Result of ${brief(d.tool, 80)}` : 'Answer');

/** Reports whether the host put the call to its own user, so that it has no approval. @param {v1.Decision} d */
export const hostAsked = (d) => Boolean(d.host_asks) && !d.test_mode && d.response?.verdict === 'VERDICT_ASK' && !d.response.needs_approvers;

/** @param {v1.Decision} d */
export const argumentsOf = (d) => d.proposal && h('bdi.mono.muted', null, brief(oneLine(d.proposal.arguments)));

/** @param {string | undefined} agent @param {string | undefined} id */
export const sessionLink = (agent, id) => id && link(may('audit') && href(['sessions', agent, id]), code(brief(id, 80)));

/** @param {string} agent @param {number | undefined} revision */
const revisionLink = (agent, revision) => revision && link(mayEdit(agent) && href(['policies', agent, 'revisions'], { revision }), `Revision ${revision}`);

/** @param {Record<string, unknown> | undefined} attributes */
const attributesOf = (attributes) => attributes && code(JSON.stringify(attributes));

/** @param {v1.Principal | undefined} p @returns {[string, Child][]} */
export const principalFacts = (p) => [['Acting for', p?.id && [p.id, p.verified && muted(', by their token')]], ['Roles', p?.roles?.join(', ')], ['Their attributes', attributesOf(p?.attributes)]];

/**
 * Who asked, and under which policy.
 * @param {v1.Decision} d
 * @returns {[string, Child][]}
 */
export function contextFacts({ history: who = {}, response, shared_policy_revision: shared }) {
  return [
    ['Agent', who.agent], ['Session', sessionLink(who.agent, who.session_id)], ...principalFacts(who.principal),
    ['Resumed', who.resumed && 'Yes. A resumed session starts tainted, unless the server already knows it.'],
    ['Route', who.route], ['Scopes', who.scopes?.join(', ')], ['Attributes', attributesOf(who.attributes)],
    ['Policy', revisionLink(who.agent ?? '', response?.policy_revision) || muted('None')], ['Shared policy', revisionLink('*', shared)],
  ];
}

/** The reason, with what the judge said after the reply. @param {v1.Decision} d */
export function reasonOf({ response = {}, late, erased, approval_id: approval }) {
  if (!late || erased || response.findings || approval) return response.reason;
  return late.findings ? `Allowed only because of test mode: ${late.findings[0].message}` : 'It passed every check, the judge’s after the reply.';
}
