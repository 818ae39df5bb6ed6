type Replacer = (key: string, value: unknown) => unknown;

/** Leaves text as it is, so that its numbers stay exact, and writes anything else as JSON. */
export function asText(what: string, value: unknown, replacer?: Replacer): string {
  if (typeof value === 'string' || value == null) return value ?? '';
  try {
    return JSON.stringify(value, replacer) ?? '';
  } catch (cause) {
    throw new TypeError(`interlock: ${what} cannot be written as JSON: ${String(cause)}`, { cause });
  }
}

/** `asText` for what rules judge. It refuses a value that JSON would turn into another. */
export function asExactText(what: string, value: unknown): string {
  const text = asText(what, value, (key, inner) => {
    if (typeof inner === 'number' ? Number.isFinite(inner) : !(inner instanceof Map || inner instanceof Set)) return inner;
    throw new TypeError(`"${key}" is ${typeof inner === 'number' ? inner : 'a Map or a Set'}`);
  });
  // UTF-8 would replace half a surrogate pair. As an escape it reaches the server, which denies it.
  return text.replace(/\p{Surrogate}/gu, (half) => JSON.stringify(half).slice(1, -1));
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Returns undefined for text that is not JSON. */
export function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Every text in a value, at any depth. */
export function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}
