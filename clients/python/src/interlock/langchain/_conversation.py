"""The session that a step of a graph belongs to."""

from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NotRequired, TypedDict

from langchain_core.messages import AIMessage, BaseMessage, SystemMessage
from langchain_core.runnables import RunnableConfig
from langgraph.config import get_config

from interlock._guard import Guard, Recent, Settings, child_options, restored
from interlock._history import History
from interlock._io import IO
from interlock.langchain._delegation import ORIGIN, Delegation
from interlock.langchain._history import history, is_marked, messages_of, untrusted
from interlock.langchain._resume import Identity, Options, identity_now, identity_on_resume, is_resumed
from interlock.langchain._task import setting
from interlock.langchain._workflow import Node, Place, workflow_of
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
    place: NotRequired[Place | None]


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
        self.prompt = prompt or (record["prompt"] if record else "")
        self._config = config
        self.place: Place | None = None
        self.delegation: Delegation | None = None
        # Whether an agent may have written its input, and it has no parent session by which the server would know.
        self.is_orphan = parent is not None or "lc_tool_call_id" in config.get("metadata", {})
        self._find_parent(config, record and record.get("place"))

        if not is_resumed(config):
            self.identity = identity_now(setup.options, self.messages)
        else:
            kept = record["identity"] if record else None
            if kept is None and parent and parent.setup.options is setup.options:
                kept = parent.identity | {"turn": None}
            self.identity = identity_on_resume(setup.options, self.messages, kept)

        options = restored(self.identity["options"])
        if started := self.delegation:
            options = child_options(started.agent, started.options, started.key, options)
        session_id = options.get("id") or setting(config, "thread_id")
        if session_id in (None, ""):
            raise ValueError('Interlock needs a session: pass config={"configurable": {"thread_id": ...}}')
        self.session_id = options["id"] = str(session_id)
        self.guard = Guard(setup.settings, options, io)

    @property
    def may_pause(self) -> bool:
        return self.delegation is None or self.delegation.may_pause

    async def show_parent(self) -> None:
        if self.delegation:
            await self.delegation.show_parent(self.io)

    def history(self, messages: Sequence[BaseMessage] | None = None) -> list[Message]:
        messages = self.messages if messages is None else messages
        if self.delegation is None:
            return history(self.prompt, messages, lambda message: self.is_orphan and message.type != "ai")
        prompt = [SystemMessage(self.prompt)] if self.prompt else []
        return history("", [*prompt, *messages], self.delegation.is_outside)

    async def shown(self, message: AIMessage, text: str, said: History, is_answer: bool) -> str:
        """Returns what may be shown of a model's text. A child's is registered, with all that the child has read."""
        if self.delegation and is_marked(message) and isinstance(said, Sequence):
            said = [*said, untrusted("[outside text]")]
        if self.delegation and is_answer and not self.setup.settings.check_output:
            return await self.guard.hand_back(text, said)
        return await self.guard.shown(text, said)

    def spoke(self, messages: Sequence[BaseMessage]) -> None:
        """Tells the graph that it runs in, whose next node it may feed."""
        if not self.is_orphan:
            workflow_of(self._config).hear(self.guard, lambda: self.history(messages))

    def record(self) -> Record:
        return Record(agent=self.setup.settings.agent, identity=self.identity, prompt=self.prompt, place=self.place)

    def _find_parent(self, config: RunnableConfig, kept: Place | None) -> None:
        origin = setting(config, ORIGIN)
        if isinstance(origin, Delegation):
            self.delegation, self.is_orphan, origin.has_own_guard = origin, False, True
        elif isinstance(origin, Node) and PARENT.get() is None:
            kept = kept if kept and kept["key"] == origin.key else None
            self.place = kept or origin.place(self.messages, is_in_tool=self.is_orphan)
            if self.place["agent"]:
                self.delegation, self.is_orphan = origin.delegation(self.place, self.messages, not kept), False
            else:
                self.is_orphan |= self.place["is_outside"]

    def _record(self, state: Any) -> Record | None:
        in_state: Record | None = state.get(RECORD) if isinstance(state, Mapping) else None
        records = (message.response_metadata.get(RECORD) for message in reversed(self.messages) if message.type == "ai")
        return in_state or next((r for r in records if r and r["agent"] == self.setup.settings.agent), None)
