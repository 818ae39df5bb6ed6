"""The middleware, and the same guard for a graph of your own."""

import copy
import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, NotRequired

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain.agents.middleware.types import ExtendedModelResponse, PrivateStateAttr
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage, convert_to_messages
from langchain_core.runnables import Runnable, RunnableLambda
from langchain_core.tools import BaseTool
from langgraph.prebuilt.tool_node import ToolCallRequest, ToolNode
from langgraph.types import Command

from interlock import AsyncClient, Client
from interlock._guard import Settings, names_of
from interlock._io import ASYNCIO, BLOCKING, IO, complete
from interlock.langchain._bridge import Handler, awaitable, blocking
from interlock.langchain._conversation import RECORD, Conversation, Record, Setup
from interlock.langchain._create_agent import arrange_with
from interlock.langchain._graphs import wrap_graphs
from interlock.langchain._model import TURN, Turn
from interlock.langchain._nested import note_prompt
from interlock.langchain._others import Middleware, watched
from interlock.langchain._resume import Options
from interlock.langchain._tools import CALL, Call


class _State(AgentState[Any]):
    interlock: NotRequired[Annotated[Record, PrivateStateAttr]]


class InterlockMiddleware(AgentMiddleware[_State, Any, Any]):
    """Guards an agent's tool calls and answers, wherever it stands in the list of middleware.

    The session is the run's `thread_id`. `options` is given the run's Runtime, and may name another
    session, the principal, the route and the scopes. `approver` passes on the answers to interrupts.
    `unguarded` names the tools that may run with no check, such as a vendor's web search.
    `trusted_middleware` names the middleware that runs no call itself and adds only your own words.
    An agent that a guarded one starts or feeds is a child of that one's session, and needs no `thread_id`.
    """

    state_schema = _State

    def __init__(
        self,
        client: Client | AsyncClient,
        agent: str,
        *,
        options: Options | None = None,
        approver: Client | AsyncClient | None = None,
        check_output: bool = True,
        unguarded: Iterable[str] = (),
        trusted_middleware: Iterable[str] = (),
    ) -> None:
        super().__init__()
        if isinstance(trusted_middleware, str):
            raise TypeError(f"trusted_middleware takes a list of names, as in [{trusted_middleware!r}]")
        self._setup = Setup(Settings(client, agent, approver, check_output, names_of(unguarded)), options)
        self._trusted = frozenset(trusted_middleware)
        self._has_innermost = False

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ExtendedModelResponse[Any]:
        return complete(self._call_model(BLOCKING, request, awaitable(handler)))

    async def awrap_model_call(self, request: ModelRequest[Any], handler: Handler) -> ExtendedModelResponse[Any]:
        return await self._call_model(ASYNCIO, request, handler)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        return complete(self._call_tool(BLOCKING, request, awaitable(handler)))

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Handler) -> Any:
        return await self._call_tool(ASYNCIO, request, handler)

    def tool_node(
        self,
        tools: Sequence[BaseTool | Callable[..., Any]],
        *,
        system_prompt: str = "",
        messages_key: str = "messages",
        **node_options: Any,
    ) -> ToolNode:
        """Returns a guarded ToolNode. Give `system_prompt` if the state's messages lack it."""

        async def run(io: IO, request: ToolCallRequest, handler: Handler) -> Any:
            call = Call(Conversation(self._setup, io, request.state, messages_key, system_prompt), request)
            return await call.run(request, functools.partial(call.execute, handler=handler))

        return ToolNode(
            tools,
            messages_key=messages_key,
            wrap_tool_call=blocking(functools.partial(run, BLOCKING)),
            awrap_tool_call=functools.partial(run, ASYNCIO),
            **node_options,
        )

    def bind_tools(
        self, model: BaseChatModel, tools: Sequence[Any], **bind_options: Any
    ) -> Runnable[Sequence[Any], BaseMessage]:
        """Takes the place of `model.bind_tools` in a graph. It filters tools, reports usage and checks answers."""

        async def run(given: Sequence[Any], io: IO = ASYNCIO) -> BaseMessage:
            async def ask(request: ModelRequest[Any]) -> ModelResponse[Any]:
                bound = request.model.bind_tools(request.tools, **bind_options) if request.tools else request.model
                answer = bound.invoke(request.messages) if io is BLOCKING else await bound.ainvoke(request.messages)
                return ModelResponse([answer])

            messages: list[Any] = convert_to_messages([given] if isinstance(given, str) else given)
            request: ModelRequest[Any] = ModelRequest(
                model=model, messages=messages, tools=list(tools), model_settings=bind_options
            )
            conversation = Conversation(self._setup, io, messages)
            turn = Turn(conversation)
            (answer,) = (await turn.run(request, functools.partial(turn.ask, handler=ask))).result
            if self._setup.options or conversation.identity["options"] or conversation.place:
                answer.response_metadata = {**answer.response_metadata, RECORD: conversation.record()}
            return answer

        return RunnableLambda(lambda given: complete(run(given, BLOCKING)), run, name="interlock")

    async def _call_tool(self, io: IO, request: ToolCallRequest, handler: Handler) -> Any:
        call = Call(Conversation(self._setup, io, request.state), request)
        inner = handler if self._has_innermost else functools.partial(call.execute, handler=handler)
        return await call.run(request, inner)

    async def _call_model(self, io: IO, request: ModelRequest[Any], handler: Handler) -> ExtendedModelResponse[Any]:
        turn = Turn(Conversation(self._setup, io, request.state))
        inner = handler if self._has_innermost else functools.partial(turn.ask, handler=handler)
        response = await turn.run(request, inner)
        update: dict[str, Any] = {RECORD: turn.conversation.record()}
        if turn.replaced_answer and request.response_format:
            update["jump_to"] = "end"  # An agent with no tools would ask again for its structured response.
        return ExtendedModelResponse(response, Command(update=update))


class _Innermost(AgentMiddleware[Any, Any, Any]):
    """The guard's half that stands next to the model and the tools."""

    name = "InterlockInnermost"

    def wrap_model_call(self, request: ModelRequest[Any], handler: Callable[[Any], Any]) -> Any:
        return blocking(TURN.get().ask)(request, handler)

    async def awrap_model_call(self, request: ModelRequest[Any], handler: Handler) -> Any:
        return await TURN.get().ask(request, handler)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[Any], Any]) -> Any:
        return blocking(CALL.get().execute)(request, handler)

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Handler) -> Any:
        return await CALL.get().execute(request, handler)


def _arranged(middleware: Sequence[Middleware]) -> Sequence[Middleware]:
    """Puts the guard on both sides of the others, which keep their order. A list with no guard stays as it is."""
    guards = [one for one in middleware if isinstance(one, InterlockMiddleware)]
    if len(guards) > 1:
        raise ValueError("an agent takes one InterlockMiddleware")
    if not guards or len(middleware) == 1:
        return middleware
    (guard,) = guards
    outermost = copy.copy(guard)
    outermost._has_innermost = True
    others = [watched(one, guard._setup, guard._trusted) for one in middleware if one is not guard]
    return [outermost, *others, _Innermost()]


arrange_with(_arranged, note_prompt)
wrap_graphs()
