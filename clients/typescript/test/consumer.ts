// Must pass a strict type check against the packed declarations.
import { Client, History, Role, type SessionOptions } from '@interlock-pdp/client';
import { approvalId, protect } from '@interlock-pdp/client/ai';
import { AuditService } from '@interlock-pdp/client/v1';
import { generateText, type LanguageModel, streamText, tool, ToolLoopAgent } from 'ai';
import { z } from 'zod';

export async function use(client: Client, model: LanguageModel): Promise<(number | string | undefined)[]> {
  const session = client.session('storefront', { attributes: { regions: ['eu'] } });
  const tools = { refund: tool({ inputSchema: z.object({ amount: z.number() }), execute: ({ amount }) => amount }) };
  const result = await generateText(protect(session, { model, tools, prompt: '', toolChoice: 'auto', onStepEnd: (step) => console.log(step.text) }));
  const streamed = streamText(protect(session, { model, tools, messages: [{ role: 'user', content: '' }] }, { approver: client, unguarded: ['web_search'], answers: { refund: false } }));
  const agent = new ToolLoopAgent({
    model,
    tools,
    callOptionsSchema: z.custom<SessionOptions>(),
    prepareCall: (call) => protect(client.session('storefront', call.options), call),
  });
  const history = History.messages([{ role: Role.ASSISTANT, toolCalls: [{ tool: 'refund' }] }]);
  return [
    result.staticToolResults[0].output,
    (await streamed.staticToolResults)[0].output,
    (await agent.generate({ prompt: '', options: { id: 's' } })).staticToolResults[0].output,
    ...result.content.map((part) => (part.type === 'tool-approval-request' ? approvalId(part) : undefined)),
    (await session.run({ name: 'refund', run: ({ amount }: { amount: number }) => amount }, {}, { history })).text,
    (await client.call(AuditService.method.getDecision, { auditId: '' })).decision?.tool,
  ];
}
