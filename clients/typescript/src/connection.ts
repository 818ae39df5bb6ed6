import { createHmac, createSecretKey, type KeyObject } from 'node:crypto';
import { create, type DescMessage, type DescMethodUnary, fromBinary, type MessageInitShape, type MessageShape, toBinary } from '@bufbuild/protobuf';
import { Client as Channel, Metadata, type ServiceError, status } from '@grpc/grpc-js';
import { addressOf, type Config, type Settings, settingsOf } from './config.js';
import { SentHistories } from './continuation.js';
import { fromStatus } from './error.js';
import { pause, sleep } from './timing.js';
import { addTraceContext } from './trace.js';
import { isLoopback } from './transport.js';

export interface RequestOptions {
  /** Cancels the request, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface SendOptions extends RequestOptions {
  timeoutMs?: number;
  attempts?: number;
}

/** Sends requests with the key, the trace context, a deadline and retries. */
export class Connection {
  readonly settings: Omit<Settings, 'key' | 'credentials'>;
  /** @internal Every process that has the API key derives the same, and the application's users cannot. */
  readonly sealingKey: KeyObject;
  /** @internal */
  readonly sent = new SentHistories();
  readonly #channel: Channel;
  readonly #metadata = new Metadata();

  constructor(config: Config) {
    const { key, credentials, ...settings } = settingsOf(config);
    this.settings = settings;
    this.sealingKey = createSecretKey(createHmac('sha256', key).update('interlock client sealing key').digest());
    this.#metadata.set('authorization', `Bearer ${key}`);
    const address = addressOf(settings.server);
    this.#channel = new Channel(address, credentials, {
      // gRPC's own backoff grows to two minutes, for which every tool would stay blocked after an outage.
      'grpc.initial_reconnect_backoff_ms': 100,
      'grpc.max_reconnect_backoff_ms': 1000,
      'grpc.service_config_disable_resolution': 1,
      'grpc.max_receive_message_length': -1,
      // A proxy may be another machine.
      'grpc.enable_http_proxy': isLoopback(address) ? 0 : 1,
      ...config.grpc,
    });
  }

  /** The request must be safe to repeat, unless `attempts` is 1. */
  async send<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    request: MessageInitShape<I>,
    { signal, timeoutMs = this.settings.timeoutMs, attempts = this.settings.attempts }: SendOptions = {},
  ): Promise<MessageShape<O>> {
    const bytes = toBinary(method.input, create(method.input, request));
    const deadline = Date.now() + timeoutMs;
    for (let attempt = 1; ; attempt++) {
      signal?.throwIfAborted();
      const [error, reply] = await this.#exchange(`/${method.parent.typeName}/${method.name}`, bytes, deadline, signal);
      if (!error) return fromBinary(method.output, reply!);
      signal?.throwIfAborted();
      const wait = pause(attempt);
      if (error.code !== status.UNAVAILABLE || attempt >= attempts || Date.now() + wait >= deadline) {
        throw fromStatus(error, this.settings.server, Date.now() >= deadline);
      }
      await sleep(wait, signal);
    }
  }

  #exchange(path: string, request: Uint8Array, deadline: number, signal?: AbortSignal): Promise<[ServiceError | null, Buffer?]> {
    const metadata = this.#metadata.clone();
    addTraceContext(metadata);
    return new Promise((resolve) => {
      const cancel = () => call.cancel();
      const call = this.#channel.makeUnaryRequest(path, asBuffer, asBuffer, request, metadata, { deadline }, (error, reply) => {
        signal?.removeEventListener('abort', cancel);
        resolve([error, reply]);
      });
      signal?.addEventListener('abort', cancel);
    });
  }

  /** Logs a failure that the caller goes on from. */
  warn(message: string, cause: unknown): void {
    this.settings.logger.warn(`interlock: ${message}`, cause);
  }

  close(): void {
    this.#channel.close();
  }
}

function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}
