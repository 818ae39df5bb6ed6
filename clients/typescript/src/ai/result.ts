import { isDeepStrictEqual } from 'node:util';
import type { ToolResultPart } from 'ai';
import { asText, isObject, parsed, textsIn } from '../json.js';
import { withoutMedia } from './media.js';

export type ModelOutput = ToolResultPart['output'];

interface McpResult {
  content: { type: string; text?: string }[];
  structuredContent?: unknown;
}

const MCP_KEYS = ['content', 'structuredContent', 'isError', 'resultType', '_meta'];

/** What a model was given as a tool's result, in the form that rules read. */
export function readOutput(output: ModelOutput, fromMcp: boolean): { text: string; isError: boolean } {
  switch (output.type) {
    case 'execution-denied':
      return { text: output.reason ?? '', isError: true };
    case 'content':
      return { text: joined(output.value), isError: false };
    case 'text':
    case 'json':
      return { text: readValue(output.value, fromMcp), isError: false };
    case 'error-text':
    case 'error-json':
      return { text: asText('a result', output.value), isError: true };
    default:
      return { text: asText('a result', output), isError: true };
  }
}

/** A result as text, with no media. MCP puts a tool's JSON in a text, which has no fields, so that is taken out. */
export function readValue(result: unknown, fromMcp: boolean, told?: ModelOutput): string {
  const media = told?.type === 'content' ? textsIn(told.value.filter((part) => part.type !== 'text')) : [];
  const value = withoutMedia(result, new Set(media));
  if (isMcpResult(value) && holdsOnlyText(value)) return joined(value.content);
  return (fromMcp ? wrappedJson(value) : undefined) ?? asText('the result', value);
}

export function isMcpResult(value: unknown): value is McpResult {
  return isObject(value) && Array.isArray(value.content) && value.content.every(isObject) && Object.keys(value).every((key) => MCP_KEYS.includes(key));
}

/** Whether the text blocks say all that the result does. */
function holdsOnlyText(result: McpResult): boolean {
  const { content, structuredContent, isError, resultType = 'complete', _meta } = result as McpResult & Record<string, unknown>;
  if (isError || _meta || resultType !== 'complete' || content.some(({ type }) => type !== 'text')) return false;
  const text = joined(content);
  const value = parsed(text);
  return [undefined, value, { result: value }, { result: text }].some((same) => isDeepStrictEqual(structuredContent, same));
}

/** The Python MCP SDK returns a tool's JSON text as `{"result": TEXT}`. */
function wrappedJson(value: unknown): string | undefined {
  const text = isObject(value) && Object.keys(value).length === 1 ? value.result : undefined;
  return typeof text === 'string' && typeof parsed(text) === 'object' ? text : undefined;
}

/** The text of some blocks. Several objects, which is how MCP returns a list, become an array. */
function joined(blocks: { type: string; text?: string }[]): string {
  const texts = blocks.flatMap((block) => (block.type === 'text' ? [block.text ?? ''] : []));
  return texts.length > 1 && texts.every((text) => isObject(parsed(text))) ? `[${texts.join(',')}]` : texts.join('\n');
}
