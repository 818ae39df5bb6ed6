"""The rules on plain text and TLS, which all clients share."""

import re

_OCTET = r"(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_LOOPBACK = re.compile(rf"(localhost|127(\.{_OCTET}){{3}}|\[[0:]+:0*1\])(:\d+)?", re.ASCII)
_UNIX_SOCKET = re.compile(r"unix(-abstract)?:\D", re.ASCII)  # unix:7470 could be a port of the host "unix".
_HANDSHAKE_FAILED = re.compile(r"handshake (read |write )?failed", re.IGNORECASE)


def is_loopback(address: str) -> bool:
    """Whether a gRPC address, without http:// or https://, cannot leave this machine.

    It goes by spelling alone, since what a name resolves to can change.
    """
    host_port = address.removeprefix("dns:///")
    return bool(_UNIX_SOCKET.match(address) or _LOOPBACK.fullmatch(host_port.lower()))


def with_advice(message: str) -> str:
    """Adds what to do to gRPC's message for a failed TLS handshake.

    A fault in a certificate gets none, since that server has TLS and plain text is no way out.
    """
    if not _HANDSHAKE_FAILED.search(message) or "certificate" in message.lower():
        return message
    advice = "if the server has no TLS, give it a certificate, or choose plain text with http:// before its address"
    return f"{message}; {advice}"
