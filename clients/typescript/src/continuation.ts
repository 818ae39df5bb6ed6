import { createHash } from 'node:crypto';
import { create, type MessageInitShape, toBinary } from '@bufbuild/protobuf';
import { Format, MessageSchema } from './gen/interlock/v1/history_pb.js';
import { withoutMedia } from './media.js';

type Message = MessageInitShape<typeof MessageSchema>;

/** The conversation in a request. */
export interface Fields {
  messages?: Message[];
  transcript?: { format: Format; json: string };
}

/** What is kept of a history that the server has. */
export interface Sent {
  id: string;
  format: Format;
  /** Counts its messages, or the characters of its transcript before the closing bracket. */
  length: number;
  /** That of the whole, and for messages then those of each shorter start. */
  digests: string[];
}

/** The ways to send one history. */
export interface Plan {
  /** Set if it continues the earlier one. */
  short?: Fields;
  /** To be kept, with the ID in the reply. */
  next?: Omit<Sent, 'id'>;
}

/** The size from which a history is worth continuing. */
const SHORTEST = 8 << 10;
/** Bounds the messages at the end of a history that the next may lack. */
const MOST_DROPPED = 15;
const MOST_SESSIONS = 4096;

/** The latest history of each session that the server has named. */
export class SentHistories {
  readonly #bySession = new Map<string, Sent>();

  get(agent: string, id: string): Sent | undefined {
    return this.#bySession.get(JSON.stringify([agent, id]));
  }

  put(agent: string, id: string, sent: Sent): void {
    const key = JSON.stringify([agent, id]);
    this.#bySession.delete(key);
    this.#bySession.set(key, sent);
    if (this.#bySession.size > MOST_SESSIONS) this.#bySession.delete(this.#bySession.keys().next().value!);
  }
}

/** The history with nothing left out but its media. A server that knows nothing of tasks refuses that of a session in one. */
export function whole({ messages = [], transcript }: Fields, inTask: boolean): Fields {
  return {
    messages: inTask ? [{ earlier: {} }, ...messages] : messages,
    transcript: transcript && { format: transcript.format, json: withoutMedia(transcript.json) },
  };
}

export function plan({ messages = [], transcript }: Fields, earlier: Sent | undefined): Plan {
  if (earlier?.format !== (transcript?.format ?? Format.UNSPECIFIED)) earlier = undefined;
  return transcript ? planTranscript(transcript.format, transcript.json, earlier) : planMessages(messages, earlier);
}

function planMessages(messages: Message[], earlier: Sent | undefined): Plan {
  const encoded = messages.map((message) => toBinary(MessageSchema, create(MessageSchema, message)));
  if (encoded.reduce((size, bytes) => size + bytes.length, 0) < SHORTEST) return {};
  const starts = ['']; // The digest of no messages, of the first, of the first two, and so on.
  for (const bytes of encoded) starts.push(createHash('sha256').update(starts.at(-1)!).update(bytes).digest('base64'));
  const next = { format: Format.UNSPECIFIED, length: messages.length, digests: starts.slice(1).slice(-MOST_DROPPED - 1).reverse() };
  const drop = earlier?.digests.findIndex((wanted, dropped) => starts[earlier.length - dropped] === wanted) ?? -1;
  if (!earlier || drop < 0) return { next };
  return { next, short: { messages: [{ earlier: { historyId: earlier.id, drop } }, ...messages.slice(earlier.length - drop)] } };
}

/** Compares text. What was a whole array once its bracket is added must end between two items. */
function planTranscript(format: Format, json: string, earlier: Sent | undefined): Plan {
  const text = json.trimEnd();
  const items = text.slice(0, -1).trimEnd();
  if (!text.endsWith(']') || items.length < SHORTEST) return {};
  const next = { format, length: items.length, digests: [digest(items)] };
  if (!earlier) return { next };
  const rest = items.slice(earlier.length).trimStart();
  const follows = rest === '' || (rest.startsWith(',') && rest.length > 1);
  if (!follows || digest(items.slice(0, earlier.length)) !== earlier.digests[0]) return { next };
  return { next, short: { messages: [{ earlier: { historyId: earlier.id } }], transcript: { format, json: withoutMedia(`[${rest.slice(1)}]`) } } };
}

function digest(text: string): string {
  return createHash('sha256').update(text).digest('base64');
}
