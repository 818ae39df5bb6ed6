"""The pause of an agent that a tool's own code runs.

The SDK keeps a nested run only for Agent.as_tool(). So the tool stops, and its call becomes the interruption. On a
resume the tool runs again from its start, and its agent goes on from the state that the parent has saved.
"""

import copy
from typing import Any

from agents import Agent, RunContextWrapper, RunResult, RunState
from agents.agent_tool_state import drop_agent_tool_run_result, get_agent_tool_state_scope
from agents.run_internal.run_steps import ToolRunFunction

from interlock.openai_agents._pause import approval
from interlock.openai_agents._results import as_failure
from interlock.openai_agents._run import Run
from interlock.openai_agents._saved import load


class PausedError(Exception):
    """Stops a tool whose agent waits for a person."""


def pause_caller(run: Run, result: RunResult) -> None:
    """Raises PausedError if the run has ended in an ask. A tool that has run another agent cannot be run again."""
    caller = run.caller
    if not (caller and caller.can_wait and caller.children == [run]):
        return
    for item in result.interruptions:
        if shown := approval(item):
            saved, state = caller.run.saved, result.to_state().to_string()
            saved.waiting[caller.call_id] = {"state": state, "approval_id": shown["approval_id"]}
            saved.pauses[caller.call_id] = {"tool": item.name or "", "arguments": item.arguments or "", **shown}
            caller.paused = result
            raise PausedError("the agent waits for an approval, so the whole run pauses")


async def resumed_state(run: Run, agent: Agent[Any]) -> RunState[Any, Any] | None:
    """Returns the state from which the first agent of a tool that runs again goes on, with the person's answer."""
    caller = run.caller
    if caller and caller.paused:
        raise PausedError("an earlier agent of this tool waits for an approval")
    waiting = caller.run.saved.waiting.get(caller.call_id) if caller and caller.children[0] is run else None
    if not waiting:
        return None
    state = await RunState.from_string(agent, waiting["state"])
    for item in state.get_interruptions():
        if (approval(item) or {}).get("approval_id") != waiting["approval_id"]:
            continue
        if waiting["answer"]:
            state.approve(item)
        else:
            state.reject(item, rejection_message=waiting["note"])
    run.start_from(load(state) or run.saved, state)
    return state


def as_interruption(planned: ToolRunFunction, context: RunContextWrapper[Any]) -> ToolRunFunction:
    """Returns a call that has stopped as one that has not begun, and that needs approval."""

    async def refuse(*_: object) -> str:  # The SDK does not pause for a tool that a person has approved for good.
        return as_failure("A call of the sub-agent waits for a person's approval.", "approval_required")

    call = planned.tool_call
    drop_agent_tool_run_result(call, scope_id=get_agent_tool_state_scope(context))
    context._tool_invocations[call.call_id].executed = False
    forget_answer(context, call.call_id)
    tool = copy.copy(planned.function_tool)
    tool.needs_approval, tool.on_invoke_tool = True, refuse
    return ToolRunFunction(call, tool)


def forget_answer(context: RunContextWrapper[Any], call_id: str) -> None:
    for record in context._approvals.values():
        if isinstance(record.approved, list) and call_id in record.approved:
            record.approved.remove(call_id)
