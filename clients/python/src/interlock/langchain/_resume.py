"""Who a run acts for, kept in its checkpoints so that a resume need not say it again."""

import json
from collections.abc import Callable, Sequence
from typing import Any, TypedDict

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig
from langgraph.runtime import Runtime, get_runtime
from langgraph.types import Command

from interlock import SessionOptions
from interlock._guard import storable
from interlock._json import as_text
from interlock.langchain._history import is_typed
from interlock.langchain._task import loop_of

Options = Callable[[Runtime[Any]], SessionOptions]


class Identity(TypedDict):
    """It holds only JSON's types, which every checkpointer stores."""

    options: dict[str, Any]
    has_context: bool
    turn: str | None  # The ID of the user's latest message.


def is_resumed(config: RunnableConfig) -> bool:
    """Whether the outermost graph was given None or a Command, and so goes on from a checkpoint.

    LangGraph's own flag lasts for one step, so this asks the loop that runs the task.
    """
    resumed = False
    while loop := loop_of(config):
        resumed, config = loop.input is None or isinstance(loop.input, Command), loop.config
    return resumed


def identity_now(options: Options | None, messages: Sequence[BaseMessage]) -> Identity:
    runtime = get_runtime()
    given = json.loads(as_text("the session's options", storable(options(runtime)))) if options else {}
    turn = next((message.id for message in reversed(messages) if message.id and is_typed(message)), None)
    return Identity(options=given, has_context=runtime is not None and runtime.context is not None, turn=turn)


def identity_on_resume(options: Options | None, messages: Sequence[BaseMessage], kept: Identity | None) -> Identity:
    """What the resume leaves out stays as it was. Raises ValueError if nobody knows how it was."""
    cause: Exception | None = None
    try:
        now = identity_now(options, messages)
    except (AttributeError, LookupError, TypeError) as error:  # It read a context or a setting that is not there.
        now, cause = identity_now(None, messages), error
    is_current = kept is not None and (kept["turn"] is None or now["turn"] in (None, kept["turn"]))
    is_told = cause is None and (now["has_context"] or any(_without_blanks(now["options"]).values()))
    lost_context = kept is not None and kept["has_context"] and not now["has_context"]
    if options and not is_current and (lost_context or not is_told):
        raise ValueError(
            "Interlock does not know whom this run acts for, since its state has no record of a guarded model call "
            "in this turn: resume it with the context and the config that it started with"
        ) from cause
    if kept is None:
        return now
    merged = kept["options"] if lost_context else _merged(kept["options"], now["options"])
    return Identity(options=merged, has_context=kept["has_context"] or now["has_context"], turn=now["turn"])


def _merged(kept: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    given = _without_blanks(given)
    merged = kept | given
    merged["scopes"] = list(dict.fromkeys([*kept.get("scopes", ()), *given.get("scopes", ())]))  # Each one narrows.
    merged["attributes"] = (kept.get("attributes") or {}) | given.get("attributes", {})
    old, new = kept.get("principal", {}), given.get("principal", {})
    if old and new and new.get("id", old["id"]) == old["id"]:
        attributes = old["attributes"] | new.get("attributes", {})
        token = new.get("token") or old.get("token", "")
        merged["principal"] = {"id": old["id"], "roles": new.get("roles", []), "attributes": attributes, "token": token}
    elif new:
        merged["principal"] = {"id": "", "roles": [], "attributes": {}} | new
    return merged


def _without_blanks(values: dict[str, Any]) -> dict[str, Any]:
    inner = {key: _without_blanks(value) if isinstance(value, dict) else value for key, value in values.items()}
    return {key: value for key, value in inner.items() if value not in (None, "", [], {})}
