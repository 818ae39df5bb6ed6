"""Who a session acts for."""

import json
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypedDict

from interlock._json import as_text
from interlock._tokens import token_for
from interlock.v1 import history_pb2 as pb


@dataclass(frozen=True)
class Principal:
    """The person or system that an agent acts for, as you have authenticated it.

    With their `token` from the identity provider, the server takes the rest from its claims.
    """

    id: str = ""
    roles: Sequence[str] = ()
    attributes: Mapping[str, Any] = field(default_factory=dict)
    token: str = field(default="", repr=False)


class Named(Protocol):
    """A session, or its name."""

    @property
    def agent(self) -> str: ...

    @property
    def id(self) -> str: ...


class SessionName(NamedTuple):
    """Names a session that another process has."""

    agent: str
    id: str


class SessionOptions(TypedDict, total=False):
    """The keyword arguments of `Client.session`, which an adapter's `options` function returns for each run."""

    id: str
    principal: Principal
    route: str
    scopes: Sequence[str]
    attributes: Mapping[str, Any]
    task_id: str
    parent: Named | None


def identify(
    agent: str,
    session_id: str | None,
    principal: Principal,
    route: str,
    scopes: Sequence[str],
    attributes: Mapping[str, Any] | None,
    task_id: str,
    parent: Named | None,
) -> pb.SessionHistory:
    """Returns a history that has no messages yet."""
    if isinstance(scopes, str) or isinstance(principal.roles, str):
        raise TypeError("scopes and roles are lists of names, not one string")
    who = pb.SessionHistory(
        agent=agent,
        session_id=session_id or str(uuid.uuid4()),
        route=route,
        scopes=scopes,
        principal=pb.Principal(id=principal.id, roles=principal.roles, token=token_for(principal.token)),
        task_id=task_id,
        parent=None if parent is None else pb.SessionName(agent=parent.agent, session_id=parent.id),
    )
    for struct, values in ((who.attributes, attributes), (who.principal.attributes, principal.attributes)):
        if values:
            struct.update(json.loads(as_text("an attribute", values)))
    return who
