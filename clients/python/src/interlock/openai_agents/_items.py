"""The SDK's items, which come as dicts or as objects."""

import json
from typing import Any

Item = dict[str, Any]


def as_dict(item: Any) -> Item:
    return item if isinstance(item, dict) else item.model_dump(mode="json", exclude_none=True, warnings=False)


def parsed(text: str) -> Any:
    """Returns the value of JSON text, or None if it is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def parts_of(content: Any) -> list[Item]:
    """Takes the content of a message, or the output of a call."""
    if isinstance(content, str):
        return [{"type": "input_text", "text": content}]
    return [as_dict(part) for part in content or ()]


def text_in(content: Any) -> str:
    """Returns the text of `parts_of`, with a placeholder for each image or file."""
    return "\n".join(str(part.get("text", part.get("refusal", f"[{part.get('type')}]"))) for part in parts_of(content))
