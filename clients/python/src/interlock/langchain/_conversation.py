"""The session that a step of a graph belongs to."""

from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypedDict

from langchain_core.messages import BaseMessage
from langgraph.config import get_config

from interlock._guard import Guard, Recent, Settings
from interlock._io import BLOCKING, IO
from interlock.langchain._history import history, messages_of
from interlock.langchain._resume import Identity, Options, identity_now, identity_on_resume, is_resumed, session_options
from interlock.v1.history_pb2 import Message

RECORD = "interlock"
"""The key of the `Record`: in an agent's state, and in a graph of your own in each answer's `response_metadata`."""

PARENT: ContextVar["Conversation | None"] = ContextVar("interlock_parent", default=None)
"""The conversation whose tool is running."""


class Record(TypedDict):
    """What a model call leaves for later steps, which may resume in another process."""

    agent: str
    identity: Identity
    prompt: str


@dataclass(frozen=True)
class Setup:
    """What the conversations of one InterlockMiddleware share."""

    settings: Settings
    options: Options | None
    hidden_reasoning: Recent = field(default_factory=Recent)


class Conversation:
    """Make one inside the step that it serves."""

    def __init__(self, setup: Setup, io: IO, state: Any, messages_key: str = "messages", prompt: str = "") -> None:
        self.setup, self.io, self.messages_key = setup, io, messages_key
        self.messages = messages_of(state, messages_key)
        config, parent, record = get_config(), PARENT.get(), self._record(state)
        configurable = config.get("configurable", {})
        self.prompt = prompt or (record["prompt"] if record else "")
        self.is_sub_agent = parent is not None or "lc_tool_call_id" in config.get("metadata", {})

        if not is_resumed(config):
            self.identity = identity_now(setup.options, self.messages)
        else:
            kept = record["identity"] if record else None
            if kept is None and parent and parent.setup.options is setup.options:
                kept = parent.identity | {"turn": None}
            self.identity = identity_on_resume(setup.options, self.messages, kept)

        self._options = session_options(self.identity)
        session_id = self._options.get("id") or configurable.get("thread_id")
        if session_id in (None, ""):
            raise ValueError('Interlock needs a session: pass config={"configurable": {"thread_id": ...}}')
        self.session_id = self._options["id"] = str(session_id)
        self.guard = Guard(setup.settings, self._options, io)

    def blocking_guard(self) -> Guard:
        return Guard(self.setup.settings, self._options, BLOCKING)

    def history(self, messages: Sequence[BaseMessage] | None = None) -> list[Message]:
        return history(self.prompt, self.messages if messages is None else messages, self.is_sub_agent)

    def record(self) -> Record:
        return Record(agent=self.setup.settings.agent, identity=self.identity, prompt=self.prompt)

    def _record(self, state: Any) -> Record | None:
        in_state: Record | None = state.get(RECORD) if isinstance(state, Mapping) else None
        records = (message.response_metadata.get(RECORD) for message in reversed(self.messages) if message.type == "ai")
        return in_state or next((r for r in records if r and r["agent"] == self.setup.settings.agent), None)
