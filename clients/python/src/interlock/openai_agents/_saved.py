"""What a run keeps in its RunState, so that any process can resume it."""

import json
from dataclasses import dataclass, field
from typing import Any

from agents import RunResult, RunResultStreaming, RunState

from interlock import SessionOptions
from interlock._guard import restored
from interlock._json import as_text
from interlock.openai_agents._history import Log
from interlock.openai_agents._items import Item

# The SDK saves the tools that each agent has used, and passes over a name that is no agent's. Unlike an
# item or the trace, that table reaches no model, session or user.
_KEY = "interlock:run"


@dataclass
class Saved:
    options: SessionOptions
    # The agent whose policy a sub-agent began under.
    policy: str = ""
    log: Log = field(default_factory=Log)
    # By call ID: the `tool`, `arguments`, `approval_id` and `reason` of each call that waits for a person.
    pauses: dict[str, dict[str, str]] = field(default_factory=dict)
    # By call ID: the decision under which each sub-agent that has paused goes on, as JSON.
    unfinished: dict[str, str] = field(default_factory=dict)
    # By call ID: the agent that a tool's own code ran, and that has paused. Each has its `state`, the `approval_id`
    # that is shown, and then the person's `answer` and `note`.
    waiting: dict[str, dict[str, Any]] = field(default_factory=dict)
    # By name: the reasoning that the user may not see, and the vendor needs back.
    reasoning: dict[str, Item] = field(default_factory=dict)

    def store(self, holder: RunResult | RunResultStreaming | RunState[Any, Any]) -> None:
        holder._tool_use_tracker_snapshot = {**holder._tool_use_tracker_snapshot, _KEY: [as_text("the run", self)]}


def load(given: object) -> Saved | None:
    """Takes a run's input. Returns None unless that is the state of a guarded run."""
    if not isinstance(given, RunState) or _KEY not in given._tool_use_tracker_snapshot:
        return None
    try:
        (text,) = given._tool_use_tracker_snapshot[_KEY]
        fields = json.loads(text)
        return Saved(**{**fields, "options": restored(fields["options"]), "log": Log(**fields["log"])})
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"Interlock's part of the RunState is damaged: {error}") from error
