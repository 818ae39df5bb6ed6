"""One call of a tool of any kind, from its decision to its report."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from agents import RunResult
from google.protobuf import json_format

from interlock import Decision, History
from interlock._guard import pause
from interlock._run import WITHHELD, explain
from interlock.openai_agents._children import hand_back
from interlock.openai_agents._run import Caller, Run, calling
from interlock.v1.decision_pb2 import EvaluateResponse
from interlock.v1.tool_pb2 import EFFECT_READ


@dataclass(frozen=True)
class Outcome:
    """`value` is for the SDK, and `text` is how the model and the rules read it."""

    value: object
    text: str
    ok: bool
    # The tool's own result, if it has one, must not be used.
    is_replaced: bool = False


# Runs a tool, given whether it is a read. It returns None if the tool is a sub-agent that has paused.
Action = Callable[[bool], Awaitable[Outcome | None]]


class Call:
    """Runs a tool only on an ALLOW that nothing else can use, for the arguments that the tool then gets."""

    def __init__(self, run: Run, tool: str, call_id: str) -> None:
        self.run = run
        self.tool = tool
        self.id = call_id
        self.outcome: Outcome | None = None
        # Whether the tool comes from Agent.as_tool(), and whether its result is the run's answer.
        self.is_agent = False
        self.ends_run = False
        # Whether it can wait for an agent that the tool's own code runs, and the result of one that has paused.
        self.can_wait = False
        self.paused_child: RunResult | None = None
        # By their arguments: decisions that the SDK's question about approval has made, and no run has used.
        self._decided: dict[str, Decision] = {}

    @property
    def is_paused(self) -> bool:
        return self.id in self.run.saved.pauses

    async def needs_approval(self, arguments: str, own: Callable[[], Awaitable[bool]]) -> bool:
        """`own` says whether the tool itself asks for a person."""
        decision = await self._take(arguments)
        if shown := pause(decision):
            self.run.saved.pauses[self.id] = {"tool": self.tool, "arguments": arguments, **shown}
            return True
        self.run.saved.pauses.pop(self.id, None)
        self._decided[arguments] = decision
        return bool(decision) and await own()

    def continue_with(self, arguments: str) -> bool:
        """Has a sub-agent that paused go on under the ALLOW that started it. Returns False if there is none."""
        if saved := self.run.saved.unfinished.get(self.id):
            self._decided[arguments] = Decision(self.tool, json_format.Parse(saved, EvaluateResponse()))
        return bool(saved)

    async def execute(self, arguments: str, action: Action) -> Outcome:
        self.outcome = None
        decision = await self._take(arguments)
        self.outcome = await self._run(decision, arguments, action) if decision else _instead(decision.feedback, False)
        return self.outcome

    async def give_back(self) -> None:
        """Gives back what was allowed and then did not run, as when the tool's own guardrail refused it."""
        while self._decided:
            _, decision = self._decided.popitem()
            if self.id not in self.run.saved.unfinished:
                await self.run.guard.give_back(decision)

    async def _take(self, arguments: str) -> Decision:
        if arguments in self._decided:
            return self._decided.pop(arguments)
        return await self.run.guard.decide(self.tool, arguments, self.id, self.run.history())

    async def _run(self, decision: Decision, arguments: str, action: Action) -> Outcome:
        guard, unfinished = self.run.guard, self.run.saved.unfinished
        started, is_read = time.monotonic(), decision.response.effect == EFFECT_READ
        unfinished.pop(self.id, None)
        caller = Caller(self.run, self.id, decision.audit_id, self.is_agent, self.can_wait)
        token = calling.set(caller)
        try:
            outcome = await action(is_read)
            if caller.refusal:
                raise caller.refusal
        except BaseException as error:  # A call that is cancelled has failed too.
            if not (caller.paused and isinstance(error, Exception)):
                cause = error if isinstance(error, Exception) else RuntimeError()
                await guard.finish(decision, explain(cause, is_read).json(), False, started)
                raise
            outcome = None
        finally:
            calling.reset(token)
        self.paused_child = caller.paused
        if outcome is None or caller.paused:
            if is_read or not caller.paused:  # A tool's own code runs again, and only a read may without a new allow.
                unfinished[self.id] = json_format.MessageToJson(decision.response, indent=None)
            return Outcome(None, "", False)
        if not await hand_back(caller):
            outcome = _instead(WITHHELD, False)
        final = self._with_result if self.ends_run else None
        checked = await guard.finish(decision, outcome.text, outcome.ok, started, final)
        if final:
            self.run.answers.add(outcome.text if checked is None else checked)
        return outcome if checked is None else _instead(checked, outcome.ok and checked != WITHHELD)

    def _with_result(self, text: str) -> History:
        return self.run.history({"type": "function_call_output", "call_id": self.id, "output": text})


def _instead(text: str, ok: bool) -> Outcome:
    return Outcome(text, text, ok, is_replaced=True)
