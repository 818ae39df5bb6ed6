"""An ask as LangGraph's interrupt.

LangGraph resumes a task from its start, and hands out the answers so far by position. Interlock does not pause at
the same places each time, so it marks its own answer and takes it out. Those to a tool or a middleware stay theirs.
"""

import logging
from collections.abc import Mapping
from typing import Any, NoReturn

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.types import interrupt

from interlock._decision import Decision
from interlock._guard import Guard, pause
from interlock._history import History
from interlock.langchain._bridge import using

log = logging.getLogger("interlock")

_MARK = "__interlock_approval__"


class Pauses:
    """The pauses of one task. Only a task that has one call may pause, or its other calls would run twice."""

    def __init__(self, config: RunnableConfig, may_pause: bool) -> None:
        self._config = config
        self._scratchpad: Any = config.get("configurable", {}).get("__pregel_scratchpad")
        self._may_pause = may_pause and self._scratchpad is not None

    async def decide(self, guard: Guard, tool: str, arguments: object, call_id: str | None, said: History) -> Decision:
        shown_id, answer = self._take_answer()
        approve = answer.get("approve") if answer.get("approval_id") == shown_id else None
        is_recorded = True
        if isinstance(approve, bool):
            is_recorded = await guard.forward(shown_id, approve, answer.get("note", ""))
        decision = await guard.decide(tool, arguments, call_id, said)
        if approve is False:
            return await guard.decline(decision)
        shown = pause(decision)
        if shown and self._may_pause and is_recorded:
            self._interrupt({**shown, "tool": tool, "arguments": arguments})
        if shown and not self._may_pause:
            log.warning("a call that needs approval can pause only in a task of its own: use send_tool_calls")
        return decision

    def _interrupt(self, value: dict[str, Any]) -> NoReturn:
        answers = self._scratchpad.resume
        if (unread := self._scratchpad.get_null_resume(True)) is not None:
            answers.append(unread)  # It is for an interrupt that this run has not reached.
        answers.append({_MARK: value["approval_id"]})
        self._save()
        with using(var_child_runnable_config, self._config):
            while True:
                interrupt(value)  # It returns each earlier answer, and then raises.

    def _take_answer(self) -> tuple[str, Mapping[str, Any]]:
        """Returns the ID of the approval that the task last showed, if any, and the answer."""
        answers = self._scratchpad.resume if self._may_pause else []
        marks = [at for at, answer in enumerate(answers) if isinstance(answer, Mapping) and _MARK in answer]
        if not marks:
            return "", {}
        mark, *given = answers[marks[0] :]
        del answers[marks[0] :]
        self._save()
        answer = given[-1] if given else self._scratchpad.get_null_resume(True)
        return mark[_MARK], answer if isinstance(answer, Mapping) else {}

    def _save(self) -> None:
        self._config["configurable"]["__pregel_send"]([("__resume__", self._scratchpad.resume)])


def is_sent(config: RunnableConfig) -> bool:
    """Whether a `Send` made the task, as it does for each call in `create_agent` and with `send_tool_calls`."""
    return bool(config.get("metadata", {}).get("langgraph_path", [None])[0] == "__pregel_push")
