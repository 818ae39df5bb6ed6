"""A tool's result as rules read it."""

import contextlib
import json
from typing import Any

from google.adk.tools.agent_tool import AgentTool
from google.adk.tools.base_tool import BaseTool

from interlock._failure import reports_failure
from interlock._json import as_text, valid
from interlock._run import WITHHELD
from interlock.adk._media import with_media, without_media

Json = dict[str, Any]

_AGENT_FAILURES = ("Error: agent ", "Error running sub-agent: ", "Error validating input: ")


def for_rules(result: object) -> str:
    """Returns the text of a result, with JSON text taken out of the kit's wrapper or of MCP's."""
    response = wrapped(without_media(wrapped(result)))
    if _is_mcp(response):
        return valid(_mcp_text(response))
    return valid(_unwrapped(response))


def for_model(result: object, checked: str) -> object:
    """Returns what the guards left of `for_rules(result)`, in the result's own shape."""
    response = wrapped(result)
    if checked == WITHHELD:
        return json.loads(checked)
    if _is_mcp(response):
        return {"content": [{"type": "text", "text": checked}], "isError": bool(response.get("isError"))}
    value = parsed(checked)
    if _json_text(response) is not None or not isinstance(value, dict):
        value = {"result": checked}
    return with_media(value if isinstance(result, dict) else value.get("result", value), result)


def wrapped(result: object) -> Json:
    return result if isinstance(result, dict) else {"result": result}


def failed(tool: BaseTool, result: object) -> bool:
    if isinstance(tool, AgentTool) and isinstance(result, str) and result.startswith(_AGENT_FAILURES):
        return True
    if reports_failure(parsed(readable(result))) or reports_failure(parsed(for_rules(result))):
        return True
    # The kit's own tools tell their failures, such as a command's exit code, by this method.
    detect = getattr(tool, "_detect_error_in_response", None)
    return bool(detect and detect(result))


def parsed(text: str) -> object:
    """Returns the object or the list that a text is the JSON of, or else the text."""
    if text.lstrip().startswith(("{", "[")):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(text)
    return text


def written(value: object) -> str:
    try:
        return as_text("a value", value)
    except ValueError:
        return str(value)


def readable(value: object) -> str:
    return written(without_media(value))


def _unwrapped(response: Json) -> str:
    return _json_text(response) or written(response)


def _json_text(response: Json) -> str | None:
    text = response.get("result")
    return text if len(response) == 1 and isinstance(text, str) and not isinstance(parsed(text), str) else None


def _is_mcp(response: Json) -> bool:
    return isinstance(response.get("content"), list) and ("isError" in response or "structuredContent" in response)


def _mcp_text(response: Json) -> str:
    """As in the gateway, structured content comes first, and what else the model reads goes under `_content`."""
    blocks = [_block(block) for block in response["content"]]
    rest: list[object] = [
        {key: value} for key, value in response.items() if key not in ("content", "structuredContent", "isError")
    ]
    structured = response.get("structuredContent")
    if structured is None and len(blocks) == 1 and isinstance(blocks[0], str):
        structured = {"result": blocks[0]}
    elif structured is None:
        structured = {"result": blocks}
    text = _unwrapped(wrapped(structured))
    data = parsed(text)
    values = [parsed(block) if isinstance(block, str) else block for block in blocks]
    inner = wrapped(data).get("result", data)
    if values not in ([data], [inner], inner, [written(inner)]) and blocks != inner:
        rest = blocks + rest
    if not rest:
        return text
    return written({**wrapped(data), "_content": [*rest, wrapped(data).get("_content")]})


def _block(block: object) -> object:
    return block["text"] if isinstance(block, dict) and block.keys() == {"type", "text"} else block
