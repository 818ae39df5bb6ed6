"""What the adapter knows of an event and the kit does not. It is stored with the event, for later turns."""

from typing import Any, TypedDict, cast

from google.adk.agents.invocation_context import InvocationContext
from google.adk.events import Event
from google.genai import types

# The kit takes no key with this prefix from its callers, and its server shows them none.
_MARKS = "__adk_internal_interlock"
# This one goes through the run's settings, where a caller can set it too. It only takes trust away.
_ADDED = "interlock_added_parts"


class NodeCall(TypedDict):
    tool: str
    arguments: str
    id: str


class _Allow(TypedDict):
    arguments: str
    audit_id: str
    check_result: bool


class Paused(_Allow, total=False):
    """A call whose agent waits for a person."""

    events: list[str]  # Those of an AgentTool's own session, as JSON.
    approval_id: str


class Marks(TypedDict, total=False):
    seat: list[list[str]]  # The session that the event belongs to. Every event that the adapter saw has it.
    answers: list[str]  # The IDs of calls whose results are a task agent's own words.
    paused: dict[str, Paused]  # By the call's key.
    failed: list[str]  # The IDs of calls that failed, whatever their results say.
    call: NodeCall  # A tool node's call, which the kit does not record.
    outside: bool  # Code wrote the text, and not the event's author.
    foreign: bool  # The author is an agent that cannot be guarded, so nobody saw the calls that it tells of.
    options: dict[str, Any]  # The session's options, by the name of the agent that they were given for.


def marks_of(event: Event) -> Marks:
    return cast(Marks, (event.custom_metadata or {}).get(_MARKS, {}))


def mark(event: Event, marks: Marks) -> None:
    event.custom_metadata = {**(event.custom_metadata or {}), _MARKS: marks}


def mark_message(invocation: InvocationContext, typed: types.Content, message: types.Content) -> None:
    """Marks the parts of a message that were not typed. No plugin sees its event, but the run's metadata joins it."""
    added = _not_typed(message, typed)
    if added and invocation.run_config:
        metadata = {**(invocation.run_config.custom_metadata or {}), _ADDED: added}
        invocation.run_config = invocation.run_config.model_copy(update={"custom_metadata": metadata})


def mark_added(event: Event, typed: types.Content) -> None:
    """Marks what code has put into an event of the user's since it was stored."""
    if event.content and (added := _not_typed(event.content, typed)):
        event.custom_metadata = {**(event.custom_metadata or {}), _ADDED: added}


def added_parts(event: Event) -> set[int]:
    added = (event.custom_metadata or {}).get(_ADDED)
    return {n for n in added if isinstance(n, int)} if isinstance(added, list) else set()


def _not_typed(message: types.Content, typed: types.Content) -> list[int]:
    if message.parts == typed.parts:
        return []
    own = {part.model_dump_json() for part in typed.parts or ()}
    return [n for n, part in enumerate(message.parts or ()) if part.model_dump_json() not in own]
