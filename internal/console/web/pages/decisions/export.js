// Saves the decisions that match a filter as a file.
import { pages } from '../../lib/api.js';
import { csvRow, inertJSON } from '../../lib/csv.js';
import { fill, h } from '../../lib/dom.js';
import { count, number, word } from '../../lib/format.js';
import { reasonOf } from '../../ui/context.js';
import { failure, isAbort, jobs } from '../../ui/feedback.js';
import { icon } from '../../ui/icons.js';
import { notice } from '../../ui/parts.js';

/** The file is made in memory. */
const most = 100_000;

/** @type {Record<string, (d: v1.Decision) => string | number | boolean | undefined>} */
const cells = {
  time: (d) => d.create_time,
  audit_id: (d) => d.audit_id,
  kind: (d) => (d.proposal ? 'call' : d.output ? 'output' : 'tools'),
  agent: (d) => d.history?.agent,
  session_id: (d) => d.history?.session_id,
  principal: (d) => d.history?.principal?.id,
  tool: (d) => d.tool,
  arguments: (d) => inertJSON(d.proposal?.arguments),
  verdict: (d) => word(d.response?.verdict),
  test_verdict: (d) => word(d.late?.test_verdict ?? d.response?.test_verdict),
  reason: reasonOf,
  findings: (d) => [...(d.response?.findings ?? []), ...(d.late?.findings ?? [])].map((f) => f.constraint_id ?? word(f.code)).join(', '),
  outcome: (d) => word(d.report?.outcome),
  policy_revision: (d) => d.response?.policy_revision,
  test_mode: (d) => d.test_mode ?? false,
  host_asks: (d) => d.host_asks ?? false,
  host_read: (d) => d.host_read ?? false,
  text: (d) => inertJSON(d.output?.text),
  shown: (d) => inertJSON(d.output?.shown ?? d.output?.text),
};

/** @typedef {{name: string, extension: string, head: string, line: (d: v1.Decision) => string}} Format */

/** @type {Format[]} */
const formats = [
  { name: 'JSON Lines', extension: 'jsonl', head: '', line: (d) => `${JSON.stringify(d)}\n` },
  // Without the byte order mark, Excel does not read UTF-8.
  { name: 'CSV', extension: 'csv', head: `\ufeff${csvRow(Object.keys(cells))}`, line: (d) => csvRow(Object.values(cells).map((cell) => cell(d))) },
];

/**
 * Returns how it went.
 * @param {Format} format
 * @param {v1.ListDecisionsRequest} filter
 * @param {HTMLElement} outlet shows progress
 */
async function save({ extension, head, line }, filter, outlet) {
  const parts = [new Blob([head])];
  let [total, stopped, cut] = [0, false, false];
  const [progress, stop] = [h('span', null, 'Exporting… '), h('button.plain', { type: 'button', onclick: () => (stopped = true) }, 'Stop and save')];
  fill(outlet, notice('plain', progress, stop));
  for await (const { decisions = [], next_page_token: more } of pages('AuditService/ListDecisions', { ...filter, with_output: true })) {
    parts.push(new Blob(decisions.map(line)));
    total += decisions.length;
    fill(progress, `Exporting: ${number(total)} so far. `);
    if ((cut = Boolean(more) && (stopped || total >= most))) break;
  }
  const url = URL.createObjectURL(new Blob(parts));
  h('a', { href: url, download: `decisions.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
  return cut ? notice('warn', `Exported only the newest ${count(total, 'decision')}. Set "Before" to export earlier ones.`) : notice('good', `Exported ${count(total, 'decision')}.`);
}

const outlet = h('div');

addEventListener('beforeunload', (event) => outlet.ariaBusy && event.preventDefault());

/** One export runs at a time, and goes on when the user opens another page. @param {() => v1.ListDecisionsRequest} filter */
export const exportButtons = (filter) => formats.map((format) => {
  async function onclick() {
    if (outlet.ariaBusy) return;
    outlet.ariaBusy = 'true';
    jobs.append(outlet);
    let outcome;
    try {
      outcome = await save(format, filter(), outlet);
    } catch (error) {
      outcome = isAbort(error) ? undefined : failure(error);
    }
    outlet.ariaBusy = null;
    outcome?.append(h('button.plain', { type: 'button', onclick: () => outlet.remove() }, 'Dismiss'));
    fill(outlet, outcome);
  }
  return h('button', { type: 'button', 'aria-label': `Export ${format.name}`, onclick }, icon('download'), format.name);
});
