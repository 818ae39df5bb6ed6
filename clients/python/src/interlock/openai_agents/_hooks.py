"""How a run is attached to the SDK."""

import dataclasses
import inspect
from typing import Any

from agents import (
    Agent,
    FunctionTool,
    ModelResponse,
    RunConfig,
    RunContextWrapper,
    RunHooks,
    Tool,
    ToolErrorFormatterArgs,
    UserError,
)

from interlock.openai_agents._run import Run, current
from interlock.openai_agents._tools import GuardedCall


def attach(agent: Agent[Any]) -> None:
    """Has the agent list guarded tools within a guarded run, those of its MCP servers too.

    It changes the agent itself, since a saved RunState and a handoff both lead back to that.
    """

    async def get_all_tools(run_context: RunContextWrapper[Any]) -> list[Tool]:
        own, run = await type(agent).get_all_tools(agent, run_context), current.get()
        return await run.tools(agent, run_context, own) if run else own

    agent.get_all_tools = get_all_tools  # type: ignore[method-assign]


def configure(run: Run, given: RunConfig | dict[str, Any] | None) -> RunConfig:
    """Has a call of a hidden tool get feedback, where the SDK would end the run."""
    config = given if isinstance(given, RunConfig) else RunConfig(**given or {})
    run.model = config.model

    async def word(error: ToolErrorFormatterArgs[Any]) -> str | None:
        if error.kind == "tool_not_found" and (told := await run.not_offered(error.tool_name, error.call_id)):
            return told
        own = config.tool_error_formatter(error) if config.tool_error_formatter else None
        return await own if inspect.isawaitable(own) else own

    return dataclasses.replace(config, tool_not_found_behavior="return_error_to_model", tool_error_formatter=word)


class Hooks(RunHooks[Any]):
    """The run's hooks, and after them the caller's own."""

    def __init__(self, run: Run, own: RunHooks[Any]) -> None:
        self._run = run
        self._own = own

    async def on_llm_start(
        self, context: RunContextWrapper[Any], agent: Agent[Any], system_prompt: str | None, input_items: list[Any]
    ) -> None:
        await self._run.before_model(system_prompt, input_items)
        await self._own.on_llm_start(context, agent, system_prompt, input_items)

    async def on_llm_end(self, context: RunContextWrapper[Any], agent: Agent[Any], response: ModelResponse) -> None:
        await self._run.after_model(agent, context, response)
        await self._own.on_llm_end(context, agent, response)

    async def on_handoff(self, context: RunContextWrapper[Any], from_agent: Agent[Any], to_agent: Agent[Any]) -> None:
        attach(to_agent)
        await self._own.on_handoff(context, from_agent, to_agent)

    async def on_tool_start(self, context: RunContextWrapper[Any], agent: Agent[Any], tool: Tool) -> None:
        if isinstance(tool, FunctionTool):
            invoker = tool.on_invoke_tool
            if not (isinstance(invoker, GuardedCall) and invoker.run is self._run):
                raise UserError(f"Interlock cannot guard {tool.name} of {agent.name}, so it does not run")
        await self._own.on_tool_start(context, agent, tool)

    async def on_tool_end(self, context: RunContextWrapper[Any], agent: Agent[Any], tool: Tool, result: object) -> None:
        await self._own.on_tool_end(context, agent, tool, result)

    async def on_agent_start(self, context: Any, agent: Agent[Any]) -> None:
        await self._own.on_agent_start(context, agent)

    async def on_agent_end(self, context: Any, agent: Agent[Any], output: object) -> None:
        await self._run.settle()
        await self._own.on_agent_end(context, agent, output)
