"""Keeps a step's text from a run's streams and callbacks until it is checked.

LangGraph's `messages` stream and `astream_events` are callbacks too.
"""

import contextlib
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from langchain_core.callbacks import BaseCallbackHandler, BaseCallbackManager, CallbackManager, Callbacks
from langchain_core.callbacks.manager import ahandle_event, handle_event
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, LLMResult
from langchain_core.runnables import RunnableBinding, RunnableConfig, RunnableWithFallbacks
from langchain_core.runnables.config import var_child_runnable_config
from langchain_core.tracers import LangChainTracer
from langchain_core.utils.uuid import uuid7
from langgraph.config import get_config
from langgraph.errors import GraphBubbleUp
from langgraph.pregel._tools import StreamToolCallHandler, _tool_call_writer
from langgraph.pregel.protocol import StreamProtocol

from interlock._io import BLOCKING, IO
from interlock.langchain._bridge import using

T = TypeVar("T")

_STREAM = "__pregel_stream"  # Through it a sub-graph writes to its parent's streams.
_CHUNK_FIELDS = ("id", "name", "content", "additional_kwargs", "response_metadata", "usage_metadata")


class Hold:
    """The listeners of one step. If it is not `active`, they hear everything at once, as without Interlock."""

    def __init__(self, io: IO, active: bool) -> None:
        self.active = active
        self._io = io
        self._listeners: dict[int, BaseCallbackHandler] = {}
        self._tool_events = _ToolEvents()
        self._starts = _Starts()
        self._start: dict[str, Any] = {}

    @contextlib.contextmanager
    def muting(self, tool_config: RunnableConfig | None = None) -> Iterator[None]:
        """`tool_config` is changed in place, since a ToolNode has taken it before it calls any middleware."""
        if not self.active:
            yield
            return
        config = get_config()
        callbacks = config.get("callbacks")
        parent = callbacks.parent_run_id if isinstance(callbacks, BaseCallbackManager) else None
        self._starts.latest = {"parent_run_id": parent, "metadata": config.get("metadata"), "tags": config.get("tags")}
        self._start = self._starts.latest
        if tool_config is not None:
            tool_config.update(self._muted_config(tool_config, hears_tool=True))
        with using(var_child_runnable_config, config | self._muted_config(config, hears_tool=False)):
            yield

    def mute_model(self, model: Any) -> Any:
        """Returns a copy whose own callbacks are held too."""
        if not self.active:
            return model
        if isinstance(model, RunnableBinding):
            config = {**model.config, "callbacks": self._muted(model.config.get("callbacks"))}
            return model.model_copy(update={"bound": self.mute_model(model.bound), "config": config})
        if isinstance(model, RunnableWithFallbacks):
            first, *others = map(self.mute_model, model.runnables)
            return model.model_copy(update={"runnable": first, "fallbacks": others})
        if isinstance(model, BaseChatModel) and model.callbacks:
            return model.model_copy(update={"callbacks": self._muted(model.callbacks)})
        return model

    def model_answered(self) -> None:
        """Takes the latest model's name and tags for the answer, since listeners filter by them."""
        self._start = self._starts.latest

    async def release_answer(self, asked: Sequence[BaseMessage], answer: AIMessage) -> None:
        """Plays a checked answer to the listeners, as one model call with one token."""
        listeners = list(self._listeners.values())
        if not listeners:
            return
        run_id = uuid7()
        answer.id = answer.id or f"lc_run--{run_id}"
        start = {**self._start, "run_id": run_id}
        run = {key: start.get(key) for key in ("run_id", "parent_run_id", "tags")}
        fields = {name: getattr(answer, name) for name in _CHUNK_FIELDS}
        chunk = ChatGenerationChunk(message=AIMessageChunk(**fields, tool_calls=answer.tool_calls))
        cast(AIMessageChunk, chunk.message).chunk_position = "last"
        serialized = start.pop("serialized", None) or {"name": "interlock"}
        await self._tell(listeners, "on_chat_model_start", "ignore_chat_model", serialized, [list(asked)], **start)
        await self._tell(listeners, "on_llm_new_token", "ignore_llm", str(answer.text), chunk=chunk, **run)
        result = LLMResult(generations=[[ChatGeneration(message=answer)]])
        await self._tell(listeners, "on_llm_end", "ignore_llm", result, **run)

    async def release_result(self, output: object) -> None:
        for listener, run in self._tool_events.ends:
            await self._tell([listener], "on_tool_end", "ignore_agent", output, **run)

    async def release_errors(self) -> None:
        """Tells the streams only an exception's type, since its text may hold what a guard removes."""
        for listener, error, run in self._tool_events.errors:
            told = error if isinstance(error, GraphBubbleUp) else RuntimeError(type(error).__name__)
            await self._tell([listener], "on_tool_error", "ignore_agent", told, **run)

    async def _tell(
        self, listeners: list[BaseCallbackHandler], event: str, unless: str, *args: Any, **run: Any
    ) -> None:
        if self._io is BLOCKING:
            handle_event(listeners, event, unless, *args, **run)
        else:
            await ahandle_event(listeners, event, unless, *args, **run)

    def _muted_config(self, config: RunnableConfig, hears_tool: bool) -> RunnableConfig:
        configurable = dict(config.get("configurable", {}))
        if stream := configurable.get(_STREAM):
            configurable[_STREAM] = StreamProtocol(stream.__call__, stream.modes & {"custom"})
        callbacks = self._muted(config.get("callbacks") or [], hears_tool)
        if isinstance(callbacks, BaseCallbackManager):
            callbacks.add_handler(self._starts)
        elif callbacks is not None:
            callbacks.append(self._starts)
        return RunnableConfig(callbacks=callbacks, configurable=configurable)

    def _muted(self, callbacks: Callbacks, hears_tool: bool = False) -> Callbacks:
        if not isinstance(callbacks, BaseCallbackManager):
            return callbacks and self._mute_each(callbacks, hears_tool)
        muted = callbacks.copy()
        muted.handlers = self._mute_each(callbacks.handlers, hears_tool)
        muted.inheritable_handlers = self._mute_each(callbacks.inheritable_handlers, hears_tool=False)
        return muted

    def _mute_each(self, handlers: list[BaseCallbackHandler], hears_tool: bool) -> list[BaseCallbackHandler]:
        ambient = CallbackManager.configure().handlers  # LangChain adds these to every run, so none can be held.
        muted: list[Any] = []
        for handler in handlers:
            if handler in ambient or _shows_nothing(handler):
                muted.append(handler)
                continue
            self._listeners[id(handler)] = handler
            muted.append(_mute(handler, self._tool_events if hears_tool else None))
        return muted


def _mute(listener: BaseCallbackHandler, tool_events: "_ToolEvents | None") -> "_Muted":
    if isinstance(listener, StreamToolCallHandler):
        return _MutedToolStream(listener, tool_events)
    if hasattr(type(listener), "tap_output_iter"):
        return _MutedStream(listener, tool_events)
    return _Muted(listener, tool_events)


def _shows_nothing(handler: BaseCallbackHandler) -> bool:
    """LangSmith's tracer, the timer of a node's idle time-out and Interlock's own handlers have no user to show to."""
    is_own = type(handler).__module__.startswith(("interlock.", "langgraph.pregel._retry"))
    return is_own or isinstance(handler, LangChainTracer)


class _Starts(BaseCallbackHandler):
    run_inline = True

    def __init__(self) -> None:
        self.latest: dict[str, Any] = {}

    def on_chat_model_start(self, serialized: dict[str, Any], messages: Any, **run: Any) -> None:
        self.latest = {"serialized": serialized, **run}


@dataclass
class _ToolEvents:
    """What listeners have yet to hear of a tool. Each entry ends with the run's keyword arguments."""

    ends: list[tuple[BaseCallbackHandler, dict[str, Any]]] = field(default_factory=list)
    errors: list[tuple[BaseCallbackHandler, BaseException, dict[str, Any]]] = field(default_factory=list)


class _Muted:
    """A listener that hears no model and no chain. Given `held`, it hears a tool start, and its end goes there."""

    ignore_llm = ignore_chat_model = ignore_chain = True

    def __init__(self, listener: BaseCallbackHandler, held: _ToolEvents | None) -> None:
        self._listener, self._held = listener, held
        self.ignore_agent = held is None or listener.ignore_agent

    def __getattr__(self, name: str) -> Any:
        return getattr(self._listener, name)

    def on_tool_end(self, output: object, **run: Any) -> None:
        if self._held:
            self._held.ends.append((self._listener, run))


class _MutedStream(_Muted):
    """With the `tap_…` methods a model still streams from its vendor, as a long answer must."""

    def on_tool_error(self, error: BaseException, **run: Any) -> None:
        if self._held:
            self._held.errors.append((self._listener, error, run))

    def tap_output_iter(self, run_id: object, output: Iterator[T]) -> Iterator[T]:
        return output

    def tap_output_aiter(self, run_id: object, output: AsyncIterator[T]) -> AsyncIterator[T]:
        return output


class _MutedToolStream(_MutedStream):
    """The `tools` stream, without the parts of a result that `emit_output_delta` sends ahead."""

    def on_tool_start(self, *args: Any, **run: Any) -> None:
        self._listener.on_tool_start(*args, **run)
        _tool_call_writer.set(None)
