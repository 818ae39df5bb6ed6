"""An ask as LangGraph's interrupt.

LangGraph resumes a task from its start, and hands out the answers so far by position. Interlock does not pause at
the same places each time, so it marks its own answer and takes it out. Those to a tool or a middleware stay theirs.
"""

import logging
from collections.abc import Mapping
from typing import Any, NoReturn

from google.protobuf import json_format
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.errors import GraphInterrupt
from langgraph.types import interrupt

from interlock._decision import Decision
from interlock._guard import Guard, pause
from interlock._history import History
from interlock.langchain._bridge import using
from interlock.langchain._task import keep_note, save_answers, setting, take_note
from interlock.v1.decision_pb2 import EvaluateResponse
from interlock.v1.tool_pb2 import EFFECT_READ

log = logging.getLogger("interlock")

_MARK = "__interlock_approval__"
_DELEGATED = "delegated"

ASKS = "__pregel_interlock_asks"
"""The key in `configurable` of a list that collects Interlock's interrupts, for a graph that would not raise them."""


class Pauses:
    """The pauses of one task. Only a task that has one call may pause, or its other calls would run twice."""

    def __init__(self, config: RunnableConfig, may_pause: bool) -> None:
        self._config = config
        self._scratchpad: Any = setting(config, "__pregel_scratchpad")
        self.may_pause = may_pause and self._scratchpad is not None

    async def decide(self, guard: Guard, tool: str, arguments: object, call_id: str | None, said: History) -> Decision:
        delegated = take_note(self._config, _DELEGATED) if self.may_pause else None
        if delegated and delegated["read"] and delegated["call"] == repr((tool, arguments)):
            return Decision(tool, json_format.Parse(delegated["read"], EvaluateResponse()))
        shown_id, answer = self._take_answer()
        approve = answer.get("approve") if answer.get("approval_id") == shown_id else None
        is_recorded = True
        if isinstance(approve, bool):
            is_recorded = await guard.forward(shown_id, approve, answer.get("note", ""))
        decision = await guard.decide(tool, arguments, call_id, said)
        if approve is False:
            return await guard.decline(decision)
        shown = pause(decision)
        if shown and self.may_pause and is_recorded:
            await self._forward(guard, delegated["approvals"] if delegated else [])
            self._interrupt({**shown, "tool": tool, "arguments": arguments})
        if shown and not self.may_pause:
            log.warning("a call that needs approval can pause only in a task of its own: use send_tool_calls")
        return decision

    def suspend(self, decision: Decision, arguments: object, cause: BaseException) -> None:
        """Takes what stopped an allowed call. After its sub-agent's ask, a read goes on under the same allow."""
        values = [one.value for one in cause.args[0]] if isinstance(cause, GraphInterrupt) else []
        approvals = [value["approval_id"] for value in values if isinstance(value, Mapping) and "approval_id" in value]
        if approvals and self.may_pause:
            read = json_format.MessageToJson(decision.response) if decision.response.effect == EFFECT_READ else ""
            note = {"call": repr((decision.tool, arguments)), "read": read, "approvals": approvals}
            keep_note(self._config, _DELEGATED, note)

    async def _forward(self, guard: Guard, approvals: list[str]) -> None:
        """Passes on the answers to a sub-agent's asks, which are lost if its tool pauses before it goes on."""
        if not approvals:
            return
        by_id = setting(self._config, "__pregel_resume_map") or {}
        for answer in self._scratchpad.get_null_resume(False), *by_id.values():
            is_for_one = isinstance(answer, Mapping) and answer.get("approval_id") in approvals
            if is_for_one and isinstance(answer.get("approve"), bool):
                await guard.forward(answer["approval_id"], answer["approve"], answer.get("note", ""))

    def _interrupt(self, value: dict[str, Any]) -> NoReturn:
        answers = self._scratchpad.resume
        if (unread := self._scratchpad.get_null_resume(True)) is not None:
            answers.append(unread)  # It is for an interrupt that this run has not reached.
        answers.append({_MARK: value["approval_id"]})
        save_answers(self._config)
        try:
            with using(var_child_runnable_config, self._config):
                while True:
                    interrupt(value)  # It returns each earlier answer, and then raises.
        except GraphInterrupt as raised:
            if (asks := setting(self._config, ASKS)) is not None:
                asks += raised.args[0]
            raise

    def _take_answer(self) -> tuple[str, Mapping[str, Any]]:
        """Returns the ID of the approval that the task last showed, if any, and the answer."""
        answers = self._scratchpad.resume if self.may_pause else []
        marks = [at for at, answer in enumerate(answers) if isinstance(answer, Mapping) and _MARK in answer]
        if not marks:
            return "", {}
        mark, *given = answers[marks[0] :]
        del answers[marks[0] :]
        save_answers(self._config)
        answer = given[-1] if given else self._scratchpad.get_null_resume(True)
        return mark[_MARK], answer if isinstance(answer, Mapping) else {}
