"""One turn of the model, through any middleware."""

import functools
import time
from collections.abc import Iterable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from interlock._errors import InterlockError, UnguardedToolError
from interlock._guard import Guard, ModelCall
from interlock._history import History
from interlock._json import as_text
from interlock.langchain._answer import check_message
from interlock.langchain._bridge import Handler, Wrapper, using
from interlock.langchain._conversation import Conversation
from interlock.langchain._delegation import READ
from interlock.langchain._history import is_typed, mark_injected, mark_outside, untrusted
from interlock.langchain._hold import Hold
from interlock.langchain._offered import called_as, settings_of, switched_on, vendor_tools
from interlock.langchain._reasoning import with_reasoning

TURN: ContextVar["Turn"] = ContextVar("interlock_turn")
IS_ASKING = ContextVar("interlock_is_asking", default=False)
"""Whether the model that is running is one whose tools and answer a guard checks."""

# Their answers show each use of a built-in tool. With any other vendor, one that was offered counts as used.
_SHOW_THEIR_TOOLS = ("anthropic", "openai")


class Turn:
    """`run` stands outside all middleware, and `ask` inside, next to the model."""

    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self.hold = Hold(conversation.io, active=False)
        self.replaced_answer = False
        self._added: dict[str, None] = {}  # The lines that middleware has given the model, in order.
        self._may_have_searched = False
        self._structured: object = None
        self._stop: Exception | None = None

    async def run(self, request: ModelRequest[Any], handler: Handler) -> ModelResponse[Any]:
        self.conversation.prompt = request.system_prompt or ""
        await self.conversation.show_parent()
        self.hold.active = not await self.conversation.guard.may_stream()
        with self.hold.muting(), using(TURN, self):
            response: ModelResponse[Any] = await handler(request)
        if self._stop:
            raise self._stop  # A middleware has made an answer of it.
        mark_injected(response.result, request.messages)
        await self._check(request, response)
        self.conversation.spoke([*request.messages, *response.result])
        for message in response.result:
            if isinstance(message, AIMessage):
                await self.hold.release_answer(request.messages, message)
        return response

    async def ask(self, request: ModelRequest[Any], handler: Handler) -> ModelResponse[Any]:
        built_in, switched = vendor_tools(request.tools), switched_on(request.model_settings)
        for settings in settings_of(request.model):
            switched |= switched_on(settings)
        lines = (request.system_prompt or "").splitlines(keepends=True)
        self.conversation.prompt = "".join(line for line in lines if line.strip() not in self._added)
        try:
            self.conversation.setup.settings.refuse_unguarded(built_in | switched)
            tools = await self._permitted(request.tools)
            await self._commit_outside_text(request.messages)
        except (UnguardedToolError, InterlockError, PermissionError) as error:
            self._stop = error
            raise
        self._stop = None

        model, messages = self.hold.mute_model(request.model), with_reasoning(self.conversation, request.messages)
        started = time.monotonic()
        with using(IS_ASKING, True):
            response: ModelResponse[Any] = await handler(request.override(model=model, tools=tools, messages=messages))
        self.hold.model_answered()
        self._structured = response.structured_response
        for message in response.result:
            if isinstance(message, AIMessage):
                is_shown = message.response_metadata.get("model_provider") in _SHOW_THEIR_TOOLS
                self._may_have_searched |= bool(switched or (built_in and not is_shown))
                await count(self.conversation.guard, _model_name(request.model), message, started)
        return response

    async def through(self, middleware: Wrapper, request: ModelRequest[Any], handler: Handler) -> Any:
        """Runs a middleware, and takes what it adds to the request for outside text."""
        typed = [] if self.conversation.is_orphan else list(filter(is_typed, request.messages))
        instructions = set(_lines([request.system_message, *typed]))
        said = set(_lines(request.messages))
        # A middleware may shorten these, and they stay the model's and the tools'.
        own = {message.id for message in request.messages if isinstance(message, AIMessage | ToolMessage)} - {None}

        async def pass_on(passed: ModelRequest[Any]) -> Any:
            in_messages = (line for line in _lines(m for m in passed.messages if m.id not in own) if line not in said)
            lines = (*_lines([passed.system_message]), *in_messages)
            self._added |= dict.fromkeys(line for line in lines if line not in instructions)
            return await handler(passed)

        return await middleware(request, pass_on)

    async def _permitted(self, tools: list[Any]) -> list[Any]:
        """A class is the shape of an answer, not a tool."""
        names = [[] if isinstance(tool, type) else called_as(tool) for tool in tools]
        permitted = await self.conversation.guard.permitted(name for its_names in names for name in its_names)
        return [tool for tool, own in zip(tools, names, strict=True) if not own or permitted.intersection(own)]

    async def _commit_outside_text(self, messages: Sequence[BaseMessage]) -> None:
        """A result's report does that for it. Nothing has for other text that is new since the model last spoke."""
        last_spoke = max((at for at, message in enumerate(messages) if isinstance(message, AIMessage)), default=0)
        if self._added or any(message.untrusted for message in self.conversation.history(messages[last_spoke:])):
            await self.conversation.guard.read(READ, self._history(messages))

    def _history(self, messages: Sequence[BaseMessage]) -> History:
        added = [untrusted("\n".join(self._added))] if self._added else []
        return [*self.conversation.history(messages), *added]

    async def _check(self, request: ModelRequest[Any], response: ModelResponse[Any]) -> None:
        history = functools.partial(self._history, request.messages)
        shapes = {name for tool in request.tools if isinstance(tool, type) for name in called_as(tool)}
        results = [message for message in response.result if isinstance(message, ToolMessage)]
        answered = {result.tool_call_id for result in results if request.response_format}
        for message in response.result:
            if isinstance(message, AIMessage):
                if self._added or self._may_have_searched:
                    mark_outside(message)
                answers = {c["id"] for c in message.tool_calls if c["name"] in shapes or c["id"] in answered}
                changed = await check_message(self.conversation, message, history, self.hold.active, answers)
                self.replaced_answer |= changed
            elif isinstance(message, ToolMessage) and not request.response_format:
                mark_outside(message)  # A middleware has answered a call that nothing has checked.

        if not self.replaced_answer and response.structured_response not in (None, self._structured):
            text = as_text("the answer", response.structured_response)  # It is a middleware's work.
            shown = await self.conversation.guard.shown(text, history())
            if shown != text:
                response.result, self.replaced_answer = [AIMessage(shown)], True
        if self.replaced_answer:
            response.result = [message for message in response.result if not isinstance(message, ToolMessage)]
            response.structured_response = None


async def count(guard: Guard, requested: str | None, message: AIMessage, started: float) -> None:
    if usage := message.usage_metadata:
        told = message.response_metadata
        call = ModelCall(started, told.get("model_provider"), requested)
        answered_by = told.get("model_name") or told.get("model")
        await guard.count(call, answered_by, usage["input_tokens"], usage["output_tokens"])


def _lines(messages: Iterable[BaseMessage | None]) -> Iterator[str]:
    for message in filter(None, messages):
        yield from filter(None, map(str.strip, message.text.splitlines()))
        if isinstance(message.content, list):
            yield from (f"[{block['type']}]" for block in message.content_blocks if block["type"] != "text")


def _model_name(model: object) -> str | None:
    """Each integration has a name of its own for the field."""
    names = (getattr(model, field, None) for field in ("model_name", "model", "model_id"))
    return next((name for name in names if name and isinstance(name, str)), None)
