"""Lets a child that is given a `thread_id` of its own pause its parent.

LangGraph takes such a graph for a run apart, which returns its interrupts to the code that invoked it.
"""

import itertools
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.errors import GraphInterrupt
from langgraph.types import Interrupt

from interlock.langchain._pause import ASKS
from interlock.langchain._task import keep_note, loop_of, setting, take_note, task_id

_THREADS = "threads"
_RESUME_MAP = "__pregel_resume_map"
# What makes a graph a sub-graph of a task, without the task's context, store and streams.
_OF_TASK = ("task_id", "checkpointer", "scratchpad", "resuming", "replay_state")
_NESTING = ("checkpoint_ns", "checkpoint_map", _RESUME_MAP, ASKS, *(f"__pregel_{name}" for name in _OF_TASK))


class Runs:
    """The graphs that one task starts, in order. A resumed task starts them again."""

    def __init__(self, task: RunnableConfig) -> None:
        self._task = task
        self._numbers = itertools.count()
        # By the key of each run that has a thread: its `thread_id`, and the IDs of the `asks` that it waits for.
        self._threads: dict[str, dict[str, Any]] = take_note(task, _THREADS) or {}
        self._asks: dict[str, list[Interrupt]] = {}
        self.is_resumed = bool(self._threads)

    @staticmethod
    def of(task: RunnableConfig) -> "Runs":
        by_task: dict[object, Runs] = vars(loop_of(task)).setdefault("_interlock_runs", {})
        return by_task.get(task_id(task)) or by_task.setdefault(task_id(task), Runs(task))

    def next_key(self) -> str:
        return f"{task_id(self._task)}/{next(self._numbers)}"

    def attach(self, key: str, checkpointer: object, given: object, thread_id: object) -> tuple[object, dict[str, Any]]:
        """Returns the input and the settings with which a run on a thread of its own starts, or goes on."""
        earlier = self._threads.get(key)
        thread = self._threads.setdefault(key, {"thread_id": thread_id, "asks": []})  # The code may make a new ID.
        settings = {"thread_id": thread["thread_id"]}
        if not isinstance(checkpointer, BaseCheckpointSaver):  # It has no memory to keep apart.
            lent = {name: setting(self._task, name) for name in _NESTING}
            return given, settings | {name: value for name, value in lent.items() if value is not None}
        settings[ASKS] = self._asks[key] = []
        if earlier is None:
            return given, settings
        return None, settings | {_RESUME_MAP: self._answers(earlier["asks"])}

    def pass_on(self, key: str) -> None:
        """Raises the asks in which a run with a checkpointer of its own has ended, if any."""
        if (asks := self._asks.pop(key, None)) is None:
            return
        self._threads[key]["asks"] = [ask.id for ask in asks]
        if asks:
            if (outer := setting(self._task, ASKS)) is not None:
                outer += asks
            raise GraphInterrupt(tuple(asks))

    def pause(self) -> None:
        if self._threads:
            keep_note(self._task, _THREADS, self._threads)

    def _answers(self, asks: list[str]) -> dict[str, object]:
        answer = setting(self._task, "__pregel_scratchpad").get_null_resume(True) if asks else None
        return dict.fromkeys(asks, answer) if answer is not None else setting(self._task, _RESUME_MAP) or {}
