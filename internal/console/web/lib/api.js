// Calls the public API as HTTP JSON.

/** A refusal by the server, or with the reason UNREACHABLE a failure to ask it. */
export class ApiError extends Error {
  /** @param {{message?: string, details?: {reason?: string, problems?: v1.Problem[]}[]}} status a google.rpc.Status */
  constructor(status) {
    super(status.message);
    this.reason = status.details?.find((detail) => detail.reason)?.reason ?? '';
    this.problems = status.details?.find((detail) => detail.problems)?.problems ?? [];
  }
}

/**
 * @param {unknown} error
 * @param {string} reason
 * @returns {error is ApiError}
 */
export const failedWith = (error, reason) => error instanceof ApiError && error.reason === reason;

/**
 * Gives undefined for what does not exist.
 * @template T
 * @param {Promise<T>} reply
 */
export const ifFound = (reply) => reply.catch((error) => (failedWith(error, 'NOT_FOUND') ? undefined : Promise.reject(error)));

/** @param {string} message */
const unreachable = (message) => new ApiError({ message, details: [{ reason: 'UNREACHABLE' }] });

export const connection = {
  key: '',
  /** Aborts when the key is given up. */
  signal: AbortSignal.abort(),
  /** Called before a request is sent and before a reply is used. It may give up the key. */
  check() {},
  /** Called when the server no longer takes the key. */
  onRefusal() {},
  /** How far the server's clock is ahead of this device's, in milliseconds. */
  skew: 0,
};

/** The server's time, by which approvals expire. */
export const now = () => Date.now() + connection.skew;

/**
 * @param {string} method
 * @param {object} request
 * @param {string} key
 * @param {RequestInit} options
 */
function send(method, request, key, options) {
  const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
  return fetch(`interlock.v1.${method}`, { method: 'POST', headers, body: JSON.stringify(request), ...options }).catch((error) => {
    throw options.signal?.aborted ? error : unreachable('The server could not be reached.');
  });
}

/** @param {Response} reply */
const errorOf = (reply) => reply.json().then((status) => new ApiError(status), () => unreachable(`The reply was HTTP ${reply.status}, and not from Interlock.`));

/**
 * @param {string} method
 * @param {object} request
 * @param {AbortSignal} [wanted]
 */
async function post(method, request, wanted) {
  connection.check();
  const signal = AbortSignal.any(wanted ? [connection.signal, wanted] : [connection.signal]);
  const reply = await send(method, request, connection.key, { signal });
  connection.check();
  signal.throwIfAborted();
  const skew = Date.parse(reply.headers.get('date') ?? '') + 500 - Date.now();
  connection.skew = Math.abs(skew) > 3000 ? skew : 0; // The header gives only whole seconds.
  if (reply.ok) return reply;
  const error = await errorOf(reply);
  if (error.reason === 'KEY_INVALID') connection.onRefusal();
  throw error;
}

/**
 * Calls a method before a sign-in or after it. The request goes on if the tab closes.
 * @template {keyof v1.Methods} M
 * @param {M} method
 * @param {v1.Methods[M][0]} request
 * @returns {Promise<v1.Methods[M][1]>}
 */
export async function callAtTheDoor(method, request, key = '') {
  const reply = await send(method, request, key, { keepalive: true });
  if (!reply.ok) throw await errorOf(reply);
  return reply.json();
}

/**
 * @template {keyof v1.Methods} M
 * @param {M} method
 * @param {v1.Methods[M][0]} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<v1.Methods[M][1]>}
 */
export const call = async (method, request, signal) => (await post(method, request, signal)).json().catch(cutOff);

/** @param {unknown} error */
const cutOff = (error) => Promise.reject(error instanceof DOMException ? error : unreachable('The server’s reply was cut off.'));

/**
 * Is `call` for a request that is repeated. It gives up on a server that does not answer, or it would never be sent again.
 * @template {keyof v1.Methods} M
 * @param {M} method
 * @param {v1.Methods[M][0]} request
 * @param {AbortSignal} signal
 */
export function poll(method, request, signal, patience = 15_000) {
  const timeUp = AbortSignal.timeout(patience);
  return call(method, request, AbortSignal.any([signal, timeUp])).catch((error) => Promise.reject(timeUp.aborted && !signal.aborted ? unreachable('The server does not answer.') : error));
}

/**
 * Yields each page of a list.
 * @template {keyof v1.Methods} M
 * @param {M} method
 * @param {v1.Methods[M][0]} request
 * @param {AbortSignal} [signal]
 * @returns {AsyncGenerator<v1.Methods[M][1]>}
 */
export async function* pages(method, request, signal) {
  let token = '';
  do {
    const page = await (await post(method, { page_size: 1000, ...request, page_token: token }, signal)).json().catch(cutOff);
    yield page;
    token = page.next_page_token;
  } while (token);
}

/**
 * Yields the replies of a streaming method.
 * @template {keyof v1.Methods} M
 * @param {M} method
 * @param {v1.Methods[M][0]} request
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<v1.Methods[M][1]>}
 */
export async function* stream(method, request, signal) {
  const reader = (await post(method, request, signal)).body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = '', read; (read = await reader?.read()) && !read.done; ) {
    const lines = (rest + read.value).split('\n');
    rest = lines.pop() ?? '';
    for (const reply of lines.map((line) => JSON.parse(line))) {
      if (reply.error) throw new ApiError(reply.error);
      yield reply;
    }
  }
}
