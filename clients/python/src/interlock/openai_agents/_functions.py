"""Guarded function tools: plain ones, and those of MCP servers, sandboxes and Agent.as_tool()."""

import copy
from typing import Any

from agents import Agent, FunctionTool, RunContextWrapper, ToolOriginType, default_tool_error_function
from agents.agent_tool_state import get_agent_tool_state_scope, peek_agent_tool_run_result, record_agent_tool_run_result
from agents.run_internal.run_steps import ToolRunFunction
from agents.run_internal.tool_execution import function_needs_approval
from agents.sandbox.capabilities.tools import ExecCommandTool, ViewImageTool, WriteStdinTool
from agents.tool import (
    _DEFAULT_FAILURE_HANDLED_ATTR,
    _invoke_function_tool_with_metadata,
    default_tool_timeout_error_message,
    set_function_tool_failure_error_function,
)
from agents.tool_context import ToolContext
from agents.util._approvals import parse_function_tool_arguments

from interlock._json import as_text
from interlock._run import explain
from interlock.openai_agents._call import Call, Outcome
from interlock.openai_agents._results import as_failure, mcp_text_of, says_it_failed, text_of
from interlock.openai_agents._run import calling
from interlock.openai_agents._waiting import forget_answer


async def guard_function(
    call: Call, planned: ToolRunFunction, agent: Agent[Any], context: RunContextWrapper[Any]
) -> ToolRunFunction:
    tool, proposed = planned.function_tool, planned.tool_call
    call.is_agent, call.ends_run = tool._is_agent_tool, call.run.checks_text and _ends_run(agent, tool)
    call.can_wait, waiting = not call.is_agent, call.run.saved.waiting.get(call.id)

    def has_paused_agent() -> bool:
        nested = peek_agent_tool_run_result(proposed, scope_id=get_agent_tool_state_scope(context))
        return bool(nested and nested.interruptions)

    async def asks_itself() -> bool:
        return not waiting and bool((await function_needs_approval(tool, context, proposed)).outcome != "invoke")

    async def needs_approval(*_: object) -> bool:
        return await call.needs_approval(proposed.arguments, asks_itself)

    async def invoke(tool_context: ToolContext[Any], arguments: str) -> object:
        async def action(is_read: bool) -> Outcome | None:
            outcome = await _invoke(tool, tool_context, arguments, is_read)
            return None if has_paused_agent() else outcome

        outcome = await call.execute(arguments, action)
        if call.paused_child:  # The SDK then takes no result of the call.
            record_agent_tool_run_result(proposed, call.paused_child, scope_id=get_agent_tool_state_scope(context))
        if outcome.is_replaced:
            _exempt_from_schema(tool_context)
        return outcome.value

    guarded = copy.copy(tool)
    guarded.on_invoke_tool = invoke
    guarded.timeout_seconds = None  # _invoke applies it, to the tool alone.
    if waiting:
        forget_answer(context, call.id)  # It was for the sub-agent's call.
    if waiting and "answer" not in waiting:
        guarded.needs_approval = True
    elif (waiting or has_paused_agent()) and call.continue_with(proposed.arguments):
        call.run.saved.pauses.pop(call.id, None)
        guarded.needs_approval = False
        guarded.needs_approval = False
    elif parse_function_tool_arguments(proposed.arguments) is None:
        # Given a function, the SDK would stop for a person, where the model can be told what is wrong.
        guarded.needs_approval = await needs_approval()
    else:
        guarded.needs_approval = needs_approval
    return ToolRunFunction(proposed, guarded)


async def _invoke(tool: FunctionTool, context: ToolContext[Any], arguments: str, is_read: bool) -> Outcome:
    handled: list[Exception] = []
    watched = _watching_failures(tool, handled)
    result = await _invoke_function_tool_with_metadata(function_tool=watched, context=context, arguments=arguments)
    output, by_default = result.output, default_tool_error_function(context, RuntimeError())
    if handled:
        return Outcome(output, as_failure(text_of(output)), False)
    if result.is_sdk_generated_error or (isinstance(output, str) and output == by_default):
        timed_out = output == default_tool_timeout_error_message(
            tool_name=tool.name, timeout_seconds=tool.timeout_seconds or 0
        )
        failure = explain(TimeoutError() if timed_out else RuntimeError(), is_read)
        if output != by_default and not timed_out:
            failure.message = output  # From the run's own tool_error_formatter.
        _exempt_from_schema(context)
        return Outcome(failure.json(), failure.json(), False)
    return _returned(tool, output)


def _returned(tool: FunctionTool, output: object) -> Outcome:
    if tool._tool_origin and tool._tool_origin.type is ToolOriginType.MCP:
        caller = calling.get()
        text, failed = mcp_text_of(output), bool(caller and caller.mcp_failed)
    elif tool.output_json_schema:
        text, failed = as_text("the result", _as_declared(tool, output)), False
    else:
        text, failed = text_of(output), isinstance(tool, ViewImageTool) and isinstance(output, str)
    if isinstance(tool, ExecCommandTool | WriteStdinTool):
        # The third line is the sandbox's own, and comes before anything that the command printed.
        status = "".join(text.split("\n", 3)[2:3])
        if status.startswith("Process running"):
            return Outcome(output, as_failure(text, "still_running"), False)
        failed = status != "Process exited with code 0"
    if failed or says_it_failed(text):
        return Outcome(output, as_failure(text), False)
    return Outcome(output, text, True)


def _as_declared(tool: FunctionTool, output: object) -> object:
    adapter = tool._output_type_adapter
    if adapter is None or isinstance(output, str):
        return output
    return adapter.dump_python(output, mode="json", by_alias=True)


def _watching_failures(tool: FunctionTool, handled: list[Exception]) -> FunctionTool:
    """Returns a copy that notes each error which the tool's own functions turn into a result."""

    def watched(handler: Any) -> Any:
        def handle(context: RunContextWrapper[Any], error: Exception) -> Any:
            handled.append(error)
            return handler(context, error)

        return handle

    watching = copy.copy(tool)
    if tool._failure_error_function not in (None, default_tool_error_function):
        set_function_tool_failure_error_function(watching, watched(tool._failure_error_function))
    if tool.timeout_error_function:
        watching.timeout_error_function = watched(tool.timeout_error_function)
    return watching


def _ends_run(agent: Agent[Any], tool: FunctionTool) -> bool:
    behavior = agent.tool_use_behavior
    if isinstance(behavior, dict):
        return not {tool.name, tool.qualified_name}.isdisjoint(behavior.get("stop_at_tool_names", ()))
    return behavior == "stop_on_first_tool"


def _exempt_from_schema(context: ToolContext[Any]) -> None:
    setattr(context, _DEFAULT_FAILURE_HANDLED_ATTR, True)
