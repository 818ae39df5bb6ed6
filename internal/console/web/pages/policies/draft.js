// An edit of a policy. It is kept in the browser until it is saved or discarded, or the user signs out.
import { call, failedWith } from '../../lib/api.js';
import { conflictStart, merge } from '../../lib/diff.js';
import { failOrDoubt, leavesDoubt } from '../../lib/doubt.js';
import { workInTab, workOnDevice } from '../../lib/work.js';
import { current } from './frame.js';

/** The editor has no carriage returns. @param {string} [text] */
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

/** The agents of which the user has an unsaved draft, in any tab. */
export const unsavedDrafts = () => [...new Set([workInTab, workOnDevice].flatMap((work) => work.names('draft.')))].sort();

// A private window keeps no copy on the device.
addEventListener('beforeunload', (event) => workInTab.names('draft.').length > 0 && event.preventDefault());

/** @type {Map<string, Promise<unknown>>} by agent */
const saving = new Map();

export class Draft {
  /** @type {string[]} the texts that were sent to be saved, and got no reply */
  #inDoubt;
  /** @type {{text: string, tools?: Promise<v1.ToolArguments[]>}} the latest text that loaded */
  #loaded;

  /** Waits for a save that is under way, which changes the draft. @param {string} agent @param {AbortSignal} signal */
  static async open(agent, signal) {
    await saving.get(agent)?.catch(() => {});
    const stored = await current(agent, signal);
    return { stored, draft: new Draft(agent, stored) };
  }

  /**
   * @param {string} agent
   * @param {v1.GetPolicyResponse} stored
   */
  constructor(agent, stored) {
    const base = plainLines(stored.yaml);
    const [inTab, onDevice] = [workInTab.get(`draft.${agent}`), workOnDevice.get(`draft.${agent}`)?.at(-1)];
    const kept = inTab ?? onDevice ?? { revision: stored.revision ?? 0, base, text: base || template(agent) };
    this.agent = agent;
    /** It was typed in another tab, which may be closed by now. */
    this.isFromElsewhere = Boolean(onDevice && !inTab);
    /** @type {number} the revision that it is based on, or 0 */
    this.revision = kept.revision;
    /** @type {string} that revision's text */
    this.base = kept.base;
    /** @type {string} */
    this.text = kept.text;
    this.#inDoubt = kept.inDoubt ?? [];
    this.#loaded = { text: base || template(agent) };
  }

  get changed() {
    return this.text !== this.base;
  }

  /** @param {string} text */
  write(text) {
    const name = `draft.${this.agent}`;
    // The device has the drafts of all tabs, the latest last. Only the one that this tab last wrote or opened is replaced.
    const others = /** @type {{text: string}[]} */ (workOnDevice.get(name) ?? []).filter((other) => other.text !== this.text);
    this.text = text;
    const kept = this.changed ? { revision: this.revision, base: this.base, text, inDoubt: this.#inDoubt } : null;
    workInTab.set(name, kept);
    const all = kept ? [...others, kept] : others;
    workOnDevice.set(name, all.length > 0 ? all : null);
  }

  /** Returns the errors, the tests that fail and lint's remarks. @param {AbortSignal} signal @returns {Promise<v1.Problem[]>} */
  async check(signal) {
    const [yaml, lines] = [this.text, this.text.split('\n')];
    const conflicts = lines.flatMap((line, i) => (line === conflictStart ? [{ line: i + 1, message: 'you both changed these lines: keep what is right, and delete the three markers' }] : []));
    if (conflicts.length > 0) return conflicts;
    try {
      const { remarks = [], agent } = await call('AdminService/LintPolicy', { yaml, run_tests: true }, signal);
      if (yaml !== this.#loaded.text) this.#loaded = { text: yaml };
      // Saving would otherwise replace the other agent's policy.
      const stray = { line: lines.findIndex((line) => /^\W*agent\b/.test(line)) + 1, message: `this page edits the policy of "${this.agent}", and the draft is for "${agent}"` };
      return agent === this.agent ? remarks : [stray, ...remarks];
    } catch (error) {
      if (failedWith(error, 'INVALID_POLICY')) return error.problems;
      if (['INVALID_REQUEST', 'OVER_LIMIT', 'FORBIDDEN'].some((reason) => failedWith(error, reason))) return [{ message: yaml ? /** @type {Error} */ (error).message : 'the draft is empty' }];
      throw error;
    }
  }

  /** Returns its tools with their arguments, as of the last time that it loaded. */
  tools() {
    const loaded = this.#loaded;
    loaded.tools ??= call('AdminService/ListArguments', { yaml: loaded.text }).then(({ tools = [] }) => tools);
    loaded.tools.catch(() => (loaded.tools = undefined));
    return loaded.tools;
  }

  /** Reports whether a revision is one that this draft was saved as, though no reply said so. @param {v1.GetPolicyResponse} latest */
  isOwn(latest) {
    return latest.revision !== this.revision && this.#inDoubt.includes(plainLines(latest.yaml));
  }

  /**
   * Merges in what has been saved since, and returns the number of conflicts.
   * @param {v1.GetPolicyResponse} latest
   */
  rebase(latest) {
    const theirs = plainLines(latest.yaml);
    const { text, conflicts } = latest.policy && !this.isOwn(latest) ? merge(this.base, this.text, theirs) : { text: this.text, conflicts: 0 };
    [this.revision, this.base, this.#inDoubt] = [latest.revision ?? 0, theirs, []];
    this.write(text);
    return conflicts;
  }

  /**
   * Saves the text as it is now. What is typed meanwhile stays in the draft. If someone else has saved first, it returns their revision.
   * @returns {Promise<{saved?: v1.ApplyPolicyResponse, latest?: v1.GetPolicyResponse}>}
   */
  save() {
    const outcome = this.#save(this.text).finally(() => saving.delete(this.agent));
    saving.set(this.agent, outcome);
    return outcome;
  }

  /** @param {string} yaml @returns {ReturnType<Draft['save']>} */
  async #save(yaml) {
    this.#inDoubt = [...new Set([...this.#inDoubt, yaml])];
    this.write(this.text); // The tab may be reloaded before the reply.
    try {
      const saved = await call('AdminService/ApplyPolicy', { yaml, expected_revision: this.revision });
      if (saved.changed) [this.revision, this.base, this.#inDoubt] = [saved.revision ?? 0, yaml, []];
      this.write(this.text);
      return { saved };
    } catch (error) {
      if (!leavesDoubt(error) && !failedWith(error, 'STALE_REVISION')) throw error;
      const latest = await current(this.agent).catch(failOrDoubt);
      if (!this.isOwn(latest)) return leavesDoubt(error) ? failOrDoubt(error) : { latest };
      this.rebase(latest);
      return this.base === yaml ? { saved: { changed: true, revision: latest.revision } } : this.#save(yaml);
    }
  }
}
