import { types } from 'node:util';
import type { Tool, ToolExecutionOptions } from 'ai';
import type { Decision } from '../decision.js';
import { Outcome } from '../gen/interlock/v1/decision_pb.js';
import { Role } from '../gen/interlock/v1/history_pb.js';
import { asText } from '../json.js';
import { outcomeOfFailure, reportOutcome } from '../outcome.js';
import { cancelled, ToolError, WITHHELD } from '../tool-error.js';
import { type Checked, Checker } from './check.js';
import { reportsFailure } from './failure.js';
import { type Gate, jsonOf } from './gate.js';
import { callOf } from './history.js';
import { Parent } from './parent.js';
import type { ToolCall } from './parts.js';
import { isMcpResult, type ModelOutput, readOutput, readValue } from './result.js';
import type { Step } from './step.js';
import { keptIn, type Stopped, waiting } from './waiting.js';

export type Options = ToolExecutionOptions<unknown>;

/** A failure whose message the model reads as it is. The SDK would put an error's name first. */
class Told extends Error {
  override toString(): string {
    return this.message;
  }
}

/** A tool's last output, with what Interlock makes of it. */
interface Reading {
  /** What rules read. */
  text: string;
  failed: boolean;
  /** What the tool's `toModelOutput` tells the model. */
  told?: string;
}

/** One run of a tool, from its ALLOW to what the model and the user get of it. */
export class Execution {
  readonly #call: ToolCall;
  readonly #step: Step;
  #decision!: Decision;
  #json!: string;
  #started = 0;
  #outcome?: Outcome;
  #parent?: Parent;

  constructor(
    readonly gate: Gate,
    toolName: string,
    readonly tool: Tool,
    input: unknown,
    readonly options: Options,
  ) {
    this.#call = { toolName, toolCallId: options.toolCallId, input };
    this.#step = gate.steps.of(options.messages);
  }

  /** Yields the preliminary results that may be shown, and last the result. */
  async *outputs(): AsyncGenerator<unknown> {
    await this.#admit();
    let output: unknown, reading: Reading | undefined;
    let shown = false;
    try {
      for await (output of this.#values()) {
        shown = !this.#decision.checkResult && (this.#step.mayStream || !(await this.#isAnswer(output)));
        if (shown) yield output;
      }
      if (this.#parent?.stopped) throw new Error('interlock: the tool went on although its sub-agent had stopped');
      reading = await this.#read(output);
    } catch (cause) {
      throw await (this.#parent?.stopped ? this.#pause(this.#parent, this.#parent.stopped) : this.#failure(cause));
    } finally {
      if (this.#parent) this.#parent.running = false;
      // Whoever takes the preliminary results may stop before the end.
      if (!reading && !this.#outcome) await this.#report(Outcome.ERROR, readValue(output, false));
    }
    await this.#report(reading.failed ? Outcome.ERROR : Outcome.OK, await this.#handBack(output, reading));
    // What `toModelOutput` says of a failure would pass for a success in every later history. An error stays one, even through a UI's messages.
    if (reading.failed && reading.told !== undefined) throw new Told((await this.#checked(reading.told)) as string, this.#decision.checkResult ? {} : { cause: output });
    const checked = await this.#checked(output);
    if (!shown || checked !== output) yield checked;
  }

  async #admit(): Promise<void> {
    try {
      this.#json = jsonOf(this.#call);
      this.#decision = await this.gate.admit(this.#call, this.#json, this.options.messages);
    } catch (cause) {
      throw new Told(this.gate.notChecked(this.#call, cause), { cause });
    }
    if (!this.#decision.allowed) throw new Told(this.#decision.feedback);
    this.#started = performance.now();
  }

  /** Runs the tool as the parent of any sub-agent that it starts. */
  async *#values(): AsyncGenerator<unknown> {
    const { abortSignal } = this.options;
    if (abortSignal?.aborted) throw cancelled();
    if (jsonOf(this.#call) !== this.#json) throw new ToolError('arguments_changed', 'The call did not run, because its arguments changed during its check.', { notExecuted: true });
    const parent = (this.#parent = this.#asParent());
    const returned: unknown = parent.run((): unknown => this.tool.execute!(this.#call.input, this.options));
    if (!(Symbol.asyncIterator in Object(returned))) {
      yield await returned;
      return;
    }
    const values = parent.run(() => (returned as AsyncIterable<unknown>)[Symbol.asyncIterator]());
    yield* { [Symbol.asyncIterator]: () => ({ next: () => parent.run(() => values.next()), return: values.return?.bind(values) }) };
    // A stream that ends at an abort has not given its result.
    abortSignal?.throwIfAborted();
  }

  #asParent(): Parent {
    const [step, call, { messages }] = [this.#step, this.#call, this.options];
    const proposal = step.proposalOf(call);
    const refuse = (reasons: [string, string][]) => {
      try {
        this.gate.unguarded.refuse(reasons);
      } catch (error) {
        step.refusal = error as Error;
        throw error;
      }
    };
    const streams = types.isGeneratorFunction(this.tool.execute);
    return new Parent({ call, step, messages, history: () => this.gate.history(messages), streams, kept: proposal && keptIn(step.session, proposal), refuse });
  }

  /** Ends this run of a tool whose sub-agent waits for a person, and has the call proposed again. */
  async #pause({ key }: Parent, stopped: Stopped): Promise<Told> {
    const { session } = this.#step;
    const proposal = this.#step.proposalOf(this.#call)!;
    await this.#report(Outcome.ERROR, stopped.ask.feedback);
    const kept = { ...stopped, key, owner: { agent: session.agent, id: session.id }, tool: proposal.toolName, json: asText('the input', proposal.input) };
    this.#step.waiting.push(waiting(session, proposal, stopped.ask, kept));
    return new Told(stopped.ask.feedback);
  }

  /** Commits what the tool's sub-agents have read and answered. Returns the text of the result for its report. */
  async #handBack(output: unknown, { text, told, failed }: Reading): Promise<string> {
    const children = (await this.#parent?.children()) ?? [];
    // The result may be a sub-agent's whole message for a UI, of which the model is told the answer alone.
    const [read, value] = told === undefined ? [text, output] : [told, told];
    const author = children.find((child) => child.said(value));
    try {
      for (const child of children) await child.handBack(child === author ? read : undefined);
    } catch (cause) {
      this.#step.session.connection.warn(`the answer of a sub-agent in ${this.#call.toolName} could not be recorded`, cause);
      await this.#report(failed ? Outcome.ERROR : Outcome.OK, '');
      throw new Told(WITHHELD, { cause });
    }
    return author ? read : text;
  }

  async #read(output: unknown): Promise<Reading> {
    const fromMcp = this.gate.mcpTools.has(this.#call.toolName);
    const modelOutput = await this.#modelOutput(output);
    const text = readValue(output, fromMcp, modelOutput);
    const failed = reportsFailure(output) || reportsFailure(text);
    if (!modelOutput) return { text, failed };
    const told = readOutput(modelOutput, fromMcp);
    return { text: isMcpResult(output) ? told.text : text, failed: failed || told.isError || reportsFailure(told.text), told: told.text };
  }

  async #modelOutput(output: unknown): Promise<ModelOutput | undefined> {
    try {
      return await this.tool.toModelOutput?.({ toolCallId: this.#call.toolCallId, input: this.#call.input, output });
    } catch {
      // The SDK calls it too, and then ends the run with its error.
      return undefined;
    }
  }

  /** Reports what a tool threw, and returns what the SDK is to get in its place. */
  async #failure(cause: unknown): Promise<unknown> {
    const text = cause instanceof Error && !(cause instanceof ToolError) ? String(cause) : asText('the error', cause);
    await this.#report(outcomeOfFailure(this.#decision, cause), text);
    const checked = (await this.#checked(text)) as string;
    return checked !== text || cause instanceof ToolError ? new Told(checked, { cause }) : cause;
  }

  /** A model gets no text that the server has not committed as read. */
  async #report(outcome: Outcome, text: string): Promise<void> {
    this.#outcome = outcome;
    const unreported = await reportOutcome(this.#step.session, this.#decision, outcome, text, this.#started);
    if (unreported) throw new Told(WITHHELD, { cause: unreported.error });
  }

  /** The output less what the policy redacts from this tool's results, and if it is the answer, less what the output guards remove. */
  async #checked(output: unknown): Promise<unknown> {
    const { session } = this.#step;
    const text = asText('the result', output);
    let left: Pick<Checked, 'text' | 'refused'>;
    try {
      left = { text: await session.checkResult(this.#decision, text), refused: false };
      if (await this.#isAnswer(output)) left = await this.#checkerAfter(output).json(left.text);
    } catch (cause) {
      session.connection.warn(`a result of ${this.#call.toolName} could not be checked`, cause);
      throw new Told(WITHHELD, { cause });
    }
    if (left.text === text) return output;
    if (typeof output === 'string') return left.text;
    if (!left.refused) return JSON.parse(left.text);
    // `toModelOutput` would not know what to do with text.
    if (this.tool.toModelOutput) throw new Told(left.text);
    return left.text;
  }

  async #isAnswer(output: unknown): Promise<boolean> {
    return (await this.gate.answers?.includes(this.#call, { output })) ?? false;
  }

  /** The guards see the call with its result, so that a claim of success can rest on it. */
  #checkerAfter(output: unknown): Checker {
    const { toolName, toolCallId } = this.#call;
    const result = { role: Role.TOOL, tool: toolName, callId: toolCallId, text: readValue(output, this.gate.mcpTools.has(toolName)), isError: this.#outcome !== Outcome.OK };
    const history = this.gate.history(this.options.messages, [callOf(toolName, toolCallId, this.#json), result]);
    return new Checker(this.#step.audiences(history), this.options.abortSignal);
  }
}
