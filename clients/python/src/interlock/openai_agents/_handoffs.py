"""Guarded handoffs."""

import copy
from collections.abc import Awaitable, Callable
from typing import Any

from agents import Agent, Handoff, ItemHelpers, RunContextWrapper, ToolCallOutputItem

from interlock import InterlockError, feedback
from interlock.openai_agents._builtin import resolved
from interlock.openai_agents._call import Call, Outcome
from interlock.openai_agents._results import as_failure
from interlock.openai_agents._run import Run
from interlock.v1.decision_pb2 import CODE_UNKNOWN_TOOL

_ONE_AT_A_TIME = as_failure("Only the first handoff of a turn is made.", "not_run")


class _RefusedError(Exception):
    """Holds what the model is told."""


async def execute_handoffs(
    run: Run, execute: Callable[..., Awaitable[Any]], *, run_handoffs: list[Any], **options: Any
) -> Any:
    """Takes the place of the SDK's `execute`."""
    first, *ignored = run_handoffs
    for other in ignored:  # The SDK's own words for these would read to a rule as a success.
        result = ItemHelpers.tool_call_output_item(other.tool_call, _ONE_AT_A_TIME)
        options["new_step_items"].append(ToolCallOutputItem(options["public_agent"], result, _ONE_AT_A_TIME))
    guarded = copy.copy(first)
    guarded.handoff = _guard(Call(run, first.handoff.tool_name, first.tool_call.call_id), first.handoff)
    return await execute(run_handoffs=[guarded], **options)


def _guard(call: Call, handoff: Handoff[Any, Any]) -> Handoff[Any, Any]:
    async def invoke(context: RunContextWrapper[Any], arguments: str) -> Agent[Any]:
        targets: list[Agent[Any]] = []

        async def action(_: bool) -> Outcome:
            targets.append(await handoff.on_invoke_handoff(context, arguments))
            return Outcome(None, "", True)

        if await _is_checked(call.run, handoff):
            outcome = await call.execute(arguments, action)
        else:
            outcome = await action(False)
        if not targets:
            raise _RefusedError(outcome.text)
        call.run.log.expect_transfer(targets[0].name)
        call.run.log.add({"type": "function_call_output", "call_id": call.id, "output": ""})
        return targets[0]

    async def word(context: RunContextWrapper[Any], error: Exception) -> str:
        if isinstance(error, _RefusedError):
            return str(error)
        if handoff.failure_error_function is None:
            raise error
        return as_failure(await resolved(handoff.failure_error_function(context, error)))

    guarded = copy.copy(handoff)
    guarded.on_invoke_handoff, guarded.failure_error_function = invoke, word
    return guarded


async def _is_checked(run: Run, handoff: Handoff[Any, Any]) -> bool:
    """One that passes on arguments of the model's is a call like any other. The rest are if the policy has them."""
    name = handoff.tool_name
    if handoff.input_json_schema.get("properties") and name not in run.settings.unguarded:
        return True
    try:
        if await run.guard.permitted([name]):
            return True
        # Only a decision tells a tool that is undeclared from one that this session may not call.
        trial = await run.guard._session.evaluate(name, test_mode=True)
    except InterlockError as error:
        raise _RefusedError(feedback(error)) from error
    return all(finding.code != CODE_UNKNOWN_TOOL for finding in trial.findings)
