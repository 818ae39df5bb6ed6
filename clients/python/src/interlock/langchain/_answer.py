"""The output guards on what a model wrote."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from langchain_core.messages import AIMessage

from interlock._history import History
from interlock._json import as_text
from interlock.langchain._conversation import Conversation
from interlock.langchain._history import mark_outside, shows_outside
from interlock.langchain._reasoning import hide_reasoning, is_reasoning, reasoning_of

# A vendor's own fields that may hold a copy of the text.
_COPIES = {"parsed", "refusal", "audio", "annotations", "logprobs"}


async def check_message(
    conversation: Conversation,
    message: AIMessage,
    history: Callable[[], History],
    is_held: bool,
    answers: Collection[str | None] = (),
) -> bool:
    """Leaves in a message only what may be shown. Returns whether an answer in it had to change.

    `answers` has the IDs of the calls that are a structured response.
    """
    if shows_outside(message):
        mark_outside(message)  # The check may take out the only trace.
    structured = [as_text("the answer", call["args"]) for call in message.tool_calls if call["id"] in answers]
    text = "\n".join(filter(None, [text_of(message), *structured]))
    is_answer = bool(structured) or not message.tool_calls
    shown = await conversation.shown(message, text, history(), is_answer) if text else text
    if shown != text and is_answer:
        message.content, message.additional_kwargs = shown, {}
        message.tool_calls, message.invalid_tool_calls = [], []
    elif shown != text:
        message.content = _with_text(message.content, shown)
        message.additional_kwargs = _without_copies(message.additional_kwargs)
    if shown != text:
        message.response_metadata = _without_copies(message.response_metadata)

    reasoning = reasoning_of(message) if is_held else ""
    if reasoning and await conversation.guard.shown(reasoning, history()) != reasoning:
        hide_reasoning(conversation, message)
    return shown != text and is_answer


def text_of(message: AIMessage) -> str:
    """Returns all that a user may read or hear, but for reasoning."""
    blocks = message.content if isinstance(message.content, list) else [message.content]
    fields = message.additional_kwargs
    beside = [fields.get("refusal") or "", _text_in(fields.get("audio"))]
    return "\n".join(filter(None, ["".join(map(_text_in, blocks)), *beside]))


def _text_in(block: object) -> str:
    if isinstance(block, Mapping) and not is_reasoning(block):
        block = block.get("text") or block.get("refusal") or block.get("transcript")
    return block if isinstance(block, str) else ""


def _with_text(content: str | list[Any], text: str) -> str | list[Any]:
    """Keeps the blocks of calls and reasoning in their order, as vendors require."""
    if isinstance(content, str):
        return text
    first = next((at for at, block in enumerate(content) if _text_in(block)), len(content))
    return [*content[:first], {"type": "text", "text": text}, *(b for b in content[first:] if not _text_in(b))]


def _without_copies(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if key not in _COPIES}
