"""Guarded agents that run in the nodes of one graph. One that another feeds is that one's child."""

import itertools
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig

from interlock._guard import Guard, restored, storable
from interlock._json import as_text
from interlock._words import Words
from interlock.langchain._delegation import ORIGIN, Delegation, words_of
from interlock.langchain._history import is_typed
from interlock.langchain._resume import is_resumed
from interlock.langchain._task import loop_of, messages_in_state, setting
from interlock.v1.history_pb2 import Message

Said = Callable[[], list[Message]]


@dataclass
class Speaker:
    """The session that feeds the next node, and what it and its children have said."""

    guard: Guard
    said: Said
    children: dict[str, Said] = field(default_factory=dict)


class Workflow:
    """One run of the outermost graph, in this process."""

    speaker: Speaker | None = None

    def hear(self, guard: Guard, said: Said) -> None:
        """Takes a session whose model has answered."""
        speaker, parent = self.speaker, guard.options.get("parent")
        current = speaker and (speaker.guard.agent, speaker.guard.options["id"])
        if speaker and current == (guard.agent, guard.options["id"]):
            speaker.said = said
        elif speaker and parent and current == (parent.agent, parent.id):
            speaker.children[guard.options["id"]] = said
        else:
            self.speaker = Speaker(guard, said)


class Place(TypedDict):
    """Where one run of a node's agent stands. It is kept in the state, since a restart loses the Workflow."""

    key: str
    # The parent's agent and options, or "" and none.
    agent: str
    options: dict[str, Any]
    # Whether its input counts as outside text.
    is_outside: bool


@dataclass
class Node:
    """One run of a graph in a node. `speaker` is as of its start, so that parallel nodes do not feed each other."""

    key: str
    task: RunnableConfig
    workflow: Workflow
    speaker: Speaker | None

    def place(self, messages: Sequence[BaseMessage], is_in_tool: bool) -> Place:
        typed = list(filter(is_typed, messages))
        outer = [message for some in messages_in_state(self.task).values() for message in some if is_typed(message)]
        shared = {message.id or id(message) for message in outer}
        if typed and not is_in_tool and all((message.id or id(message)) in shared for message in typed):
            return Place(key=self.key, agent="", options={}, is_outside=False)  # It is a handoff.
        if self.speaker is None:
            # An agent may have spoken before the run was resumed. The person's own words are still known.
            persons = [*(message.text for message in outer), *setting(self.task, "__pregel_scratchpad").resume]
            is_unknown = is_resumed(self.task) and any(message.text not in persons for message in typed)
            return Place(key=self.key, agent="", options={}, is_outside=is_unknown)
        parent, histories = self.speaker.guard, [self.speaker.said, *self.speaker.children.values()]
        known = words_of(itertools.chain.from_iterable(said() for said in histories))
        options = json.loads(as_text("the session's options", storable(parent.options)))
        is_outside = not all(known.cover(str(message.text)) for message in typed)
        return Place(key=self.key, agent=parent.agent, options=options, is_outside=is_outside)

    def delegation(self, place: Place, messages: Sequence[BaseMessage], is_new: bool) -> Delegation:
        known = Words() if place["is_outside"] else Words([str(m.text) for m in messages if is_typed(m)])
        unshown = (self.speaker.guard, self.speaker.said()) if is_new and self.speaker else None
        return Delegation(place["agent"], restored(place["options"]), self.key, known, unshown=unshown)


def workflow_of(task: RunnableConfig) -> Workflow:
    if isinstance(node := setting(task, ORIGIN), Node):
        return node.workflow
    loop = loop_of(task)
    workflow: Workflow = vars(loop).setdefault("_interlock_workflow", Workflow()) if loop else Workflow()
    return workflow
