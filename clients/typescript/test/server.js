// What the tests need of the server that run.js starts.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { Client, Outcome } from '@interlock-pdp/client';
import { AuditService } from '@interlock-pdp/client/v1';

export const client = new Client();
export const admin = new Client({ key: process.env.INTERLOCK_ADMIN_KEY });

export const stored = (session) => admin.call(AuditService.method.getSession, { agent: session.agent, sessionId: session.id });
export const spent = async (session) => Number((await stored(session)).session.spending[0]?.amount ?? 0);
export const outcomes = async (session) => (await stored(session)).decisions.filter((d) => d.report).map((d) => Outcome[d.report.outcome]);

/** A client whose way to the server can be cut, and what it has logged. */
export async function fragile(t) {
  const [host, port] = process.env.INTERLOCK_SERVER.split(':');
  const sockets = [];
  const relay = createServer((near) => {
    const far = connect(port, host);
    near.pipe(far).pipe(near);
    for (const socket of [near, far]) sockets.push(socket.setNoDelay().on('error', () => socket.destroy()));
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  const logged = [];
  const client = new Client({ server: `127.0.0.1:${relay.address().port}`, attempts: 1, logger: { warn: (message) => logged.push(message) } });
  const cut = () => {
    relay.close();
    for (const socket of sockets) socket.destroy();
  };
  t.after(() => {
    client.close();
    cut();
  });
  return { client, cut, logged };
}
