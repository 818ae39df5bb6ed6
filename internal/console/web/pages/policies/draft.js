// An edit of a policy. It is kept for the tab until it is saved or discarded.
import { call, failedWith } from '../../lib/api.js';
import { conflictStart, merge } from '../../lib/diff.js';
import { inTab } from '../../lib/storage.js';
import { current } from './frame.js';

/** A text area has no carriage returns. @param {string} [text] */
export const plainLines = (text = '') => text.replace(/\r\n?/g, '\n');

/** @param {string} agent */
const template = (agent) => (agent === '*' ? 'agent: "*"\nconstraints: []\n' : `agent: ${JSON.stringify(agent)}
mode: test # It reports and does not block, until you enforce it.

tools:
  - name: get_order
    description: Look up one order by its ID.
    effect: read
    parameters:
      type: object
      properties:
        order_id: {type: string}
      required: [order_id]

constraints:
  - id: own-order
    tools: [get_order]
    require: from_user(args.order_id)
    message: Look up only an order that the user named.
`);

/** @type {Map<string, {revision: number, base: string, text: string}>} by agent, in case the browser's storage fails */
const unsaved = new Map();

addEventListener('beforeunload', (event) => unsaved.size > 0 && event.preventDefault());

export class Draft {
  /**
   * @param {string} agent
   * @param {v1.GetPolicyResponse} stored
   */
  constructor(agent, stored) {
    const base = plainLines(stored.yaml);
    const kept = unsaved.get(agent) ?? inTab.get(`draft.${agent}`) ?? { revision: stored.revision ?? 0, base, text: base || template(agent) };
    this.agent = agent;
    /** @type {number} the revision that it is based on, or 0 */
    this.revision = kept.revision;
    /** @type {string} that revision's text */
    this.base = kept.base;
    /** @type {string} */
    this.text = kept.text;
  }

  get changed() {
    return this.text !== this.base;
  }

  /** @param {string} text */
  write(text) {
    this.text = text;
    const kept = this.changed ? { revision: this.revision, base: this.base, text } : null;
    if (kept) unsaved.set(this.agent, kept);
    else unsaved.delete(this.agent);
    inTab.set(`draft.${this.agent}`, kept);
  }

  /** Returns the errors and lint's remarks. @param {AbortSignal} signal @returns {Promise<v1.Problem[]>} */
  async check(signal) {
    const [yaml, lines] = [this.text, this.text.split('\n')];
    const conflicts = lines.flatMap((line, i) => (line === conflictStart ? [{ line: i + 1, message: 'you both changed these lines: keep what is right, and delete the three markers' }] : []));
    if (conflicts.length > 0) return conflicts;
    try {
      const { remarks = [], agent } = await call('AdminService/LintPolicy', { yaml }, signal);
      // Saving would otherwise replace the other agent's policy.
      const stray = { line: lines.findIndex((line) => /^\W*agent\b/.test(line)) + 1, message: `this page edits the policy of "${this.agent}", and the draft is for "${agent}"` };
      return agent === this.agent ? remarks : [stray, ...remarks];
    } catch (error) {
      if (failedWith(error, 'INVALID_POLICY')) return error.problems;
      if (['INVALID_REQUEST', 'OVER_LIMIT', 'FORBIDDEN'].some((reason) => failedWith(error, reason))) return [{ message: yaml ? /** @type {Error} */ (error).message : 'the draft is empty' }];
      throw error;
    }
  }

  /**
   * Merges in what others have saved since, and returns the number of conflicts.
   * @param {v1.GetPolicyResponse} latest
   */
  rebase(latest) {
    const theirs = plainLines(latest.yaml);
    const { text, conflicts } = latest.policy ? merge(this.base, this.text, theirs) : { text: this.text, conflicts: 0 };
    [this.revision, this.base] = [latest.revision ?? 0, theirs];
    this.write(text);
    return conflicts;
  }

  /**
   * Saves nothing if someone else has meanwhile, and returns their revision.
   * @returns {Promise<{saved?: v1.ApplyPolicyResponse, latest?: v1.GetPolicyResponse}>}
   */
  async save() {
    try {
      const saved = await call('AdminService/ApplyPolicy', { yaml: this.text, expected_revision: this.revision });
      if (saved.changed) this.write((this.base = this.text));
      return { saved };
    } catch (error) {
      if (!failedWith(error, 'STALE_REVISION')) throw error;
      return { latest: await current(this.agent) };
    }
  }
}
