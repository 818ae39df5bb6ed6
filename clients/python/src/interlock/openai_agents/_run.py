"""The state of one run, and what happens around each of its model requests."""

import contextlib
import time
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

from agents import Agent, FunctionTool, Model, ModelResponse, RunContextWrapper, RunState, Tool, ToolApprovalItem
from agents.util._approvals import parse_function_tool_arguments
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage, ResponseOutputText

from interlock import Decision, History, openai_responses
from interlock._guard import Guard, ModelCall
from interlock.openai_agents._model import identify
from interlock.openai_agents._pause import approval, mark
from interlock.openai_agents._tools import GuardedCall, guarded

current: ContextVar["Run | None"] = ContextVar("interlock_run", default=None)


class Run:
    def __init__(self, guard: Guard, resumed: RunState[Any, Any] | None, incremental: bool) -> None:
        """In an `incremental` run the vendor keeps the conversation, and each request has only what is new."""
        self.guard = guard
        self.calls: dict[str, ResponseFunctionToolCall] = {}
        # Decisions that the SDK's question about approval has made, and that no run has used yet.
        self.decided: dict[tuple[str, str, str], Decision] = {}
        # The model that the run's config puts in the place of each agent's own.
        self.model: str | Model | None = None
        self._incremental = incremental
        self._prompt: str | None = None
        self._items: list[Any] = []
        self._asked_at: float | None = None
        self._offered: list[Tool] = []
        self._resumed = resumed
        self._unanswered: dict[str, dict[str, str]] = {}

    @contextlib.contextmanager
    def left(self) -> Iterator[None]:
        """An agent that a tool runs is no part of this run."""
        token = current.set(None)
        try:
            yield
        finally:
            current.reset(token)

    async def take(self, tool: str, arguments: str, call_id: str) -> Decision:
        """Returns a decision that nothing else can use."""
        decision = self.decided.pop((tool, arguments, call_id), None)
        return await self.guard.decide(tool, arguments, call_id, self._history()) if decision is None else decision

    async def settle(self) -> None:
        """Gives back what was allowed and then did not run, as when the tool's own guardrail refused it."""
        while self.decided:
            await self.guard.give_back(self.decided.popitem()[1])

    def restore(self, interruptions: list[ToolApprovalItem]) -> None:
        """The SDK rebuilds an interruption that stays unanswered, and drops its approval."""
        for item in interruptions:
            if isinstance(call := item.raw_item, ResponseFunctionToolCall) and call.call_id in self._unanswered:
                mark(call, self._unanswered[call.call_id])

    async def tools(self, agent: Agent[Any], context: RunContextWrapper[Any], own: list[Tool]) -> list[Tool]:
        tools = [guarded(self, tool) if isinstance(tool, FunctionTool) else tool for tool in own]
        if state := self._resumed:
            self._resumed = None
            await self._resume(state, agent, context)
            return tools  # These are for the calls that paused, and no model sees them.
        permitted = await self.guard.permitted(t.qualified_name for t in tools if isinstance(t, FunctionTool))
        self._offered = [t for t in tools if not isinstance(t, FunctionTool) or t.qualified_name in permitted]
        return self._offered

    async def not_offered(self, tool: str, call_id: str) -> str | None:
        """Returns the feedback on a call that the SDK has no tool for, or None if the policy allows it."""
        decision = await self.take(tool, self.calls[call_id].arguments, call_id)
        await self.guard.give_back(decision)
        return decision.feedback or None

    async def before_model(self, prompt: str | None, items: list[Any]) -> None:
        await self.settle()
        self._prompt, self._items = prompt, [*self._items, *items] if self._incremental else list(items)
        self._asked_at = time.monotonic()

    async def after_model(self, agent: Agent[Any], context: RunContextWrapper[Any], response: ModelResponse) -> None:
        provider, name = identify(self.model or agent.model)
        usage = response.usage
        await self.guard.count(ModelCall(self._asked_at, provider, name), None, usage.input_tokens, usage.output_tokens)
        self.calls = {item.call_id: item for item in response.output if isinstance(item, ResponseFunctionToolCall)}
        for call in self.calls.values():
            if parse_function_tool_arguments(call.arguments) is None and self._asks_nobody(call):
                # The SDK would stop for a person, where the model can be told what is wrong.
                context.approve_tool(ToolApprovalItem(agent=agent, raw_item=call))
        if not self.calls:
            await self._check([item for item in response.output if isinstance(item, ResponseOutputMessage)])
        self._items += response.output

    def _asks_nobody(self, call: ResponseFunctionToolCall) -> bool:
        invokers = [t.on_invoke_tool for t in self._offered if isinstance(t, FunctionTool) and t.name == call.name]
        return {isinstance(i, GuardedCall) and i.tool.needs_approval is False for i in invokers} == {True}

    async def _check(self, messages: list[ResponseOutputMessage]) -> None:
        for message in messages:
            parts = [part for part in message.content if isinstance(part, ResponseOutputText)]
            text = "".join(part.text for part in parts)
            # An answer that is replaced loses its annotations, so the server learns here what the model read.
            sources = [part.model_copy(update={"text": ""}) for part in parts if part.annotations]
            history = self._history({"role": "assistant", "content": sources}) if sources else self._history()
            if (shown := await self.guard.shown(text, history)) != text:
                message.content = [ResponseOutputText(type="output_text", text=shown, annotations=[])]

    async def _resume(self, state: RunState[Any, Any], agent: Agent[Any], context: RunContextWrapper[Any]) -> None:
        saved = state.to_json(context_serializer=lambda _: {})
        first = saved["original_input"]
        self._prompt = await agent.get_system_prompt(context)
        self._items = [{"role": "user", "content": first}] if isinstance(first, str) else list(first)
        self._items += [item["raw_item"] for item in saved["generated_items"] if item["type"] != "tool_approval_item"]
        for item in state.get_interruptions():
            if not isinstance(call := item.raw_item, ResponseFunctionToolCall):
                continue
            self.calls[call.call_id] = call
            answer = context.get_approval_status(call.name, call.call_id, existing_pending=item)
            if not (shown := approval(item)):
                continue
            if answer is None:
                self._unanswered[call.call_id] = shown
                continue
            note = context.get_rejection_message(call.name, call.call_id, existing_pending=item)
            await self.guard.forward(shown["approval_id"], answer, note or "")
            if not answer:
                decision = await self.take(item.qualified_name or call.name, call.arguments, call.call_id)
                context.reject_tool(item, rejection_message=(await self.guard.decline(decision)).feedback)

    def with_result(self, call_id: str, text: str) -> History:
        return self._history({"type": "function_call_output", "call_id": call_id, "output": text})

    def _history(self, *more: object) -> History:
        prompt = [{"role": "system", "content": self._prompt}] if self._prompt else []
        return openai_responses([*prompt, *self._items, *more])
