"""An agent's other middleware, as it runs under a guard."""

import copy
import functools
from collections.abc import Callable, Collection
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest
from langchain.agents.middleware.types import ExtendedModelResponse
from langgraph.prebuilt.tool_node import ToolCallRequest

from interlock._io import ASYNCIO, BLOCKING, IO, complete
from interlock.langchain._bridge import Handler, Wrapper, as_wrapper, awaitable, blocking, using
from interlock.langchain._conversation import Conversation, Setup
from interlock.langchain._model import TURN
from interlock.langchain._nested import Watch
from interlock.langchain._tools import CALL
from interlock.langchain._updates import check_update, run_hook

Middleware = AgentMiddleware[Any, Any, Any]

# LangChain's own middleware adds only fixed text, and answers a call only to refuse it.
_LANGCHAINS_OWN = ("langchain.agents.middleware.", "langchain_anthropic.middleware.")
# The first holds the classes that decorators make of your functions.
_EXCEPT = ("langchain.agents.middleware.types", "langchain.agents.middleware.tool_emulator")
_NODES = ("before_agent", "before_model", "after_model", "after_agent")


def watched(middleware: Middleware, setup: Setup, trusted: Collection[str]) -> Middleware:
    """Returns a copy whose hooks run the original's. The original may serve other agents too."""
    module = type(middleware).__module__
    is_trusted = middleware.name in trusted or (module.startswith(_LANGCHAINS_OWN) and module not in _EXCEPT)
    hooks: dict[str, Any] = {}
    for prefix, io in (("", BLOCKING), ("a", ASYNCIO)):
        for name in _NODES:
            hooks[prefix + name] = _node(getattr(middleware, prefix + name), setup, io, is_trusted)
        for name, layer in (("wrap_model_call", _around_model), ("wrap_tool_call", _around_tool)):
            wrapper = layer(as_wrapper(getattr(middleware, prefix + name), io), is_trusted)
            hooks[prefix + name] = blocking(wrapper) if io is BLOCKING else wrapper
    twin = copy.copy(middleware)
    vars(twin).update(hooks)  # create_agent asks the class which hooks there are, and takes them from the object.
    return twin


def _node(hook: Callable[..., Any], setup: Setup, io: IO, is_trusted: bool) -> Callable[..., Any]:
    async def run(state: Any, *args: Any, **kwargs: Any) -> Any:
        work = functools.partial(awaitable(hook) if io is BLOCKING else hook, state, *args, **kwargs)
        return await run_hook(Conversation(setup, io, state), work, is_trusted)

    node = (lambda *args, **kwargs: complete(run(*args, **kwargs))) if io is BLOCKING else run
    return functools.wraps(hook)(node)  # LangGraph reads from the signature what to pass.


def _around_model(middleware: Wrapper, is_trusted: bool) -> Wrapper:
    async def wrap(request: ModelRequest[Any], handler: Handler) -> Any:
        turn = TURN.get()

        async def pass_on(passed: ModelRequest[Any]) -> Any:
            with using(TURN, turn):  # The middleware may have moved to a thread of its own.
                return await handler(passed)

        if is_trusted:
            response = await middleware(request, pass_on)
        else:
            with Watch(turn.conversation).watching():
                response = await turn.through(middleware, request, pass_on)
        if isinstance(response, ExtendedModelResponse):
            conversation = turn.conversation
            await check_update(conversation, response.command, conversation.messages, is_trusted, turn.hold.active)
        return response

    return wrap


def _around_tool(middleware: Wrapper, is_trusted: bool) -> Wrapper:
    async def wrap(request: ToolCallRequest, handler: Handler) -> Any:
        call = CALL.get()

        async def pass_on(passed: ToolCallRequest) -> Any:
            with using(CALL, call):
                return await handler(passed)

        return await (middleware(request, pass_on) if is_trusted else call.through(middleware, request, pass_on))

    return wrap
