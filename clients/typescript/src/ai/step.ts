import type { Instructions, ModelMessage } from 'ai';
import type { Decision } from '../decision.js';
import type { Content } from './parts.js';
import { currentParent, type Parent } from './subagent.js';

/** An ALLOW that has yet to be used, for one run of a call with exactly these arguments. */
export interface Ticket {
  toolName: string;
  toolCallId: string;
  json: string;
  decision: Decision;
}

/** One request to a model and the calls that it makes, or the approved calls with which a run resumes. */
export class Step {
  readonly tickets: Ticket[] = [];
  /** The model's reply, which the SDK adds to the messages only after its calls have run. */
  reply: Content[] = [];
  /** The reply ended in such a way that the SDK will run none of its calls. */
  cutOff = false;
  /** Text may be shown before its check. */
  mayStream = false;
  /** The error with which a sub-agent of this step was refused. It ends the run. */
  refusal?: Error;

  constructor(
    /** The system prompt, which the SDK gives to no hook but `prepareStep`. */
    readonly instructions: Instructions | undefined,
    /** Set if the run is a sub-agent's. */
    readonly parent: Parent | undefined,
  ) {}
}

/** Finds a step by its last message, since runs may share their settings and the SDK gives hooks no ID. */
export class Steps {
  /** The lists of tools that code mode adds as messages in the user's role. */
  readonly catalogs = new Set<string>();
  readonly #byLastMessage = new WeakMap<ModelMessage, Step>();
  /** The tool in which `protect` was called, if any. */
  readonly #madeBy = currentParent();

  constructor(readonly instructions: Instructions | undefined) {}

  /** Returns the messages that the SDK must use for the step. The last is a copy, which no other run has. */
  begin(instructions: Instructions | undefined, given: ModelMessage[], previous: Step | undefined): ModelMessage[] {
    // A stream's later steps may run in the context of whoever reads it.
    const step = new Step(instructions, previous ? previous.parent : this.#parent());
    const index = given.findLastIndex((message) => !this.isCatalog(message));
    if (index < 0) return given;
    const last = { ...given[index]! };
    this.#byLastMessage.set(last, step);
    if (step.parent?.typed.has(given[index]!)) step.parent.typed.add(last);
    return given.with(index, last);
  }

  /** The step whose hook was given these messages. Those that a run resumes with get a new one. */
  of(messages: ModelMessage[]): Step {
    const last = messages.findLast((message) => !this.isCatalog(message));
    const step = (last && this.#byLastMessage.get(last)) ?? new Step(this.instructions, this.#parent());
    if (last) this.#byLastMessage.set(last, step);
    return step;
  }

  /** The step before the one that is to begin with these messages. */
  before(messages: ModelMessage[]): Step | undefined {
    const last = messages.findLast((message) => this.#byLastMessage.has(message));
    return last && this.#byLastMessage.get(last);
  }

  isCatalog({ role, content }: ModelMessage): boolean {
    return role === 'user' && typeof content === 'string' && this.catalogs.has(content);
  }

  #parent(): Parent | undefined {
    return currentParent() ?? this.#madeBy;
  }
}
