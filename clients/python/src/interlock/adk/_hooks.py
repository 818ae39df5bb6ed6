"""Where the checks stand among a run's other plugins."""

from google.adk.agents import BaseAgent, LlmAgent
from google.adk.agents.context import Context
from google.adk.agents.invocation_context import InvocationContext
from google.adk.events import Event
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from google.adk.plugins import BasePlugin
from google.adk.plugins.plugin_manager import PluginManager
from google.adk.tools.base_tool import BaseTool
from google.genai import types

from interlock._guard import Recent
from interlock.adk import _kinds, _marks, _pauses, _task
from interlock.adk._answers import hand_back_tasks
from interlock.adk._calls import Calls
from interlock.adk._gates import CodeGate, ToolGate
from interlock.adk._models import Models
from interlock.adk._results import Json
from interlock.adk._run import Run
from interlock.adk._text import Text
from interlock.adk._thoughts import Thoughts


class Hooks(PluginManager):
    """Calls the plugins of one run in place of the kit's manager, with the checks around them all.

    The kit stops at the first plugin that returns a value, so no place in its list is safe for a check.
    """

    def __init__(self, plugins: list[BasePlugin], run: Run, thoughts: Recent) -> None:
        super().__init__()
        self.plugins = plugins
        self.run = run
        self.calls = Calls(run)
        self.thoughts = Thoughts(thoughts, run.options.own_id)
        self.text = Text(run, self.thoughts)
        self.models = Models(run)
        self._foreign: set[str] = set()  # The names of listed agents that cannot be guarded.
        self._run_config = run.invocation.run_config

    async def receive(self, message: types.Content, invocation: InvocationContext, own: BasePlugin) -> types.Content:
        """Passes the user's message through the plugins after `own`, and marks what they add to it."""
        message = await _pauses.restore(self.run) or message
        self.run.typed = message.model_copy(deep=True)
        if self.run.caller:  # A tool wrote the message, and may have put outside text beside its model's words.
            self._inspect(self.run.root)
            texts = [part for part in self.run.typed.parts or () if part.text is not None]
            self.run.typed.parts = [part for part in texts if self.run.is_known(part.text)]
        later = PluginManager(self.plugins[self.plugins.index(own) + 1 :])
        changed = await later.run_on_user_message_callback(user_message=message, invocation_context=invocation)
        _marks.mark_message(invocation, self.run.typed, changed or message)
        return changed or message

    async def start(self, invocation: InvocationContext) -> None:
        """Stops a run that holds what cannot be guarded."""
        self._inspect(self.run.root)
        if invocation.live_request_queue is None and not (self._run_config and self._run_config.support_cfc):
            return
        self.run.settings.refuse_unguarded(_kinds.LIVE)
        member = self.run.member(Context(invocation))
        if not await _task.may_stream(member):
            raise ValueError("live speech cannot be held for the policy's output guards, so pass check_output=False")
        self.run.heard[member.seat].add_outside(["[live input]"])
        await _task.commit_outside(member)

    async def run_before_run_callback(self, *, invocation_context: InvocationContext) -> types.Content | None:
        invocation_context.run_config = self._run_config  # The message is stored, and no other event needs its mark.
        await self.start(invocation_context)
        return await super().run_before_run_callback(invocation_context=invocation_context)

    async def run_before_agent_callback(self, *, agent: BaseAgent, callback_context: Context) -> types.Content | None:
        self._inspect(agent)  # Code can start an agent that the app does not list.
        self.run.enter(callback_context)
        return await super().run_before_agent_callback(agent=agent, callback_context=callback_context)

    async def run_before_model_callback(
        self, *, callback_context: Context, llm_request: LlmRequest
    ) -> LlmResponse | None:
        self.text.begin_turn(callback_context)
        response = await super().run_before_model_callback(callback_context=callback_context, llm_request=llm_request)
        if response:
            return response
        agent = callback_context.get_invocation_context().agent
        if executor := getattr(agent, "code_executor", None):
            CodeGate.install(executor)
        if isinstance(agent, LlmAgent) and (own := agent.canonical_before_model_callbacks):
            # The agent's own callbacks come after the plugins, and may add to the request.
            agent.before_model_callback = [*(callback for callback in own if callback is not _send), _send]
        else:
            await _send(callback_context, llm_request)
        return None

    async def run_after_model_callback(
        self, *, callback_context: Context, llm_response: LlmResponse
    ) -> LlmResponse | None:
        if not llm_response.partial:
            await self.models.count(callback_context, llm_response)
            self.text.note_model_words(callback_context, llm_response)
        changed = await super().run_after_model_callback(callback_context=callback_context, llm_response=llm_response)
        if not llm_response.partial:
            await self.text.check_response(callback_context, changed or llm_response)
        return changed

    async def run_before_tool_callback(self, *, tool: BaseTool, tool_args: Json, tool_context: Context) -> Json | None:
        if isinstance(getattr(tool_context.node, "tool", None), BaseTool):
            self._inspect(tool_context.node)
        await self.calls.begin(tool, tool_args, tool_context)
        ToolGate.install(tool)
        answer = await super().run_before_tool_callback(tool=tool, tool_args=tool_args, tool_context=tool_context)
        return await self.calls.admit(tool_args, tool_context, answer)

    async def run_on_tool_error_callback(
        self, *, tool: BaseTool, tool_args: Json, tool_context: Context, error: Exception
    ) -> Json | None:
        await self.calls.fail(tool_context)
        return await super().run_on_tool_error_callback(
            tool=tool, tool_args=tool_args, tool_context=tool_context, error=error
        )

    async def run_after_tool_callback(
        self, *, tool: BaseTool, tool_args: Json, tool_context: Context, result: Json
    ) -> Json | None:
        changed = await super().run_after_tool_callback(
            tool=tool, tool_args=tool_args, tool_context=tool_context, result=result
        )
        checked = await self.calls.end(tool_context, result if changed is None else changed)
        return changed if checked is None else checked

    async def run_on_event_callback(self, *, invocation_context: InvocationContext, event: Event) -> Event | None:
        """All that the user sees or the session stores comes by here. A plugin may show an event, or change it."""
        author = self.calls.node_of(event) or self.run.author_of(event)
        marks = _marks.Marks(seat=[list(step) for step in author.seat])
        await hand_back_tasks(self.run, event, marks)
        await self.calls.record(event, author, marks)
        if event.author in self._foreign:
            marks["foreign"] = True
        await self.text.check_event(event, marks)
        changed = await super().run_on_event_callback(invocation_context=invocation_context, event=event)
        if changed:  # As the kit does, take only the fields that the plugin has set.
            fields = changed.model_fields_set - {"id", "invocation_id", "timestamp"}
            event = event.model_copy(update={name: getattr(changed, name) for name in fields})
        await self.calls.recheck(event, author, marks)
        await self.text.check_event(event, marks)
        if not event.partial:
            self.run.record(event, marks)
            await _task.commit_event(author, event)
        return event

    def _inspect(self, root: object) -> None:
        nodes = list(_kinds.reachable(root))
        self.run.settings.refuse_unguarded({name: why for node in nodes for name, why in _kinds.unguardable(node)})
        for node in nodes:
            self.run.words.learn_agent(node)
        self._foreign.update(node.name for node in nodes if _kinds.is_foreign(node))
        self.text.output_keys.update(
            node.output_key for node in nodes if isinstance(node, LlmAgent) and node.output_key
        )


async def _send(callback_context: Context, llm_request: LlmRequest) -> None:
    """The last step before a model reads a request. It stays on an agent, and does nothing in an app with no guard."""
    hooks = callback_context.get_invocation_context().plugin_manager
    if isinstance(hooks, Hooks):
        await hooks.models.send(callback_context, llm_request)
        hooks.thoughts.restore(llm_request)
