import { AsyncLocalStorage } from 'node:async_hooks';
import type { ModelMessage } from 'ai';
import type { History } from '../history.js';
import { asText, textsIn } from '../json.js';
import type { Session } from '../session.js';
import { Child } from './child.js';
import type { ToolCall } from './parts.js';
import type { Step } from './step.js';
import type { Kept, Stopped } from './waiting.js';

interface Parts {
  call: ToolCall;
  step: Step;
  messages: ModelMessage[];
  history: () => History;
  /** The tool has preliminary results, which a person may be shown. */
  streams: boolean;
  /** What its sub-agent had done when it paused, if the call is resumed. */
  kept: Kept | undefined;
  /** Throws unless the tools are listed as unguarded. */
  refuse: (reasons: [string, string][]) => void;
}

/** A tool that is running, and may start a sub-agent. */
export class Parent {
  /** The tools of each run beneath it that are not protected, by the run's ID. */
  readonly unprotected = new Map<string, string[]>();
  /** The calls beneath it that went through an approval hook of Interlock's. */
  readonly decided = new Set<string>();
  /** Tells the call from its session's others, also after a restart. */
  readonly key: string;
  readonly call: ToolCall;
  readonly step: Step;
  readonly history: () => History;
  readonly streams: boolean;
  readonly refuse: Parts['refuse'];
  /** Its sub-agent, once that has stopped for a person. */
  stopped?: Stopped;
  running = true;

  readonly #messages: ModelMessage[];
  readonly #children = new Map<string, Promise<Child>>();
  readonly #answers = new Set<string>();
  /** The texts that the tool has given a sub-agent in the assistant's role, and that the task does not have. */
  readonly #dictated = new Set<string>();
  readonly #resumes: Stopped | undefined;
  #runs = 0;
  #pausing = false;

  constructor(parts: Parts) {
    this.call = parts.call;
    this.step = parts.step;
    this.history = parts.history;
    this.streams = parts.streams;
    this.refuse = parts.refuse;
    this.#messages = parts.messages;
    this.#resumes = parts.kept;
    // A model may reuse an ID.
    this.key = parts.kept?.key ?? `${parts.messages.length}/${this.call.toolName}/${this.call.toolCallId}`;
  }

  /** Runs a piece of the tool. Whatever that starts has this parent. */
  run<T>(piece: () => T): T {
    return parents.run(this, piece);
  }

  /** The runs in one call that were given the same session are one child. */
  childFor(given: Session): Promise<Child> {
    const name = JSON.stringify([given.agent, given.id]);
    if (!this.#children.has(name)) this.#children.set(name, Child.join(this, given));
    return this.#children.get(name)!;
  }

  /** Notes that a sub-agent begins with these messages. Returns where it is to go on from, if it had paused. */
  beginRun(prompt: ModelMessage[]): Stopped | undefined {
    for (const text of prompt.filter(({ role }) => role === 'assistant').flatMap(spoken)) {
      if (text.trim() && !this.#accountsFor({ role: 'assistant', content: text })) this.#dictated.add(text);
    }
    if (this.#pausing) throw new Error(`interlock: ${this.call.toolName} is paused, since its sub-agent waits for an approval`);
    return ++this.#runs === 1 ? this.#resumes : undefined;
  }

  /** Whether its sub-agent can pause the run. Any other in the same call would repeat its work when the tool runs again. */
  claimPause(): boolean {
    return (this.#pausing ||= this.running && this.#runs === 1 && this.step.claimPause(this.call));
  }

  /** Notes an answer that the server has, so that the tool may give it to another sub-agent. */
  noteAnswer(text: string): void {
    this.#answers.add(text.trim());
  }

  /** The tool writes its sub-agent's prompt, and may put into it text that it has fetched. */
  mayHaveFetched(message: ModelMessage): boolean {
    if (message.role === 'assistant') return spoken(message).some((text) => this.#dictated.has(text));
    return message.role !== 'tool' && !this.#accountsFor(message);
  }

  /** Whether a sub-agent's message holds only what the task already has: the tool's input, its conversation, or an answer. */
  #accountsFor({ content }: ModelMessage): boolean {
    if (this.#messages.some((message) => message.content === content)) return true;
    const { input } = this.call;
    const known = new Set([...this.#answers, asText('the input', input), ...textsIn(input), ...this.#messages.flatMap(spoken)].map((text) => text.trim()));
    return typeof content === 'string' ? known.has(content.trim()) : content.every((part) => part.type === 'text' && known.has(part.text.trim()));
  }

  /** Its children. One that could not join has not run. */
  async children(): Promise<Child[]> {
    return (await Promise.allSettled(this.#children.values())).flatMap((joined) => (joined.status === 'fulfilled' ? [joined.value] : []));
  }
}

function spoken({ content }: ModelMessage): string[] {
  return typeof content === 'string' ? [content] : content.flatMap((part) => (part.type === 'text' ? [part.text] : []));
}

const parents = new AsyncLocalStorage<Parent>();

export function currentParent(): Parent | undefined {
  return parents.getStore();
}
