"""Which of the tools that a model is offered come back as calls, and which its vendor runs."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableBinding, RunnableWithFallbacks
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import BaseModel

# Anthropic defines these tools, but the application runs them.
_RUN_HERE = ("bash_", "text_editor_", "memory_", "computer_2")
# Settings that switch on a vendor's tool, with no entry in `tools`.
_SWITCHES = ("mcp_servers", "web_search_options", "search_parameters", "enable_search")
_WHY = "the model's vendor runs it, or its kind is unknown"


def called_as(tool: Any) -> list[str]:
    """Returns the names under which a tool's calls reach the graph. A vendor's own tool has none."""
    if isinstance(tool, BaseTool):
        return [tool.name]
    if callable(tool):
        return [convert_to_openai_tool(tool)["function"]["name"]]
    if isinstance(tool, BaseModel):  # Gemini's SDK has classes for its tools.
        tool = tool.model_dump()
    if not isinstance(tool, Mapping):
        return []
    tool = {key: value for key, value in tool.items() if value is not None}
    if list(tool) in (["function_declarations"], ["functionDeclarations"]):
        return [name for declared in next(iter(tool.values())) for name in called_as(declared)]
    kind, declared = str(tool.get("type", "function")), tool.get("function") or tool.get("toolSpec") or tool
    name = declared.get("name") or declared.get("title")
    return [name] if name and (kind in ("function", "custom", "object") or kind.startswith(_RUN_HERE)) else []


def vendor_tools(tools: Iterable[Any]) -> dict[str, str]:
    """Returns why each such tool cannot be guarded, by its name."""
    return {_name(tool): _WHY for tool in tools if not called_as(tool)}


def switched_on(settings: Mapping[str, Any]) -> dict[str, str]:
    """Returns the vendor's tools that a request's or a model's settings add."""
    found = {name: _WHY for name in _SWITCHES if settings.get(name) not in (None, False, [])}
    found |= vendor_tools(settings.get("tools") or ())
    for key in ("model_kwargs", "extra_body"):
        if isinstance(more := settings.get(key), Mapping):
            found |= switched_on(more)
    return found


def settings_of(model: object) -> Iterator[Mapping[str, Any]]:
    if isinstance(model, BaseChatModel):
        yield vars(model)
    elif isinstance(model, RunnableBinding):
        yield model.kwargs
        yield from settings_of(model.bound)
    elif isinstance(model, RunnableWithFallbacks):
        for choice in model.runnables:
            yield from settings_of(choice)


def _name(tool: object) -> str:
    if not isinstance(tool, Mapping):
        return type(tool).__name__
    return str(tool.get("name") or tool.get("server_label") or tool.get("type") or "+".join(tool))
