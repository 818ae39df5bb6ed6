import { create } from '@bufbuild/protobuf';
import type { Instructions, ModelMessage, ToolResultPart } from 'ai';
import { Role, ToolCallProposalSchema } from '../gen/interlock/v1/history_pb.js';
import { History, type Message } from '../history.js';
import { asText } from '../json.js';

const roles = { system: Role.SYSTEM, user: Role.USER, assistant: Role.ASSISTANT, tool: Role.TOOL };

/** Converts as the server converts a vendor's transcript. */
export function historyOf(instructions: Instructions | undefined, messages: ModelMessage[]): History {
  const system = typeof instructions === 'string' ? [{ role: 'system' as const, content: instructions }] : [instructions ?? []].flat();
  return History.messages([...system, ...messages].flatMap(convert));
}

/** Arguments are an object, so the free-form input of a custom tool is put in one. */
export function argumentsOf(input: unknown): object {
  return typeof input === 'object' && input !== null && !Array.isArray(input) ? input : { input };
}

function convert(message: ModelMessage): Message[] {
  const role = roles[message.role];
  const untrusted = message.providerOptions?.interlock?.untrusted === true;
  if (typeof message.content === 'string') return [{ role, text: message.content, untrusted }];
  const converted: Message[] = [];
  // Parts join one message until a result or outside text comes between them.
  let open: Message | undefined;
  const current = () => (open ??= converted[converted.push({ role, untrusted }) - 1]!);
  const say = (text: string) => (current().text = open?.text ? `${open.text}\n${text}` : text);
  for (const part of message.content) {
    if (part.type === 'tool-call') {
      const call = create(ToolCallProposalSchema, { tool: part.toolName, callId: part.toolCallId, arguments: asText('the arguments', argumentsOf(part.input)) });
      (current().toolCalls ??= []).push(call);
    } else if (part.type === 'tool-result') {
      converted.push({ role: Role.TOOL, tool: part.toolName, callId: part.toolCallId, untrusted, ...resultOf(part.output) }, ...attachmentsOf(part.output));
      open = undefined;
    } else if (part.type === 'text') {
      if (isOutsideText(part.providerOptions)) converted.push({ role, text: part.text, untrusted: true });
      else say(part.text);
    } else if (part.type === 'image' || part.type === 'file' || part.type === 'custom') {
      const medium = mediumOf(part);
      if (medium && isOwn(medium, role, part) && !isOutsideText(part.providerOptions)) say(`[${medium}]`);
      else converted.push({ role, text: `[${medium ?? part.type}]`, untrusted: true });
    }
  }
  return converted;
}

/** Text that the application has marked, that the provider wrote to sum up earlier turns, or that cites what the model read. */
function isOutsideText(options: ModelMessage['providerOptions']): boolean {
  const lists = (sources: unknown) => Array.isArray(sources) && sources.length > 0;
  return options?.interlock?.untrusted === true || Object.values(options ?? {}).some((p) => p.type === 'compaction' || lists(p.annotations) || lists(p.citations));
}

/** Audio that a user's message holds is their speech. A picture or a linked recording may have anyone's words, unless the model made it. */
function isOwn(medium: string, role: Role, part: { type: string; data?: unknown }): boolean {
  return role === Role.ASSISTANT || (role === Role.USER && medium === 'audio' && isInline(part.data));
}

function isInline(data: unknown): boolean {
  if (typeof data === 'string' || data instanceof URL) return !/^(?!data:)[a-z][a-z\d+.-]{0,31}:/i.test(String(data));
  return data instanceof ArrayBuffer || ArrayBuffer.isView(data) || (data as { type?: unknown } | undefined)?.type === 'data';
}

function mediumOf(part: { type: string; mediaType?: string }): string | undefined {
  return /^(image|audio|video)\b/.exec(part.mediaType ?? part.type)?.[1];
}

function resultOf(output: ToolResultPart['output']): { text: string; isError: boolean } {
  switch (output.type) {
    case 'execution-denied':
      return { text: output.reason ?? '', isError: true };
    case 'content':
      return { text: output.value.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n'), isError: false };
    default:
      return { text: asText('a result', output.value), isError: output.type.startsWith('error') };
  }
}

/** A result's images and files follow it, since no policy can name a trusted field in them. */
function attachmentsOf(output: ToolResultPart['output']): Message[] {
  const parts = output.type === 'content' ? output.value.filter((part) => part.type !== 'text') : [];
  return parts.map((part) => ({ role: Role.USER, text: `[${mediumOf(part) ?? 'file'}]`, untrusted: true }));
}
