// A vendor refuses signed reasoning that has changed. So reasoning that a user may not see travels
// encrypted in its part's metadata, through any store or browser, and is put back for the model.
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import type { Connection } from '../connection.js';
import { isObject } from '../json.js';
import type { CallOptions, Content } from './parts.js';

type Reasoning = Extract<Content, { type: 'reasoning' }>;
type Prompt = CallOptions['prompt'];

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const URL_TAG = 'interlock.url';

/** Returns the part with `shown` as its text. Its metadata is sealed too, since some providers repeat the text there. */
export function sealReasoning(connection: Connection, { text, providerMetadata }: Reasoning, shown: string): Reasoning {
  return { type: 'reasoning', text: shown, providerMetadata: { interlock: { sealed: seal(connection, { text, providerOptions: providerMetadata }) } } };
}

/** Gives each sealed part its own text again. One that was sealed under another key is left out. */
export function openReasoning(connection: Connection, prompt: Prompt): Prompt {
  return prompt.map((message) => {
    if (message.role !== 'assistant') return message;
    const content = message.content.flatMap((part): typeof message.content => {
      const sealed = part.providerOptions?.interlock?.sealed;
      if (part.type !== 'reasoning' || typeof sealed !== 'string') return [part];
      try {
        return [{ ...part, providerOptions: undefined, ...open(connection, sealed) }];
      } catch (cause) {
        connection.warn("earlier reasoning is left out of the model's prompt, since it was not sealed under this key", cause);
        return [];
      }
    });
    return { ...message, content };
  });
}

/** Encrypts a value under the API key. */
export function seal(connection: Connection, value: object): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, connection.sealingKey, nonce);
  return Buffer.concat([nonce, cipher.update(JSON.stringify(value, tagged)), cipher.final(), cipher.getAuthTag()]).toString('base64');
}

/** Throws unless the text was sealed under this key. */
export function open(connection: Connection, text: string): object {
  const sealed = Buffer.from(text, 'base64');
  const decipher = createDecipheriv(CIPHER, connection.sealingKey, sealed.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
  decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
  return JSON.parse(Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString(), untagged) as object;
}

/** A message's files may be bytes or URLs, which JSON lacks. The SDK takes base64 for bytes. */
function tagged(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const own = this[key];
  if (own instanceof URL) return { [URL_TAG]: own.href };
  if (own instanceof ArrayBuffer) return Buffer.from(own).toString('base64');
  return own instanceof Uint8Array ? Buffer.from(own).toString('base64') : value;
}

function untagged(_: string, value: unknown): unknown {
  const href = isObject(value) ? value[URL_TAG] : undefined;
  return typeof href === 'string' && URL.canParse(href) ? new URL(href) : value;
}
