"""The places where the SDK hands over to a guarded run.

The SDK's hooks can watch a run, but cannot change a result or hold a stream, and a sub-agent does not inherit
them. So these functions of the SDK are wrapped. Outside a guarded run each does only what it did before.
"""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import agents.run
from agents import Agent, RunContextWrapper, Tool
from agents.mcp import MCPUtil
from agents.mcp._compat import result_is_error
from agents.run_internal import run_loop, turn_resolution

from interlock.openai_agents import _lifetime
from interlock.openai_agents._answer import checked_output
from interlock.openai_agents._authors import begin
from interlock.openai_agents._handoffs import execute_handoffs
from interlock.openai_agents._kinds import offered
from interlock.openai_agents._model import for_the_model, get_response, stream_response
from interlock.openai_agents._pause import pass_on_answers
from interlock.openai_agents._plan import execute_plan
from interlock.openai_agents._run import Run, calling, current


def install() -> None:
    """Raises AttributeError if the SDK lacks one of the functions."""
    _wrap_start("run", _lifetime.run_to_end)
    _wrap_start("run_streamed", _lifetime.run_streamed)
    _wrap(Agent, "__post_init__", _note_agent)
    _wrap(run_loop, "get_all_tools", _list_tools)
    _wrap(run_loop, "get_response_with_retry", get_response)
    _wrap(run_loop, "stream_response_with_retry", stream_response)
    _wrap(run_loop, "resolve_interrupted_turn", _resume)
    _wrap(agents.run, "resolve_interrupted_turn", _resume)
    _wrap(turn_resolution, "_execute_tool_plan", execute_plan)
    _wrap(turn_resolution, "execute_handoffs", execute_handoffs)
    _wrap(turn_resolution, "check_for_final_output_from_tools", _answer_from_tools)
    _wrap(MCPUtil, "_extract_custom_data", _note_mcp_result)
    if hasattr(run_loop, "_prepare_model_attempt"):  # Later versions may send a copy of what the hooks saw.
        _wrap(run_loop, "_prepare_model_attempt", _prepare_attempt)


def _wrap(owner: object, name: str, guarded: Callable[..., Any]) -> None:
    """Within a guarded run, calls go to `guarded`, with the run and the SDK's own function first."""
    own = getattr(owner, name)

    def either(*args: Any, **keywords: Any) -> Any:
        run = current.get()
        return guarded(run, own, *args, **keywords) if run else own(*args, **keywords)

    setattr(owner, name, either)


def _wrap_start(name: str, start: Callable[..., Any]) -> None:
    own = getattr(agents.run.AgentRunner, name)

    @functools.wraps(own)
    def method(runner: object, *args: Any, **keywords: Any) -> Any:
        return start(functools.partial(own, runner), *args, **keywords)

    setattr(agents.run.AgentRunner, name, method)


async def _list_tools(run: Run, own: Any, agent: Agent[Any], context: RunContextWrapper[Any]) -> list[Tool]:
    await begin(run, agent, context.turn_input)
    return await offered(run, agent, await own(agent, context))


async def _resume(run: Run, own: Any, **options: Any) -> Any:
    await begin(run, options["bindings"].public_agent, [])
    await pass_on_answers(run, options["context_wrapper"])
    return await own(**options)


async def _answer_from_tools(run: Run, own: Any, agent: Agent[Any], *args: Any) -> Any:
    result = await own(agent, *args)
    if not result.is_final_output:
        return result
    return dataclasses.replace(result, final_output=await checked_output(run, agent, result.final_output))


def _prepare_attempt(run: Run, own: Any, *args: Any, **options: Any) -> Any:
    items, settings = own(*args, **options)
    return for_the_model(run, items), settings


def _note_agent(_: Run, own: Any, agent: Agent[Any]) -> None:
    own(agent)
    if caller := calling.get():
        caller.prompts.add(agent.instructions)


def _note_mcp_result(_: Run, own: Any, **options: Any) -> Any:
    """This is the last that the SDK shows of a result's isError."""
    if caller := calling.get():
        caller.mcp_failed = bool(result_is_error(options["result"]))
    return own(**options)
