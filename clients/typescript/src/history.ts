import type { MessageInitShape } from '@bufbuild/protobuf';
import type { Fields } from './continuation.js';
import { Format, type MessageSchema } from './gen/interlock/v1/history_pb.js';
import { asText } from './json.js';

export type Message = MessageInitShape<typeof MessageSchema>;

/** A vendor SDK's own array, or its JSON text. */
type Transcript = readonly unknown[] | string;

/** The conversation before a call or an answer. An array is read anew for each request, so it may grow. */
export class History {
  readonly #read: () => Fields;

  private constructor(read: () => Fields) {
    this.#read = read;
  }

  /** Interlock's own form, which alone can mark text as untrusted. */
  static messages(messages: readonly Message[]): History {
    return new History(() => ({ messages: [...messages] }));
  }

  /** The `messages` of Chat Completions. */
  static openaiChat(messages: Transcript): History {
    return History.#transcript(Format.OPENAI_CHAT, messages);
  }

  /** The input and output items of the Responses API. */
  static openaiResponses(items: Transcript): History {
    return History.#transcript(Format.OPENAI_RESPONSES, items);
  }

  /** The `messages` of the Messages API. */
  static anthropic(messages: Transcript): History {
    return History.#transcript(Format.ANTHROPIC, messages);
  }

  /** The `contents` of the Gemini API. */
  static gemini(contents: Transcript): History {
    return History.#transcript(Format.GEMINI, contents);
  }

  static #transcript(format: Format, items: Transcript): History {
    return new History(() => ({ transcript: { format, json: asText('the transcript', items) || '[]' } }));
  }

  /** @internal */
  static fields(history: History | undefined): Fields {
    if (history === undefined) return {};
    if (history instanceof History) return history.#read();
    throw new TypeError('interlock: a history must name its format, as in History.openaiChat(messages)');
  }
}
