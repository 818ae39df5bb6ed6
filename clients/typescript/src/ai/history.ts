import { create } from '@bufbuild/protobuf';
import type { ModelMessage, SystemModelMessage, ToolResultPart } from 'ai';
import { Role, ToolCallProposalSchema } from '../gen/interlock/v1/history_pb.js';
import type { Message } from '../history.js';
import { asText, isObject } from '../json.js';
import type { Content } from './parts.js';
import { readOutput, readValue } from './result.js';
import type { Step } from './step.js';

type Part = Exclude<ModelMessage['content'], string>[number];

const roles = { system: Role.SYSTEM, user: Role.USER, assistant: Role.ASSISTANT, tool: Role.TOOL };

/** The parts that rules do not read, and the role in which each belongs. */
const silentIn: Record<string, Role> = {
  reasoning: Role.ASSISTANT,
  'reasoning-file': Role.ASSISTANT,
  'tool-approval-request': Role.ASSISTANT,
  'tool-approval-response': Role.TOOL,
};

/** The custom parts that only describe a reply. Any other may stand for outside text, as a compaction does. */
const BOOKKEEPING = ['anthropic.message_start', 'anthropic.fallback'];

/** Converts a step's prompt, and what its provider has read for it. */
export function messagesOf({ instructions, hasFixedInstructions, parent, reply }: Step, messages: ModelMessage[], mcpTools: ReadonlySet<string>): Message[] {
  const system: SystemModelMessage[] = typeof instructions === 'string' ? [{ role: 'system', content: instructions }] : [instructions ?? []].flat();
  const fixed = new Set<ModelMessage>(hasFixedInstructions ? system : []);
  const prompt = [...system, ...messages].flatMap((message) => {
    const mayBeFetched = !fixed.has(message) && parent?.mayHaveFetched(message) === true;
    return convert(message, isMarked(message.providerOptions) || mayBeFetched, mcpTools);
  });
  return [...prompt, ...reply.flatMap(readByProvider)];
}

/** Arguments are an object, so the free-form input of a custom tool is put in one. */
export function argumentsOf(input: unknown): object {
  return isObject(input) ? input : { input };
}

export function callOf(tool: string, callId: string, json: string): Message {
  return { role: Role.ASSISTANT, toolCalls: [create(ToolCallProposalSchema, { tool, callId, arguments: json })] };
}

function convert(message: ModelMessage, untrusted: boolean, mcpTools: ReadonlySet<string>): Message[] {
  const role = roles[message.role];
  if (typeof message.content === 'string') return [{ role, text: message.content, untrusted }];
  const converted: Message[] = [];
  // Parts join one message until a result comes between them.
  let open: Message | undefined;
  const current = () => (open ??= converted[converted.push({ role, untrusted }) - 1]!);
  for (const part of message.content) {
    if (part.type === 'tool-call' && role === Role.ASSISTANT) {
      const call = create(ToolCallProposalSchema, { tool: part.toolName, callId: part.toolCallId, arguments: asText('the arguments', argumentsOf(part.input)) });
      (current().toolCalls ??= []).push(call);
    } else if (part.type === 'tool-result') {
      // A result in any other role is of a tool that the provider ran, which may have any name.
      converted.push(...resultOf(part, untrusted || role !== Role.TOOL, mcpTools.has(part.toolName)));
      open = undefined;
    } else if (isOwn(part, role)) {
      const speaker = current();
      speaker.text = speaker.text ? `${speaker.text}\n${textOf(part)}` : textOf(part);
    } else if (!isSilent(part, role)) {
      converted.push(outsideText(textOf(part), role === Role.TOOL ? Role.USER : role));
    }
  }
  return converted;
}

/** A user's own are text and speech. A model's own are also the pictures and sounds that it made. */
function isOwn(part: Part, role: Role): boolean {
  if (part.type === 'text') return role !== Role.TOOL && !isOutsideText(part.providerOptions);
  if (part.type !== 'file' || isOutsideText(part.providerOptions)) return false;
  if (role === Role.ASSISTANT) return mediumOf(part) !== undefined;
  return role === Role.USER && mediumOf(part) === 'audio' && isInline(part.data);
}

/** A link may be to anyone's recording. */
function isInline(data: unknown): boolean {
  if (typeof data === 'string' || data instanceof URL) return !/^(?!data:)[a-z][a-z\d+.-]{0,31}:/i.test(String(data));
  return data instanceof ArrayBuffer || ArrayBuffer.isView(data) || (isObject(data) && data.type === 'data');
}

function isSilent(part: Part, role: Role): boolean {
  return part.type === 'custom' ? role === Role.ASSISTANT && BOOKKEEPING.includes(part.kind) : silentIn[part.type] === role;
}

function isMarked(options: ModelMessage['providerOptions']): boolean {
  return options?.interlock?.untrusted === true;
}

/** Text that the application has marked, that the provider wrote to sum up earlier turns, or that cites what the model read. */
function isOutsideText(options: ModelMessage['providerOptions']): boolean {
  const lists = (sources: unknown) => Array.isArray(sources) && sources.length > 0;
  return isMarked(options) || Object.values(options ?? {}).some((p) => p?.type === 'compaction' || lists(p?.annotations) || lists(p?.citations));
}

function textOf(part: { type: string; text?: string; mediaType?: string }): string {
  return part.type === 'text' ? part.text! : `[${mediumOf(part) ?? part.type}]`;
}

function mediumOf(part: { type: string; mediaType?: string }): string | undefined {
  return /^(image|audio|video)\b/.exec(part.mediaType ?? part.type)?.[1];
}

function outsideText(text: string, role = Role.USER): Message {
  return { role, text, untrusted: true };
}

/** A result's images and files follow it, since no policy can name a trusted field in them. */
function resultOf({ toolName, toolCallId, output }: ToolResultPart, untrusted: boolean, fromMcp: boolean): Message[] {
  const attachments = output.type === 'content' ? output.value.filter((part) => part.type !== 'text') : [];
  return [{ role: Role.TOOL, tool: toolName, callId: toolCallId, untrusted, ...readOutput(output, fromMcp) }, ...attachments.map((part) => outsideText(textOf(part)))];
}

/** A model can search and then call a tool within one reply, which no message holds yet. */
function readByProvider(part: Content): Message[] {
  switch (part.type) {
    case 'tool-call':
      return part.providerExecuted ? [callOf(part.toolName, part.toolCallId, part.input)] : [];
    case 'tool-result':
      return [{ role: Role.TOOL, tool: part.toolName, callId: part.toolCallId, text: readValue(part.result, false), isError: part.isError, untrusted: true }];
    case 'source':
      return [outsideText([part.title, part.sourceType === 'url' ? part.url : part.filename].join(' '))];
    case 'text':
      if (part.citations?.length) return part.citations.flatMap(({ source }) => readByProvider(source));
      return isOutsideText(part.providerMetadata) ? [outsideText('[citation]')] : [];
    case 'custom':
      return BOOKKEEPING.includes(part.kind) ? [] : [outsideText('[custom]')];
    default:
      return [];
  }
}

/** Whether a reply shows outside text of a kind that the SDK leaves out of its messages. */
export function hasSources(reply: Content[]): boolean {
  return reply.some((part) => part.type === 'source' || (part.type === 'text' && readByProvider(part).length > 0));
}
