// A vendor refuses signed reasoning that has changed. So reasoning that a user may not see travels
// encrypted in its part's metadata, through any store or browser, and is put back for the model.
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import type { Connection } from '../connection.js';
import type { CallOptions, Content } from './parts.js';

type Reasoning = Extract<Content, { type: 'reasoning' }>;
type Prompt = CallOptions['prompt'];

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Returns the part with `shown` as its text. Its metadata is sealed too, since some providers repeat the text there. */
export function sealReasoning(connection: Connection, { text, providerMetadata }: Reasoning, shown: string): Reasoning {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, connection.sealingKey, nonce);
  const sealed = Buffer.concat([nonce, cipher.update(JSON.stringify({ text, providerOptions: providerMetadata })), cipher.final(), cipher.getAuthTag()]);
  return { type: 'reasoning', text: shown, providerMetadata: { interlock: { sealed: sealed.toString('base64') } } };
}

/** Gives each sealed part its own text again. One that was sealed under another key is left out. */
export function openReasoning(connection: Connection, prompt: Prompt): Prompt {
  return prompt.map((message) => {
    if (message.role !== 'assistant') return message;
    const content = message.content.flatMap((part): typeof message.content => {
      const sealed = part.providerOptions?.interlock?.sealed;
      if (part.type !== 'reasoning' || typeof sealed !== 'string') return [part];
      try {
        return [{ ...part, providerOptions: undefined, ...open(connection, Buffer.from(sealed, 'base64')) }];
      } catch (cause) {
        connection.warn("earlier reasoning is left out of the model's prompt, since it was not sealed under this key", cause);
        return [];
      }
    });
    return { ...message, content };
  });
}

function open(connection: Connection, sealed: Buffer): object {
  const decipher = createDecipheriv(CIPHER, connection.sealingKey, sealed.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
  decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
  return JSON.parse(Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString()) as object;
}
