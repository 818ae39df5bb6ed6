"""The images, sounds and files in a result, of which rules read only that they are there."""

import re

from google.genai import types

_STUB = "[file]"
_SHORTEST = 1024
_BASE64 = re.compile(r"[\w+/=\r\n-]+", re.ASCII)
_TYPE_KEYS = ("mimeType", "mimetype", "mime_type")  # Those of MCP, of computer use, and of a stored part.


def without_media(value: object) -> object:
    if isinstance(value, types.Part) and value.inline_data:
        return _STUB
    if isinstance(value, types.Content):
        return {"role": value.role, "parts": without_media(value.parts)}
    if isinstance(value, dict):
        return {key: _STUB if _holds_media(value, key) else without_media(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [without_media(item) for item in value]
    return _STUB if isinstance(value, bytes) and len(value) >= _SHORTEST else value


def with_media(checked: object, original: object) -> object:
    """Puts the original's media back into what the guards left of the rest."""
    if isinstance(checked, dict) and isinstance(original, dict):
        return {
            key: original[key] if _holds_media(original, key) else with_media(item, original.get(key))
            for key, item in checked.items()
        }
    if isinstance(checked, list) and isinstance(original, (list, tuple)) and len(checked) == len(original):
        return [with_media(*pair) for pair in zip(checked, original, strict=True)]
    return original if checked == _STUB and isinstance(original, (types.Part, bytes)) else checked


def _holds_media(block: dict[object, object], key: object) -> bool:
    data = block.get(key)
    if key not in ("data", "blob") or not isinstance(data, str) or len(data) < _SHORTEST:
        return False
    kinds = [str(block[name]) for name in _TYPE_KEYS if name in block]
    return bool(kinds) and not kinds[0].startswith("text/") and _BASE64.fullmatch(data) is not None
