"""The state of one run."""

from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from agents import Agent, RunConfig, RunState

from interlock import History, UnguardedToolError, openai_responses
from interlock._guard import Guard, Settings
from interlock.openai_agents._items import Item
from interlock.openai_agents._saved import Saved


@dataclass
class Caller:
    """A tool that is running. An agent that it runs is a sub-agent."""

    run: "Run"
    arguments: str
    # Whether it comes from Agent.as_tool().
    is_agent: bool = False
    # Whether an MCP server has answered it with isError.
    mcp_failed: bool = False
    # Why an agent that it ran was stopped. The SDK would take that for a mere failure of the tool.
    refusal: UnguardedToolError | None = None


@dataclass
class Request:
    """What a model is about to be asked."""

    agent: Agent[Any]
    prompt: str | None
    input: list[Any]


class Run:
    def __init__(self, settings: Settings, saved: Saved, given: object, caller: Caller | None, is_shown: bool) -> None:
        """`given` is the run's input. `is_shown` is false if the run's text goes only to the tool that started it."""
        self.settings = settings
        self.saved = saved
        self.log = saved.log
        self.guard = Guard(settings, saved.options)
        self.state = given if isinstance(given, RunState) else None
        self.caller = caller
        self.checks_text = is_shown and settings.check_output
        self.config: RunConfig | dict[str, Any] = {}
        self.request: Request | None = None
        self.has_begun = False
        # The log's outside text, as the server last committed it.
        self.committed: list[Item] = []
        # Whether the SDK is running the guarded copies of a turn's tools.
        self.is_in_plan = False
        # The keys of the messages that a session_input_callback made.
        self.injected: set[str] = set()
        # The results that were checked as answers.
        self.answers: set[str] = set()

    @property
    def parent(self) -> "Run | None":
        """The run that started this one, if they share a session."""
        if self.caller and self.caller.run.is_of(self.settings.agent, self.saved.options["id"]):
            return self.caller.run
        return None

    def is_of(self, agent: str, session_id: str) -> bool:
        return (self.settings.agent, self.saved.options["id"]) == (agent, session_id)

    def refuse_unguarded(self, reasons: dict[str, str]) -> None:
        """Stops this run, and those that wait for it, unless the caller has listed all these tools."""
        try:
            self.settings.refuse_unguarded(reasons)
        except UnguardedToolError as error:
            run = self
            while run.caller:
                run.caller.refusal = error
                run = run.caller.run
            raise

    def setting(self, name: str) -> Any:
        """Returns a field of the run's config, or None if this version of the SDK lacks it."""
        return self.config.get(name) if isinstance(self.config, dict) else getattr(self.config, name, None)

    def history(self, *more: Item) -> History:
        return openai_responses([*self._items(), *more])

    def _items(self) -> list[Item]:
        return self.log.after(self.parent._items() if self.parent else [])


current: ContextVar[Run | None] = ContextVar("interlock_run", default=None)
calling: ContextVar[Caller | None] = ContextVar("interlock_caller", default=None)
