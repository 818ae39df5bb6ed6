import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { type ChannelCredentials, type ClientOptions, credentials } from '@grpc/grpc-js';
import { checkAttempts, checkTimeout } from './timing.js';
import { isLoopback } from './transport.js';

/** How to reach a server. A text field that is left out is read from its variable. */
export interface Config {
  /**
   * `host:port`, which is reached by TLS unless it is loopback. `https://` before it chooses TLS, and `http://` plain text.
   * INTERLOCK_SERVER, or else 127.0.0.1:7470.
   */
  server?: string;
  /** INTERLOCK_KEY. */
  key?: string;
  /** A PEM file, which turns TLS on. INTERLOCK_SERVER_CA. */
  serverCa?: string;
  /** A PEM file, which turns TLS on. INTERLOCK_CLIENT_CERT. */
  clientCert?: string;
  /** A PEM file. INTERLOCK_CLIENT_KEY. */
  clientKey?: string;
  /** Bounds one request with its retries. The default, 35 s, is a little longer than a server gives its judge. */
  timeoutMs?: number;
  /** How often a request is sent while the server is unavailable. The default is 4. */
  attempts?: number;
  /** Channel options and `interceptors` of grpc-js, applied last. */
  grpc?: ClientOptions;
  /** Is told the cause of a failure that is not thrown. The default is `console`. */
  logger?: { warn(message: string, cause: unknown): void };
}

export interface Settings extends Required<Pick<Config, 'server' | 'key' | 'timeoutMs' | 'attempts' | 'logger'>> {
  credentials: ChannelCredentials;
}

export function settingsOf(config: Config): Settings {
  const server = setting(config.server, 'SERVER') || '127.0.0.1:7470';
  const key = setting(config.key, 'KEY');
  if (!key) throw new TypeError('interlock: a key is needed: set INTERLOCK_KEY');
  if (/[^!-~]/.test(key)) throw new TypeError('interlock: the key holds a space or a character that is not ASCII; check INTERLOCK_KEY');
  return {
    server,
    key,
    timeoutMs: checkTimeout(config.timeoutMs ?? 35_000),
    attempts: checkAttempts(config.attempts ?? 4),
    logger: config.logger ?? console,
    credentials: transport(server, setting(config.serverCa, 'SERVER_CA'), setting(config.clientCert, 'CLIENT_CERT'), setting(config.clientKey, 'CLIENT_KEY')),
  };
}

/** The server without its scheme. */
export function addressOf(server: string): string {
  return server.replace(/^https?:\/\/|\/$/g, '');
}

function setting(given: string | undefined, name: string): string {
  return (given || process.env[`INTERLOCK_${name}`] || '').trim();
}

function transport(server: string, caFile: string, certFile: string, keyFile: string): ChannelCredentials {
  if (!certFile !== !keyFile) throw new TypeError('interlock: a client certificate and its key are needed together');
  const files = [caFile, certFile, keyFile];
  const asksForTls = server.startsWith('https://') || files.some(Boolean);
  if (!asksForTls && (server.startsWith('http://') || isLoopback(addressOf(server)))) return credentials.createInsecure();
  try {
    const [ca, cert, key] = files.map((file) => (file ? readFileSync(file) : null));
    if (ca) new X509Certificate(ca); // Node would skip a file with no certificate, and fail only at the handshake.
    return credentials.createSsl(ca, key, cert);
  } catch (cause) {
    throw new TypeError(`interlock: cannot use ${files.filter(Boolean).join(', ')} for TLS: ${String(cause)}`, { cause });
  }
}
