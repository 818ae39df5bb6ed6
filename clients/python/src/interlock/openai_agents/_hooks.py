"""The options with which the SDK starts a guarded run."""

import dataclasses
from typing import Any

from agents import (
    Agent,
    ModelResponse,
    RunConfig,
    RunContextWrapper,
    RunErrorHandlerInput,
    RunErrorHandlerResult,
    RunHooks,
    Tool,
    ToolErrorFormatterArgs,
    UserError,
)
from agents.run_internal.error_handlers import resolve_run_error_handler_result
from agents.run_internal.turn_preparation import validate_run_hooks

from interlock.openai_agents._answer import checked_output
from interlock.openai_agents._builtin import resolved
from interlock.openai_agents._history import key
from interlock.openai_agents._items import as_dict
from interlock.openai_agents._results import as_failure
from interlock.openai_agents._run import Request, Run, current


def guarded_options(run: Run, given: dict[str, Any]) -> dict[str, Any]:
    """Returns the caller's options for Runner.run, with the run's own around them."""
    run.config = given.get("run_config") or {}
    changes: dict[str, Any] = {
        # A call of a hidden tool then gets feedback, where the SDK would end the run.
        "tool_not_found_behavior": "return_error_to_model",
        "tool_error_formatter": _Formatter(run, run.setting("tool_error_formatter")),
    }
    if merge := run.setting("session_input_callback"):
        changes["session_input_callback"] = _watched(run, merge)
    config: Any = run.config
    handlers = given.get("error_handlers") or {}
    return {
        **given,
        "hooks": Hooks(run, validate_run_hooks(given.get("hooks"))),
        "run_config": dataclasses.replace(config, **changes) if isinstance(config, RunConfig) else config | changes,
        "error_handlers": {kind: _checked(run, kind, handler) for kind, handler in handlers.items() if handler},
    }


class _Formatter:
    """Words the result of a call that did not run, so that rules read it as a failure."""

    def __init__(self, run: Run, own: Any) -> None:
        self._run = run
        self._own: Any = own._own if isinstance(own, _Formatter) else own  # A sub-agent inherits its parent's.

    async def __call__(self, error: ToolErrorFormatterArgs[Any]) -> str | None:
        if error.kind == "tool_not_found" and (told := await self._feedback(error.tool_name, error.call_id)):
            return told
        own: str | None = await resolved(self._own(error)) if self._own else None
        if error.kind == "tool_exception":
            return own
        return as_failure(own or error.default_message, "declined" if error.kind == "approval_rejected" else error.kind)

    async def _feedback(self, tool: str, call_id: str) -> str:
        run = self._run
        calls = (item for item in run.log.items[run.log.turn :] if item.get("call_id") == call_id)
        decision = await run.guard.decide(tool, next(calls, {}).get("arguments"), call_id, run.history())
        await run.guard.give_back(decision)
        return decision.feedback


def _watched(run: Run, merge: Any) -> Any:
    """Notes the messages that a session_input_callback makes, which no person typed."""

    async def watched(stored: list[Any], new: list[Any]) -> Any:
        before = {key(as_dict(item)) for item in [*stored, *new]}
        merged = await resolved(merge(stored, new))
        if isinstance(merged, list):
            run.injected |= {key(as_dict(item)) for item in merged} - before
        return merged

    return watched


def _checked(run: Run, kind: str, handler: Any) -> Any:
    async def checked(failure: RunErrorHandlerInput[Any]) -> RunErrorHandlerResult | None:
        result: RunErrorHandlerResult | None = await resolve_run_error_handler_result(
            error_handlers={kind: handler},
            error_kind=kind,
            error=failure.error,
            context_wrapper=failure.context,
            run_data=failure.run_data,
        )
        if result is None:
            return None
        shown = await checked_output(run, failure.run_data.last_agent, result.final_output)
        return dataclasses.replace(result, final_output=shown)

    return checked


class Hooks(RunHooks[Any]):
    """The run's hooks, and after them the caller's own."""

    def __init__(self, run: Run, own: RunHooks[Any]) -> None:
        self.run = run
        self._own = own

    async def on_agent_start(self, context: Any, agent: Agent[Any]) -> None:
        if current.get() is not self.run:
            raise UserError("Interlock cannot guard a run that the SDK's AgentRunner did not start")
        await self._own.on_agent_start(context, agent)

    async def on_llm_start(
        self, context: RunContextWrapper[Any], agent: Agent[Any], system_prompt: str | None, input_items: list[Any]
    ) -> None:
        self.run.request = Request(agent, system_prompt, input_items)
        await self._own.on_llm_start(context, agent, system_prompt, input_items)

    async def on_llm_end(self, context: RunContextWrapper[Any], agent: Agent[Any], response: ModelResponse) -> None:
        await self._own.on_llm_end(context, agent, response)

    async def on_handoff(self, context: RunContextWrapper[Any], from_agent: Agent[Any], to_agent: Agent[Any]) -> None:
        await self._own.on_handoff(context, from_agent, to_agent)

    async def on_tool_start(self, context: RunContextWrapper[Any], agent: Agent[Any], tool: Tool) -> None:
        if not self.run.is_in_plan:
            raise UserError(f"Interlock cannot guard {tool.name} of {agent.name}, so it does not run")
        await self._own.on_tool_start(context, agent, tool)

    async def on_tool_end(self, context: RunContextWrapper[Any], agent: Agent[Any], tool: Tool, result: object) -> None:
        await self._own.on_tool_end(context, agent, tool, result)

    async def on_agent_end(self, context: Any, agent: Agent[Any], output: object) -> None:
        await self._own.on_agent_end(context, agent, output)
