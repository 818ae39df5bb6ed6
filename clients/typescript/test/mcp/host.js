// An MCP host for the gateway's tests: `host.js auto|legacy CALLS (URL | COMMAND...)`. It prints what it saw.
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const [mode, calls, command, ...args] = process.argv.slice(2);

// Signs in at an authorization server that asks nothing, and keeps what it gets.
const kept = {};
const authProvider = {
  redirectUrl: 'http://127.0.0.1/callback',
  clientMetadata: { redirect_uris: ['http://127.0.0.1/callback'] },
  clientInformation: () => kept.client,
  saveClientInformation: (client) => void (kept.client = client),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => void (kept.tokens = tokens),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
  discoveryState: () => kept.discovery,
  saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
  async redirectToAuthorization(url) {
    kept.redirect = new URL((await fetch(url, { redirect: 'manual' })).headers.get('location'));
  },
};

async function connect() {
  const client = new Client({ name: 'host', version: '1' }, { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode } });
  client.setRequestHandler('elicitation/create', ({ params }) =>
    params.message.includes('60') ? { action: 'accept', content: { approve: true } } : { action: 'decline' },
  );
  const transport = command.startsWith('http')
    ? new StreamableHTTPClientTransport(new URL(command), { authProvider })
    : new StdioClientTransport({ command, args, env: process.env });
  try {
    await client.connect(transport);
    return client;
  } catch (error) {
    if (!kept.redirect || kept.tokens) throw error;
    await transport.finishAuth(kept.redirect.searchParams);
    return connect();
  }
}

function ask(client, name, input) {
  if (name === 'resources/read') return client.readResource(input);
  if (name === 'prompts/get') return client.getPrompt(input);
  return client.callTool({ name, arguments: input });
}

const client = await connect();
const tools = Object.fromEntries((await client.listTools()).tools.map((tool) => [tool.name, tool.description ?? '']));
const results = [];
for (const [name, input] of JSON.parse(calls)) {
  results.push(await ask(client, name, input).then(JSON.stringify, (error) => `error ${error.code} ${error.message}`));
}
console.log(JSON.stringify({ version: client.getNegotiatedProtocolVersion(), tools, results }));
await client.close();
