"""Which tools can be guarded, and under which names."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

from agents import (
    Agent,
    ApplyPatchTool,
    CodeInterpreterTool,
    ComputerTool,
    CustomTool,
    FileSearchTool,
    FunctionTool,
    Handoff,
    HostedMCPTool,
    ImageGenerationTool,
    LocalShellTool,
    ProgrammaticToolCallingTool,
    ShellTool,
    Tool,
    ToolSearchTool,
    UserError,
    WebSearchTool,
)
from agents.tool import has_responses_tool_search_surface, validate_responses_programmatic_tool_calling_configuration

from interlock.openai_agents._run import Run

_HOSTED = "the model's vendor runs it"


def name_of(tool: Tool) -> str | None:
    """Returns the name under which a tool's calls reach the policy, or None if they do not."""
    match tool:
        case FunctionTool():
            return tool.qualified_name
        case CustomTool():
            return tool.name
        # A call of these says only what kind it is, so a history knows them by no other name.
        case ShellTool() if tool.executor:
            return "shell"
        case LocalShellTool():
            return "local_shell"
        case ApplyPatchTool():
            return "apply_patch"
        case ComputerTool():
            return "computer"
    return None


def memories_of(agent: Agent[Any]) -> list[Any]:
    return [capability for capability in getattr(agent, "capabilities", ()) if capability.type == "memory"]


def reachable(first: Agent[Any]) -> Iterator[Agent[Any]]:
    """Yields an agent, and those that it can be seen to hand off to or use as tools."""
    waiting, seen = [first], {id(first)}
    while waiting:
        agent = waiting.pop()
        yield agent
        targets = [h._agent_ref and h._agent_ref() if isinstance(h, Handoff) else h for h in agent.handoffs]
        for other in [*targets, *(getattr(tool, "_agent_instance", None) for tool in agent.tools)]:
            if isinstance(other, Agent) and id(other) not in seen:
                seen.add(id(other))
                waiting.append(other)


def unguardable(run: Run, agent: Agent[Any], tools: Iterable[Tool]) -> dict[str, str]:
    """Returns why each of an agent's tools cannot be guarded, by the name that `unguarded` takes."""
    reasons = dict(filter(None, map(_obstacle, tools)))
    if any(memory.generate for memory in memories_of(agent)):
        reasons["memory"] = "the SDK writes memories with agents of its own, which run commands"
    for settings in agent.model_settings, run.setting("model_settings"):
        for extra in _field(settings, "extra_body"), _field(settings, "extra_args"):
            if isinstance(extra, dict):
                reasons |= {added: _HOSTED for added in ("tools", "web_search_options") if added in extra}
        if _field(settings, "reasoning", "experimental", "persistent"):
            reasons["clock"] = f"persistent reasoning adds it, and {_HOSTED}"
    return reasons


async def offered(run: Run, agent: Agent[Any], tools: list[Tool]) -> list[Tool]:
    """Returns the tools that the model is told of."""
    run.refuse_unguarded(unguardable(run, agent, tools))
    permitted = await run.guard.permitted(filter(None, map(name_of, tools)))
    kept = [tool for tool in tools if name_of(tool) is None or name_of(tool) in permitted]
    if len(kept) < len(tools):
        kept = _without_idle_helpers(kept)
    if agent.prompt and not kept and not agent.handoffs:
        run.refuse_unguarded({"prompt": "a request with no tools gets those of the stored prompt"})
    return kept


def _field(settings: object, *path: str) -> object:
    """The SDK takes settings as objects or as dicts."""
    for name in path:
        settings = settings.get(name) if isinstance(settings, dict) else getattr(settings, name, None)
    return settings


def _obstacle(tool: Tool) -> tuple[str, str] | None:
    if isinstance(tool, FunctionTool) and tool._is_codex_tool:
        return tool.name, "Codex runs its own commands"
    # The last two only find and call other tools.
    if name_of(tool) or isinstance(tool, ToolSearchTool | ProgrammaticToolCallingTool):
        return None
    if isinstance(tool, HostedMCPTool):
        return tool.tool_config["server_label"], f"{_HOSTED}; connect to the server with mcp_servers= instead"
    if isinstance(tool, WebSearchTool | FileSearchTool | CodeInterpreterTool | ImageGenerationTool | ShellTool):
        return tool.name, _HOSTED
    return getattr(tool, "name", type(tool).__name__), f"{type(tool).__name__} is an unknown kind of tool"


def _without_idle_helpers(tools: list[Tool]) -> list[Tool]:
    """The SDK refuses a tool search that has nothing to find, and programs that have nothing to call."""
    if not has_responses_tool_search_surface(tools):
        tools = [tool for tool in tools if not isinstance(tool, ToolSearchTool)]
    with contextlib.suppress(UserError):
        validate_responses_programmatic_tool_calling_configuration(tools)
        return tools
    return [tool for tool in tools if not isinstance(tool, ProgrammaticToolCallingTool)]
