"""The tools that run inside a tool or a middleware: those of a sub-agent, a wrapper or `with_retry`."""

import contextlib
from collections.abc import Collection, Iterator, Mapping
from contextvars import ContextVar
from typing import Any, NamedTuple
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler, BaseCallbackManager
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.outputs import LLMResult
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import ensure_config
from langchain_core.tracers.context import register_configure_hook
from langgraph.errors import GraphBubbleUp

from interlock._decision import Decision
from interlock._io import complete
from interlock._json import as_text
from interlock._tool import ToolError
from interlock.langchain._allow import Allow
from interlock.langchain._bridge import using
from interlock.langchain._conversation import PARENT, Conversation
from interlock.langchain._history import untrusted
from interlock.langchain._model import IS_ASKING, READ
from interlock.langchain._offered import switched_on
from interlock.langchain._pause import Pauses, is_sent
from interlock.langchain._results import messages_in, read_result
from interlock.v1.tool_pb2 import EFFECT_READ

_WATCH: ContextVar["Watch | None"] = ContextVar("interlock_watch", default=None)
register_configure_hook(_WATCH, inheritable=True)


class BlockedError(Exception):
    """Stops a run inside a tool, since a callback cannot give it another result. Its text is for the model."""

    def __init__(self, decision: Decision) -> None:
        message = f"The tool ran until a call of {decision.tool} was blocked. What it did before that stands."
        super().__init__(ToolError("inner_call_blocked", f"{message} {decision.feedback}").json())


class _Place(NamedTuple):
    """Where a run stands: inside which run of a tool, and under which allow."""

    tool_run: UUID | None
    allow: Allow | None


class Watch(BaseCallbackHandler):
    """Checks each such run as a call of the same session. It blocks, so under asyncio LangChain gives it a thread."""

    raise_error = True

    def __init__(self, conversation: Conversation, allow: Allow | None = None, tools: Collection[str] = ()) -> None:
        self._conversation = conversation
        self._guard = conversation.blocking_guard()
        self._top = _Place(None, allow)
        self._task = _task_id()
        self._tools = set(tools)  # The agent's own, and those that a model inside has called.
        self._places: dict[UUID | None, _Place] = {}
        self._running: dict[UUID, Allow] = {}
        self._past: list[BaseMessage] = []

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        with using(_WATCH, self), using(PARENT, self._conversation):
            yield

    def join(self, config: RunnableConfig) -> None:
        """Goes with a tool's config, in place of any other watch, into threads that have no context variables."""
        callbacks = config.get("callbacks")
        manager = callbacks.copy() if isinstance(callbacks, BaseCallbackManager) else BaseCallbackManager([])
        for handler in callbacks if isinstance(callbacks, list) else ():
            manager.add_handler(handler)
        for other in [handler for handler in manager.handlers if isinstance(handler, Watch)]:
            manager.remove_handler(other)
        manager.add_handler(self)
        config["callbacks"] = manager

    @property
    def _is_relieved(self) -> bool:
        """A sub-agent with a guard of its own watches its own tools."""
        return _WATCH.get() not in (None, self)

    @property
    def ignore_chat_model(self) -> bool:
        return IS_ASKING.get()

    @property
    def ignore_llm(self) -> bool:
        return IS_ASKING.get()

    def on_chat_model_start(self, serialized: Any, messages: Any, **run: Any) -> None:
        if not self._is_relieved:
            self._conversation.setup.settings.refuse_unguarded(switched_on(run.get("invocation_params") or {}))

    def on_llm_end(self, response: LLMResult, **run: Any) -> None:
        messages = (getattr(choice, "message", None) for choices in response.generations for choice in choices)
        self._tools.update(call["name"] for m in messages if isinstance(m, AIMessage) for call in m.tool_calls)

    def on_chain_start(self, serialized: Any, inputs: Any, **run: Any) -> None:
        place = self._places[run["run_id"]] = self._places.get(run.get("parent_run_id"), self._top)
        if not self._is_relieved:
            self._pay_for_retry(place.allow, run)

    def on_tool_start(self, serialized: dict[str, Any], input_str: str, **run: Any) -> None:
        if self._is_relieved:
            return
        name, run_id, call_id = serialized["name"], run["run_id"], run.get("tool_call_id")
        arguments = {"input": input_str} if run.get("inputs") is None else run["inputs"]
        tool_run, allow = self._places.get(run.get("parent_run_id"), self._top)
        if allow and allow.run_id == tool_run and call_id in (None, allow.call_id) and _covers(allow, name, arguments):
            allow.run_id = run_id
        elif name in self._conversation.setup.settings.unguarded:
            self._taint(name)
        elif self._is_call(name, call_id, allow):
            allow = self._running[run_id] = Allow(self._decide(name, arguments, call_id), arguments, call_id, run_id)
        else:
            self._pay_for_retry(allow, run)
        self._places[run_id] = _Place(run_id, allow)

    def on_tool_end(self, output: Any, **run: Any) -> None:
        if not (allow := self._running.pop(run["run_id"], None)):
            return
        messages = messages_in(output, "messages") if allow.call_id else ()
        result = next((message for message in messages if isinstance(message, ToolMessage)), None)
        # A plain value goes to the code that asked for it, and reaches a model only in the outer tool's result.
        result = result or ToolMessage(_as_text(output), tool_call_id="")
        complete(allow.finish(self._guard, result))
        self._remember(allow, *read_result(result))

    def on_tool_error(self, error: BaseException, **run: Any) -> None:
        allow = self._running.pop(run["run_id"], None)
        if allow and isinstance(error, Exception) and not isinstance(error, GraphBubbleUp):
            complete(allow.fail(self._guard, error))
            self._remember(allow, "", ok=False)

    def _is_call(self, name: str, call_id: str | None, allow: Allow | None) -> bool:
        """A tool that no model chose and the policy does not offer is only a part of the code that runs it."""
        is_chosen = call_id is not None and not (allow and call_id == allow.call_id)
        return is_chosen or name in self._tools or bool(complete(self._guard.permitted([name])))

    def _taint(self, name: str) -> None:
        """No report will follow, so the server must know of the tool's output before there is any."""
        complete(self._guard.read(READ, [*self._conversation.history(), untrusted(f"[the output of {name}]")]))

    def _pay_for_retry(self, allow: Allow | None, run: Mapping[str, Any]) -> None:
        """`with_retry` tags each attempt after the first."""
        is_retry = any(tag.startswith("retry:attempt:") for tag in run.get("tags") or ())
        if allow and is_retry and allow.decision.response.effect != EFFECT_READ:
            complete(allow.fail(self._guard, RuntimeError()))
            allow.decision = self._decide(allow.decision.tool, allow.arguments, None)

    def _decide(self, name: str, arguments: object, call_id: str | None) -> Decision:
        config = ensure_config()
        pauses = Pauses(config, may_pause=call_id is not None and is_sent(config) and _task_id() != self._task)
        said = self._conversation.history([*self._conversation.messages, *self._past])
        decision = complete(pauses.decide(self._guard, name, arguments, call_id, said))
        if not decision:
            raise BlockedError(decision)
        return decision

    def _remember(self, allow: Allow, text: str, ok: bool) -> None:
        name, call_id = allow.decision.tool, str(allow.run_id)
        call = AIMessage("", tool_calls=[{"name": name, "args": allow.arguments, "id": call_id}])
        self._past += [call, ToolMessage(text, name=name, tool_call_id=call_id, status="success" if ok else "error")]


def _covers(allow: Allow, name: str, arguments: Mapping[str, Any]) -> bool:
    """A wrapper may add its defaults, and LangChain takes out the arguments that it injects."""
    allowed = allow.arguments
    return name == allow.decision.tool and all(allowed.get(key, value) == value for key, value in arguments.items())


def _task_id() -> object:
    return ensure_config().get("configurable", {}).get("__pregel_task_id")


def _as_text(output: object) -> str:
    try:
        return as_text("the result", output)
    except ValueError:
        return str(output)
