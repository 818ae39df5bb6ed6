import type { Instructions, ModelMessage } from 'ai';
import type { Decision } from '../decision.js';
import type { History } from '../history.js';
import type { Session } from '../session.js';
import type { Audience, Child } from './child.js';
import { currentParent, type Parent } from './parent.js';
import type { Content, ToolCall } from './parts.js';
import type { Ask, Proposal, Waiting } from './waiting.js';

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
  /** Set by `enter` if the run is a sub-agent's. */
  child?: Child;
  /** The calls that have come to the approval hook. */
  readonly proposals: Proposal[] = [];
  /** The calls that cannot go on until a person has answered, and that the SDK could not pause. */
  readonly waiting: Waiting[] = [];
  /** What each call that the adapter has proposed again is to pause for, by its ID. */
  readonly asks = new Map<string, Ask>();

  constructor(
    /** The session that `protect` was given. */
    readonly given: Session,
    /** The system prompt, which the SDK gives to no hook but `prepareStep`. */
    readonly instructions: Instructions | undefined,
    /** Set if the run is a sub-agent's. */
    readonly parent: Parent | undefined,
    /** No tool's code can have put fetched text into the instructions. */
    readonly hasFixedInstructions: boolean,
  ) {}

  /** Must come before any request of the step. If it rejects, the step must not go on. */
  async enter(): Promise<void> {
    this.child ??= await this.parent?.childFor(this.given);
  }

  get session(): Session {
    if (this.parent && !this.child) throw new Error('interlock: the sub-agent has no session');
    return this.child?.session ?? this.given;
  }

  /** Whether an ask must pause the run above, since nobody gets this run's approval requests. */
  get pausesParent(): boolean {
    return this.child !== undefined && !this.child.isManual;
  }

  /** The application's own guards also check what a person is shown of a sub-agent that has another policy. */
  audiences(history: History, isShown = true): [Audience, ...Audience[]] {
    const { session, child } = this;
    return isShown && child?.app && child.app.session.agent !== session.agent ? [{ session, history }, child.app] : [{ session, history }];
  }

  /** A call that another tool makes has none. */
  proposalOf({ toolName, toolCallId }: ToolCall): Proposal | undefined {
    return this.proposals.findLast((proposal) => proposal.toolName === toolName && proposal.toolCallId === toolCallId);
  }

  /** Whether a call can wait for a person. Each tool above it is then bound to pause. */
  claimPause(call: ToolCall): boolean {
    return this.proposalOf(call) !== undefined && (!this.pausesParent || this.parent!.claimPause());
  }
}

/** Finds a step by its last message, since runs may share their settings and the SDK gives hooks no ID. */
export class Steps {
  /** The lists of tools that code mode adds as messages in the user's role. */
  readonly catalogs = new Set<string>();
  readonly #byLastMessage = new WeakMap<ModelMessage, Step>();
  /** The tool in which `protect` was called, if any. */
  readonly #madeBy = currentParent();

  constructor(
    readonly session: Session,
    readonly instructions: Instructions | undefined,
    readonly fixedInstructions: boolean,
  ) {}

  /** Returns the messages that the SDK must use for the step. The last is a copy, which no other run has. */
  begin(instructions: Instructions | undefined, given: ModelMessage[], parent: Parent | undefined): ModelMessage[] {
    const step = this.#step(instructions, parent);
    const index = given.findLastIndex((message) => !this.isCatalog(message));
    if (index < 0) return given;
    const last = { ...given[index]! };
    this.#byLastMessage.set(last, step);
    return given.with(index, last);
  }

  /** The step whose hook was given these messages. Those that a run resumes with get a new one. */
  of(messages: ModelMessage[]): Step {
    const last = messages.findLast((message) => !this.isCatalog(message));
    const step = (last && this.#byLastMessage.get(last)) ?? this.#step(this.instructions, this.parent());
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

  /** The tool in which a run that begins now is a sub-agent, if any. */
  parent(): Parent | undefined {
    return currentParent() ?? this.#madeBy;
  }

  #step(instructions: Instructions | undefined, parent: Parent | undefined): Step {
    const precedesTool = !this.#madeBy && instructions === this.instructions;
    return new Step(this.session, instructions, parent, this.fixedInstructions || precedesTool);
  }
}
