"""What cannot be guarded, by name, with the reason."""

import inspect
from collections.abc import Iterator
from typing import TypeGuard

from google.adk.agents import BaseAgent, LlmAgent, LoopAgent, ParallelAgent, SequentialAgent
from google.adk.agents.invocation_context import InvocationContext
from google.adk.code_executors import BuiltInCodeExecutor
from google.adk.models.llm_request import LlmRequest
from google.adk.runners import Runner
from google.adk.tools.agent_tool import AgentTool
from google.adk.tools.base_tool import BaseTool
from google.adk.tools.example_tool import ExampleTool
from google.adk.tools.preload_memory_tool import PreloadMemoryTool
from google.adk.tools.vertex_ai_search_tool import VertexAiSearchTool
from google.adk.workflow import BaseNode
from google.genai import types

LIVE = {"live": "in live mode, speech and streaming tools reach the model with no callback"}

_BY_VENDOR = "the model's vendor runs it"
_GUARDED_AGENTS = (LlmAgent, LoopAgent, ParallelAgent, SequentialAgent)


def root_of(invocation: InvocationContext) -> object:
    """Returns the app's root. The kit tells a plugin of no workflow, so that is taken from the runner that calls it."""
    if isinstance(invocation.agent, BaseAgent):
        return invocation.agent.root_agent
    frame = inspect.currentframe()
    while frame:
        runner = frame.f_locals.get("runner")
        if isinstance(runner, Runner):
            return runner.agent
        frame = frame.f_back
    return None  # Each agent and tool is inspected again when the run reaches it.


def reachable(root: object) -> Iterator[object]:
    """Yields the agents, nodes and tools under a root. A toolset's tools are known only in a model's request."""
    waiting, seen = [root], set()
    while waiting:
        item = waiting.pop()
        if id(item) in seen:
            continue
        seen.add(id(item))
        yield item
        if isinstance(item, BaseNode):
            waiting += [*item._iter_static_children(), getattr(item, "tool", None)]
        if isinstance(item, LlmAgent):
            waiting += item.tools
        if isinstance(item, AgentTool) and item.include_plugins:
            waiting.append(item.agent)


def unguardable(item: object) -> Iterator[tuple[str, str]]:
    if is_foreign(item):
        yield item.name, f"a {type(item).__name__} can run tools that no plugin sees"
    elif isinstance(item, LlmAgent) and isinstance(item.code_executor, BuiltInCodeExecutor):
        yield "code_execution", _BY_VENDOR
    elif isinstance(item, AgentTool) and not item.include_plugins:
        yield item.name, "with include_plugins=False, no plugin sees its agent's tools"
    elif is_task(item) and isinstance(item, AgentTool):
        yield item.name, "the kit hands a task to it with no callback, though its own tools are checked"
    elif isinstance(item, BaseTool) and _never_runs_here(item):
        yield item.name, f"{_BY_VENDOR}, or it is of a kind that Interlock does not know"


def is_foreign(item: object) -> TypeGuard[BaseAgent]:
    return isinstance(item, BaseAgent) and not isinstance(item, _GUARDED_AGENTS)


def is_task(tool: object) -> bool:
    return isinstance(tool, AgentTool) and getattr(tool.agent, "mode", None) == "task" and tool._defers_response


def vendor_tools(request: LlmRequest) -> dict[str, str]:
    """Returns the tools of a request that are no function calls for the kit to run."""
    names = []
    for tool in request.config.tools or ():
        if not isinstance(tool, types.Tool):  # Google's client would call it by itself.
            names.append(getattr(tool, "__name__", type(tool).__name__))
        elif tool.retrieval and tool.retrieval.vertex_ai_search:
            names += ["vertex_ai_search", *(name for name in _fields(tool) if name != "retrieval")]
        else:
            names += _fields(tool)
    return dict.fromkeys(names, _BY_VENDOR)


def _fields(tool: types.Tool) -> list[str]:
    return [name for name, value in tool if value is not None and name not in ("function_declarations", "computer_use")]


def _never_runs_here(tool: BaseTool) -> bool:
    if isinstance(tool, (PreloadMemoryTool, ExampleTool)):  # They only add text.
        return False
    if isinstance(tool, VertexAiSearchTool) and tool.bypass_multi_tools_limit:  # It may become a function.
        return False
    return type(tool).run_async is BaseTool.run_async
