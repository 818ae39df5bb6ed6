"""One tool call of a ToolNode, through any middleware."""

from collections.abc import Awaitable
from contextvars import ContextVar
from typing import Any

from langchain_core.messages import AIMessage, ToolMessage
from langgraph.errors import GraphBubbleUp
from langgraph.graph import END
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Send

from interlock._history import with_result
from interlock.langchain._allow import Allow
from interlock.langchain._bridge import Handler, Wrapper, using
from interlock.langchain._conversation import Conversation
from interlock.langchain._history import messages_of
from interlock.langchain._hold import Hold
from interlock.langchain._nested import BlockedError, Watch
from interlock.langchain._pause import Pauses
from interlock.langchain._results import messages_in, read_result
from interlock.langchain._task import is_sent
from interlock.langchain._updates import check_update

CALL: ContextVar["Call"] = ContextVar("interlock_call")


def send_tool_calls(state: Any, node: str = "tools", messages_key: str = "messages") -> list[Send] | str:
    """Takes the place of `tools_condition`, and makes each call a task of its own.

    LangGraph resumes a task from its start, so calls that shared one with a paused call would run twice.
    """
    last = messages_of(state, messages_key)[-1]
    return [Send(node, [call]) for call in getattr(last, "tool_calls", ())] or END


class Call:
    """`run` stands outside all middleware, and `execute` inside, next to the tool.

    A middleware that might run the call itself gets it only with an allow, in `through`. If it passes the same call
    on, the allow goes with it, once. A changed or repeated call is decided anew.
    """

    def __init__(self, conversation: Conversation, request: ToolCallRequest) -> None:
        self._conversation, self._guard = conversation, conversation.guard
        self._id = request.tool_call["id"]
        self._tools = {tool.name: tool for tool in request.runtime.tools}
        self._said = conversation.history()
        last = conversation.messages[-1]
        is_alone = is_sent(request.runtime.config) or (isinstance(last, AIMessage) and len(last.tool_calls) == 1)
        self._pauses = Pauses(request.runtime.config, is_alone and conversation.may_pause)
        self._passed_on: list[Allow] = []
        # The latest run, the texts of its results as they were reported, and whether the latest try failed.
        self._ran: Allow | None = None
        self._reported: set[str] = set()
        self._failed = False
        self._feedback: set[str] = set()

    async def run(self, request: ToolCallRequest, handler: Handler) -> Any:
        await self._conversation.show_parent()
        hold = Hold(self._conversation.io, active=not await self._guard.may_stream())
        try:
            with hold.muting(request.runtime.config), using(CALL, self):
                output = await handler(request)
        finally:
            await hold.release_errors()
        results = self._results(output)
        # A Command may add other messages than the result.
        before = [*self._conversation.messages, *results]
        await check_update(self._conversation, output, before, is_trusted=False, is_held=hold.active)
        for result in results:
            if self._failed:
                result.status = "error"  # A middleware may have put it in other words.
            if self._ran and read_result(result)[0] not in self._reported | self._feedback:
                await self._ran.finish(self._guard, result)
            await self._check_answer(request, result)
        await hold.release_result(output)
        return output

    async def execute(self, request: ToolCallRequest, handler: Handler) -> Any:
        """The tool that will run decides the name, since a middleware may change one and not the other."""
        allow = await self._allow(request.tool.get_name() if request.tool else request.tool_call["name"], request)
        if not allow.decision:
            return self._refuse(request, allow.decision.feedback)
        if request.tool is None:
            self._failed = True
            await self._guard.give_back(allow.decision)
            return await handler(request)  # The node words the error.
        try:
            output = await self._watched(allow, request, handler(request))
        except GraphBubbleUp as cause:
            allow.suspend(cause)
            raise
        except Exception as error:
            await self._fail(allow, error)
            raise
        return await self._finish(allow, output)

    async def through(self, middleware: Wrapper, request: ToolCallRequest, handler: Handler) -> Any:
        allow = await self._allow(request.tool_call["name"], request)
        if not allow.decision:
            return self._refuse(request, allow.decision.feedback)
        held = [allow]

        async def pass_on(passed: ToolCallRequest) -> Any:
            if allow.run_id is None and (unused := _take(held)):
                self._passed_on.append(unused)
            try:
                return await handler(passed)
            finally:
                if unclaimed := _take(self._passed_on):
                    await self._guard.give_back(unclaimed.decision)

        try:
            output = await self._watched(allow, request, middleware(request, pass_on))
        except GraphBubbleUp:
            if held and allow.run_id is None:  # It asks a person first, and the resume is decided anew.
                await self._guard.give_back(allow.decision)
            raise
        except Exception as error:
            if _take(held):
                await self._fail(allow, error)
            raise
        return await self._finish(allow, output) if _take(held) else output

    async def _allow(self, name: str, request: ToolCallRequest) -> Allow:
        arguments = request.tool_call["args"]
        if passed_on := _take(self._passed_on):
            if passed_on.is_for(name, arguments):
                return passed_on
            await self._guard.give_back(passed_on.decision)
        decision = await self._pauses.decide(self._guard, name, arguments, self._id, self._said)
        return Allow(decision, arguments, self._id, self._pauses)

    async def _watched(self, allow: Allow, request: ToolCallRequest, work: Awaitable[Any]) -> Any:
        watch = Watch(self._conversation, allow, self._tools)
        watch.join(request.runtime.config)
        try:
            with watch.watching():
                return await work
        except BlockedError as blocked:
            return self._refuse(request, str(blocked))

    def _refuse(self, request: ToolCallRequest, feedback: str) -> ToolMessage:
        self._failed = True
        self._feedback.add(feedback)
        return ToolMessage(feedback, name=request.tool_call["name"], tool_call_id=self._id, status="error")

    async def _fail(self, allow: Allow, error: Exception) -> None:
        self._ran, self._failed = allow, True
        await allow.fail(self._guard, error)

    async def _finish(self, allow: Allow, output: Any) -> Any:
        results = self._results(output) or [ToolMessage("", tool_call_id="")]
        for result in results:
            await allow.finish(self._guard, result)
        self._ran, self._failed = allow, any(result.status == "error" for result in results)
        self._reported.update(read_result(result)[0] for result in results)
        return output

    async def _check_answer(self, request: ToolCallRequest, result: ToolMessage) -> None:
        """The result of a `return_direct` tool is the run's answer."""
        name = self._ran.decision.tool if self._ran else request.tool_call["name"]
        tools = (self._tools.get(its_name or "") for its_name in (name, request.tool_call["name"], result.name))
        text = read_result(result)[0]
        if any(tool and tool.return_direct for tool in tools) and text not in self._feedback:
            shown = await self._guard.shown(text, with_result(self._said, name, self._id, text))
            if shown != text:
                result.content, result.artifact = shown, None

    def _results(self, output: Any) -> list[ToolMessage]:
        messages = messages_in(output, self._conversation.messages_key)
        return [
            message for message in messages if isinstance(message, ToolMessage) and message.tool_call_id == self._id
        ]


def _take(allows: list[Allow]) -> Allow | None:
    """Of two threads, only one gets it."""
    try:
        return allows.pop()
    except IndexError:
        return None
