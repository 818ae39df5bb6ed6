"""What a task's own agents and its user have written. Passed on unchanged, it is no outside text."""

import contextlib
import functools
import json
from collections.abc import Iterator

from google.adk.events import Event
from pydantic import BaseModel, PydanticUserError

from interlock.adk._history import cites, is_node_input
from interlock.adk._marks import added_parts, marks_of


class Words:
    def __init__(self, outer: "Words | None") -> None:
        self._outer = outer  # Those of the run whose tool has started this one.
        self._known: set[object] = {"", "result", "output"}  # The kit wraps an answer in one of these keys.
        self._events: set[str] = set()

    def learn_agent(self, agent: object) -> None:
        """The kit adds to an answer the name of its node, and the defaults of its schema."""
        self._known.add(getattr(agent, "name", ""))
        for schema in getattr(agent, "input_schema", None), getattr(agent, "output_schema", None):
            if isinstance(schema, type) and issubclass(schema, BaseModel):
                self._known |= _words_of_schema(schema)

    def learn(self, events: list[Event]) -> None:
        for event in events:
            if event.id not in self._events:
                self._events.add(event.id)
                for value in _written_in(event):
                    self._known.update(_leaves(value))
                    if isinstance(value, str):
                        self._known.update(_leaves(_fields(value)))

    def cover(self, value: object) -> bool:
        """Whether a value, or the JSON that it spells, is made of whole known texts alone."""
        if isinstance(value, str) and self._has(value.strip()):
            return True
        return all(map(self._has, _leaves(_fields(value) if isinstance(value, str) else value)))

    def _has(self, leaf: object) -> bool:
        if not isinstance(leaf, (str, int, float)):
            return False
        return leaf in self._known or (self._outer is not None and self._outer._has(leaf))


def _written_in(event: Event) -> Iterator[object]:
    marks, parts = marks_of(event), (event.content and event.content.parts) or []
    if event.author == "user":
        if not is_node_input(event):
            added = added_parts(event)
            yield from (part.text for n, part in enumerate(parts) if n not in added)
    elif "seat" in marks and not (marks.get("outside") or marks.get("foreign") or cites(event)):
        if not event.get_function_responses():
            texts = [part.text for part in parts if part.text and not part.thought]
            yield from (*texts, "".join(texts), "\n".join(texts))
        # Code writes the kit's own requests, such as a question to the user.
        yield from (call.args for call in event.get_function_calls() if not (call.name or "").startswith("adk_"))


def _leaves(value: object) -> Iterator[object]:
    """Yields a value's keys, texts and numbers. Anything that JSON lacks comes as its type, which is never known."""
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, (list, tuple)):
        for item in value:
            yield from _leaves(item)
    elif isinstance(value, str):
        yield value.strip()
    elif not (value is None or isinstance(value, bool)):
        yield value if isinstance(value, (int, float)) else type(value)


def _fields(text: str) -> object:
    """Keeps both values of a key that JSON text repeats, since a model reads both."""
    if text.lstrip().startswith(("{", "[")):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(text, object_pairs_hook=list)
    return text


@functools.lru_cache(1024)
def _words_of_schema(schema: type[BaseModel]) -> frozenset[object]:
    try:
        return frozenset(_leaves(schema.model_json_schema()))
    except PydanticUserError:  # A node's schema need not be one that JSON can state.
        return frozenset()
