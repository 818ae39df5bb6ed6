"""The plugin."""

from collections.abc import Callable, Iterable

from google.adk.agents import BaseAgent
from google.adk.agents.context import Context
from google.adk.agents.invocation_context import InvocationContext
from google.adk.events import Event
from google.adk.plugins import BasePlugin
from google.adk.tools.base_tool import BaseTool
from google.genai import types

from interlock import AsyncClient, Client, SessionOptions
from interlock._guard import Recent, Settings, names_of
from interlock.adk._hooks import Hooks
from interlock.adk._results import Json
from interlock.adk._run import Run

# The kit's plugins that are given the user's message and only read it.
_OBSERVERS = {"LoggingPlugin", "DebugLoggingPlugin", "BigQueryAgentAnalyticsPlugin"}


class InterlockPlugin(BasePlugin):
    """Guards the tool calls and the text of an app's agents.

    The session is APP/USER/SESSION, and the principal is the user. `options` is given the callback's
    context, and may name others, the route and the scopes. `approver` passes on the answers to confirmations.
    `unguarded` names what may run although it cannot be checked.
    """

    def __init__(
        self,
        client: Client | AsyncClient,
        agent: str,
        *,
        options: Callable[[Context], SessionOptions] | None = None,
        approver: Client | AsyncClient | None = None,
        check_output: bool = True,
        unguarded: Iterable[str] = (),
    ) -> None:
        super().__init__("interlock")
        self._settings = Settings(client, agent, approver, check_output, names_of(unguarded))
        self._options = options
        self._thoughts = Recent()

    async def on_user_message_callback(
        self, *, invocation_context: InvocationContext, user_message: types.Content
    ) -> types.Content | None:
        if isinstance(invocation_context.plugin_manager, Hooks):
            return None
        return await self._take_over(invocation_context).receive(user_message, invocation_context, self)

    async def before_run_callback(self, *, invocation_context: InvocationContext) -> None:
        """A live run, or one that resumes with no message, begins here."""
        if not isinstance(invocation_context.plugin_manager, Hooks):
            await self._take_over(invocation_context).start(invocation_context)

    async def before_agent_callback(self, *, agent: BaseAgent, callback_context: Context) -> None:
        _require_hooks(callback_context.get_invocation_context())

    async def before_tool_callback(self, *, tool: BaseTool, tool_args: Json, tool_context: Context) -> None:
        _require_hooks(tool_context.get_invocation_context())

    async def on_event_callback(self, *, invocation_context: InvocationContext, event: Event) -> None:
        _require_hooks(invocation_context)

    def _take_over(self, invocation: InvocationContext) -> Hooks:
        plugins = invocation.plugin_manager.plugins
        for earlier in plugins[: plugins.index(self)]:
            if _may_change_messages(earlier):
                raise ValueError(
                    f"list InterlockPlugin before the plugin {earlier.name!r}, whose on_user_message_callback "
                    "could add text that would pass for the user's"
                )
        hooks = Hooks(plugins, Run(self._settings, self._options, invocation), self._thoughts)
        invocation.plugin_manager = hooks
        return hooks


def _may_change_messages(plugin: BasePlugin) -> bool:
    callback = plugin.on_user_message_callback
    owner = getattr(callback, "__qualname__", "").partition(".")[0]
    return not (callback.__module__.startswith("google.adk.") and owner in {"BasePlugin", *_OBSERVERS})


def _require_hooks(invocation: InvocationContext) -> None:
    if not isinstance(invocation.plugin_manager, Hooks):
        raise ValueError("list InterlockPlugin first, since a plugin before it kept it from the start of the run")
