"""The middleware, and the same guard for a graph of your own."""

import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Annotated, Any, NotRequired, TypeVar

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain.agents.middleware.types import ExtendedModelResponse, PrivateStateAttr
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, convert_to_messages
from langchain_core.runnables import Runnable, RunnableLambda
from langchain_core.tools import BaseTool
from langgraph.config import get_config
from langgraph.prebuilt.tool_node import ToolCallRequest, ToolNode
from langgraph.runtime import Runtime, get_runtime
from langgraph.types import Command

from interlock import AsyncClient, Client, SessionOptions
from interlock._guard import Guard, ModelCall, Settings
from interlock._io import ASYNCIO, BLOCKING, IO, complete
from interlock.langchain._answer import check_answer
from interlock.langchain._history import history
from interlock.langchain._tools import call_tool

Q = TypeVar("Q")
R = TypeVar("R")


class _State(AgentState[Any]):
    # Tools are not given the prompt, and may resume in another process.
    interlock_prompt: NotRequired[Annotated[str, PrivateStateAttr]]


class InterlockMiddleware(AgentMiddleware[_State, Any, Any]):
    """Guards an agent's tool calls and answers. List it last, so that nothing changes or repeats a call after it.

    The session is the run's `thread_id`. `options` is given the run's Runtime, and may name another
    session, the principal, the route and the scopes. `approver` passes on the answers to interrupts.
    """

    state_schema = _State

    def __init__(
        self,
        client: Client | AsyncClient,
        agent: str,
        *,
        options: Callable[[Runtime[Any]], SessionOptions] | None = None,
        approver: Client | AsyncClient | None = None,
        check_output: bool = True,
    ) -> None:
        super().__init__()
        self._settings = Settings(client, agent, approver, check_output)
        self._options = options

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ExtendedModelResponse[Any]:
        return complete(self._call_model(BLOCKING, request, _awaitable(handler)))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ExtendedModelResponse[Any]:
        return await self._call_model(ASYNCIO, request, handler)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        return complete(self._call_tool(BLOCKING, request, _awaitable(handler)))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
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

        async def call(request: ToolCallRequest, run: Callable[[ToolCallRequest], Any], io: IO = ASYNCIO) -> Any:
            return await call_tool(self._guard(io), request, run, system_prompt, messages_key)

        return ToolNode(
            tools,
            messages_key=messages_key,
            wrap_tool_call=lambda request, run: complete(call(request, _awaitable(run), BLOCKING)),
            awrap_tool_call=call,
            **node_options,
        )

    def bind_tools(
        self, model: BaseChatModel, tools: Sequence[BaseTool], **bind_options: Any
    ) -> Runnable[Sequence[Any], BaseMessage]:
        """Takes the place of `model.bind_tools` in a graph. It filters tools, reports usage and checks answers."""

        async def call(messages: Sequence[Any], io: IO = ASYNCIO) -> BaseMessage:
            async def ask(request: ModelRequest[Any]) -> ModelResponse[Any]:
                bound = model.bind_tools(request.tools, **bind_options) if request.tools else model
                return ModelResponse([bound.invoke(messages) if io is BLOCKING else await bound.ainvoke(messages)])

            said: list[Any] = convert_to_messages([messages] if isinstance(messages, str) else messages)
            request: ModelRequest[Any] = ModelRequest(model=model, messages=said, tools=list(tools))
            return (await self._call_model(io, request, ask)).model_response.result[0]

        return RunnableLambda(lambda messages: complete(call(messages, BLOCKING)), call, name="interlock")

    def _guard(self, io: IO) -> Guard:
        options = self._options(get_runtime()) if self._options else SessionOptions()
        session_id = options.get("id") or get_config().get("configurable", {}).get("thread_id")
        if session_id in (None, ""):
            raise ValueError('Interlock needs a session: pass config={"configurable": {"thread_id": ...}}')
        return Guard(self._settings, {**options, "id": str(session_id)}, io)

    async def _call_tool(self, io: IO, request: ToolCallRequest, run: Callable[[ToolCallRequest], Any]) -> Any:
        return await call_tool(self._guard(io), request, run, request.state.get("interlock_prompt", ""), "messages")

    async def _call_model(
        self, io: IO, request: ModelRequest[Any], ask: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ExtendedModelResponse[Any]:
        guard, prompt = self._guard(io), request.system_prompt or ""
        permitted = await guard.permitted(tool.name for tool in request.tools if isinstance(tool, BaseTool))
        tools = [tool for tool in request.tools if not isinstance(tool, BaseTool) or tool.name in permitted]
        started = time.monotonic()
        response = await ask(request.override(tools=tools))
        for message in response.result:
            if isinstance(message, AIMessage) and (usage := message.usage_metadata):
                told = message.response_metadata
                call = ModelCall(started, told.get("model_provider"), _model_name(request.model))
                answered_by = told.get("model_name") or told.get("model")
                await guard.count(call, answered_by, usage["input_tokens"], usage["output_tokens"])
        update = {"interlock_prompt": prompt}
        if await check_answer(guard, response, lambda: history(prompt, request.messages)) and request.response_format:
            update["jump_to"] = "end"  # An agent with no tools would ask again for its structured response.
        return ExtendedModelResponse(response, Command(update=update))


def _model_name(model: BaseChatModel) -> str | None:
    """Each integration has a name of its own for the field."""
    names = (getattr(model, field, None) for field in ("model_name", "model", "model_id"))
    return next((name for name in names if name and isinstance(name, str)), None)


def _awaitable(function: Callable[[Q], R]) -> Callable[[Q], Awaitable[R]]:
    async def call(request: Q) -> R:
        return function(request)

    return call
