import { gateway, type LanguageModel, type LanguageModelMiddleware, wrapLanguageModel } from 'ai';
import type { History } from '../history.js';
import type { Gate } from './gate.js';
import { offered } from './offered.js';

type Streamed = Awaited<ReturnType<NonNullable<LanguageModelMiddleware['wrapStream']>>>;
type Part = Streamed['stream'] extends ReadableStream<infer P> ? P : never;
type Finish = Pick<Extract<Part, { type: 'finish' }>, 'usage' | 'finishReason'>;

/** Wraps the model of one step, to filter its tools, report its usage and, given a history, check its text. */
export function guardModel(model: LanguageModel, gate: Gate, history: History | undefined): LanguageModel {
  const { session } = gate;
  const inner = typeof model === 'string' ? (globalThis.AI_SDK_DEFAULT_PROVIDER ?? gateway).languageModel(model) : model;
  const started = performance.now();

  async function finished({ usage, finishReason }: Finish, answeredBy: string | undefined): Promise<void> {
    gate.cutOff = finishReason.unified !== 'stop' && finishReason.unified !== 'tool-calls';
    const names = { provider: providerOf(inner.provider), requestModel: inner.modelId, model: answeredBy ?? inner.modelId };
    await session
      .reportModel({ ...names, inputTokens: usage.inputTokens.total, outputTokens: usage.outputTokens.total, latencyMs: performance.now() - started })
      .catch((error: unknown) => session.connection.warn("a model's usage could not be reported", error));
  }

  /** Returns undefined if the text may stay as it is. */
  async function replacement(text: string, signal?: AbortSignal): Promise<string | undefined> {
    const checked = history && text ? (await session.checkOutput(text, { history, signal })).text : text;
    return checked === text ? undefined : checked;
  }

  const middleware: LanguageModelMiddleware = {
    // The SDK still knows a tool that is hidden here, so a call of one is evaluated and gets its feedback.
    async transformParams({ params }) {
      if (!params.tools?.length) return params;
      const permitted = await offered(session, params.tools.map((tool) => tool.name), params.abortSignal);
      return { ...params, tools: params.tools.filter((tool) => permitted.includes(tool.name)) };
    },

    async wrapGenerate({ doGenerate, params }) {
      const result = await doGenerate();
      await finished(result, result.response?.modelId);
      const text = await replacement(result.content.map((part) => (part.type === 'text' ? part.text : '')).join(''), params.abortSignal);
      return text === undefined ? result : { ...result, content: replace(result.content, [{ type: 'text', text }]) };
    },

    async wrapStream({ doStream, params }) {
      const result = await doStream();
      // Text waits for its check, and calls wait until the usage is reported. What follows waits too, to keep its order.
      const waits = (part: Part) => part.type === 'finish' || (part.type === 'tool-call' && !part.providerExecuted) || (history && isText(part));
      let held: Part[] = [];
      let answeredBy: string | undefined;
      const hold = new TransformStream<Part, Part>({
        transform(part, out) {
          if (part.type === 'response-metadata') answeredBy = part.modelId ?? answeredBy;
          if (part.type !== 'ping' && (held.length > 0 || waits(part))) held.push(part);
          else out.enqueue(part);
        },
        async flush(out) {
          const finish = held.find((part) => part.type === 'finish');
          if (finish) await finished(finish, answeredBy);
          else gate.cutOff = true;
          try {
            const delta = await replacement(held.map((part) => (part.type === 'text-delta' ? part.delta : '')).join(''), params.abortSignal);
            const id = 'checked';
            if (delta !== undefined) held = replace(held, [{ type: 'text-start', id }, { type: 'text-delta', id, delta }, { type: 'text-end', id }]);
          } catch (error) {
            held = [{ type: 'error', error }];
            if (finish) held.push({ ...finish, finishReason: { unified: 'error', raw: undefined } });
          }
          for (const part of held) out.enqueue(part);
        },
      });
      return { ...result, stream: result.stream.pipeThrough(hold) };
    },
  };
  return wrapLanguageModel({ model: inner, middleware });
}

/** The SDK names a provider with its API, as in `openai.responses`. Its gateway has the provider in the model's name. */
function providerOf(name: string): string | undefined {
  if (name.includes('vertex')) return 'vertex';
  return name === 'gateway' ? undefined : name.split('.')[0];
}

function isText({ type }: { type: string }): boolean {
  return type === 'text' || type.startsWith('text-');
}

/** Puts `text` where the first text stood, and drops the rest of it. */
function replace<P extends { type: string }>(parts: P[], text: P[]): P[] {
  const first = parts.findIndex(isText);
  return parts.flatMap((part, i) => (i === first ? text : isText(part) ? [] : [part]));
}
