"""The state of one run."""

from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

from agents import Agent, RunConfig, RunResult, RunResultStreaming, RunState

from interlock import History, SessionOptions, UnguardedToolError, openai_responses
from interlock._guard import Guard, Settings, child_options
from interlock._words import Words
from interlock.openai_agents._items import Item
from interlock.openai_agents._saved import Saved


@dataclass
class Caller:
    """A tool that is running. An agent that it runs is a sub-agent."""

    run: "Run"
    call_id: str
    # The audit ID of the decision that allowed it.
    allow_id: str
    # Whether it comes from Agent.as_tool().
    is_agent: bool
    # Whether the pause of an agent that its own code runs can become the pause of its call.
    can_wait: bool
    children: list["Run"] = field(default_factory=list)
    # The instructions of the agents that it has made, which may hold what it has fetched.
    prompts: Words = field(default_factory=Words)
    # The result of such an agent, once it has paused.
    paused: RunResult | None = None
    # Whether an MCP server has answered it with isError.
    mcp_failed: bool = False
    # Why an agent that it ran was stopped. The SDK would take that for a mere failure of the tool.
    refusal: UnguardedToolError | None = None

    def child(self, saved: Saved | None, own: SessionOptions) -> Saved:
        """Returns the state of the next agent that it runs. One that is resumed keeps its session."""
        saved = saved or Saved({})
        if not saved.policy:
            parent, key = self.run.guard, f"{self.allow_id}/{len(self.children)}"
            saved.options = child_options(parent.agent, parent.options, key, {**saved.options, **own})
        return saved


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
        self.caller = caller
        self._is_shown = is_shown
        self.start_from(saved, given)
        self.result: RunResult | RunResultStreaming | None = None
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
        if caller:
            caller.children.append(self)

    def start_from(self, saved: Saved, given: object) -> None:
        self.saved, self.log = saved, saved.log
        self.state = given if isinstance(given, RunState) else None
        self.guard = Guard(replace(self.settings, agent=saved.policy or self.settings.agent), saved.options)

    async def join(self, agent: Agent[Any]) -> None:
        """Puts a sub-agent under its policy, in its parent's task. If this raises, it must not run."""
        if self.caller is None:
            return
        self.saved.policy = self.saved.policy or await self.caller.run.guard.policy_of(agent.name)
        self.start_from(self.saved, self.state)
        await self.guard.join()

    @property
    def checks_text(self) -> bool:
        return self.settings.check_output and (self._is_shown or self.guard.has_own_policy)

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
        return openai_responses([*self.log.prompt, *self.log.items, *more])


current: ContextVar[Run | None] = ContextVar("interlock_run", default=None)
calling: ContextVar[Caller | None] = ContextVar("interlock_caller", default=None)
