"""Tool calls. One allow covers one run, with the arguments that were checked."""

import json
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, cast
from weakref import WeakKeyDictionary

from google.adk.agents.context import Context
from google.adk.events import Event
from google.adk.tools.agent_tool import AgentTool
from google.adk.tools.base_tool import BaseTool

from interlock import Decision
from interlock._guard import Guard, pause
from interlock._run import explain
from interlock.adk import _pauses
from interlock.adk._answers import hand_back
from interlock.adk._history import call_message, result_message, shown_approval
from interlock.adk._kinds import is_task
from interlock.adk._marks import Marks, NodeCall, Paused
from interlock.adk._results import Json, failed, for_model, for_rules, wrapped, written
from interlock.adk._run import CALLER, Caller, Member, Run
from interlock.adk._task import guard_of, note_shown
from interlock.v1.history_pb2 import Message


@dataclass
class _Call:
    tool: BaseTool
    id: str
    key: str  # Names the call, also after a restart.
    member: Member
    guard: Guard
    arguments: str
    by_node: bool
    started: float = field(default_factory=time.monotonic)
    unused: Decision | None = None  # An allow whose run has not begun.
    used: Decision | None = None
    checked: str | None = None  # The last result that needs no further check.
    failed: bool = False
    unreported: bool = False  # Its result holds text that the server has not seen.
    caller: Caller | None = None  # Its latest run.
    resumes: Paused | None = None
    runs: list[Message] = field(default_factory=list)  # No event shows these until the call ends.


class Calls:
    def __init__(self, run: Run) -> None:
        self.run = run
        self._by_context: WeakKeyDictionary[Context, _Call] = WeakKeyDictionary()
        # Calls that await their event: a model's by ID, which it may reuse, and a tool node's by path.
        self._by_id: dict[str, list[_Call]] = {}
        self._by_node: dict[str, _Call] = {}

    async def begin(self, tool: BaseTool, arguments: Json, context: Context) -> None:
        by_node, call_id, member = context.node is not None, context.function_call_id or "", self.run.member(context)
        place = context.node_path if by_node else f"{context.agent_name}/{call_id}"  # A node's call has a random ID.
        key = f"{context.invocation_id}/{place}"
        call = _Call(tool, call_id, key, member, await guard_of(member), written(arguments), by_node)
        self._by_context[context] = call
        if by_node:
            self._by_node[context.node_path] = call
        else:
            self._by_id.setdefault(call.id, []).append(call)

    def is_call_of(self, tool: object, context: Context) -> bool:
        call = self._by_context.get(context)
        return call is not None and call.tool is tool and not is_task(tool)

    def in_tool_of(self, agent: object) -> bool:
        caller = self.run.running_tool()
        return caller is not None and caller.member.context.get_invocation_context().agent is agent

    def node_of(self, event: Event) -> Member | None:
        """Returns the member whose tool node has made the event, if one has."""
        call = self._by_node.get(event.node_info.path)
        return call.member if call else None

    async def admit(self, arguments: Json, context: Context, answer: Json | None) -> Json | None:
        """Decides a call as the plugins have left it. Returns what answers it in the tool's place, if anything."""
        call = self._by_context[context]
        # A plugin that stands in for the tool needs an allow too, unless it has run the tool or refuses the call.
        if is_task(call.tool) or (answer is not None and (call.used or failed(call.tool, answer))):
            return answer
        decision = await self._decide(call, arguments, context)
        if not decision:
            return self._refuse(call, decision)
        call.unused = decision
        return answer

    async def run_once(self, run_tool: Callable[..., Awaitable[object]], arguments: Json, context: Context) -> object:
        """Runs the tool on an allow of its own, and returns the result as a model may read it."""
        call = self._by_context[context]
        decision, call.unused = call.unused, None
        if decision and call.arguments != written(arguments):
            await call.guard.give_back(decision)
            decision = None
        if decision is None:
            decision = await self._decide(call, arguments, context)
        if not decision:
            return self._refuse(call, decision)

        call.used, call.started = decision, time.monotonic()
        caller = call.caller = Caller(call.member, call.tool, call.key, call.resumes, self.run.running_tool())
        call.resumes = None
        token = CALLER.set(caller)
        try:
            result = await run_tool(args=arguments, tool_context=context)
        except Exception as error:
            call.failed = True
            await self._report(call, decision, explain(error, is_read=False).json())
            self._note_run(call)
            raise
        finally:
            caller.running = False
            CALLER.reset(token)
        if caller.asked is not None:
            _pauses.ask(context, caller.asked)
            return self._refuse(call, caller.asked)
        if caller.child:
            run, seat = caller.child
            result = await hand_back(run.member_at(seat), result)
        waits = call.id in context.actions.requested_auth_configs
        call.failed = caller.agent_failed or waits or failed(call.tool, result)
        checked = await self._report(call, decision, result)
        self._note_run(call)
        return result if checked is None else checked

    async def fail(self, context: Context) -> None:
        """Notes an error. One that comes before the run, as for a tool that does not exist, spends nothing."""
        if call := self._by_context.get(context):
            call.failed = True
            await self._give_back(call)

    async def end(self, context: Context, result: object) -> Json | None:
        call = self._by_context.get(context)
        return cast(Json | None, await self._settle(call, result)) if call else None

    async def record(self, event: Event, author: Member, marks: Marks) -> None:
        """Marks what only the adapter knows of the calls that an event ends or pauses."""
        self._mark_paused(event, author, marks)
        if call := self._by_node.pop(event.node_info.path, None):
            if event.output is not None or not event.long_running_tool_ids:
                marks["call"] = NodeCall(tool=call.tool.name, arguments=call.arguments, id=call.id)
            if call.failed:
                marks["failed"] = [call.id]
            if call.unreported:
                self.run.unreported.add(author.seat)
        await self._settle_results(event, marks)

    async def recheck(self, event: Event, author: Member, marks: Marks) -> None:
        """Checks an event's results for the last time."""
        await self._settle_results(event, marks)
        for result in event.get_function_responses():
            calls = self._by_id.get(result.id or "", [])
            own = [call for call in calls if call.member.seat == author.seat]
            calls[:] = [call for call in calls if call.member.seat != author.seat]
            if not calls:
                self._by_id.pop(result.id or "", None)
            if not own or any(call.unreported for call in own):
                self.run.unreported.add(author.seat)

    def _mark_paused(self, event: Event, author: Member, marks: Marks) -> None:
        results = {result.id for result in event.get_function_responses()}
        if not (results or event.long_running_tool_ids):
            return
        for call in (*self._by_node.values(), *(call for calls in self._by_id.values() for call in calls)):
            caller = call.caller
            if not (caller and caller.child and call.used and isinstance(call.tool, AgentTool)):
                continue
            run, seat = caller.child
            if run is self.run:  # A single-turn agent's own event pauses the run.
                pauses = caller.running and bool(event.long_running_tool_ids) and author.seat[: len(seat)] == seat
            else:
                is_own = call.id in results or self._by_node.get(event.node_info.path) is call
                pauses = is_own and caller.asked is not None
            if pauses:
                marks.setdefault("paused", {})[call.key] = _pauses.paused(caller, call.used, call.arguments)

    async def _settle_results(self, event: Event, marks: Marks) -> None:
        for result in event.get_function_responses():
            calls = self._by_id.get(result.id or "", [])
            calls = [call for call in calls if call.tool.name == result.name]
            text = for_rules(result.response)
            if calls and all(call.checked != text for call in calls):
                checked = await self._settle(calls[-1], result.response)
                result.response = result.response if checked is None else wrapped(checked)
            if any(call.failed for call in calls):
                marks["failed"] = sorted({*marks.get("failed", ()), calls[0].id})

    async def _settle(self, call: _Call, result: object) -> Any:
        """Takes a result that a callback may have made or changed. Returns what must take its place, if anything."""
        text = for_rules(result)
        if text == call.checked:
            return None
        call.failed = call.failed or failed(call.tool, result)
        if call.failed:
            await self._give_back(call)
        elif call.unused:
            call.used, call.unused = call.unused, None
        if call.used:
            return await self._report(call, call.used, result)
        call.checked, call.unreported = text, True
        return None

    async def _report(self, call: _Call, decision: Decision, result: object) -> object:
        text = for_rules(result)
        checked = await call.guard.finish(decision, text, not call.failed, call.started)
        replacement = None if checked is None or checked == text else for_model(result, checked)
        call.checked = text if replacement is None else for_rules(replacement)
        return replacement

    async def _decide(self, call: _Call, arguments: Json, context: Context) -> Decision:
        call.arguments = written(arguments)
        if isinstance(call.tool, AgentTool) and not call.used:
            call.resumes = _pauses.find(context, call.key, call.arguments)
            if call.resumes:
                return _pauses.allow_of(call.tool.name, call.resumes)
        confirmation = context.tool_confirmation
        approval_id = shown_approval(context) if confirmation else None
        if confirmation and approval_id:
            note = confirmation.payload.get("note", "") if isinstance(confirmation.payload, dict) else ""
            await call.guard.forward(approval_id, confirmation.confirmed, note)
        decision = await call.guard.decide(call.tool.name, arguments, call.id, call.member.history() + call.runs)
        if decision:
            note_shown(call.member, call.guard)
        if confirmation and approval_id and not confirmation.confirmed:
            decision = await call.guard.decline(decision)
        if pause(decision) and _pauses.claim(call.member, decision):
            _pauses.ask(context, decision)
        return decision

    def _refuse(self, call: _Call, decision: Decision) -> Json:
        feedback = dict(json.loads(decision.feedback))
        call.checked, call.failed = for_rules(feedback), True
        return feedback

    def _note_run(self, call: _Call) -> None:
        if call.runs or call.by_node:  # The first run of a model's call has its call in an event.
            call.runs.append(call_message(call.tool.name, call.arguments, call.id))
        call.runs.append(result_message(call.tool.name, call.id, call.checked or "", failed=call.failed))

    async def _give_back(self, call: _Call) -> None:
        decision, call.unused = call.unused, None
        if decision:
            await call.guard.give_back(decision)
