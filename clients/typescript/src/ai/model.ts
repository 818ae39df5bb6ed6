import { gateway, type LanguageModel, type LanguageModelMiddleware, type ModelMessage, wrapLanguageModel } from 'ai';
import type { Session } from '../session.js';
import { Checker } from './check.js';
import type { Gate } from './gate.js';
import { hasSources } from './history.js';
import { offered } from './offered.js';
import { type CallOptions, type CallPart, type Content, type Generated, type StreamPart, textOf, type Turn } from './parts.js';
import { withSession } from './resume.js';
import { Review } from './review.js';
import { openReasoning } from './seal.js';
import type { Step } from './step.js';
import { Collector, replay } from './stream.js';

type Model = Exclude<LanguageModel, string>;

/** The SDK leaves a reply's sources out of its messages. This part stays there in their place, so that they still taint. */
const SOURCES = { type: 'custom', kind: 'interlock.sources' } as const;

/** The model behind each stand-in. */
const originals = new WeakMap<object, LanguageModel>();

/** Only `prepareStep` can guard the model that a step really uses. This stand-in stops a run that has lost that hook. */
export function standInFor(model: LanguageModel): LanguageModel {
  const transformParams = () => Promise.reject(new Error('interlock: prepareStep was replaced after protect, so nothing would check the model. Give your prepareStep to protect.'));
  const standIn = wrapLanguageModel({ model: resolve(model), middleware: { transformParams } });
  originals.set(standIn, model);
  return standIn;
}

export function originalOf(model: LanguageModel): LanguageModel {
  return originals.get(model as object) ?? model;
}

/** Wraps the model of one step, to filter its tools, report its usage and check its text. */
export function guardModel(model: LanguageModel, gate: Gate, messages: ModelMessage[]): LanguageModel {
  const inner = resolve(originalOf(model));
  const middleware: LanguageModelMiddleware = {
    transformParams: ({ params }) => prepare(gate, gate.steps.of(messages).session, params),
    wrapGenerate: ({ doGenerate, params }) => new Exchange(gate, inner, messages, params, false).generate(doGenerate),
    async wrapStream({ doStream, params }) {
      const exchange = new Exchange(gate, inner, messages, params, true);
      const [result, mayStream] = await Promise.all([doStream(), exchange.askMayStream()]);
      return { ...result, stream: result.stream.pipeThrough(mayStream ? exchange.passText() : exchange.holdText()) };
    },
  };
  return wrapLanguageModel({ model: inner, middleware });
}

/** Stands in for the model of one step, to propose again calls that it has made. */
export function proposing(model: LanguageModel, calls: CallPart[]): LanguageModel {
  const usage = { inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 }, outputTokens: { total: 0, text: 0, reasoning: 0 } };
  const finishReason = { unified: 'tool-calls', raw: undefined } as const;
  const start = (out: ReadableStreamDefaultController<StreamPart>) => {
    for (const part of replay(calls)) out.enqueue(part);
    out.enqueue({ type: 'finish', finishReason, usage });
    out.close();
  };
  const middleware: LanguageModelMiddleware = {
    wrapGenerate: () => Promise.resolve({ content: calls, finishReason, usage, warnings: [] }),
    wrapStream: () => Promise.resolve({ stream: new ReadableStream({ start }) }),
  };
  return wrapLanguageModel({ model: resolve(originalOf(model)), middleware });
}

function resolve(model: LanguageModel): Model {
  return typeof model === 'string' ? (globalThis.AI_SDK_DEFAULT_PROVIDER ?? gateway).languageModel(model) : model;
}

async function prepare({ unguarded }: Gate, session: Session, request: CallOptions): Promise<CallOptions> {
  unguarded.checkRequest(request);
  const prompt = openReasoning(session.connection, request.prompt).map((message) =>
    message.role === 'assistant' ? { ...message, content: message.content.filter((part) => part.type !== 'custom' || part.kind !== SOURCES.kind) } : message,
  );
  if (!request.tools?.length) return { ...request, prompt };
  // The SDK still knows a tool that is hidden here, so a call of one is evaluated and gets its feedback.
  const permitted = new Set(await offered(session, request.tools.map((tool) => tool.name), request.abortSignal));
  return { ...request, prompt, tools: request.tools.filter((tool) => permitted.has(tool.name)) };
}

/** One request to a model. */
class Exchange {
  readonly #started = performance.now();
  readonly #step: Step;
  /** A person may see the reply. That of a sub-agent can reach one before the parent's answer only as a stream. */
  readonly #isShown: boolean;

  constructor(
    readonly gate: Gate,
    readonly model: Model,
    readonly messages: ModelMessage[],
    readonly request: CallOptions,
    streams: boolean,
  ) {
    this.#step = gate.steps.of(messages);
    this.#isShown = streams || (this.#step.parent?.streams ?? true);
  }

  /** It asks for each request, so that a new guard holds at once. */
  async askMayStream(): Promise<boolean> {
    const { session } = this.#step;
    const signal = this.request.abortSignal;
    try {
      const audiences = this.#checks() ? this.#checker().audiences : [];
      this.#step.mayStream = (await Promise.all(audiences.map((audience) => audience.session.mayStream({ signal })))).every(Boolean);
    } catch (error) {
      this.#step.mayStream = false;
      if (!signal?.aborted) session.connection.warn("text is held until its check, since the policy's guards are not known", error);
    }
    return this.#step.mayStream;
  }

  async generate(doGenerate: () => PromiseLike<Generated>): Promise<Generated> {
    const [result, mayStream] = await Promise.all([doGenerate(), this.askMayStream()]);
    await this.#reportUsage(result.usage, result.response?.modelId);
    this.#record(result);
    const turn = await this.#review(result);
    const response = mayStream ? result.response : { ...result.response, body: undefined };
    return { ...result, ...turn, response, content: this.#marked(turn.content) };
  }

  /** Lets nothing of the reply out until all of it is checked. */
  holdText(): TransformStream<StreamPart, StreamPart> {
    const reply = new Collector();
    return new TransformStream({
      transform(part, out) {
        reply.add(part);
        if (part.type === 'stream-start' || part.type === 'response-metadata' || part.type === 'ping') out.enqueue(part);
      },
      flush: (out) =>
        this.#end(reply, out, async () => {
          const { content, finishReason, providerMetadata } = await this.#review(reply.turn);
          return [...replay(this.#marked(content)), ...reply.errors, ...(reply.finish ? [{ ...reply.finish, finishReason, providerMetadata }] : [])];
        }),
    });
  }

  /** Lets text through. A call waits until the reply's usage and sources are known, and what follows it waits too, to keep its order. */
  passText(): TransformStream<StreamPart, StreamPart> {
    const { session } = this.#step;
    const reply = new Collector();
    const waiting: StreamPart[] = [];
    return new TransformStream({
      transform(part, out) {
        reply.add(part);
        if (part.type === 'finish') return;
        const marked = part.type === 'tool-call' ? withSession(session, part) : part;
        const waits = waiting.length > 0 ? part.type !== 'ping' : part.type === 'tool-call' && !part.providerExecuted;
        if (waits) waiting.push(marked);
        else out.enqueue(marked);
      },
      flush: (out) =>
        this.#end(reply, out, async () => {
          await this.#review(reply.turn).catch((error: unknown) => session.connection.warn('a streamed answer could not be recorded', error));
          return [...waiting, ...this.#sources(), ...(reply.finish ? [reply.finish] : [])];
        }),
    });
  }

  /** Ends a stream with the parts that `rest` gives, or with its error and none of them. */
  async #end(reply: Collector, out: TransformStreamDefaultController<StreamPart>, rest: () => Promise<StreamPart[]>): Promise<void> {
    const { finish } = reply;
    if (finish) await this.#reportUsage(finish.usage, reply.modelId);
    try {
      this.#record(reply.turn);
      for (const part of await rest()) out.enqueue(part);
    } catch (error) {
      out.enqueue({ type: 'error', error });
      if (finish) out.enqueue({ type: 'finish', usage: finish.usage, finishReason: { unified: 'error', raw: undefined } });
    }
  }

  /** Keeps what the step's calls are decided on. */
  #record({ content, finishReason }: Turn): void {
    this.#step.reply = content;
    this.#step.cutOff = finishReason.unified !== 'stop' && finishReason.unified !== 'tool-calls';
    for (const part of content) {
      if (part.type === 'tool-call' && part.providerExecuted) this.gate.unguarded.checkProviderCall(part.toolName, this.request);
    }
  }

  /** A sub-agent's answer is committed with all that it has read, before its tool can pass it on. */
  async #review(turn: Turn): Promise<Turn> {
    const { child, parent, mayStream } = this.#step;
    const checks = this.#checks();
    const left = checks ? await new Review(this.#checker(), this.gate.answers!, this.request).of(turn, mayStream) : turn;
    child?.note(left, this.gate.history(this.messages));
    if (child && textOf(turn.content) && !turn.content.some((part) => part.type === 'tool-call' && !part.providerExecuted)) {
      if (!checks) await child.handBack();
      parent?.noteAnswer(textOf(left.content));
    }
    return left;
  }

  /** A sub-agent's words for its parent meet only the guards of its own policy. The parent's are for what that then says. */
  #checks(): boolean {
    return this.gate.answers !== undefined && (this.#isShown || this.#step.child?.hasOwnPolicy === true);
  }

  #checker(): Checker {
    return new Checker(this.#step.audiences(this.gate.history(this.messages), this.#isShown), this.request.abortSignal);
  }

  #marked(content: Content[]): Content[] {
    return [...content.map((part) => (part.type === 'tool-call' ? withSession(this.#step.session, part) : part)), ...this.#sources()];
  }

  #sources(): (typeof SOURCES)[] {
    return hasSources(this.#step.reply) ? [{ ...SOURCES }] : [];
  }

  async #reportUsage({ inputTokens, outputTokens }: Generated['usage'], answeredBy: string | undefined): Promise<void> {
    const { session } = this.#step;
    const { provider, modelId } = this.model;
    const names = { provider: providerOf(provider), requestModel: modelId, model: answeredBy ?? modelId };
    await session
      .reportModel({ ...names, inputTokens: inputTokens.total, outputTokens: outputTokens.total, latencyMs: performance.now() - this.#started })
      .catch((error: unknown) => session.connection.warn("a model's usage could not be reported", error));
  }
}

/** The SDK names a provider with its API, as in `openai.responses`. Its gateway has the provider in the model's name. */
function providerOf(name: string): string | undefined {
  if (name.includes('vertex')) return 'vertex';
  return name === 'gateway' ? undefined : name.split('.')[0];
}
