"""Tells a sub-agent's input that its parent wrote from input that a tool's code may have fetched."""

import json
from collections.abc import Iterator, Mapping


class Words:
    """The lines of some texts, and of the strings in some data."""

    def __init__(self, *values: object) -> None:
        self._lines: set[str] = set()
        self.add(*values)

    def add(self, *values: object) -> None:
        self._lines.update(_lines(values))

    def cover(self, text: str) -> bool:
        """Whether a text holds nothing else, line for line or as JSON."""
        return self._lines.issuperset(_lines(text)) or self._lines.issuperset(_lines(_data_in(text)))

    def found_in(self, text: str) -> str:
        return "\n".join(line for line in _lines(text) if line in self._lines)


def _lines(value: object) -> Iterator[str]:
    waiting, seen = [value], set()
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            yield from filter(None, map(str.strip, value.splitlines()))
        elif isinstance(value, int | float):
            yield json.dumps(value)
        elif id(value) not in seen:
            seen.add(id(value))
            waiting += _parts(value)


def _parts(value: object) -> list[object]:
    if hasattr(value, "model_dump") and not isinstance(value, type):
        value = vars(value)
    if isinstance(value, Mapping):
        return [*value, *value.values()]
    return list(value) if isinstance(value, list | tuple) else []


def _data_in(text: str) -> object:
    try:
        return json.loads(text, object_pairs_hook=list)  # A dict would hide a repeated key's first value.
    except (ValueError, RecursionError):
        return text
