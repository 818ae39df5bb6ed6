// The rules on plain text and TLS, which all clients share.

const LOOPBACK = /^(localhost|127(\.(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)){3}|\[[0:]+:0*1\])(:\d+)?$/;
// unix:7470 could be a port of the host "unix".
const UNIX_SOCKET = /^unix(-abstract)?:\D/;
const HANDSHAKE_FAILED = /SSL routines|before secure TLS connection/;

/**
 * Whether a gRPC address, without `http://` or `https://`, cannot leave this machine. It goes by
 * spelling alone, since what a name resolves to can change.
 */
export function isLoopback(address: string): boolean {
  const hostPort = address.replace(/^dns:\/\/\//, '');
  return UNIX_SOCKET.test(address) || LOOPBACK.test(hostPort.toLowerCase());
}

/**
 * Adds what to do to gRPC's message for a failed TLS handshake. A fault in a certificate gets none,
 * since that server has TLS and plain text is no way out.
 */
export function withAdvice(message: string): string {
  if (!HANDSHAKE_FAILED.test(message) || /certificate/i.test(message)) return message;
  return `${message}; if the server has no TLS, give it a certificate, or choose plain text with http:// before its address`;
}
