"""The tools that run inside a tool or a middleware: those of a sub-agent, a wrapper or `with_retry`."""

import contextlib
import time
from collections.abc import Collection, Iterator, Mapping
from contextvars import ContextVar
from typing import Any, NamedTuple
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler, BaseCallbackManager
from langchain_core.messages import AIMessage, BaseMessage, SystemMessage, ToolMessage
from langchain_core.outputs import LLMResult
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import ensure_config
from langchain_core.tracers.context import register_configure_hook
from langchain_core.utils.uuid import uuid7
from langgraph.errors import GraphBubbleUp

from interlock._errors import InterlockError, feedback
from interlock._guard import Guard
from interlock._io import BLOCKING, complete
from interlock._tool import ToolError
from interlock._words import Words
from interlock.langchain._allow import Allow
from interlock.langchain._bridge import using
from interlock.langchain._conversation import PARENT, Conversation
from interlock.langchain._delegation import READ, Delegation, words_of
from interlock.langchain._history import untrusted
from interlock.langchain._model import IS_ASKING, count
from interlock.langchain._offered import switched_on
from interlock.langchain._pause import Pauses
from interlock.langchain._results import as_result, messages_in, read_result
from interlock.langchain._sub_agent import FIXED_PROMPTS, SubAgent
from interlock.langchain._task import is_sent, task_id
from interlock.v1.history_pb2 import Message
from interlock.v1.tool_pb2 import EFFECT_READ

_WATCH: ContextVar["Watch | None"] = ContextVar("interlock_watch", default=None)
register_configure_hook(_WATCH, inheritable=True)


class BlockedError(Exception):
    """Stops a run inside a tool, since a callback cannot give it another result. Its text is for the model."""

    def __init__(self, what: str, told: str) -> None:
        message = f"The tool ran until {what} was blocked. What it did before that stands."
        super().__init__(ToolError("inner_call_blocked", f"{message} {told}").json())


class _Host:
    """The session whose tool or middleware is running."""

    def __init__(self, conversation: Conversation) -> None:
        self.guard = conversation.guard.using(BLOCKING)
        self.past: list[BaseMessage] = []  # The calls that its code has made.
        self._conversation = conversation

    def history(self) -> list[Message]:
        return self._conversation.history([*self._conversation.messages, *self.past])


class _Place(NamedTuple):
    """Where a run stands: inside which run of a tool, under which allow of whose session, and in which graph since."""

    tool_run: UUID | None
    allow: Allow | None
    owner: _Host | SubAgent
    graph: SubAgent | None = None

    @property
    def session(self) -> _Host | SubAgent:
        return self.graph or self.owner


def note_prompt(prompt: str | SystemMessage | None) -> None:
    """Takes the system prompt of an agent that is being made. One made inside a tool may hold what that has fetched."""
    text = prompt if isinstance(prompt, str | None) else str(prompt.text)
    if watch := _WATCH.get():
        watch.prompts.append(text)
    else:
        FIXED_PROMPTS.put(text, True)


class Watch(BaseCallbackHandler):
    """Checks each such run: that of a graph in a child session, and any other as a call of the same session.

    It blocks, so under asyncio LangChain gives it a thread.
    """

    raise_error = True

    def __init__(self, conversation: Conversation, allow: Allow | None = None, tools: Collection[str] = ()) -> None:
        self.task = ensure_config()
        self.prompts: list[str | None] = []
        self._conversation = conversation
        self._top = _Place(None, allow, _Host(conversation))
        self._tools = set(tools)  # The agent's own, and those that a model inside has called.
        self._places: dict[UUID | None, _Place] = {}
        self._running: dict[UUID, tuple[Allow, _Host | SubAgent]] = {}
        self._asking: dict[UUID, tuple[SubAgent, str | None, float]] = {}

    @staticmethod
    def around(config: RunnableConfig) -> "Watch | None":
        return _WATCH.get() or next((one for one in _handlers(config) if isinstance(one, Watch)), None)

    def start(self, name: str, key: str, given: object, config: RunnableConfig, merged: RunnableConfig) -> Delegation:
        """Takes a graph that is about to run, and changes its own `config` in place. A sub-graph's is its graph's."""
        callbacks = merged.get("callbacks")
        place = self._places.get(getattr(callbacks, "parent_run_id", None), self._top)
        if place.graph is None:
            parent, said = _guard_of(place.owner), place.owner.history()
            delegation = Delegation(parent.agent, parent.options, key, words_of(said), Words(given, self.prompts))
            delegation.may_pause = place.allow.pauses.may_pause if place.allow else self._conversation.may_pause
            delegation.unshown = None if place.allow else (parent, said)
            graph = SubAgent(parent, name, delegation)
        else:
            graph = place.graph
        config["run_id"] = merged.get("run_id") or uuid7()
        self._places[config["run_id"]] = place._replace(graph=graph)
        if self not in _handlers(merged):
            self.join(config)
        return graph.delegation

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

    def on_chat_model_start(self, serialized: Any, messages: list[list[BaseMessage]], **run: Any) -> None:
        if self._is_relieved:
            return
        vendors = switched_on(run.get("invocation_params") or {})
        self._conversation.setup.settings.refuse_unguarded(vendors)
        place = self._place(run)
        for session in place.graph, place.owner:
            if isinstance(session, SubAgent) and not session.delegation.has_own_guard:
                _guard_of(session)
                requested = (run.get("metadata") or {}).get("ls_model_name")
                self._asking[run["run_id"]] = session, requested, time.monotonic()
                break
        if place.graph:
            place.graph.ask([message for asked in messages for message in asked], bool(vendors))

    def on_llm_end(self, response: LLMResult, **run: Any) -> None:
        messages = (getattr(choice, "message", None) for choices in response.generations for choice in choices)
        answers = [message for message in messages if isinstance(message, AIMessage)]
        self._tools.update(call["name"] for answer in answers for call in answer.tool_calls)
        if not (asking := self._asking.pop(run["run_id"], None)):
            return
        session, requested, started = asking
        for answer in answers[:1]:  # Each choice has the usage of all.
            complete(count(session.guard, requested, answer, started))
        if session is self._place(run).graph:  # A model inside one of its tools is a part of that tool.
            for answer in answers:
                session.answer(answer)

    def on_chain_start(self, serialized: Any, inputs: Any, **run: Any) -> None:
        place = self._places.setdefault(run["run_id"], self._place(run))
        if not self._is_relieved:
            self._pay_for_retry(place, run)

    def on_tool_start(self, serialized: dict[str, Any], input_str: str, **run: Any) -> None:
        if self._is_relieved:
            return
        name, run_id, call_id = serialized["name"], run["run_id"], run.get("tool_call_id")
        arguments = {"input": input_str} if run.get("inputs") is None else run["inputs"]
        place = self._place(run)
        allow, session = place.allow, place.session
        is_same = allow and allow.run_id == place.tool_run and call_id in (None, allow.call_id) and not place.graph
        if allow and is_same and _covers(allow, name, arguments):
            allow.run_id = run_id
        elif name in self._conversation.setup.settings.unguarded:
            # No report will follow, so the server must know of the tool's output before there is any.
            complete(_guard_of(session).read(READ, [*session.history(), untrusted(f"[the output of {name}]")]))
        elif self._is_call(place, name, call_id):
            allow = self._decide(session, name, arguments, call_id)
            allow.run_id, self._running[run_id] = run_id, (allow, session)
            place = _Place(run_id, allow, session)
        else:
            self._pay_for_retry(place, run)
        self._places[run_id] = place._replace(tool_run=run_id)

    def on_tool_end(self, output: Any, **run: Any) -> None:
        if not (running := self._running.pop(run["run_id"], None)):
            return
        allow, session = running
        messages = messages_in(output, "messages") if allow.call_id else ()
        result = next((message for message in messages if isinstance(message, ToolMessage)), None)
        # A plain value goes to the code that asked for it, and reaches a model only in the outer tool's result.
        result = result or as_result(output)
        complete(allow.finish(session.guard, result))
        _remember(session, allow, *read_result(result))

    def on_tool_error(self, error: BaseException, **run: Any) -> None:
        if not (running := self._running.pop(run["run_id"], None)):
            return
        allow, session = running
        if isinstance(error, GraphBubbleUp):
            allow.suspend(error)
        elif isinstance(error, Exception):
            complete(allow.fail(session.guard, error))
            _remember(session, allow, "", ok=False)

    def _place(self, run: Mapping[str, Any]) -> _Place:
        return self._places.get(run.get("parent_run_id"), self._top)

    def _is_call(self, place: _Place, name: str, call_id: str | None) -> bool:
        """A tool that no model chose and no policy offers is only a part of the code that runs it."""
        is_outer = place.allow and call_id == place.allow.call_id and not place.graph
        if (call_id is not None and not is_outer) or name in self._tools:
            return True
        return any(complete(_guard_of(session).permitted([name])) for session in {place.session, self._top.owner})

    def _pay_for_retry(self, place: _Place, run: Mapping[str, Any]) -> None:
        """`with_retry` tags each attempt after the first."""
        is_retry = any(tag.startswith("retry:attempt:") for tag in run.get("tags") or ())
        if (allow := place.allow) and is_retry and allow.decision.response.effect != EFFECT_READ:
            complete(allow.fail(place.owner.guard, RuntimeError()))
            allow.decision = self._decide(place.owner, allow.decision.tool, allow.arguments, None).decision

    def _decide(self, session: _Host | SubAgent, name: str, arguments: object, call_id: str | None) -> Allow:
        config = ensure_config()
        may_pause = call_id is not None and task_id(config) != task_id(self.task)
        if isinstance(session, SubAgent):
            last = session.messages()[-1:]
            is_alone = is_sent(config) or [len(getattr(message, "tool_calls", ())) for message in last] == [1]
            may_pause = may_pause and is_alone and session.delegation.may_pause
        pauses = Pauses(config, may_pause and (isinstance(session, SubAgent) or is_sent(config)))
        decision = complete(pauses.decide(_guard_of(session), name, arguments, call_id, session.history()))
        if not decision:
            raise BlockedError(f"a call of {name}", decision.feedback)
        return Allow(decision, arguments, call_id, pauses)


def _guard_of(session: _Host | SubAgent) -> Guard:
    try:
        return session.guard
    except InterlockError as error:
        raise BlockedError("its sub-agent", feedback(error)) from error


def _remember(session: _Host | SubAgent, allow: Allow, text: str, ok: bool) -> None:
    if isinstance(session, SubAgent) and allow.call_id:
        return  # Its state has the call.
    name, call_id = allow.decision.tool, str(allow.run_id)
    call = AIMessage("", tool_calls=[{"name": name, "args": allow.arguments, "id": call_id}])
    session.past += [call, ToolMessage(text, name=name, tool_call_id=call_id, status="success" if ok else "error")]


def _handlers(config: RunnableConfig) -> list[BaseCallbackHandler]:
    callbacks = config.get("callbacks")
    return callbacks.inheritable_handlers if isinstance(callbacks, BaseCallbackManager) else callbacks or []


def _covers(allow: Allow, name: str, arguments: Mapping[str, Any]) -> bool:
    """A wrapper may add its defaults, and LangChain takes out the arguments that it injects."""
    allowed = allow.arguments
    return name == allow.decision.tool and all(allowed.get(key, value) == value for key, value in arguments.items())
