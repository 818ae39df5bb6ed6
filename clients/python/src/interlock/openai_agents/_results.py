"""A tool's result as the text that rules read.

A failure is written into the text itself, since nothing else of a result outlasts every kind of SDK session.
"""

import dataclasses
from collections.abc import Mapping
from typing import Any

import simplejson
from agents import ItemHelpers
from pydantic import BaseModel

from interlock._failure import reports_failure
from interlock._json import plain
from interlock._tool import ToolError
from interlock.openai_agents._items import parsed, text_in


def says_it_failed(text: str) -> bool:
    return reports_failure(parsed(text))


def as_failure(text: str, code: str = "tool_failed") -> str:
    return text if says_it_failed(text) else ToolError(code, text).json()


def blocks_of(output: object) -> list[Any] | None:
    """Returns the blocks of a result that is made of text blocks, images and files."""
    return ItemHelpers._convert_tool_output_as_structured(output)


def text_of(output: object) -> str:
    """Writes data as JSON, where the SDK would write Python's own notation."""
    if blocks := blocks_of(output):
        return text_in(blocks)
    is_data = output is None or isinstance(output, Mapping | list | tuple | bool)
    if not is_data and _shown_fields(output) is None:
        return str(output)
    try:
        return simplejson.dumps(output, default=_shown, encoding=None, ensure_ascii=False, ignore_nan=True)
    except (TypeError, ValueError):
        return str(output)


def mcp_text_of(output: object) -> str:
    """Takes JSON out of the two wrappings that the Python MCP SDK puts around it."""
    if isinstance(output, str):
        wrapper = parsed(output)
        inner = wrapper["result"] if isinstance(wrapper, dict) and list(wrapper) == ["result"] else None
        return inner if isinstance(inner, str) and isinstance(parsed(inner), dict | list) else output
    texts = [block.get("text", "") for block in blocks_of(output) or ()]
    if len(texts) > 1 and all(isinstance(parsed(text), dict) for text in texts):  # A list, one block to an item.
        return f"[{','.join(texts)}]"
    return text_of(output)


def _shown(value: object) -> object:
    if (fields := _shown_fields(value)) is not None:
        return fields
    if isinstance(value, BaseModel) or dataclasses.is_dataclass(value):
        return repr(value)
    try:
        return plain(value)
    except TypeError:
        return repr(value)


def _shown_fields(value: Any) -> dict[Any, object] | None:
    """Returns only the fields that the value's own text shows, since a class may keep a secret out of that."""
    kind: Any = type(value)
    if isinstance(value, BaseModel):
        words_itself = kind.__str__ is not BaseModel.__str__ or kind.__repr__ is not BaseModel.__repr__
        return None if words_itself else dict(value.__repr_args__())
    if dataclasses.is_dataclass(kind) and kind.__str__ is object.__str__ and hasattr(kind.__repr__, "__wrapped__"):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(kind) if field.repr}
    return None
