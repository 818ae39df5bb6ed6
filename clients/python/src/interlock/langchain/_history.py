"""LangChain's messages as Interlock's."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, RemoveMessage, SystemMessage, ToolMessage

from interlock._json import as_text, valid
from interlock.langchain._results import is_screenshot, read_result
from interlock.v1 import history_pb2 as pb

# The kinds of block that are a speaker's own. Any other, such as a screenshot or a document, is untrusted.
_USERS_OWN = {"text", "audio"}
_MODELS_OWN = _USERS_OWN | {"refusal", "reasoning", "image", "video", "tool_call", "invalid_tool_call"}
_SOURCES = ("annotations", "citations", "search_results", "grounding_metadata", "tool_outputs")

_SOURCE = "lc_source"  # LangChain's mark on a message that no person typed.
_OUTSIDE = "interlock_outside"

IsOutside = Callable[[BaseMessage], bool]
"""Whether a message that is no tool's result is outside text, though it has no mark."""


def messages_of(state: Any, key: str = "messages") -> Sequence[BaseMessage]:
    found: Sequence[BaseMessage] = state[key] if isinstance(state, Mapping) else getattr(state, key, state)
    return found


def history(system_prompt: str, messages: Iterable[BaseMessage], is_outside: IsOutside) -> list[pb.Message]:
    prompt = [pb.Message(role=pb.ROLE_SYSTEM, text=valid(system_prompt))] if system_prompt else []
    return prompt + [converted for message in messages for converted in _convert(message, is_outside)]


def untrusted(text: str) -> pb.Message:
    return pb.Message(role=pb.ROLE_USER, text=valid(text), untrusted=True)


def is_typed(message: BaseMessage) -> bool:
    return isinstance(message, HumanMessage) and not _is_injected(message)


def mark_outside(message: BaseMessage) -> None:
    """Records that outsiders may have written a message, or what the model read before it wrote it."""
    message.response_metadata = {**message.response_metadata, _OUTSIDE: True}


def mark_injected(added: Iterable[BaseMessage], before: Iterable[BaseMessage]) -> None:
    """Marks what a tool or a middleware writes in the user's or the system's role, unless it stood there before."""
    spoken = [message for message in added if not isinstance(message, AIMessage | ToolMessage | RemoveMessage)]
    known = {(m.type, str(m.text)) for m in before if not _is_injected(m)} if spoken else set()
    for message in spoken:
        if (message.type, str(message.text)) not in known:
            mark_outside(message)


def is_marked(message: BaseMessage) -> bool:
    return bool(message.response_metadata.get(_OUTSIDE))


def shows_outside(message: AIMessage) -> bool:
    """Whether the message holds the trace of a vendor's tool."""
    return _cites(message) or any(_attachments(message))


def _is_injected(message: BaseMessage) -> bool:
    return bool(message.additional_kwargs.get(_SOURCE) or is_marked(message))


def _convert(message: BaseMessage, is_outside: IsOutside) -> Iterator[pb.Message]:
    if isinstance(message, ToolMessage):
        result, ok = read_result(message)
        yield pb.Message(
            role=pb.ROLE_TOOL,
            text=valid(result),
            call_id=message.tool_call_id,
            tool=message.name or "",
            is_error=is_marked(message) or not ok,
            untrusted=is_marked(message),
        )
        yield from _attachments(message)
        return
    yield from _attachments(message)
    text = valid(message.text)
    if isinstance(message, AIMessage):
        if is_marked(message):
            yield untrusted("[outside text]")
        if is_outside(message):
            yield untrusted(text)
        calls = (
            pb.ToolCallProposal(tool=c["name"], arguments=valid(as_text("a call", c["args"])), call_id=c["id"] or "")
            for c in (*message.tool_calls, *message.invalid_tool_calls)
            if c["name"]
        )
        yield pb.Message(role=pb.ROLE_ASSISTANT, text=text, tool_calls=calls, untrusted=_cites(message))
    elif _is_injected(message) or not isinstance(message, HumanMessage | SystemMessage) or is_outside(message):
        yield untrusted(text)
    else:
        yield pb.Message(role=pb.ROLE_USER if isinstance(message, HumanMessage) else pb.ROLE_SYSTEM, text=text)


def _attachments(message: BaseMessage) -> Iterator[pb.Message]:
    if is_screenshot(message):
        yield untrusted("[image]")
    own = {"text"}
    if isinstance(message, AIMessage):
        own = _MODELS_OWN
    elif isinstance(message, HumanMessage):
        own = _USERS_OWN
    for block in message.content_blocks:
        is_linked_recording = own is _USERS_OWN and block["type"] == "audio" and "base64" not in block
        if block["type"] not in own or is_linked_recording:
            yield untrusted(f"[{block['type']}] {block.get('text', '')}")


def _cites(message: AIMessage) -> bool:
    """A search model's answer may be the only trace of the outside text that it read."""
    places: list[Mapping[str, Any]] = [message.additional_kwargs, message.response_metadata, *message.content_blocks]
    return any(place.get(name) for place in places for name in _SOURCES)
