"""LangChain's messages as Interlock's."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from interlock._json import as_text, valid
from interlock.v1 import history_pb2 as pb

# The kinds of block that are a speaker's own. Any other, such as a screenshot or a document, is untrusted.
_USERS_OWN = {"text", "audio"}
_MODELS_OWN = _USERS_OWN | {
    "refusal",
    "reasoning",
    "image",
    "video",
    "tool_call",
    "invalid_tool_call",
    "server_tool_call",
}
_SOURCES = ("annotations", "citations", "search_results")


def messages_of(state: Any, key: str = "messages") -> Sequence[BaseMessage]:
    found: Sequence[BaseMessage] = state[key] if isinstance(state, Mapping) else getattr(state, key, state)
    return found


def history(system_prompt: str, messages: Iterable[BaseMessage]) -> list[pb.Message]:
    prompt = [SystemMessage(system_prompt)] if system_prompt else []
    return [converted for message in (*prompt, *messages) for converted in _convert(message)]


def _convert(message: BaseMessage) -> Iterator[pb.Message]:
    text = valid(message.text)
    if isinstance(message, ToolMessage):
        failed = message.status == "error"
        yield pb.Message(
            role=pb.ROLE_TOOL, text=text, call_id=message.tool_call_id, tool=message.name or "", is_error=failed
        )
        yield from _attachments(message)
        return
    yield from _attachments(message)
    if isinstance(message, AIMessage):
        calls = (
            pb.ToolCallProposal(tool=c["name"], arguments=valid(as_text("a call", c["args"])), call_id=c["id"] or "")
            for c in (*message.tool_calls, *message.invalid_tool_calls)
            if c["name"]
        )
        yield pb.Message(role=pb.ROLE_ASSISTANT, text=text, tool_calls=calls, untrusted=_cites(message))
    elif isinstance(message, SystemMessage):
        yield pb.Message(role=pb.ROLE_SYSTEM, text=text)
    else:
        is_summary = message.additional_kwargs.get("lc_source") == "summarization"
        yield pb.Message(role=pb.ROLE_USER, text=text, untrusted=is_summary or not isinstance(message, HumanMessage))


def _attachments(message: BaseMessage) -> Iterator[pb.Message]:
    own = {"text"}
    if isinstance(message, AIMessage):
        own = _MODELS_OWN
    elif isinstance(message, HumanMessage):
        own = _USERS_OWN
    for block in message.content_blocks:
        is_linked_recording = own is _USERS_OWN and block["type"] == "audio" and "base64" not in block
        if block["type"] not in own or is_linked_recording:
            text = valid(f"[{block['type']}] {block.get('text', '')}")
            yield pb.Message(role=pb.ROLE_USER, text=text, untrusted=True)


def _cites(message: AIMessage) -> bool:
    """A search model's answer may be the only trace of the outside text that it read."""
    places: list[Mapping[str, Any]] = [message.additional_kwargs, *message.content_blocks]
    return any(place.get(name) for place in places for name in _SOURCES)
