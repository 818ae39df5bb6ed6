"""A tool's result, as rules are to read it."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from langchain_core.messages import BaseMessage, ToolMessage, convert_to_messages
from langgraph.types import Command, Overwrite, Send

from interlock._failure import reports_failure
from interlock._json import as_text

_MAX_WRAPPERS = 4
_MEDIA = ("image", "image_url", "audio", "video")
_BYTES = {"base64", "data", "image_url", "source"}
_MCP_KEYS = {"content", "structuredContent", "structured_content", "isError", "is_error", "_meta", "meta"}
_MCP_KEYS |= {"resultType", "result_type"}
# LangChain prints a value that JSON cannot hold, such as the MCP SDK's result or a dict with a date.
_PRINTED_FAILURE = re.compile(r"""\{'error': (?!None|False|''|\{\}|\[\])|meta=.*\bis_?[eE]rror=True\b""", re.DOTALL)


def read_result(message: ToolMessage) -> tuple[str, bool]:
    """Returns the text without MCP's wrappers, and whether the call succeeded."""
    if is_screenshot(message):
        return "", message.status != "error"
    text = message.content if isinstance(message.content, str) else _joined(message.content)
    ok = message.status != "error" and not _PRINTED_FAILURE.match(text)
    for _ in range(_MAX_WRAPPERS):
        value = _parsed(text)
        ok = ok and not reports_failure(value)
        inner = _wrapped(value)
        if inner is None:
            break
        text = inner
    return text, ok


def is_screenshot(message: BaseMessage) -> bool:
    """OpenAI's computer use takes one as a data URL, where other results have text."""
    is_of_computer = message.additional_kwargs.get("type") == "computer_call_output"
    return is_of_computer and isinstance(message.content, str) and message.content.startswith("data:image/")


def as_result(output: object) -> ToolMessage:
    """Takes the plain value that a tool gives to code. Media become blocks, of which no bytes are sent."""
    blocks: list[Any] = output if isinstance(output, list) else [output]
    if any(map(_is_media, blocks)):
        return ToolMessage([b if _is_media(b) or _is_text(b) else _as_text(b) for b in blocks], tool_call_id="")
    return ToolMessage(_as_text(output), tool_call_id="")


def messages_in(output: Any, key: str) -> Iterator[BaseMessage]:
    """Yields the messages that a tool or a hook adds to the state.

    One that is written as a dict, a pair or text becomes an object in its place, so that a change to it holds.
    """
    if isinstance(output, BaseMessage):
        yield output
    elif isinstance(output, Command):
        for part in (output.update, output.goto):
            yield from messages_in(part, key)
    elif isinstance(output, Send):
        yield from messages_in(output.arg, key)
    elif isinstance(output, list | tuple):
        for part in output:
            yield from messages_in(part, key)
    elif isinstance(output, dict) and output.get(key):
        if isinstance(added := output[key], Overwrite):
            yield from messages_in(added.value, key)
        else:
            output[key] = convert_to_messages(added if isinstance(added, list) else [added])
            yield from output[key]


def _is_media(block: object) -> bool:
    return isinstance(block, dict) and block.get("type") in _MEDIA and not _BYTES.isdisjoint(block)


def _as_text(output: object) -> str:
    try:
        return as_text("the result", output)
    except ValueError:
        return "[bytes]" if isinstance(output, bytes) else str(output)


def _joined(blocks: list[Any]) -> str:
    """MCP sends a list as one block for each item."""
    texts = [block if isinstance(block, str) else str(block.get("text", "")) for block in blocks if _is_text(block)]
    if len(texts) > 1 and all(_parsed(text) is not None for text in texts):
        return f"[{','.join(texts)}]"
    return "\n".join(texts)


def _is_text(block: object) -> bool:
    return isinstance(block, str) or (isinstance(block, Mapping) and block.get("type") == "text")


def _parsed(text: str) -> Any:
    """Returns the object or the list that a text is, if any. A repeated key could hide text, so it makes none."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(members := dict(pairs)) < len(pairs):
            raise ValueError("a key is repeated")
        return members

    try:
        return json.loads(text, object_pairs_hook=without_repeats) if text.lstrip()[:1] in ("{", "[") else None
    except (ValueError, RecursionError):
        return None


def _wrapped(value: Any) -> str | None:
    """Returns the text in a wrapper that holds nothing else, since all that the model reads must count for taint."""
    if not isinstance(value, dict):
        return None
    if value.keys() == {"result"} and isinstance(inner := value["result"], str):
        return inner if _parsed(inner) is not None else None
    blocks = value.get("content")
    if not (value.keys() <= _MCP_KEYS and isinstance(blocks, list) and blocks):
        return None
    if not all(isinstance(block, dict) and _is_text(block) for block in blocks):
        return None
    text, structured = _joined(blocks), value.get("structuredContent", value.get("structured_content"))
    is_copy = structured in (None, _parsed(text), {"result": text}, {"result": _parsed(text)})
    return text if is_copy and not (value.get("_meta") or value.get("meta")) else None
