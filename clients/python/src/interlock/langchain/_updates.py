"""The messages that a middleware or a tool writes straight into the state."""

import functools
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from interlock.langchain._answer import check_message, text_of
from interlock.langchain._conversation import Conversation
from interlock.langchain._history import mark_injected, mark_outside
from interlock.langchain._hold import Hold
from interlock.langchain._nested import Watch
from interlock.langchain._reasoning import reasoning_of
from interlock.langchain._results import messages_in


async def run_hook(conversation: Conversation, hook: Callable[[], Awaitable[Any]], is_trusted: bool) -> Any:
    """Runs a `before_…` or `after_…` hook, which is a node of its own."""
    before = [message.model_copy() for message in conversation.messages]  # A hook may change them in place.
    hold = Hold(conversation.io, active=not await conversation.guard.may_stream())
    with hold.muting(), Watch(conversation).watching():
        update = await hook()
    await check_update(conversation, update, before, is_trusted, hold.active)
    return update


async def check_update(
    conversation: Conversation, update: Any, before: Iterable[BaseMessage], is_trusted: bool, is_held: bool
) -> None:
    """Checks what it says in the model's name. Unless it is trusted, it speaks for no person and no tool."""
    added = list(messages_in(update, conversation.messages_key))
    if not added:
        return
    before = list(before)
    said = {_said(message) for message in before if isinstance(message, AIMessage)}
    results = {key for message in before if isinstance(message, ToolMessage) for key in _keys(message)}
    history = functools.cache(conversation.history)
    for message in added:
        if isinstance(message, AIMessage) and _said(message) not in said:
            await check_message(conversation, message, history, is_held)
        elif isinstance(message, ToolMessage) and results.isdisjoint(_keys(message)) and not is_trusted:
            mark_outside(message)
    if not is_trusted:
        mark_injected(added, before)


def _keys(result: ToolMessage) -> set[str | tuple[str, str] | None]:
    """A result stays the same if it is shortened or copied. A call's ID alone may be reused."""
    return {result.id, (result.tool_call_id, str(result.text))} - {None}


def _said(message: AIMessage) -> tuple[str, str]:
    return text_of(message), reasoning_of(message)
