"""What a graph that runs as a child session knows of its parent."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field

from langchain_core.messages import AIMessage, BaseMessage, SystemMessage

from interlock import SessionOptions
from interlock._guard import Guard
from interlock._io import IO
from interlock._words import Words
from interlock.v1.history_pb2 import Message

ORIGIN = "__pregel_interlock_origin"  # LangGraph keeps such keys out of its streams and checkpoints.
"""The key in `configurable` of what started a graph: a `Delegation`, or a workflow's `Node`."""

READ = "model_context"
"""The name under which the server records outside text that is no tool's result."""


@dataclass
class Delegation:
    agent: str
    options: SessionOptions
    # Tells this run from the parent's others, and is the same after a restart.
    key: str
    # The text that the task has been shown.
    known: Words
    # The graph's input, and the prompts that its caller has made.
    given: Words = field(default_factory=Words)
    may_pause: bool = True
    # The parent's guard and history, if the evaluation of no call has shown them to the server.
    unshown: tuple[Guard, list[Message]] | None = None
    has_own_guard: bool = False

    def is_outside(self, message: BaseMessage) -> bool:
        """Whether a message has text that the caller's code may have fetched."""
        text = str(message.text)
        if isinstance(message, SystemMessage | AIMessage):  # The rest is the operator's, or its own model's.
            text = self.given.found_in(text)
        return not self.known.cover(text)

    async def show_parent(self, io: IO) -> None:
        """If this raises, the child must not run."""
        if unshown := self.unshown:
            await unshown[0].using(io).read(READ, unshown[1])
            self.unshown = None


def words_of(history: Iterable[Message]) -> Words:
    words = Words()
    for message in history:
        words.add(message.text, [_parsed(call.arguments) for call in message.tool_calls])
    return words


def _parsed(arguments: str) -> object:
    try:
        return json.loads(arguments)
    except ValueError:
        return arguments
