import { asText, isObject, parsed } from '../json.js';
import type { Answers } from './answers.js';
import type { Checker } from './check.js';
import { type CallOptions, type CallPart, type Content, type Metadata, textOf, type Turn } from './parts.js';
import { sealReasoning } from './seal.js';

/** Runs the output guards on all that a user may be shown of one turn. */
export class Review {
  /** A guard has changed something, so no copy of the turn's text may pass. */
  #changed = false;
  #refused = false;

  constructor(
    readonly checker: Checker,
    readonly answers: Answers,
    readonly request: CallOptions,
  ) {}

  /** Where no guard can remove or deny, only the answer is checked, for the record. */
  async of(turn: Turn, mayStream: boolean): Promise<Turn> {
    let content = await this.#calls(await this.#text(turn.content));
    const structuredOutputText = await this.#structured(turn);
    if (!mayStream) content = await this.#asides(await this.#reasoning(content));
    if (!this.#changed) return turn;
    return { content, structuredOutputText, finishReason: this.#finishReason(turn, content), providerMetadata: withoutText(turn.providerMetadata) };
  }

  async #check(text: string, isJson = false) {
    const checked = await (isJson ? this.checker.json(text) : this.checker.text(text));
    this.#changed ||= checked.changed;
    return checked;
  }

  /** The text is checked whole, since a value may span parts. What is left stands where the first part did. */
  async #text(content: Content[]): Promise<Content[]> {
    const parts = content.filter((part) => part.type === 'text');
    const checked = await this.#check(textOf(content), this.request.responseFormat?.type === 'json');
    this.#refused ||= checked.refused;
    if (!checked.changed) return content;
    const left: Content = { type: 'text', text: checked.text, providerMetadata: withoutText(parts[0]!.providerMetadata) };
    return content.flatMap((part): Content[] => (part === parts[0] ? [left] : part.type === 'text' ? [] : [part]));
  }

  /** A provider may give the JSON of a structured output apart from the text. */
  async #structured({ content, structuredOutputText }: Turn): Promise<string | undefined> {
    if (structuredOutputText === undefined || structuredOutputText === textOf(content)) return undefined;
    return (await this.#check(structuredOutputText, true)).text;
  }

  async #calls(content: Content[]): Promise<Content[]> {
    const left: Content[] = [];
    for (const part of content) left.push(part.type === 'tool-call' ? await this.#call(part) : part);
    return left;
  }

  /** A call that is the answer keeps what the guards leave of its arguments. A refusal takes its place as text. */
  async #call(part: CallPart): Promise<Content> {
    const { toolName, toolCallId, input, providerExecuted } = part;
    if (providerExecuted || !(await this.answers.includes({ toolName, toolCallId, input: parsed(input) ?? {} }))) return part;
    const checked = await this.#check(input, true);
    this.#refused ||= checked.refused;
    return checked.refused ? { type: 'text', text: checked.text } : { ...part, input: checked.text };
  }

  /** Reasoning that is refused, or that led to a refusal, is shown empty. */
  async #reasoning(content: Content[]): Promise<Content[]> {
    const parts = content.filter((part) => part.type === 'reasoning');
    const checked = this.#refused ? undefined : await this.#check(parts.map(({ text }) => text).join('\n'));
    if (checked && !checked.changed) return content;
    const shown = checked && !checked.refused ? checked.text : '';
    return content.map((part) => (part.type === 'reasoning' ? sealReasoning(this.checker.connection, part, part === parts[0] ? shown : '') : part));
  }

  /** Sources, citations and files of text are shown as they are, or not at all. */
  async #asides(content: Content[]): Promise<Content[]> {
    const checked = await this.#check(content.map(asideOf).filter(Boolean).join('\n'));
    if (!checked.changed) return content;
    return content.flatMap((part): Content[] => {
      if (part.type === 'text') return [{ type: 'text', text: part.text, providerMetadata: withoutText(part.providerMetadata) }];
      return asideOf(part) ? [] : [part];
    });
  }

  /** A turn whose only call gave way to a refusal ends the run. */
  #finishReason({ finishReason, content: before }: Turn, content: Content[]): Turn['finishReason'] {
    const calls = (parts: Content[]) => parts.some((part) => part.type === 'tool-call' && !part.providerExecuted);
    if (calls(content) || !calls(before)) return finishReason;
    // Where a call is required, the SDK throws at any other end of a turn that has none.
    const required = this.request.toolChoice?.type === 'required' || this.request.toolChoice?.type === 'tool';
    return { ...finishReason, unified: required ? 'interrupted' : 'stop' };
  }
}

/** The text of a part that is neither the answer nor reasoning. A part of an unknown kind is all text. */
function asideOf(part: Content): string {
  switch (part.type) {
    case 'text':
      return (part.citations ?? []).map(({ source, citedText }) => `${asideOf(source)}\n${citedText ?? ''}`).join('\n');
    case 'source':
      return [part.title, part.sourceType === 'url' ? part.url : part.filename].filter(Boolean).join('\n');
    case 'file':
    case 'reasoning-file': {
      if (part.data.type !== 'data' || !/^text\/|json|xml|yaml/.test(part.mediaType)) return '';
      const { data } = part.data;
      return (typeof data === 'string' ? Buffer.from(data, 'base64') : Buffer.from(data)).toString();
    }
    case 'reasoning':
    case 'custom':
    case 'tool-call':
    case 'tool-result':
    case 'tool-approval-request':
      return '';
    default:
      return asText('a part', part);
  }
}

/** Keeps IDs, signatures, numbers and flags. The rest may repeat the text, as log probabilities and grounding do. */
function withoutText(metadata: Metadata): Metadata {
  const kept = (object: Record<string, unknown>): object =>
    Object.fromEntries(
      Object.entries(object).flatMap(([key, value]): [string, unknown][] => {
        if (isObject(value)) return [[key, kept(value)]];
        return Array.isArray(value) || (typeof value === 'string' && !/(^id|Id|_id|[sS]ignature)$/.test(key)) ? [] : [[key, value]];
      }),
    );
  return metadata && (kept(metadata) as Metadata);
}
