import { isObject } from '../json.js';

const STUB = '[file]';
const SHORTEST = 1024;
/** A PNG, JPEG, GIF or WebP in base64, as a provider's own tool returns one. */
const IMAGE = /^(data:image\/[\w.+-]+;base64,|iVBORw0KGgo|\/9j\/|R0lGOD|UklGR)/;
const NOT_BASE64 = /[^\w+/=-]/;

/** Returns a result with a stub for the bytes of each image, sound or file. `sent` has those that the model gets as media. */
export function withoutMedia(value: unknown, sent: ReadonlySet<string>): unknown {
  if (typeof value === 'string') return value.length >= SHORTEST && (sent.has(value) || isImage(value)) ? STUB : value;
  if (value instanceof ArrayBuffer || ArrayBuffer.isView(value)) return value.byteLength >= SHORTEST ? STUB : value;
  if (Array.isArray(value)) return value.map((item) => withoutMedia(item, sent));
  if (!isObject(value) || Object.getPrototypeOf(value) !== Object.prototype || 'toJSON' in value) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withoutMedia(item, sent)]));
}

function isImage(text: string): boolean {
  const start = IMAGE.exec(text)?.[0];
  return start !== undefined && !NOT_BASE64.test(text.slice(start.length));
}
