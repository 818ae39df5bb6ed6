"""How a guarded run starts and ends, whether InterlockRunner or one of its tools started it."""

import contextlib
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from agents import Agent, RunResult, RunResultStreaming

from interlock.openai_agents._hooks import Hooks, guarded_options
from interlock.openai_agents._kinds import reachable, unguardable
from interlock.openai_agents._pause import mark
from interlock.openai_agents._run import Run, calling, current
from interlock.openai_agents._saved import load
from interlock.openai_agents._waiting import pause_caller, resumed_state


def prepare(run: Run, agent: Agent[Any], given: dict[str, Any]) -> dict[str, Any]:
    """Returns the options for the SDK. Raises if the run can be seen to reach a tool that cannot be guarded."""
    options = guarded_options(run, given)
    reasons: dict[str, str] = {}
    for other in reachable(agent):
        reasons |= unguardable(run, other, other.tools)
        run.log.expect_transfer(other.name)
    run.refuse_unguarded(reasons)
    return options


async def run_to_end(
    start: Callable[..., Awaitable[RunResult]], starting_agent: Agent[Any], input: object, **given: Any
) -> RunResult:
    """Takes the place of AgentRunner.run."""
    run, options = _find(starting_agent, input, given, is_streamed=False)
    result = None
    try:
        if run and (state := await resumed_state(run, starting_agent)):
            input = state
        with _inside(run):
            result = await start(starting_agent, input, **options)
    finally:
        if run:
            _end(run, result)
    if run:
        pause_caller(run, result)
    return result


def run_streamed(
    start: Callable[..., RunResultStreaming], starting_agent: Agent[Any], input: object, **given: Any
) -> RunResultStreaming:
    """Takes the place of AgentRunner.run_streamed."""
    run, options = _find(starting_agent, input, given, is_streamed=True)
    with _inside(run):
        result = start(starting_agent, input, **options)
    if run and result.run_loop_task:
        run.result = result
        result.run_loop_task.add_done_callback(lambda _: _end(run, result))
    return result


def _find(
    agent: Agent[Any], input: object, given: dict[str, Any], is_streamed: bool
) -> tuple[Run | None, dict[str, Any]]:
    if isinstance(hooks := given.get("hooks"), Hooks):
        return hooks.run, given
    caller = calling.get()
    if caller is None:
        return None, given
    # A sub-agent's answer is a tool's result. Its stream is for someone to watch.
    run = Run(caller.run.settings, caller.child(load(input), {}), input, caller, is_shown=is_streamed)
    return run, prepare(run, agent, given)


@contextlib.contextmanager
def _inside(run: Run | None) -> Iterator[None]:
    outer_run, outer_caller = current.set(run), calling.set(None)
    try:
        yield
    finally:
        current.reset(outer_run)
        calling.reset(outer_caller)


def _end(run: Run, result: RunResult | RunResultStreaming | None) -> None:
    """`result` is None if the run raised. The state that it resumed may then be tried again."""
    run.result = result
    if result and result.interruptions:
        mark(run, result.last_agent, result.interruptions)
    for holder in filter(None, (result, run.state)):
        run.saved.store(holder)
