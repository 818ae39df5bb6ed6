"""What every framework adapter does, whatever its hooks look like."""

import dataclasses
import json
import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

from cachetools import LRUCache

from interlock._client import BaseClient, view
from interlock._decision import Decision
from interlock._errors import InterlockError, UnguardedToolError, feedback
from interlock._history import History
from interlock._identity import Principal, SessionName, SessionOptions
from interlock._io import ASYNCIO, IO
from interlock._json import as_text
from interlock._run import WITHHELD, report
from interlock._tokens import name_of
from interlock._tool import ToolError
from interlock.v1 import decision_pb2 as pb

log = logging.getLogger("interlock")

UNCHECKED_ANSWER = "The answer could not be checked, so it is not shown."
_DECLINED = ToolError("declined", "A person declined the call, so it did not run.").json()
_FRESH_SECONDS = 60


class Recent:
    """The entries last used, for any number of threads."""

    def __init__(self) -> None:
        self._entries: LRUCache[object, Any] = LRUCache(4096)
        self._lock = threading.Lock()

    def get(self, key: object) -> Any:
        with self._lock:
            return self._entries.get(key)

    def put(self, key: object, value: object) -> None:
        with self._lock:
            self._entries[key] = value


@dataclass(frozen=True)
class Settings:
    """What an adapter's conversations share."""

    client: BaseClient
    agent: str
    approver: BaseClient | None
    check_output: bool
    unguarded: frozenset[str] = frozenset()
    tool_lists: Recent = field(default_factory=Recent)
    agent_lists: Recent = field(default_factory=Recent)

    def refuse_unguarded(self, reasons: Mapping[str, str]) -> None:
        """Takes why each tool cannot be guarded, by its name. Raises unless the caller has listed them all."""
        if unlisted := {name: reason for name, reason in reasons.items() if name not in self.unguarded}:
            raise UnguardedToolError(unlisted)


def names_of(unguarded: Iterable[str]) -> frozenset[str]:
    """Reads an adapter's `unguarded` argument."""
    if isinstance(unguarded, str):
        raise TypeError(f"unguarded takes a list of names, as in unguarded=[{unguarded!r}]")
    return frozenset(unguarded)


@dataclass(frozen=True)
class ModelCall:
    """What a framework shows of one request to a model."""

    started: float | None = None
    provider: str | None = None
    requested: str | None = None


def pause(decision: Decision) -> dict[str, str] | None:
    """Returns what a person is shown, if the call is to wait for one."""
    if not (decision.needs_approval and decision.approval_id):
        return None
    return {"approval_id": decision.approval_id, "reason": decision.reason}


def refusal(tool: str, told: str) -> Decision:
    return Decision(tool, pb.EvaluateResponse(verdict=pb.VERDICT_DENY, feedback=told))


def child_options(agent: str, parents: SessionOptions, key: str, own: SessionOptions) -> SessionOptions:
    """Returns the options of a child of a session of `agent`. Its own can add scopes, and drop none.

    The server gives it the parent's principal, and refuses any other that it names.
    """
    options: SessionOptions = {
        "id": str(uuid.uuid5(uuid.NAMESPACE_OID, json.dumps([agent, parents["id"], key]))),
        "parent": SessionName(agent, parents["id"]),
        "route": own.get("route") or parents.get("route", ""),
        "scopes": list(dict.fromkeys([*_scopes(parents), *_scopes(own)])),
        "attributes": {**(parents.get("attributes") or {}), **(own.get("attributes") or {})},
    }
    if own.get("principal"):
        options["principal"] = own["principal"]
    return options


def storable(options: SessionOptions) -> SessionOptions:
    """Returns options that JSON can hold, with names in place of a parent's session and a principal's token."""
    stored = options.copy()
    if parent := options.get("parent"):
        stored["parent"] = SessionName(parent.agent, parent.id)
    if principal := options.get("principal"):
        stored["principal"] = replace(principal, token=name_of(principal.token))
    return stored


def restored(stored: Mapping[str, Any]) -> SessionOptions:
    """Takes `storable` options back from JSON."""
    options: Any = dict(stored)
    for name, kind in ("principal", Principal), ("parent", SessionName):
        if options.get(name):
            options[name] = kind(**options[name])
    return cast(SessionOptions, options)


def _scopes(options: SessionOptions) -> Sequence[str]:
    if isinstance(scopes := options.get("scopes", ()), str):
        raise TypeError("scopes are a list of names, not one string")
    return scopes


class Guard:
    """One conversation. Only `child`, `join`, `permitted` and `read` raise when the server fails."""

    def __init__(self, settings: Settings, options: SessionOptions, io: IO = ASYNCIO) -> None:
        self._settings, self._io = settings, io
        self._session = view(settings.client, io).session(settings.agent, **options)
        self._approver = view(settings.approver, io) if settings.approver else None
        self.agent = settings.agent
        self.options: SessionOptions = {**options, "id": self._session.id}

    @property
    def has_own_policy(self) -> bool:
        """Whether it is under another policy than its parent, if it has one."""
        return self._session._who.parent.agent != self.agent

    def using(self, io: IO) -> "Guard":
        return Guard(self._settings, self.options, io)

    async def child(self, name: str, key: str) -> "Guard":
        """Returns the guard of a sub-agent, under the policy of its name if the key covers one, or else under this one.

        `key` tells its run from this session's others, and must be the same after a restart. If this raises, the
        sub-agent must not run.
        """
        settings = dataclasses.replace(self._settings, agent=await self.policy_of(name))
        return Guard(settings, child_options(self.agent, self.options, key, {}), self._io)

    async def policy_of(self, sub_agent: str) -> str:
        return sub_agent if sub_agent in await self._agents() else self.agent

    async def join(self) -> None:
        """Enters the parent's task, which a report of tokens cannot do."""
        await self._session._resolve(())

    async def _agents(self) -> list[str]:
        last: tuple[float, list[str]] | None = self._settings.agent_lists.get(None)
        if not last or time.monotonic() - last[0] >= _FRESH_SECONDS:
            last = time.monotonic(), await view(self._settings.client, self._io).agents()
            self._settings.agent_lists.put(None, last)
        return last[1]

    async def hand_back(self, answer: str, history: History, is_checked: bool = False) -> str:
        """Commits all that a sub-agent has read, and returns what its parent's model may read of its answer.

        The guards of its own policy run, unless it `is_checked`. Its parent's are for what the parent then says.
        """
        try:
            if self._settings.check_output and self.has_own_policy and not is_checked:
                return (await self._session.check_output(answer, history=history)).text
            await self._session.hand_back(answer, history=history)
        except InterlockError as error:
            log.error("a sub-agent's answer could not be recorded, and is withheld: %s", error)
            return WITHHELD
        return answer

    async def permitted(self, names: Iterable[str]) -> frozenset[str]:
        names = frozenset(names)
        if not names:
            return names
        key = self._session._who.SerializeToString(deterministic=True), names
        last: tuple[float, frozenset[str]] | None = self._settings.tool_lists.get(key)
        if last and time.monotonic() - last[0] < _FRESH_SECONDS:
            return last[1]
        try:
            permitted = frozenset(await self._session.permitted(names))
        except InterlockError as error:
            if not (last and error.retryable):
                raise
            log.warning("the tools of session %s are as last resolved: %s", self._session.id, error)
            return last[1]
        self._settings.tool_lists.put(key, (time.monotonic(), permitted))
        return permitted

    async def may_stream(self) -> bool:
        """Whether text may be shown before its check. It asks each time, so that a new guard holds at once."""
        if not self._settings.check_output:
            return True
        try:
            _, may_stream = await self._session._resolve(())
        except InterlockError as error:
            log.warning("text is held until its check, since the policy's guards are not known: %s", error)
            return False
        return may_stream

    async def decide(self, tool: str, arguments: object, call_id: str | None, history: History) -> Decision:
        """Each evaluation has a request ID of its own, so none is a replay of an earlier run's."""
        try:
            return await self._session.evaluate(tool, arguments, call_id=call_id or "", history=history)
        except (InterlockError, ValueError) as error:
            log.error("a call of %s could not be checked, and does not run: %s", tool, error)
            return refusal(tool, feedback(error))

    async def read(self, name: str, history: History) -> None:
        """Commits that the model is to read the history's outside text. If this raises, it must not.

        A policy can refuse that with a constraint on `name`.
        """
        decision = await self._session._read(name, history)
        if not decision:
            raise PermissionError(f"the policy does not allow {name}: {decision.reason}")

    async def forward(self, approval_id: str, approve: bool, note: str = "") -> bool:
        """Has the approver, if any, answer the approval that was shown. Returns False if that failed.

        One that names its approvers is left for them.
        """
        if self._approver:
            try:
                if not (await self._approver.wait_for_approval(approval_id, 0)).quorums:
                    await self._approver.resolve_approval(approval_id, approve=approve, note=note)
            except InterlockError as error:
                log.warning("the answer to approval %s was not recorded: %s", approval_id, error)
                return False
        return True

    async def decline(self, decision: Decision) -> Decision:
        """Honours the framework's no, even if Interlock has had a yes."""
        if decision:
            await self.give_back(decision)
        return refusal(decision.tool, _DECLINED) if decision or decision.needs_approval else decision

    async def give_back(self, decision: Decision) -> None:
        if decision:
            await report(self._session, decision, "not_executed")

    async def finish(
        self,
        decision: Decision,
        result: object,
        ok: bool,
        started: float,
        final: Callable[[str], History] | None = None,
    ) -> str | None:
        """Reports a run. Returns the text that must take the result's place, if any.

        `final` marks a result that is the run's answer. Given its text, it returns the history that ends with it.
        """
        try:
            text = as_text("the result", result)
        except ValueError:
            text = str(result)  # As the frameworks show it to a model.
        if await report(self._session, decision, "ok" if ok else "error", text, time.monotonic() - started):
            return WITHHELD
        try:
            checked = await self._session.check_result(decision, text)
        except InterlockError as error:
            log.error("a result of %s could not be checked, and is withheld: %s", decision.tool, error)
            return WITHHELD
        if final:
            checked = await self.shown(checked, final(text))
        return checked if checked != text or decision.response.check_result else None

    async def count(self, call: ModelCall, answered_by: str | None, input_tokens: int, output_tokens: int) -> None:
        """Sends no vendor's response ID, since one that is reused would hide tokens."""
        try:
            await self._session.report_model(
                provider=call.provider or "",
                request_model=call.requested or "",
                model=answered_by or call.requested or "",
                input_tokens=input_tokens,
                output_tokens=output_tokens,
                latency=0 if call.started is None else time.monotonic() - call.started,
            )
        except InterlockError as error:
            log.warning("a model's usage could not be reported: %s", error)

    async def shown(self, answer: str, history: History) -> str:
        """Returns what may be shown of an answer, or of the text beside a call."""
        if not (answer and self._settings.check_output):
            return answer
        try:
            return (await self._session.check_output(answer, history=history)).text
        except InterlockError as error:
            log.error("an answer could not be checked, and is not shown: %s", error)
            return UNCHECKED_ANSWER
