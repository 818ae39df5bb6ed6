"""One run: its agents, and what each has read."""

import dataclasses
from collections import defaultdict
from collections.abc import Callable
from contextvars import ContextVar

from google.adk.agents import BaseAgent, LlmAgent
from google.adk.agents.context import Context
from google.adk.agents.invocation_context import InvocationContext
from google.adk.events import Event
from google.adk.tools.agent_tool import AgentTool
from google.adk.tools.base_tool import BaseTool
from google.genai import types

from interlock import Decision, SessionOptions
from interlock._guard import Settings
from interlock.adk._history import Heard, history
from interlock.adk._kinds import root_of
from interlock.adk._marks import Marks, Paused, mark, mark_added
from interlock.adk._options import Options
from interlock.adk._seats import Seat, Step, is_seat_of_call, seat_of, seat_of_agent
from interlock.adk._words import Words
from interlock.v1.history_pb2 import Message


@dataclasses.dataclass(frozen=True)
class Member:
    """One session of the task."""

    run: "Run"
    seat: Seat
    context: Context

    @property
    def parent(self) -> "Member | None":
        if self.seat:
            return self.run.member_at(self.seat[:-1])
        return self.run.caller.member if self.run.caller else None

    @property
    def step(self) -> Step:
        """The way from its parent, which it must have."""
        caller = self.run.caller
        if self.seat or not caller:
            return self.seat[-1]
        return Step(getattr(self.run.root, "name", caller.tool.name), caller.key)

    def history(self) -> list[Message]:
        run = self.run
        run.mark_added()
        return history(self.context, self.seat, run.heard[self.seat], run.settings.unguarded, self.parent is not None)


@dataclasses.dataclass
class Caller:
    """A tool while it runs. An agent that it starts is a child of its session."""

    member: Member
    tool: BaseTool
    key: str  # Names the call, also after a restart.
    resumes: Paused | None
    above: "Caller | None"  # The tool of the same run that has started this tool's agent.
    child: tuple["Run", Seat] | None = None
    asked: Decision | None = None  # An AgentTool's agent has paused for this.
    running: bool = True
    agent_failed: bool = False


CALLER: ContextVar[Caller | None] = ContextVar("interlock_caller", default=None)


class Run:
    """What one of the kit's runners does with one message. An AgentTool has a runner of its own."""

    def __init__(
        self, settings: Settings, options: Callable[[Context], SessionOptions] | None, invocation: InvocationContext
    ) -> None:
        caller = CALLER.get()
        self.caller = caller if caller and caller.running else None
        self.settings = settings
        self.invocation = invocation
        self.options = Options(options, invocation)
        tool = self.caller.tool if self.caller else None
        self.is_private = isinstance(tool, AgentTool)  # Nobody is shown its events.
        self.root = tool.agent if isinstance(tool, AgentTool) else root_of(invocation)
        self.typed = types.Content()  # The run's message, as the runner was given it.
        self.old_events = {event.id for event in invocation.session.events}
        self.heard: defaultdict[Seat, Heard] = defaultdict(Heard)
        self.unreported: set[Seat] = set()  # Each has a result whose text the server has not seen.
        self.committed: set[object] = set()
        self.words: Words = Words(self.caller.member.run.words if self.caller else None)
        self._agents: dict[tuple[str, str | None], Member] = {}
        self._members: dict[Seat, Member] = {}
        if self.caller:
            self.caller.child = self, ()

    @property
    def outer(self) -> "Run | None":
        """The run of the same plugin whose tool has started this one, which has that tool's options."""
        run = self.caller.member.run if self.caller else None
        return run if run and run.settings is self.settings else None

    def enter(self, context: Context) -> None:
        """Notes that an agent has begun."""
        caller = self.running_tool()
        member = Member(self, seat_of_agent(context, self.root, caller.member.seat if caller else ()), context)
        self._agents[context.agent_name, context.branch] = member
        if member.seat not in self._members or isinstance(context.get_invocation_context().agent, LlmAgent):
            self._members[member.seat] = member
        if caller and member.seat and member.seat[:-1] == caller.member.seat:
            caller.child = self, member.seat
        if not self.outer:
            self.options.given(context)  # They are saved with the agent's first event.

    def running_tool(self) -> Caller | None:
        caller = CALLER.get()
        return caller if caller and caller.running and caller.member.run is self else None

    def member(self, context: Context) -> Member:
        """A tool node works in the session that runs its workflow."""
        if context.node is not None:
            caller = self.running_tool()
            return Member(self, caller.member.seat if caller else (), context)
        agent = self._agents.get((context.agent_name, context.branch))
        return Member(self, agent.seat if agent else (), context)

    def member_at(self, seat: Seat) -> Member:
        """No agent has begun in the seat if that is a graph's own, or if the kit has resumed beneath it."""
        if seat in self._members:
            return self._members[seat]
        root = self.root if isinstance(self.root, BaseAgent) else None
        return Member(self, seat, Context(self.invocation.model_copy(update={"agent": root, "branch": None})))

    def author_of(self, event: Event) -> Member:
        if member := self._agents.get((event.author, event.branch)):
            return member
        # A resumed run may give an agent the result of a task before the agent begins.
        answered = {result.id for result in event.get_function_responses()}
        for earlier in reversed(self.invocation.session.events) if answered else ():
            if any(call.id in answered for call in earlier.get_function_calls()):
                return self.member_at(seat_of(earlier))
        return Member(self, (), Context(self.invocation))

    def task_agent_of(self, result: types.FunctionResponse) -> Member | None:
        for member in reversed(self._agents.values()):
            is_task = getattr(member.context.get_invocation_context().agent, "mode", None) == "task"
            if is_task and is_seat_of_call(member.seat, result.name, result.id):
                return member
        return None

    def is_known(self, value: object) -> bool:
        """Whether the task's agents or its user wrote all of a value."""
        run: Run | None = self
        while run:
            run.mark_added()
            run.words.learn(run.invocation.session.events)
            run = run.caller.member.run if run.caller else None
        return self.words.cover(value)

    def mark_added(self) -> None:
        for event in self.invocation.session.events:
            if event.author == "user" and event.id not in self.old_events:
                mark_added(event, self.typed)

    def record(self, event: Event, marks: Marks) -> None:
        """Stores the marks with an event."""
        self.options.save(marks)
        if self.caller and (event.content or event.error_code):
            self.caller.agent_failed = bool(event.error_code)
        mark(event, marks)
