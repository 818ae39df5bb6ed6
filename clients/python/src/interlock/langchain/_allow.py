"""A decision, and the one run that it pays for."""

import copy
import time
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from langchain_core.messages import ToolMessage

from interlock._decision import Decision
from interlock._guard import Guard
from interlock._run import explain
from interlock.langchain._pause import Pauses
from interlock.langchain._results import read_result


@dataclass
class Allow:
    decision: Decision
    arguments: Any
    call_id: str | None
    pauses: Pauses
    run_id: UUID | None = None  # LangChain's run of the tool, once it has started.
    started: float = field(default_factory=time.monotonic)

    def __post_init__(self) -> None:
        self.arguments = copy.deepcopy(self.arguments)  # A middleware may change them in place.

    def is_for(self, tool: str, arguments: object) -> bool:
        return tool == self.decision.tool and repr(arguments) == repr(self.arguments)  # To `==`, 1 is True.

    async def finish(self, guard: Guard, result: ToolMessage) -> None:
        """Reports a result, and leaves in it what the model may read."""
        text, ok = read_result(result)
        checked = await guard.finish(self.decision, text, ok, self.started)
        if checked is not None:
            result.content = checked
        if checked not in (None, text):
            result.artifact = None  # It may hold a copy.
        if not read_result(result)[1] or not ok:
            result.status = "error"

    def suspend(self, cause: BaseException) -> None:
        self.pauses.suspend(self.decision, self.arguments, cause)

    async def fail(self, guard: Guard, error: Exception) -> None:
        await guard.finish(self.decision, explain(error, is_read=False).json(), False, self.started)
