"""The plugin."""

import copy
import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import quote
from weakref import WeakKeyDictionary

from google.adk.agents import LlmAgent
from google.adk.agents.context import Context
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from google.adk.plugins import BasePlugin
from google.adk.tools.base_tool import BaseTool
from google.genai import types

from interlock import AsyncClient, Client, Decision, History, Principal, SessionOptions
from interlock._guard import Guard, ModelCall, Recent, Settings, pause
from interlock._history import with_result
from interlock._run import explain
from interlock.adk._history import final_answer, history, shown_approval, spoken
from interlock.v1.history_pb2 import Message

Json = dict[str, Any]

# An AgentTool runs its agent in a new session, with a copy of the state. This keeps it on the caller's budget.
_CALLER = "temp:interlock_session"


class _Caller(NamedTuple):
    """A type of its own, since an app's users can put any JSON in the state."""

    owner: str
    session_id: str


@dataclass
class _Allowed:
    decision: Decision
    arguments: Json
    started: float = field(default_factory=time.monotonic)


class InterlockPlugin(BasePlugin):
    """Guards the tool calls and answers of an app's agents. List it last, so that nothing changes a call after it.

    The session is APP/USER/SESSION, and the principal is the user. `options` is given the callback's
    context, and may name others, the route and the scopes. `approver` passes on the answers to confirmations.
    """

    def __init__(
        self,
        client: Client | AsyncClient,
        agent: str,
        *,
        options: Callable[[Context], SessionOptions] | None = None,
        approver: Client | AsyncClient | None = None,
        check_output: bool = True,
    ) -> None:
        super().__init__("interlock")
        self._settings = Settings(client, agent, approver, check_output)
        self._options = options
        self._prompts = Recent()
        self._model_calls = Recent()
        self._allowed: WeakKeyDictionary[Context, _Allowed] = WeakKeyDictionary()

    async def before_model_callback(self, *, callback_context: Context, llm_request: LlmRequest) -> None:
        config = llm_request.config
        prompt = config.system_instruction
        text = spoken(prompt) if isinstance(prompt, types.Content) else str(prompt or "")
        self._prompts.put(_prompt_key(callback_context), text)
        # The kit's own table keeps every tool, so a call of a hidden one is still evaluated.
        groups = [tool for tool in config.tools or () if isinstance(tool, types.Tool) and tool.function_declarations]
        names = [function.name or "" for group in groups for function in group.function_declarations or ()]
        permitted = await self._guard(callback_context).permitted(names)
        for group in groups:
            group.function_declarations = [f for f in group.function_declarations or () if f.name in permitted] or None
        config.tools = [tool for tool in config.tools or () if tool != types.Tool()] or None
        self._model_calls.put(_prompt_key(callback_context), ModelCall(time.monotonic(), requested=llm_request.model))

    async def after_model_callback(self, *, callback_context: Context, llm_response: LlmResponse) -> None:
        if llm_response.partial:
            return
        guard, content = self._guard(callback_context), llm_response.content
        if usage := llm_response.usage_metadata:
            read = (usage.prompt_token_count or 0) + (usage.tool_use_prompt_token_count or 0)
            written = (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0)
            call = self._model_calls.get(_prompt_key(callback_context)) or ModelCall()
            await guard.count(call, llm_response.model_version, read, written)
        if content and (answer := final_answer(content)):
            shown = await guard.shown(answer, self._history(callback_context))
            if shown != answer:
                content.parts = [types.Part(text=shown)]

    async def before_tool_callback(self, *, tool: BaseTool, tool_args: Json, tool_context: Context) -> Json | None:
        guard, confirmation = self._guard(tool_context), tool_context.tool_confirmation
        if not _caller(tool_context):
            tool_context.state[_CALLER] = _Caller(_own_id(tool_context), self._who(tool_context)["id"])
        approval_id = shown_approval(tool_context) if confirmation else None
        if confirmation and approval_id:
            note = confirmation.payload.get("note", "") if isinstance(confirmation.payload, dict) else ""
            await guard.forward(approval_id, confirmation.confirmed, note)
        decision = await self._decide(tool, tool_args, tool_context)
        if confirmation and approval_id and not confirmation.confirmed:
            decision = await guard.decline(decision)
        # The kit cannot pause a call that it is resuming.
        if (shown := pause(decision)) and not confirmation and tool_context.function_call_id:
            tool_context.request_confirmation(hint=decision.reason, payload=shown)
            tool_context.actions.skip_summarization = True
        agent = tool_context.get_invocation_context().agent
        if isinstance(agent, LlmAgent) and (own := agent.canonical_before_tool_callbacks) and own[-1] != self._recheck:
            agent.before_tool_callback = [*(callback for callback in own if callback != self._recheck), self._recheck]
        return self._admit(decision, tool_args, tool_context)

    async def after_tool_callback(
        self, *, tool: BaseTool, tool_args: Json, tool_context: Context, result: object
    ) -> Json | None:
        if not (allowed := self._allowed.pop(tool_context, None)):
            return None
        guard, confirmation = self._guard(tool_context), tool_context.tool_confirmation
        response = result if isinstance(result, dict) else {"result": result}
        failed, confirmed = bool(response.get("error")), confirmation and confirmation.confirmed
        if failed and not confirmed and await tool.check_require_confirmation(tool_args, tool_context):
            await guard.give_back(allowed.decision)  # The tool's own confirmation held it back.
            return None

        def ending(text: str) -> History:
            return with_result(self._history(tool_context), tool.name, tool_context.function_call_id, text)

        final = ending if tool_context.actions.skip_summarization else None
        checked = await guard.finish(allowed.decision, response, not failed, allowed.started, final)
        if checked is None:
            return None
        try:
            return dict(json.loads(checked))
        except ValueError:  # The result was not JSON.
            return {"result": checked}

    async def on_tool_error_callback(
        self, *, tool: BaseTool, tool_args: Json, tool_context: Context, error: Exception
    ) -> None:
        if allowed := self._allowed.get(tool_context):
            told = explain(error, is_read=False).json()
            await self._guard(tool_context).finish(allowed.decision, told, False, allowed.started)

    async def _recheck(self, tool: BaseTool, args: Json, tool_context: Context) -> Json | None:
        """Follows the agent's own callbacks, which run after plugins and may change the arguments."""
        allowed = self._allowed.get(tool_context)
        if not allowed or allowed.arguments == args:
            return None
        await self._guard(tool_context).give_back(self._allowed.pop(tool_context).decision)
        return self._admit(await self._decide(tool, args, tool_context), args, tool_context)

    async def _decide(self, tool: BaseTool, arguments: Json, context: Context) -> Decision:
        return await self._guard(context).decide(tool.name, arguments, context.function_call_id, self._history(context))

    def _admit(self, decision: Decision, arguments: Json, context: Context) -> Json | None:
        if not decision:
            return dict(json.loads(decision.feedback))
        self._allowed[context] = _Allowed(decision, copy.deepcopy(arguments))
        return None

    def _guard(self, context: Context) -> Guard:
        return Guard(self._settings, self._who(context))

    def _who(self, context: Context) -> SessionOptions:
        options = self._options(context) if self._options else SessionOptions()
        session_id = _caller(context) or options.get("id") or _own_id(context)
        return {"principal": Principal(context.user_id), **options, "id": session_id}

    def _history(self, context: Context) -> list[Message]:
        # A call that resumes in another process comes before any model request.
        prompt = self._prompts.get(_prompt_key(context))
        if prompt is None:
            prompt = getattr(context.get_invocation_context().agent, "instruction", "")
        return history(context, prompt if isinstance(prompt, str) else "", delegated=bool(_caller(context)))


def _own_id(context: Context) -> str:
    session = context.session
    return "/".join(quote(part, safe="@") for part in (session.app_name, session.user_id, session.id))


def _caller(context: Context) -> str:
    """Returns the Interlock session of the agent that is using this one as a tool, if any."""
    caller = context.state.get(_CALLER)
    return caller.session_id if isinstance(caller, _Caller) and caller.owner != _own_id(context) else ""


def _prompt_key(context: Context) -> tuple[str, str]:
    return _own_id(context), context.agent_name
