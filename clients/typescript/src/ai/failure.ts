// The ways in which a result says that its own call failed, as the server knows them in a history.
import { isObject, parsed } from '../json.js';
import { isMcpResult } from './result.js';

const MAX_WRAPPERS = 4;

/** The fields that explain a failure or belong to the request, and so are not data. */
const NOT_DATA =
  /^(messages?|msg|code|reason|cause|details?|description|title|type|hint|help|suggestion|content|body|extensions|exception|stack(trace)?|traceback|warnings|status(code|text|message)|req(uest)?id|trace(id)?|correlationid|time(stamp)?|path|method|instance|(api)?version|meta(data)?|responsemetadata|headers|docs(url)?|documentationurl|moreinfo|remainingattempts|(error|failure|retry|attempt|http).*)$/;

export function reportsFailure(result: unknown, wrappersLeft = MAX_WRAPPERS): boolean {
  const object = typeof result === 'string' ? parsed(result) : result;
  if (!isObject(object)) return false;
  const fields = Object.entries(object).map(([key, value]) => [key.toLowerCase().replace(/[_-]/g, ''), value] as const);
  if (fields.some(([key, value]) => saysFailed(key, value))) return true;
  if (fields.some(([key, value]) => tellsOfFailure(key, value))) {
    const data = fields.filter(([key, value]) => !NOT_DATA.test(key) && !isHollow(value) && !tellsOfFailure(key, value));
    const isJSend = object.status === 'fail' && data.every(([key]) => key === 'data');
    if (data.length === 0 || isJSend) return true;
  }
  return wrappersLeft > 0 && wrappedIn(object).some((inner) => reportsFailure(inner, wrappersLeft - 1));
}

/** Whatever stands beside the field. */
function saysFailed(key: string, value: unknown): boolean {
  if (key === 'error') return typeof value === 'object' && value !== null ? value instanceof Error || Object.keys(value).length > 0 : Boolean(value);
  if (key === 'iserror') return isWord(value, /^true$/i);
  if (key === 'success' || key === 'ok') return isWord(value, /^false$/i);
  return key === 'resulttype' && isWord(value, /^(input_required|task)$/i);
}

/** Beside data, such a field may describe something else that failed, such as a job that was looked up. */
function tellsOfFailure(key: string, value: unknown): boolean {
  if (/^(status|statuscode|httpstatus)$/.test(key)) return isWord(value, /^([45]\d\d|error|errored|fail|failed|failure)$/i);
  return /^error(s|messages?|msg)$/.test(key) && typeof value !== 'number' && !isHollow(value);
}

function isWord(value: unknown, words: RegExp): boolean {
  return (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean') && words.test(String(value));
}

function isHollow(value: unknown): boolean {
  return typeof value === 'object' && value !== null ? Object.values(value).every(isHollow) : !value && value !== 0;
}

function wrappedIn(object: Record<string, unknown>): unknown[] {
  // Several blocks are a list of results.
  if (isMcpResult(object)) return [object.structuredContent, object.content.length === 1 ? object.content[0]!.text : undefined];
  const [only, ...others] = Object.keys(object).filter((key) => !('jsonrpc' in object && (key === 'jsonrpc' || key === 'id')));
  return others.length === 0 && (only === 'result' || only === 'output') ? [object[only]] : [];
}
