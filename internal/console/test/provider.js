// Runs a certified OpenID Connect provider on loopback, for these tests and Go's. It prints its issuer, and ends with its standard input.
//
// Its one argument is a port, or 0. Each start makes a new signing key. Anyone signs in by choosing a name, and the client of each name
// gets that person's access token for any audience.
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';

const groups = { ann: ['finance'], bo: ['finance', 'on-call'], cy: ['legal'], di: ['clerk'], unverified: ['finance'], brief: ['finance'] };
const claimsOf = (name) => (name in groups ? { email: `${name}@example.com`, email_verified: name !== 'unverified', groups: groups[name], tier: 'gold' } : {});

const server = createServer();
await once(server.listen(Number(process.argv[2]), '127.0.0.1'), 'listening');
const issuer = `http://127.0.0.1:${server.address().port}`;

const machine = (name) => ({ client_id: name, client_secret: 'secret', grant_types: ['client_credentials'], response_types: [], redirect_uris: [] });
const provider = new Provider(issuer, {
  clients: [
    // A native client may come back to any port of loopback.
    { client_id: 'interlock', client_secret: 'secret', application_type: 'native', redirect_uris: ['http://127.0.0.1/'] },
    ...[...Object.keys(groups), 'ci'].map(machine),
  ],
  jwks: { keys: [generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' })] },
  cookies: { keys: ['only for tests'] },
  pkce: { required: () => true },
  claims: { email: ['email', 'email_verified'], profile: ['groups'] },
  findAccount: (_, name) => ({ accountId: name, claims: () => ({ sub: name, ...claimsOf(name) }) }),
  extraTokenClaims: (_, token) => (token.kind === 'ClientCredentials' ? claimsOf(token.clientId) : undefined),
  ttl: { ClientCredentials: (_, token) => (token.clientId === 'brief' ? 2 : 3600), AccessToken: 3600, Grant: 3600, IdToken: 3600, Interaction: 3600, Session: 3600 },
  features: {
    devInteractions: { enabled: false },
    clientCredentials: { enabled: true },
    resourceIndicators: { enabled: true, getResourceServerInfo: (_, audience) => ({ scope: '', audience, accessTokenFormat: 'jwt' }) },
  },
});

async function signIn(request, reply) {
  const name = new URL(request.url, issuer).searchParams.get('name');
  if (!name) return reply.setHeader('content-type', 'text/html').end(Object.keys(groups).map((one) => `<p><a href="?name=${one}">${one}</a>`).join(''));
  const { params } = await provider.interactionDetails(request, reply);
  const grant = new provider.Grant({ accountId: name, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  await provider.interactionFinished(request, reply, { login: { accountId: name }, consent: { grantId: await grant.save() } });
}

const answer = provider.callback();
server.on('request', (request, reply) => (request.url.startsWith('/interaction/') ? signIn : answer)(request, reply));
console.log(`issuer ${issuer}`);
process.stdin.resume().on('end', () => process.exit());
