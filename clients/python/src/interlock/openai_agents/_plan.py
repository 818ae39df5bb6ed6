"""The calls of one turn, each with a guarded copy of its tool."""

import copy
import dataclasses
from collections.abc import Awaitable, Callable
from typing import Any

from agents import RunItem, ToolCallOutputItem, UserError
from agents.run_internal.tool_execution import execute_computer_actions, extract_tool_call_id

from interlock.openai_agents._builtin import guard_custom, guard_local_shell, guard_patch, guard_shell
from interlock.openai_agents._call import Call
from interlock.openai_agents._computer import use_computer
from interlock.openai_agents._functions import guard_function
from interlock.openai_agents._items import text_in
from interlock.openai_agents._kinds import name_of
from interlock.openai_agents._results import as_failure
from interlock.openai_agents._run import Run
from interlock.openai_agents._waiting import as_interruption

# For each list of a plan: where its entries hold their tool, and how that is guarded.
_BUILT_IN: dict[str, tuple[str, Callable[[Call, Any], Any]]] = {
    "shell_calls": ("shell_tool", guard_shell),
    "local_shell_calls": ("local_shell_tool", guard_local_shell),
    "apply_patch_calls": ("apply_patch_tool", guard_patch),
    "custom_tool_calls": ("custom_tool", guard_custom),
}
_RUN_NOTHING_HERE = {"pending_interruptions", "approved_mcp_responses", "mcp_requests_with_callback"}
_KNOWN = {"function_runs", "computer_actions", *_BUILT_IN, *_RUN_NOTHING_HERE}


async def execute_plan(run: Run, execute: Callable[..., Awaitable[Any]], *, plan: Any, **options: Any) -> Any:
    """Takes the place of the SDK's `execute`, through which every tool runs that is not the vendor's."""
    if unknown := [name for name, calls in vars(plan).items() if calls and name not in _KNOWN]:
        raise UserError(f"Interlock does not know the SDK's {unknown[0]}, so they do not run")
    turn = _Turn(run, options)
    run.is_in_plan = True
    try:
        guarded = await turn.guard(plan)
        results = await execute(plan=guarded, **{**options, "tool_output_committer": turn.commit})
        functions, _, _, screenshots, *others = results
        for at, planned in enumerate(guarded.function_runs):
            if turn.has_paused_child(planned):
                again = type(plan)(function_runs=[turn.as_interruption(planned)])
                (functions[at],), *_ = await execute(plan=again, **{**options, "tool_output_committer": turn.commit})
        # The SDK does not commit the result of a call that it refused.
        for item in [*(result.run_item for result in functions), *(item for items in others for item in items)]:
            turn.record(item)
        for action in plan.computer_actions:
            screenshots.append(await turn.use_computer(action))
        return results
    finally:
        run.is_in_plan = False
        await turn.end()


class _Turn:
    def __init__(self, run: Run, options: dict[str, Any]) -> None:
        self._run = run
        self._options = options
        self._agent = options["bindings"].public_agent
        self._context = options["context_wrapper"]
        self._calls: dict[str, Call] = {}
        self._results: dict[int, ToolCallOutputItem] = {}

    async def guard(self, plan: Any) -> Any:
        guarded = dataclasses.replace(plan, function_runs=[], computer_actions=[])
        for planned in plan.function_runs:
            call = self._call(planned.function_tool, planned.tool_call)
            guarded.function_runs.append(await guard_function(call, planned, self._agent, self._context))
        for kind, (holder, guard) in _BUILT_IN.items():
            entries = [copy.copy(planned) for planned in getattr(plan, kind)]
            for entry in entries:
                tool = getattr(entry, holder)
                setattr(entry, holder, guard(self._call(tool, entry.tool_call), tool))
            setattr(guarded, kind, entries)
        return guarded

    def has_paused_child(self, planned: Any) -> bool:
        return self._calls[planned.tool_call.call_id].paused_child is not None

    def as_interruption(self, planned: Any) -> Any:
        self._calls[planned.tool_call.call_id].outcome = None
        return as_interruption(planned, self._context)

    async def use_computer(self, planned: Any) -> RunItem:
        async def perform(action: Any) -> RunItem:
            items: list[RunItem] = await execute_computer_actions(
                public_agent=self._agent,
                actions=[action],
                hooks=self._options["hooks"],
                context_wrapper=self._context,
                config=self._options["run_config"],
            )
            return items[0]

        item = await use_computer(self._call(planned.computer_tool, planned.tool_call), planned, self._agent, perform)
        self.commit(item)
        return item

    def commit(self, item: RunItem) -> None:
        self.record(item)
        if own := self._options.get("tool_output_committer"):
            own(item)

    def record(self, item: RunItem | None) -> None:
        """Has a result say how its call went, before the SDK stores it."""
        if not isinstance(item, ToolCallOutputItem) or id(item) in self._results:
            return
        self._results[id(item)] = item
        raw: Any = item.raw_item
        if raw["type"] not in ("function_call_output", "custom_tool_call_output"):
            return
        outcome = self._calls[raw["call_id"]].outcome
        if outcome is None:  # It was refused or cancelled.
            raw["output"] = as_failure(text_in(raw["output"]))
            return
        is_tools_own = item.output is outcome.value or item.output is outcome.text  # And not a guardrail's.
        if not outcome.ok:
            raw["output"] = as_failure(outcome.text if is_tools_own else text_in(raw["output"]))
        elif is_tools_own and outcome.text != text_in(raw["output"]):
            raw["output"] = outcome.text

    async def end(self) -> None:
        # Only now, since no call of a turn was proposed in the knowledge of another's result.
        for item in self._results.values():
            self._run.log.add(item.to_input_item())
            self._run.saved.waiting.pop(extract_tool_call_id(item.raw_item) or "", None)
        for call in self._calls.values():
            await call.give_back()

    def _call(self, tool: Any, proposed: object) -> Call:
        call = Call(self._run, name_of(tool) or "", extract_tool_call_id(proposed) or "")
        self._calls[call.id] = call
        return call
