"""A model's reasoning, which user interfaces show and vendors want back unchanged."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar
from uuid import uuid4

from langchain_core.messages import AIMessage, BaseMessage

from interlock.langchain._conversation import Conversation

M = TypeVar("M", bound=BaseMessage)

_BLOCKS = ("thinking", "reasoning", "reasoning_content")
_FIELDS = ("reasoning", "reasoning_content", "reasoning_details", "thinking_blocks")
_NOT_TEXT = {"type", "id", "index", "status", "format", "signature", "encrypted_content", "data"}


def reasoning_of(message: AIMessage) -> str:
    blocks = [block for block in message.content if is_reasoning(block)]
    return "\n".join(_texts([*blocks, *(message.additional_kwargs.get(name) for name in _FIELDS)]))


def is_reasoning(block: object) -> bool:
    return isinstance(block, Mapping) and block.get("type") in _BLOCKS


def hide_reasoning(conversation: Conversation, message: AIMessage) -> None:
    """Takes it out whole, since an edit would break its signature. It stays in memory, as the state is streamed."""
    whole = {"content": message.content, "additional_kwargs": message.additional_kwargs}
    if isinstance(message.content, list):
        message.content = [block for block in message.content if not is_reasoning(block)]
    message.additional_kwargs = {key: value for key, value in message.additional_kwargs.items() if key not in _FIELDS}
    message.id = message.id or str(uuid4())
    conversation.setup.hidden_reasoning.put((conversation.session_id, message.id), (message.content, whole))


def with_reasoning(conversation: Conversation, messages: Sequence[M]) -> list[M]:
    """Returns the messages as the vendor is to get them. One that was edited since stays as it is."""
    restored = []
    for message in messages:
        shown, whole = conversation.setup.hidden_reasoning.get((conversation.session_id, message.id)) or (None, None)
        restored.append(message.model_copy(update=whole) if whole and message.content == shown else message)
    return restored


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str) and value:
        yield value
    elif isinstance(value, Mapping):
        yield from _texts([inner for key, inner in value.items() if key not in _NOT_TEXT])
    elif isinstance(value, list):
        for inner in value:
            yield from _texts(inner)
