"""The connection to a server."""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import grpc

from interlock._channel import Headers, open_channel, setting
from interlock._identity import Named, Principal, identify
from interlock._io import ASYNCIO, IO
from interlock._link import Link
from interlock._session import AsyncSession
from interlock.v1 import approval_pb2 as pb
from interlock.v1.approval_pb2_grpc import ApprovalServiceStub
from interlock.v1.caller_pb2 import GetCallerRequest
from interlock.v1.caller_pb2_grpc import CallerServiceStub
from interlock.v1.decision_pb2_grpc import DecisionServiceStub

Self = TypeVar("Self", bound="BaseClient")


class BaseClient:
    _io: IO

    def __init__(
        self,
        server: str | None = None,
        *,
        key: str | None = None,
        server_ca: str | os.PathLike[str] | None = None,
        client_cert: str | os.PathLike[str] | None = None,
        client_key: str | os.PathLike[str] | None = None,
        timeout: float = 35,
        attempts: int = 4,
        channel_options: Mapping[str, Any] | None = None,
        interceptors: Sequence[grpc.UnaryUnaryClientInterceptor] = (),
    ) -> None:
        """Checks the settings, and connects on first use.

        The first five default to INTERLOCK_SERVER, INTERLOCK_KEY and so on. `server` is host:port, and is
        reached by TLS unless it is loopback. https:// before it chooses TLS, as any of the PEM files does,
        and http:// plain text. `timeout` bounds one request with its `attempts`, in seconds.
        """
        if not (timeout > 0 and attempts >= 1):
            raise ValueError("timeout and attempts must be positive")
        server = setting("SERVER", server) or "127.0.0.1:7470"
        headers = Headers(setting("KEY", key))
        files = setting("SERVER_CA", server_ca), setting("CLIENT_CERT", client_cert), setting("CLIENT_KEY", client_key)
        channel = grpc.intercept_channel(open_channel(server, *files, channel_options or {}), *interceptors, headers)
        self._channel = channel
        self._link = Link(
            server, timeout, attempts, DecisionServiceStub(channel), ApprovalServiceStub(channel), self._io
        )

    @property
    def channel(self) -> grpc.Channel:
        """For the stubs of `interlock.v1`. It sends the key, and sets no deadline and makes no retry."""
        return self._channel

    def close(self) -> None:
        self._channel.close()

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(BaseClient):
    """A connection for asyncio. Any number of tasks, event loops and threads may share it."""

    _io = ASYNCIO

    async def __aenter__(self: Self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    def session(
        self,
        agent: str,
        *,
        id: str | None = None,
        principal: Principal | None = None,
        route: str = "",
        scopes: Sequence[str] = (),
        attributes: Mapping[str, Any] | None = None,
        task_id: str = "",
        parent: Named | None = None,
    ) -> AsyncSession:
        """Names one conversation of an agent, and makes no request. The default `id` is a new one.

        `route` selects the budget, and each scope narrows the tools. Sessions with one `task_id` share what they have
        read. `parent` is the session that started this one, which is then in its task and spends its budget too.
        """
        who = identify(agent, id, principal or Principal(), route, scopes, attributes, task_id, parent)
        return AsyncSession(self._link, who)

    async def agents(self) -> list[str]:
        """Returns those that have a policy and that the key covers."""
        reply = await self._link.send(CallerServiceStub(self._channel).GetCaller, GetCallerRequest())
        return list(reply.agents)

    async def wait_for_approval(self, approval_id: str, wait: float) -> pb.Approval:
        """Returns the approval once it is no longer pending, or as it stands after `wait` seconds.

        It outlasts a restart of the server. Evaluate an approved call again before you run it.
        """
        return await self._link.wait_for_approval(approval_id, wait)

    async def resolve_approval(
        self, approval_id: str, *, approve: bool, note: str = "", approver: str = ""
    ) -> pb.Approval:
        """Answers an approval for a person. It needs a key with the approve scope, and is not retried."""
        request = pb.ResolveApprovalRequest(approval_id=approval_id, approve=approve, note=note, approver=approver)
        return (await self._link.send(self._link.approvals.ResolveApproval, request, repeat=False)).approval


def view(client: BaseClient, io: IO) -> AsyncClient:
    """Returns the client's logic on the same channel, waiting through `io`."""
    shared = AsyncClient.__new__(AsyncClient)
    shared._channel, shared._link = client._channel, dataclasses.replace(client._link, io=io)
    return shared
