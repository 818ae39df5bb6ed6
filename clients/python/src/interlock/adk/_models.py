"""Requests to a model."""

import time

from google.adk.agents.context import Context
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from google.genai import types

from interlock._guard import ModelCall
from interlock.adk import _kinds
from interlock.adk._outside import hear
from interlock.adk._run import Run
from interlock.adk._task import commit_outside, guard_of


class Models:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._calls: dict[tuple[str, str | None], ModelCall] = {}

    async def send(self, context: Context, request: LlmRequest) -> None:
        """Makes a finished request fit to send. If this raises, it must not be sent."""
        by_vendor = _kinds.vendor_tools(request)
        reachable = (item for tool in request.tools_dict.values() for item in _kinds.reachable(tool))
        unguardable = {name: why for item in reachable for name, why in _kinds.unguardable(item)}
        self._run.settings.refuse_unguarded(by_vendor | unguardable)
        member = self._run.member(context)
        # A vendor's tool need not say that it ran, and the model has read its result before anyone could.
        self._run.heard[member.seat].add_outside(f"[{name}]" for name in by_vendor)
        await hear(member, request)
        await commit_outside(member)
        await self._hide_tools(context, request)
        self._calls[context.agent_name, context.branch] = ModelCall(time.monotonic(), requested=request.model)

    async def count(self, context: Context, response: LlmResponse) -> None:
        if usage := response.usage_metadata:
            read = (usage.prompt_token_count or 0) + (usage.tool_use_prompt_token_count or 0)
            written = (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0)
            call = self._calls.get((context.agent_name, context.branch), ModelCall())
            guard = await guard_of(self._run.member(context))
            await guard.count(call, response.model_version, read, written)

    async def _hide_tools(self, context: Context, request: LlmRequest) -> None:
        """The kit's own table keeps every tool, so a call of a hidden one is still evaluated."""
        config = request.config
        groups = [tool for tool in config.tools or () if isinstance(tool, types.Tool) and tool.function_declarations]
        names = [function.name or "" for group in groups for function in group.function_declarations or ()]
        tasks = {name for name, tool in request.tools_dict.items() if _kinds.is_task(tool)}
        guard = await guard_of(self._run.member(context))
        permitted = tasks | await guard.permitted(names)
        for group in groups:
            group.function_declarations = [f for f in group.function_declarations or () if f.name in permitted] or None
        config.tools = [tool for tool in config.tools or () if tool != types.Tool()] or None
