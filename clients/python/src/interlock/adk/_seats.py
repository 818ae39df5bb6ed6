"""Which of a task's sessions an agent works in."""

from typing import NamedTuple

from google.adk.agents import BaseAgent, LlmAgent
from google.adk.agents.context import Context
from google.adk.events import Event

from interlock.adk._marks import marks_of


class Step(NamedTuple):
    """Leads from a session to a child. The name selects its policy, and the key its ID."""

    name: str
    key: str


Seat = tuple[Step, ...]
"""The way from a run's own session, which is the empty seat."""


def seat_of(event: Event) -> Seat:
    return tuple(Step(*step) for step in marks_of(event).get("seat", ()))


def seat_of_agent(context: Context, root: object, start: Seat) -> Seat:
    """Takes the run's root, and the seat of the tool that has started the agent, if any.

    A workflow's agents stand side by side and keep their sessions, so no loop or sequence makes a task deeper.
    An agent that is reached by a transfer has the seat of the one that made it.
    """
    steps: Seat = ()
    agent = context.get_invocation_context().agent
    while isinstance(agent, BaseAgent) and not (isinstance(root, BaseAgent) and agent.name == root.name):
        is_delegate = getattr(agent, "mode", None) in ("single_turn", "task")
        if is_delegate and (delegated := _delegated_seat(context, agent.name)):
            return (*delegated, *steps)
        if isinstance(agent, LlmAgent) and (is_delegate or not isinstance(agent.parent_agent, LlmAgent)):
            steps = (Step(agent.name, agent.name), *steps)
        agent = agent.parent_agent
    return (*start, *steps)


def is_seat_of_call(seat: Seat, name: str | None, call_id: str | None) -> bool:
    return bool(seat) and seat[-1].name == name and seat[-1].key.endswith(f"/{call_id}")


def _delegated_seat(context: Context, name: str) -> Seat | None:
    """The kit runs a sub-agent in a branch that names the call."""
    for event in reversed(context.session.events):
        for call in event.get_function_calls():
            if call.name == name and f".{name}@{call.id}." in f".{context.branch}.":
                return (*seat_of(event), Step(name, f"{event.invocation_id}/{call.id}"))
    return None
