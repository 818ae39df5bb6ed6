// A session's events as rows. A call and its result come twice, as events and as messages, and are shown once.
import { href } from '../../lib/address.js';
import { may } from '../../lib/caller.js';
import { append, h } from '../../lib/dom.js';
import { clock, count, number, seconds, span } from '../../lib/format.js';
import { hostAsked, titleOf } from '../../ui/context.js';
import { messageParts, untrustedBadge } from '../../ui/conversation.js';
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
  /** @type {Map<string, HTMLElement | undefined>} the row of each call that was decided, once it has one */
  #decided = new Map();
  /** @type {Map<string, number>} the number of each message whose call has yet to get its row */
  #proposed = new Map();
  /** @type {HTMLElement | undefined} the first row with text that outsiders may have written */
  #firstUntrusted;
  /** @type {string | undefined} the tools that were last offered */
  #offered;
  /** @type {v1.ModelReport[]} a model call is reported before the messages that led to it are sent, and shown after them */
  #thinking = [];
  /** @type {Map<string | undefined, v1.Decision>} by audit ID */
  #decisions = new Map();
  /** @type {Map<string | undefined, string | undefined>} the tool of each call ID */
  #tools = new Map();
  /** @type {Map<string, HTMLElement[]>} the rows of results, feedback and answers that a message has yet to repeat, by their text */
  #shown = new Map();

  /** @param {v1.SessionEvent[]} events the next page */
  add(events) {
    for (const { decision } of events) if (decision?.proposal) this.#decided.set(callKey(decision.proposal), this.#decided.get(callKey(decision.proposal)));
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
      const untrusted = new Set(event.untrusted_numbers);
      event.message_numbers?.forEach((n, i) => this.#message(event.messages?.[i] ?? {}, n, untrusted.has(n)));
      this.#thought();
      if (taints && !this.taint && !this.#firstUntrusted && !event.untrusted_result) this.#taintedFromElsewhere(event);
      if (event.report) this.#report(event.report, event);
      if (event.decision) this.#decision(event.decision, event);
      if (event.resolution) this.#resolution(event.resolution);
      if (taints && !this.taint) this.#tainted();
    }
    this.#thought();
  }

  /** @param {string} classes @param {Child} content @param {Child} [aside] */
  #row(classes, content, aside) {
    if (this.#rows++ % blockRows === 0) append(this.element, (this.#block = h('div.block')));
    const element = h(`div.event.${classes}`, { role: 'listitem' },
      this.#time ? time(this.#time, clock) : h('span'), h('div.what', null, content), aside && h('div.meters', null, aside));
    this.#time = undefined;
    return this.#block.appendChild(element);
  }

  /** @param {string | undefined} text @param {HTMLElement} element */
  #awaitMessage(text, element) {
    if (!text) return;
    if (!this.#shown.has(text)) this.#shown.set(text, []);
    this.#shown.get(text)?.push(element);
  }

  /** Gives a row the number by which findings cite its message. @param {HTMLElement} element @param {number} n */
  #number(element, n) {
    element.querySelector('.row')?.append(h('small.number', null, `Message ${n}`));
  }

  /** @param {HTMLElement} element */
  #distrust(element) {
    if (!element.classList.contains('untrusted')) element.querySelector('.row')?.append(untrustedBadge());
    element.classList.add('untrusted');
    this.#firstUntrusted ??= element;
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

  /** The session learns of a message only with a later request, so the row goes back to stand under it. */
  #tainted() {
    const at = this.#time;
    this.#time = undefined;
    this.taint = this.#row('warn.taint', [h('strong', null, 'Taint came in here.'), ' From now on the agent has read text that outsiders may have written.']);
    this.#firstUntrusted?.after(this.taint);
    this.#time = at;
  }

  /** @param {v1.SessionEvent} event */
  #taintedFromElsewhere({ decision }) {
    const cause = decision?.in_task ? 'Another session of its task has' : 'By the policy now in force, or by what is not shown here, the agent has';
    this.taint = this.#row('warn.taint', [h('strong', null, 'The session is tainted from here on.'), ` ${cause} read text that outsiders may have written.`]);
  }

  /** @param {v1.Message} message @param {number} n its number @param {boolean} isUntrusted */
  #message(message, n, isUntrusted) {
    const [text, calls] = [message.text ?? '', message.tool_calls?.filter((call) => !this.#decided.has(callKey(call)))];
    for (const call of message.tool_calls ?? []) this.#tools.set(call.call_id, call.tool);
    if (!isUntrusted && !text && calls?.length === 0) return message.tool_calls?.forEach((call) => this.#numberCall(callKey(call), n));
    const mayRepeat = message.role === 'ROLE_TOOL' || (message.role === 'ROLE_ASSISTANT' && !calls);
    let element = mayRepeat ? this.#shown.get(text)?.shift() : undefined;
    if (!element) {
      if (message.role === 'ROLE_ASSISTANT') this.#thought();
      const tool = message.tool ?? (message.call_id && this.#tools.get(message.call_id));
      element = this.#row(message.role === 'ROLE_USER' ? 'said.user' : 'said', messageParts({ ...message, tool_calls: calls }, { tool, taints: false }));
    }
    if (isUntrusted || message.untrusted) this.#distrust(element);
    this.#number(element, n);
  }

  /** A message that only makes calls has no row, and so lends its number to theirs. @param {string} key @param {number} n */
  #numberCall(key, n) {
    const element = this.#decided.get(key);
    if (element && !element.querySelector('.number')) this.#number(element, n);
    else this.#proposed.set(key, n);
  }

  /** @param {v1.Decision} d @param {v1.SessionEvent} event */
  #decision(d, event) {
    const title = link(href(['decisions', d.audit_id]), d.proposal ? code(titleOf(d)) : titleOf(d));
    this.#decisions.set(d.audit_id, d);
    if (!d.proposal && !d.output) return this.#offer(title, d.response?.reason ?? d.offered_tools?.join(', ') ?? 'none');
    const element = this.#row(`decided.${toneOf(d.response?.verdict)}`, [
      row(verdict(d.response?.verdict), title, remarks(d)),
      d.proposal && !d.erased && longText(d.proposal.arguments || '{}'),
      d.output?.text && longText(d.output.shown ?? d.output.text),
      (d.response?.findings || d.approval_id) && h('p', null, d.response?.reason),
    ], event.totals && this.ledger.gauges(event).map(meter));
    if (event.untrusted_result) this.#distrust(element);
    this.#awaitMessage(d.output ? (d.output.shown ?? d.output.text) : d.response?.feedback, element);
    if (!d.proposal) return;
    const key = callKey(d.proposal);
    const n = this.#proposed.get(key);
    this.#decided.set(key, element);
    if (n && this.#proposed.delete(key)) this.#number(element, n);
  }

  /** A proxy asks before each request to the model, so only a change gets a row. @param {Child} title @param {string} tools */
  #offer(title, tools) {
    if (tools !== this.#offered) this.#row('minor', [title, ': ', tools]);
    this.#offered = tools;
  }

  /** @param {v1.ReportRequest} report @param {v1.SessionEvent} event */
  #report({ call, end }, event) {
    if (end?.state) this.#row(`ended.${endings[end.state][0]}`, h('strong', null, endings[end.state][2]));
    if (!call) return;
    const [decision = {}, unused] = [this.#decisions.get(call.audit_id), call.outcome === 'OUTCOME_NOT_EXECUTED'];
    const element = this.#row('said', [
      row(h('strong', null, 'Result'), code(decision.tool), hostAsked(decision) && !unused && badge('plain', 'Ran'), call.outcome === 'OUTCOME_ERROR' && badge('bad', 'Error'),
        unused && badge('plain', 'Did not run, so what it spent is given back'), call.latency && muted(span(seconds(call.latency)))),
      call.result && longText(call.result),
    ], unused && this.ledger.gauges(event).map(meter));
    if (event.untrusted_result) this.#distrust(element);
    this.#awaitMessage(call.result, element);
  }

  /** @param {v1.Resolution} resolution */
  #resolution({ approval_id: id, approved, approver, note }) {
    this.#row(`decided.${approved ? 'good' : 'bad'}`, [
      row(link(may('approve') && href(['approvals', id]), h('strong', null, approved ? 'Approved' : 'Rejected')), muted('by ', approver)), note && longText(note)]);
  }
}
