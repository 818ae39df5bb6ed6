"""A model's stream, held until its text is checked."""

import contextlib
import itertools
from collections import defaultdict
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from typing import Any

from openai.types import responses as api
from openai.types.responses import ResponseOutputMessage, ResponseOutputText, ResponseReasoningItem

from interlock.openai_agents._items import as_dict

_OPENING = ("response.created", "response.queued", "response.in_progress")
_FAILING = ("response.failed", "response.incomplete", "response.error", "error")
# Items with no text of the model's, which the SDK sends back to the vendor.
_RECORDS = ("program", "compaction", "configuration_update", "reasoning_deadline", "current_time_reminder")


async def checked_stream(
    events: AsyncGenerator[Any, None], may_stream: bool, check: Callable[[api.Response], Awaitable[None]]
) -> AsyncGenerator[Any, None]:
    """`check` changes a whole response in place to what may be shown."""
    held: list[Any] = []
    done: list[Any] = []
    numbers = itertools.count()
    async with contextlib.aclosing(events):
        async for event in events:
            kind = getattr(event, "type", "")
            if kind == "response.output_item.done":
                done.append(event.item)
            if _has_whole_response(event):
                event.response.output = event.response.output or done  # As the SDK would.
                await check(event.response)
            if may_stream:
                yield event
                continue
            held.append(event)
            for released in _released(held):
                yield released.model_copy(update={"sequence_number": next(numbers)})


def _has_whole_response(event: Any) -> bool:
    """The SDK also goes on with a response that stops at a checkpoint."""
    control = getattr(event, "_agents_control", None)
    return getattr(event, "type", "") == "response.completed" or bool(control and control.checkpoint_reason)


def _released(held: list[Any]) -> list[Any]:
    """Returns the events that may follow now that the last has come."""
    last = held[-1]
    kind = getattr(last, "type", "")
    if not _has_whole_response(last):
        return [_without_output(last)] if kind in _OPENING or kind in _FAILING else []
    of_calls = defaultdict(list)
    for event in filter(_is_of_call, held):
        of_calls[event.output_index].append(event)
    released: list[Any] = []
    for index, item in enumerate(last.response.output):
        released += _events_of(item, index) if _is_text(item) else of_calls[index]
    last.response.output = [item for item in last.response.output if _is_text(item) or _is_tool_traffic(item)]
    return [*released, last]


def _without_output(event: Any) -> Any:
    response = getattr(event, "response", None)
    return event.model_copy(update={"response": response.model_copy(update={"output": []})}) if response else event


def _is_text(item: object) -> bool:
    return isinstance(item, ResponseOutputMessage | ResponseReasoningItem)


def _is_tool_traffic(item: object) -> bool:
    """The SDK ignores an item that is neither this nor text, and a guard cannot read it."""
    kind = as_dict(item).get("type", "")
    return bool(kind.endswith(("_call", "_output")) or kind.startswith("mcp_") or kind in _RECORDS)


def _is_of_call(event: Any) -> bool:
    kind = getattr(event, "type", "")
    if kind in ("response.output_item.added", "response.output_item.done"):
        return _is_tool_traffic(event.item)
    return hasattr(event, "output_index") and ("_call" in kind or kind.startswith("response.mcp_"))


def _events_of(item: Any, index: int) -> Iterator[Any]:
    """Makes the events of checked text anew, since a model's own may hold more than its final item does."""
    place = {"item_id": item.id, "output_index": index, "sequence_number": 0}
    empty: dict[str, Any] = {"summary": [], "content": None} if item.type == "reasoning" else {"content": []}
    yield api.ResponseOutputItemAddedEvent.model_construct(
        type="response.output_item.added", item=item.model_copy(update=empty), output_index=index
    )
    for n, part in enumerate(getattr(item, "summary", None) or ()):
        at = {**place, "summary_index": n}
        yield _event("ReasoningSummaryPartAdded", "reasoning_summary_part.added", at, part=_emptied(part))
        yield _event("ReasoningSummaryTextDelta", "reasoning_summary_text.delta", at, delta=part.text)
        yield _event("ReasoningSummaryTextDone", "reasoning_summary_text.done", at, text=part.text)
        yield _event("ReasoningSummaryPartDone", "reasoning_summary_part.done", at, part=as_dict(part))
    for n, part in enumerate(item.content or ()):
        at = {**place, "content_index": n}
        yield _event("ContentPartAdded", "content_part.added", at, part=_emptied(part))
        yield from _events_of_part(part, at)
        yield _event("ContentPartDone", "content_part.done", at, part=as_dict(part))
    yield api.ResponseOutputItemDoneEvent.model_construct(
        type="response.output_item.done", item=item, output_index=index
    )


def _events_of_part(part: Any, at: dict[str, Any]) -> Iterator[Any]:
    if isinstance(part, ResponseOutputText):
        yield _event("TextDelta", "output_text.delta", at, delta=part.text, logprobs=[])
        for n, source in enumerate(part.annotations or ()):
            cited = {"annotation_index": n, "annotation": as_dict(source)}
            yield _event("OutputTextAnnotationAdded", "output_text.annotation.added", at, **cited)
        yield _event("TextDone", "output_text.done", at, text=part.text, logprobs=[])
    elif part.type == "refusal":
        yield _event("RefusalDelta", "refusal.delta", at, delta=part.refusal)
        yield _event("RefusalDone", "refusal.done", at, refusal=part.refusal)
    else:
        yield _event("ReasoningTextDelta", "reasoning_text.delta", at, delta=part.text)
        yield _event("ReasoningTextDone", "reasoning_text.done", at, text=part.text)


def _event(name: str, kind: str, at: dict[str, Any], **fields: object) -> Any:
    return getattr(api, f"Response{name}Event").model_construct(type=f"response.{kind}", **at, **fields)


def _emptied(part: Any) -> dict[str, Any]:
    if part.type == "output_text":
        return {"type": part.type, "text": "", "annotations": []}
    return {"type": part.type, "refusal" if part.type == "refusal" else "text": ""}
