"""Settings, and the gRPC channel that they describe."""

import contextlib
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import grpc

from interlock._transport import is_loopback

_trace_context: Callable[[dict[str, str]], None] | None = None
with contextlib.suppress(ImportError):
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    _trace_context = TraceContextTextMapPropagator().inject

_OPTIONS = {
    # gRPC's own backoff grows to two minutes, for which every tool would stay blocked after an outage.
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1000,
    "grpc.dns_min_time_between_resolutions_ms": 1000,
    "grpc.min_reconnect_backoff_ms": 5000,  # Despite its name, the time that a connection may take.
    "grpc.use_local_subchannel_pool": 1,
    "grpc.service_config_disable_resolution": 1,
    "grpc.max_receive_message_length": -1,
}


def setting(name: str, given: str | os.PathLike[str] | None) -> str:
    return os.fspath(given or os.environ.get(f"INTERLOCK_{name}", "")).strip()


def open_channel(server: str, server_ca: str, cert: str, cert_key: str, options: Mapping[str, Any]) -> grpc.Channel:
    if bool(cert) != bool(cert_key):
        raise ValueError("a client certificate and its key are needed together")
    address = re.sub("^https?://|/$", "", server)
    loopback = is_loopback(address)
    direct = {"grpc.enable_http_proxy": 0} if loopback else {}  # A proxy may be another machine.
    merged = list({**_OPTIONS, **direct, **options}.items())
    asks_for_tls = server.startswith("https://") or server_ca or cert
    if not asks_for_tls and (loopback or server.startswith("http://")):
        return grpc.insecure_channel(address, merged)
    return grpc.secure_channel(address, grpc.ssl_channel_credentials(*map(_pem, (server_ca, cert_key, cert))), merged)


def _pem(path: str) -> bytes | None:
    if not path:
        return None
    content = Path(path).read_text("utf-8-sig").encode()
    if b"-----BEGIN " not in content:  # gRPC would report only that it cannot connect.
        raise ValueError(f"{path} is not a PEM file")
    return content


class _Details(NamedTuple):
    method: str
    timeout: float | None
    metadata: Any
    credentials: Any
    wait_for_ready: bool | None
    compression: Any


class Headers(grpc.UnaryUnaryClientInterceptor, grpc.UnaryStreamClientInterceptor):
    """Adds the key and the trace context to each request, unless it has them."""

    def __init__(self, key: str) -> None:
        if not key:
            raise ValueError("a key is needed: set INTERLOCK_KEY")
        if not re.fullmatch("[!-~]+", key):
            raise ValueError("the key holds a space or a character that is not ASCII; check INTERLOCK_KEY")
        self._key = key

    def intercept_unary_unary(self, continuation: Any, client_call_details: Any, request: Any) -> Any:
        headers = {"authorization": f"Bearer {self._key}"}
        if _trace_context:
            _trace_context(headers)
        details = _Details(*(getattr(client_call_details, name, None) for name in _Details._fields))  # type: ignore[arg-type]
        given = list(details.metadata or ())
        for name, _ in given:
            headers.pop(name, None)
        return continuation(details._replace(metadata=[*given, *headers.items()]), request)

    intercept_unary_stream = intercept_unary_unary
