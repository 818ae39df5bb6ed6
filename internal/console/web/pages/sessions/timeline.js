// A session's events as rows. A call and its result come twice, as events and as messages, and are shown once.
import { href } from '../../lib/address.js';
import { may } from '../../lib/caller.js';
import { append, h } from '../../lib/dom.js';
import { clock, count, number, seconds, span } from '../../lib/format.js';
import { hostAsked, titleOf } from '../../ui/context.js';
import { messageParts } from '../../ui/conversation.js';
import { badge, code, link, muted, row, time, toneOf, verdict } from '../../ui/parts.js';
import { longText } from '../../ui/text.js';
import { remarks } from '../decisions/list.js';
import { Ledger, meter } from './budgets.js';
import { endings } from './list.js';

/** The browser lays out only the blocks that are in view. */
const blockRows = 25;

const callKey = (/** @type {v1.ToolCallProposal} */ c) => JSON.stringify([c.call_id, c.tool, c.arguments]);

export class Timeline {
  element = h('div.timeline', { role: 'list' });
  ledger = new Ledger();
  /** @type {HTMLElement | undefined} the row at which the session became tainted */
  taint;

  #rows = 0;
  #block = this.element;
  /** @type {string | undefined} */
  #time;
  #decided = new Set();
  /** @type {v1.ModelReport[]} a model call is reported before the messages that led to it are sent, and shown after them */
  #thinking = [];
  /** @type {Map<string | undefined, v1.Decision>} by audit ID */
  #decisions = new Map();
  /** @type {Map<string | undefined, string | undefined>} the tool of each call ID */
  #tools = new Map();
  /** @type {Map<string, number>} results, feedback and answers that a row has shown, and that a message has yet to repeat */
  #shown = new Map();

  /** @param {v1.SessionEvent[]} events the next page */
  add(events) {
    for (const { decision } of events) if (decision?.proposal) this.#decided.add(callKey(decision.proposal));
    for (const event of events) {
      const { started, tainted: wasTainted } = this.ledger;
      this.ledger.take(event);
      if (event.report?.model) {
        this.#thinking.push(event.report.model);
        continue;
      }
      this.#time = event.create_time;
      const taints = this.ledger.tainted && !wasTainted;
      if (taints && !started && event.decision?.history?.resumed) this.#resumed();
      event.messages?.forEach((message, i) => this.#message(message, taints && i + 1 === event.tainting_message));
      this.#thought();
      if (event.report) this.#report(event.report, taints);
      if (taints && !this.taint) this.#tainted();
      if (event.decision) this.#decision(event.decision, Boolean(event.totals));
      if (event.resolution) this.#resolution(event.resolution);
    }
    this.#thought();
  }

  /** @param {string} classes @param {Child} content @param {Child} [aside] */
  #row(classes, content, aside) {
    if (this.#rows++ % blockRows === 0) append(this.element, (this.#block = h('div.block')));
    const element = h(`div.event.${classes}${this.taint ? '.tainted' : ''}`, { role: 'listitem' },
      this.#time ? time(this.#time, clock) : h('span'), h('div.what', null, content), aside && h('div.meters', null, aside));
    this.#time = undefined;
    return this.#block.appendChild(element);
  }

  /** @param {string | undefined} text */
  #show(text) {
    if (text) this.#shown.set(text, (this.#shown.get(text) ?? 0) + 1);
  }

  #thought() {
    const at = this.#time;
    this.#time = undefined;
    for (const m of this.#thinking.splice(0)) this.#row('minor', ['Model call', m.model && ` to ${m.model}`, `: ${count(m.input_tokens, 'token')} in, ${number(m.output_tokens)} out`]);
    this.#time = at;
  }

  #resumed() {
    this.taint = this.#row('warn.taint', [h('strong', null, 'The session started tainted.'), ' It resumes a conversation that the server did not know, so the agent may already have read text that outsiders wrote.']);
  }

  #tainted() {
    this.taint = this.#row('warn.taint', [h('strong', null, 'Taint came in here.'), ' From now on the agent has read text that outsiders may have written.']);
  }

  /** @param {v1.Message} message @param {boolean} taints */
  #message(message, taints) {
    for (const call of message.tool_calls ?? []) this.#tools.set(call.call_id, call.tool);
    const [text, calls] = [message.text ?? '', message.tool_calls?.filter((call) => !this.#decided.has(callKey(call)))];
    const repeats = message.role === 'ROLE_TOOL' || (message.role === 'ROLE_ASSISTANT' && !calls) ? (this.#shown.get(text) ?? 0) : 0;
    if (repeats > 0) this.#shown.set(text, repeats - 1);
    if (!taints && (repeats > 0 || (!text && calls?.length === 0))) return;
    if (message.role === 'ROLE_ASSISTANT') this.#thought();
    const tool = message.tool ?? (message.call_id && this.#tools.get(message.call_id));
    this.#row(message.role === 'ROLE_USER' ? 'said.user' : 'said', messageParts({ ...message, tool_calls: calls }, { tool, taints: taints || message.untrusted }));
    if (taints && !this.taint) this.#tainted();
  }

  /** @param {v1.Decision} d @param {boolean} live */
  #decision(d, live) {
    const title = link(href(['decisions', d.audit_id]), d.proposal ? code(titleOf(d)) : titleOf(d));
    this.#decisions.set(d.audit_id, d);
    this.#show(d.output ? (d.output.shown ?? d.output.text) : d.response?.feedback);
    if (!d.proposal && !d.output) return void this.#row('minor', [title, ': ', d.response?.reason ?? d.offered_tools?.join(', ') ?? 'none']);
    this.#row(`decided.${toneOf(d.response?.verdict)}`, [
      row(verdict(d.response?.verdict), title, remarks(d)),
      d.proposal && !d.erased && longText(d.proposal.arguments || '{}'),
      d.output?.text && longText(d.output.shown ?? d.output.text),
      (d.response?.findings || d.approval_id) && h('p', null, d.response?.reason),
    ], live && this.ledger.gauges().map(meter));
  }

  /** @param {v1.ReportRequest} report @param {boolean} taints */
  #report({ call, end }, taints) {
    if (end?.state) this.#row(`ended.${endings[end.state][0]}`, h('strong', null, endings[end.state][2]));
    if (!call) return;
    this.#show(call.result);
    const [decision = {}, unused] = [this.#decisions.get(call.audit_id), call.outcome === 'OUTCOME_NOT_EXECUTED'];
    this.#row('said', [
      row(h('strong', null, 'Result'), code(decision.tool), hostAsked(decision) && !unused && badge('plain', 'Ran'), call.outcome === 'OUTCOME_ERROR' && badge('bad', 'Error'),
        unused && badge('plain', 'Did not run, so what it spent is given back'), taints && badge('warn', 'Outsiders may have written this'), call.latency && muted(span(seconds(call.latency)))),
      call.result && longText(call.result),
    ], unused && this.ledger.gauges().map(meter));
  }

  /** @param {v1.Resolution} resolution */
  #resolution({ approval_id: id, approved, approver, note }) {
    this.#row(`decided.${approved ? 'good' : 'bad'}`, [
      row(link(may('approve') && href(['approvals', id]), h('strong', null, approved ? 'Approved' : 'Rejected')), muted('by ', approver)), note && longText(note)]);
  }
}
