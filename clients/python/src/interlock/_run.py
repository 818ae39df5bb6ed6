"""The tool wrapper."""

import copy
import functools
import json
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Literal, Protocol

from interlock._decision import Decision
from interlock._errors import InterlockError, feedback
from interlock._io import IO, pause
from interlock._json import as_text
from interlock._tool import Result, Tool, ToolError
from interlock.v1.tool_pb2 import EFFECT_READ

Outcome = Literal["ok", "error", "not_executed"]

log = logging.getLogger("interlock")

WITHHELD = ToolError(
    "result_withheld", "The tool ran, but its result could not be checked. Do not repeat the call."
).json()
_LONGEST_RETRY_AFTER = 5  # A longer wait is the model's to decide.


class Reporter(Protocol):
    """What the wrapper needs of a session once a tool has run."""

    async def report_call(self, audit_id: str, outcome: Outcome, result: str = "", *, latency: float = 0) -> None: ...

    async def check_result(self, decision: Decision, result: str) -> str: ...


async def run(
    session: Reporter, io: IO, evaluate: Callable[[str, str], Awaitable[Decision]], tool: Tool, arguments: object
) -> Result:
    try:
        text = as_text("the arguments", arguments)
        # A copy keeps types such as Decimal, and cannot change while the call is being decided.
        arguments = copy.deepcopy(dict(arguments)) if isinstance(arguments, Mapping) else text
        decision = await evaluate(tool.name, text)
    except Exception as cause:
        return Result(feedback(cause), False, tool.name, error=cause)
    if not decision:
        return Result(decision.feedback, False, tool.name, decision)

    started, is_read = time.monotonic(), decision.response.effect == EFFECT_READ
    outcome: Outcome = "ok"
    error: Exception | None = None
    try:
        text = await _attempts(io, tool, arguments, is_read)
    except Exception as cause:
        error, failure = cause, explain(cause, is_read)
        text, outcome = failure.json(), "not_executed" if failure.not_executed and not is_read else "error"
    unreported = await report(session, decision, outcome, text, time.monotonic() - started)
    if error is not None and tool.fallback and (is_read or outcome == "not_executed"):
        return await run(session, io, evaluate, tool.fallback, arguments)
    # A failure in the wrapper's own words holds no outside text.
    if unreported and (error is None or isinstance(error, ToolError)):
        return Result(WITHHELD, False, tool.name, decision, unreported)
    try:
        return Result(await session.check_result(decision, text), error is None, tool.name, decision, error)
    except InterlockError as cause:
        return Result(WITHHELD, False, tool.name, decision, cause)


async def report(
    session: Reporter, decision: Decision, outcome: Outcome, text: str = "", latency: float = 0
) -> InterlockError | None:
    """Returns the cause if the report failed. A model must then not read the text, since its taint is not stored."""
    try:
        await session.report_call(decision.audit_id, outcome, text, latency=latency)
    except InterlockError as error:
        log.warning("the outcome of decision %s could not be reported: %s", decision.audit_id, error)
        return error
    return None


async def _attempts(io: IO, tool: Tool, arguments: Any, is_read: bool) -> str:
    attempt = 1
    while True:
        keywords = json.loads(arguments.strip() or "{}") if isinstance(arguments, str) else copy.deepcopy(arguments)
        try:
            return as_text("the result", await io.call(functools.partial(tool.function, **keywords), tool.timeout))
        except Exception as error:
            failure = explain(error, is_read)
            worthwhile = failure.retryable and failure.retry_after <= _LONGEST_RETRY_AFTER
            if not (is_read and worthwhile and attempt < tool.attempts):
                raise
        await io.sleep(max(failure.retry_after, pause(attempt)))
        attempt += 1


def explain(error: Exception, is_read: bool) -> ToolError:
    """Words an exception for the model, without its text, which may hold a secret."""
    if isinstance(error, ToolError):
        return error
    code, message = "tool_failed", "The tool failed."
    if isinstance(error, TimeoutError):
        code, message = "timeout", "The tool did not answer in time."
    if not is_read:
        message += " It may have taken effect, so check before you repeat it."
    return ToolError(code, message, retryable=is_read)
