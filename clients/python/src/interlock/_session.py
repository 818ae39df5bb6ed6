"""One conversation of one agent."""

import dataclasses
import time
import uuid
from collections.abc import Callable, Coroutine, Iterable, Sequence
from typing import Any, Literal, ParamSpec, TypeVar

import grpc

from interlock._continuation import Plan
from interlock._decision import Call, Decision, proposal
from interlock._decorator import decorate
from interlock._errors import InterlockError
from interlock._history import History
from interlock._json import valid
from interlock._link import Link, duration
from interlock._run import Outcome, run
from interlock._tool import Result, Tool
from interlock.v1 import approval_pb2, history_pb2, tool_pb2
from interlock.v1 import decision_pb2 as pb

P = ParamSpec("P")
Q = TypeVar("Q", bound=pb.EvaluateRequest | pb.EvaluateBatchRequest | pb.CheckOutputRequest)
R = TypeVar("R", bound=pb.EvaluateResponse | pb.EvaluateBatchResponse | pb.CheckOutputResponse)
EndState = Literal["completed", "declined", "budget", "error", "user"]
ToolFormat = Literal["openai_chat", "openai_responses", "anthropic", "gemini", "mcp"]

_MAX_REPORTED = 1 << 20  # A result that is cut counts as outside text.
_UNANSWERED = (approval_pb2.APPROVAL_STATUS_PENDING, approval_pb2.APPROVAL_STATUS_EXPIRED)


class AsyncSession:
    """One conversation of one agent, from `AsyncClient.session`. The server holds its budgets and approvals."""

    def __init__(self, link: Link, who: history_pb2.SessionHistory) -> None:
        self._link = link
        self._who = who

    @property
    def id(self) -> str:
        return self._who.session_id

    @property
    def agent(self) -> str:
        return self._who.agent

    async def evaluate(
        self,
        tool: str,
        arguments: object = None,
        *,
        call_id: str = "",
        history: History = (),
        tokens_used: int = 0,
        wait: float = 0,
        request_id: str = "",
        test_mode: bool = False,
    ) -> Decision:
        """Decides one call. Run the tool only if it is allowed, and otherwise give the model the feedback.

        `arguments` is JSON text as the model wrote it, or a value. If a person must approve, their answer
        is awaited for `wait` seconds and then evaluated. One `request_id` must stand for one run of the
        tool. `test_mode` changes nothing on the server, and its verdict does not permit a run.
        """
        request = pb.EvaluateRequest(
            proposal=proposal(Call(tool, arguments, call_id)),
            request_id=request_id or uuid.uuid4().hex,
            test_mode=test_mode,
        )
        history = _checked(history)  # As it is now, whatever happens during the wait.
        until = time.monotonic() + wait
        while True:
            decision = Decision(tool, await self._send(self._link.decisions.Evaluate, request, history, tokens_used))
            left = until - time.monotonic()
            if not (decision.needs_approval and decision.approval_id and left > 0):
                return decision
            if (await self._link.wait_for_approval(decision.approval_id, left)).status in _UNANSWERED:
                return decision

    async def evaluate_batch(
        self,
        calls: Sequence[Call],
        *,
        history: History = (),
        tokens_used: int = 0,
        request_id: str = "",
        test_mode: bool = False,
    ) -> list[Decision]:
        """Decides the parallel calls of one model turn, in order. It does not wait for approvals."""
        request = pb.EvaluateBatchRequest(
            proposals=map(proposal, calls),
            request_id=request_id or uuid.uuid4().hex,
            test_mode=test_mode,
        )
        replies = (await self._send(self._link.decisions.EvaluateBatch, request, history, tokens_used)).decisions
        if len(replies) != len(calls):
            raise InterlockError(f"the server decided {len(replies)} calls of {len(calls)}")
        return [Decision(call.tool, reply) for call, reply in zip(calls, replies, strict=True)]

    async def run(
        self,
        tool: Tool,
        arguments: object = None,
        *,
        call_id: str = "",
        history: History = (),
        tokens_used: int = 0,
        wait: float = 0,
    ) -> Result:
        """Evaluates a call, runs the tool if it is allowed, and reports the outcome. Failures are in the result."""

        async def evaluate(name: str, text: str) -> Decision:
            return await self.evaluate(name, text, call_id=call_id, history=history, tokens_used=tokens_used, wait=wait)

        return await run(self, self._link.io, evaluate, tool, arguments)

    def guard(
        self,
        name: str | None = None,
        *,
        history: Callable[[], History] = tuple,
        wait: float = 0,
        timeout: float = Tool.timeout,
        attempts: int = Tool.attempts,
        fallback: Tool | None = None,
    ) -> Callable[[Callable[P, object]], Callable[P, Coroutine[Any, Any, Result]]]:
        """Returns a decorator that sends each call of a function through `run`, as the tool of its name."""

        async def run_tool(tool: Tool, arguments: dict[str, Any]) -> Result:
            return await self.run(tool, arguments, history=history(), wait=wait)

        return decorate(run_tool, name, timeout, attempts, fallback)

    async def tools(self, format: ToolFormat | None = None) -> pb.ResolveToolsResponse:
        """Returns the session's tools. With a format, `declarations` is the JSON of `tools` for that vendor."""
        vendor = tool_pb2.ToolFormat.Value(f"TOOL_FORMAT_{format or 'unspecified'}".upper())
        request = pb.ResolveToolsRequest(history=self._who, format=vendor)
        return await self._link.send(self._link.decisions.ResolveTools, request)

    async def permitted(self, names: Iterable[str]) -> list[str]:
        """Returns those of the names that the session may call."""
        permitted, _ = await self._resolve(names)
        return permitted

    async def _resolve(self, names: Iterable[str]) -> tuple[list[str], bool]:
        """Returns the permitted names, and whether text may be shown before its check."""
        tools = [tool_pb2.Tool(name=name) for name in names]
        request = pb.ResolveToolsRequest(history=self._who, host_tools=tools)
        reply = await self._link.send(self._link.decisions.ResolveTools, request)
        if len(reply.matches) != len(tools):
            raise InterlockError(f"the server matched {len(reply.matches)} tools of {len(tools)}")
        permitted = [tool.name for tool, match in zip(tools, reply.matches, strict=True) if match.permitted]
        return permitted, reply.may_stream

    async def _read(self, name: str, history: History) -> Decision:
        """Decides a read by the host, which is no tool call. The server then holds the history's taint."""
        request = pb.EvaluateRequest(proposal=proposal(Call(name)), request_id=uuid.uuid4().hex, host_read=True)
        return Decision(name, await self._send(self._link.decisions.Evaluate, request, history))

    async def check_output(self, answer: str, *, history: History = ()) -> pb.CheckOutputResponse:
        """Runs the output guards on an answer. Show the reply's `text` in its place, and after an error neither."""
        return await self._send(self._link.decisions.CheckOutput, pb.CheckOutputRequest(text=valid(answer)), history)

    async def hand_back(self, answer: str, *, history: History = ()) -> None:
        """Is for the answer of a session with a parent, if it goes to an agent and not to a person. It runs no guard.

        The task then knows all that the session has read, so the same text as a result neither taints nor vouches.
        """
        request = pb.CheckOutputRequest(text=valid(answer), to_agent=True)
        await self._send(self._link.decisions.CheckOutput, request, history)

    async def check_result(self, decision: Decision, result: str) -> str:
        """Returns a tool's result as the model may read it. It makes a request only if the policy redacts it."""
        if not decision.response.check_result:
            return result
        request = pb.CheckOutputRequest(text=valid(result), tool=decision.tool)
        return (await self._send(self._link.decisions.CheckOutput, request, ())).text

    async def report_call(self, audit_id: str, outcome: Outcome, result: str = "", *, latency: float = 0) -> None:
        """Records what became of an allowed call. "not_executed" gives back what it spent."""
        call = pb.CallReport(
            audit_id=audit_id,
            outcome=pb.Outcome.Value(f"OUTCOME_{outcome.upper()}"),
            result=valid(result, _MAX_REPORTED),
            latency=duration(latency),
        )
        await self._report(pb.ReportRequest(call=call))

    async def report_model(
        self,
        *,
        input_tokens: int,
        output_tokens: int,
        model: str = "",
        id: str = "",
        latency: float = 0,
        provider: str = "",
        request_model: str = "",
    ) -> None:
        """Counts a model's tokens towards the session's budget. Reports with one `id` count once.

        `model` is the one that answered. `provider` and `request_model` are for traces, and by default told from it.
        """
        usage = pb.ModelReport(
            id=id or uuid.uuid4().hex,
            model=model,
            provider=provider,
            request_model=request_model,
            input_tokens=input_tokens,
            output_tokens=output_tokens,
            latency=duration(latency),
        )
        await self._report(pb.ReportRequest(model=usage))

    async def end(self, state: EndState = "completed") -> None:
        """Ends the session. Its later calls are denied."""
        await self._report(pb.ReportRequest(end=pb.EndReport(state=pb.EndState.Value(f"END_STATE_{state.upper()}"))))

    async def _report(self, request: pb.ReportRequest) -> None:
        request.agent, request.session_id = self._who.agent, self.id
        await self._link.send(self._link.decisions.Report, request)

    async def _send(
        self, method: "grpc.UnaryUnaryMultiCallable[Q, R]", request: Q, history: History, tokens_used: int = 0
    ) -> R:
        """Makes a request with only what is new in its history, and again with all if the server needs that."""

        async def send(part: history_pb2.SessionHistory) -> R:
            request.history.CopyFrom(part)
            request.history.tokens_used = tokens_used
            return await self._link.send(method, request)

        plan = Plan(self._who, _checked(history), self._link.sent.get(self._who))
        try:
            reply = await send(plan.whole() if plan.short is None else plan.short)
        except InterlockError as error:
            if plan.short is None or error.reason != "HISTORY_UNKNOWN":
                raise
            reply = await send(plan.whole())
        if plan.next and reply.history_id:
            self._link.sent.put(self._who, dataclasses.replace(plan.next, id=reply.history_id))
        return reply


def _checked(history: History) -> History:
    if isinstance(history, history_pb2.Transcript):
        return history
    if not all(isinstance(message, history_pb2.Message) for message in history):
        raise TypeError("a vendor's messages need their format, as in history=interlock.openai_chat(messages)")
    return list(history)
