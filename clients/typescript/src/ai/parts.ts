// The SDK's types for a model's request and reply, which `ai` does not export by name.
import type { LanguageModelMiddleware } from 'ai';

export type Generated = Awaited<ReturnType<NonNullable<LanguageModelMiddleware['wrapGenerate']>>>;
type Streamed = Awaited<ReturnType<NonNullable<LanguageModelMiddleware['wrapStream']>>>;

export type CallOptions = Awaited<ReturnType<NonNullable<LanguageModelMiddleware['transformParams']>>>;
export type StreamPart = Streamed['stream'] extends ReadableStream<infer P> ? P : never;
export type Content = Generated['content'][number];
export type CallPart = Extract<Content, { type: 'tool-call' }>;
export type Metadata = Generated['providerMetadata'];

/** What a model said in one step, whether or not it was streamed. */
export type Turn = Pick<Generated, 'content' | 'finishReason' | 'providerMetadata' | 'structuredOutputText'>;

/** A call whose arguments the SDK has parsed. */
export interface ToolCall {
  toolName: string;
  toolCallId: string;
  input: unknown;
}

export function textOf(content: Content[]): string {
  return content.map((part) => (part.type === 'text' ? part.text : '')).join('');
}
