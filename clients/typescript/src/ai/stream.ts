import type { Content, StreamPart, Turn } from './parts.js';

export type Finish = Extract<StreamPart, { type: 'finish' }>;
type Block = Extract<Content, { type: 'text' | 'reasoning' }>;

/** Puts a streamed reply together. */
export class Collector {
  readonly content: Content[] = [];
  readonly errors: StreamPart[] = [];
  finish?: Finish;
  /** The model that answered. */
  modelId?: string;
  readonly #open = new Map<string, Block>();

  add(part: StreamPart): void {
    switch (part.type) {
      case 'text-start':
      case 'text-delta':
      case 'text-end':
        return this.#addTo('text', part);
      case 'reasoning-start':
      case 'reasoning-delta':
      case 'reasoning-end':
        return this.#addTo('reasoning', part);
      case 'response-metadata':
        this.modelId = part.modelId ?? this.modelId;
        return;
      case 'finish':
        this.finish = part;
        return;
      case 'error':
        this.errors.push(part);
        return;
      case 'stream-start':
      case 'ping':
      case 'raw':
      case 'tool-input-start':
      case 'tool-input-delta':
      case 'tool-input-end':
        return;
      default:
        this.content.push(part);
    }
  }

  get turn(): Turn {
    return { content: this.content, finishReason: this.finish?.finishReason ?? { unified: 'other', raw: undefined }, providerMetadata: this.finish?.providerMetadata };
  }

  #addTo(type: Block['type'], part: Extract<StreamPart, { type: `${Block['type']}-${'start' | 'delta' | 'end'}` }>): void {
    const key = `${type} ${part.id}`;
    const block: Block = this.#open.get(key) ?? { type, text: '' };
    if (!this.#open.has(key)) {
      this.#open.set(key, block);
      this.content.push(block);
    }
    if ('delta' in part) block.text += part.delta;
    if (part.providerMetadata) block.providerMetadata = part.providerMetadata;
    if (part.type === 'text-end' && block.type === 'text') block.citations = part.citations;
    if (part.type.endsWith('-end')) this.#open.delete(key);
  }
}

/** Streams a reply that was held. Only what was checked goes out: no raw chunk, and no input of a call that was never finished. */
export function replay(content: Content[]): StreamPart[] {
  return content.flatMap((part, index): StreamPart[] => {
    const id = String(index);
    switch (part.type) {
      case 'text':
      case 'reasoning': {
        const { type, text, ...rest } = part;
        return [{ type: `${type}-start`, id, providerMetadata: rest.providerMetadata }, { type: `${type}-delta`, id, delta: text }, { type: `${type}-end`, id, ...rest }];
      }
      case 'tool-call': {
        const { toolCallId: id, toolName, input, providerExecuted, dynamic } = part;
        return [{ type: 'tool-input-start', id, toolName, providerExecuted, dynamic }, { type: 'tool-input-delta', id, delta: input }, { type: 'tool-input-end', id }, part];
      }
      default:
        return [part];
    }
  });
}
