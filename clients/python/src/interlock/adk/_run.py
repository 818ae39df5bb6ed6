"""One run: whom it acts for, and what it has read."""

import dataclasses
import json
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any
from urllib.parse import quote

from google.adk.agents.context import Context
from google.adk.agents.invocation_context import InvocationContext
from google.adk.events import Event
from google.genai import types

from interlock import Principal, SessionOptions
from interlock._guard import Guard, Settings
from interlock._io import ASYNCIO, IO
from interlock._json import as_text
from interlock.adk._history import history
from interlock.adk._marks import Marks, mark, mark_added, marks_of
from interlock.v1.history_pb2 import Message

# The name under which the server records that a model read text that is no tool's result.
_READ = "model_context"


@dataclasses.dataclass
class Caller:
    """A tool while it runs. An agent that it starts, as an AgentTool does, has a session of its own in the kit."""

    run: "Run"
    agent: object
    who: SessionOptions
    running: bool = True
    agent_failed: bool = False


CALLER: ContextVar[Caller | None] = ContextVar("interlock_caller", default=None)


class Run:
    def __init__(
        self, settings: Settings, options: Callable[[Context], SessionOptions] | None, invocation: InvocationContext
    ) -> None:
        self.settings = settings
        self.invocation = invocation
        session, caller = invocation.session, CALLER.get()
        self.own_id = "/".join(quote(part, safe="@") for part in (session.app_name, session.user_id, session.id))
        self.typed = types.Content()  # The run's message, as the runner was given it.
        self.unreported = False  # A result holds text that the server has not seen.
        self._options = options
        self._old_events = {event.id for event in session.events}
        self._caller = caller if caller and caller.running else None
        self._earlier = _saved_options(invocation)
        self._given: dict[str, Any] = {}
        self._saved = self._earlier
        self._contexts: dict[tuple[str, str | None], Context] = {}
        self._outside: dict[str, None] = {}
        self._committed: set[tuple[str, str]] = set()

    def enter(self, context: Context) -> None:
        """Notes that an agent has begun."""
        self._contexts[context.agent_name, context.branch] = context
        self.who(context)

    def context_of(self, event: Event) -> Context:
        return self._contexts.get((event.author, event.branch)) or Context(self.invocation)

    def guard(self, context: Context, io: IO = ASYNCIO) -> Guard:
        return Guard(self.settings, self.who(context), io)

    def who(self, context: Context) -> SessionOptions:
        if self._caller and self._caller.run.settings is self.settings:
            return self._caller.who
        options = self._options(context) if self._options else SessionOptions()
        if self._earlier:
            last = list(self._earlier.values())[-1]
            options = _resumed(self._earlier.get(context.agent_name, last), options)
        if options:
            self._given[context.agent_name] = json.loads(as_text("the session's options", options))
        return {"principal": Principal(context.user_id), **options, "id": options.get("id") or self.own_id}

    def history(self, context: Context) -> list[Message]:
        for event in context.session.events:
            if event.author == "user" and event.id not in self._old_events:
                mark_added(event, self.typed)
        return history(context, self._outside, self.settings.unguarded, delegated=self._caller is not None)

    def add_outside(self, texts: Iterable[str]) -> None:
        """Notes outside text that is in no event."""
        self._outside.update(dict.fromkeys(texts))

    async def commit_outside(self, context: Context) -> None:
        """Has the server hold the taint of all that a model is about to read. If this raises, it must not."""
        messages, session_id = self.history(context), self.who(context)["id"]
        outside = {(session_id, message.text) for message in messages if message.untrusted}
        if self.unreported or not outside <= self._committed:
            await self.guard(context).read(_READ, messages)
            self._committed |= outside
            self.unreported = False

    def record(self, event: Event, marks: Marks) -> None:
        """Stores the marks with an event, and the options too if they are news."""
        if event.partial:
            return
        if self._given and self._given != self._saved:
            self._saved = marks["options"] = dict(self._given)
        if self._caller and (event.content or event.error_code):
            self._caller.agent_failed = bool(event.error_code)
        mark(event, marks)


def _saved_options(invocation: InvocationContext) -> dict[str, Any]:
    """Returns the options with which a resumed invocation has run so far."""
    saved: dict[str, Any] = {}
    for event in invocation.session.events:
        if event.invocation_id == invocation.invocation_id:
            saved |= marks_of(event).get("options", {})
    return saved


def _resumed(saved: dict[str, Any], given: SessionOptions) -> SessionOptions:
    """Keeps what `options` no longer gives. It may have read that from the first request, or from `temp:` state."""
    principal = given.get("principal")
    if not (principal and principal.id) and "principal" in saved:
        principal = Principal(**saved["principal"])
    options = SessionOptions(
        id=given.get("id") or saved.get("id") or "",
        route=given.get("route") or saved.get("route") or "",
        scopes=given.get("scopes") or saved.get("scopes") or (),
        attributes={**(saved.get("attributes") or {}), **(given.get("attributes") or {})},
    )
    if principal:
        options["principal"] = principal
    return options
