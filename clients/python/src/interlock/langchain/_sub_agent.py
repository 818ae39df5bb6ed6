"""The child session of a graph that runs inside a tool and has no guard of its own."""

import threading
from collections.abc import Sequence

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.runnables.config import ensure_config

from interlock._guard import Guard, Recent
from interlock._io import BLOCKING, complete
from interlock.langchain._answer import text_of
from interlock.langchain._delegation import Delegation
from interlock.langchain._history import history, shows_outside, untrusted
from interlock.langchain._task import messages_in_state
from interlock.v1.history_pb2 import Message

FIXED_PROMPTS = Recent()
"""The system prompts that `create_agent` was given outside any tool. They are the operator's."""


class SubAgent:
    def __init__(self, parent: Guard, name: str, delegation: Delegation) -> None:
        self.delegation = delegation
        self.past: list[BaseMessage] = []  # The calls that its code has made, and no model chose.
        self._parent, self._name = parent, name
        self._guard: Guard | None = None
        self._lock = threading.Lock()
        self._asked: list[BaseMessage] = []
        # Whether its models have read only what its history accounts for. A node may have fetched any other text.
        self._is_accounted = True

    @property
    def guard(self) -> Guard:
        """Opens the session at its first use. If this raises, the sub-agent must not go on."""
        with self._lock:
            if self._guard is None:
                complete(self.delegation.show_parent(BLOCKING))
                guard = complete(self._parent.child(self._name, self.delegation.key))
                complete(guard.join())
                self._guard = guard
            return self._guard

    def messages(self) -> list[BaseMessage]:
        """Call it within one of the graph's steps."""
        return messages_in_state(ensure_config()).get("messages") or self._asked

    def history(self) -> list[Message]:
        messages = self.messages()
        prompt = [m for m in self._asked if isinstance(m, HumanMessage | SystemMessage) and m not in messages]
        return self._history([*prompt, *messages])

    def ask(self, messages: Sequence[BaseMessage], has_vendor_tools: bool) -> None:
        self._asked = list(messages)
        self._is_accounted &= not has_vendor_tools and all(map(self._accounts_for, messages))

    def answer(self, message: AIMessage) -> None:
        """Hands back a model's answer, and leaves in it what the parent's model may read.

        One that is not handed back stays the tool's result, and the policy says whether that taints.
        """
        asked, self._asked = self._asked, [*self._asked, message]
        self._is_accounted &= not shows_outside(message)
        if message.tool_calls or not (self._is_accounted or self.guard.has_own_policy):
            return
        text, unknown = text_of(message), [] if self._is_accounted else [untrusted("[outside text]")]
        handed = complete(self.guard.hand_back(text, [*self._history(asked), *unknown]))
        if handed != text:
            message.content, message.additional_kwargs, message.response_metadata = handed, {}, {}

    def _history(self, messages: Sequence[BaseMessage]) -> list[Message]:
        return history("", [*messages, *self.past], self.delegation.is_outside)

    def _accounts_for(self, message: BaseMessage) -> bool:
        text = str(message.text)
        if isinstance(message, ToolMessage) or self.delegation.known.cover(text):
            return True
        if isinstance(message, AIMessage):  # Code may have written one too.
            return bool(message.tool_calls or message.response_metadata)
        return not isinstance(message, HumanMessage) and bool(FIXED_PROMPTS.get(text))
