"""Whom a run acts for, also after it resumes."""

import json
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from google.adk.agents.context import Context
from google.adk.agents.invocation_context import InvocationContext

from interlock import Principal, SessionOptions
from interlock._guard import restored, storable
from interlock._json import as_text
from interlock.adk._marks import Marks, marks_of


class Options:
    def __init__(self, given: Callable[[Context], SessionOptions] | None, invocation: InvocationContext) -> None:
        session = invocation.session
        self.own_id = "/".join(quote(part, safe="@") for part in (session.app_name, session.user_id, session.id))
        self._options = given
        self._earlier = _saved_options(invocation)
        self._given: dict[str, Any] = {}
        self._saved = self._earlier

    def of(self, context: Context) -> SessionOptions:
        """Returns those of a session with no parent in the run."""
        options = self.given(context)
        return {"principal": Principal(context.user_id), **options, "id": options.get("id") or self.own_id}

    def given(self, context: Context) -> SessionOptions:
        options = self._options(context) if self._options else SessionOptions()
        if self._earlier:
            last = list(self._earlier.values())[-1]
            options = _resumed(restored(self._earlier.get(context.agent_name, last)), options)
        if options:
            self._given[context.agent_name] = json.loads(as_text("the session's options", storable(options)))
        return options

    def save(self, marks: Marks) -> None:
        """Adds the options to an event's marks if they are news."""
        if self._given and self._given != self._saved:
            self._saved = marks["options"] = dict(self._given)


def _saved_options(invocation: InvocationContext) -> dict[str, Any]:
    """Returns the options with which a resumed invocation has run so far."""
    saved: dict[str, Any] = {}
    for event in invocation.session.events:
        if event.invocation_id == invocation.invocation_id:
            saved |= marks_of(event).get("options", {})
    return saved


def _resumed(saved: SessionOptions, given: SessionOptions) -> SessionOptions:
    """Keeps what `options` no longer gives. It may have read that from the first request, or from `temp:` state."""
    principal = given.get("principal")
    if not (principal and (principal.id or principal.token)) and "principal" in saved:
        principal = saved["principal"]
    options = SessionOptions(
        id=given.get("id") or saved.get("id") or "",
        route=given.get("route") or saved.get("route") or "",
        scopes=given.get("scopes") or saved.get("scopes") or (),
        attributes={**(saved.get("attributes") or {}), **(given.get("attributes") or {})},
        task_id=given.get("task_id") or saved.get("task_id") or "",
        parent=given.get("parent") or saved.get("parent"),
    )
    if principal:
        options["principal"] = principal
    return options
