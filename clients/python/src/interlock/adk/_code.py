"""A code executor's code, as a call."""

import time
from collections.abc import Callable

from google.adk.agents.context import Context
from google.adk.agents.invocation_context import InvocationContext
from google.adk.code_executors.code_execution_utils import CodeExecutionInput, CodeExecutionResult

from interlock._io import BLOCKING, complete
from interlock._run import WITHHELD, explain
from interlock.adk._history import CODE_TOOL
from interlock.adk._run import Run
from interlock.adk._task import guard_of


def execute(
    run: Run,
    run_code: Callable[[InvocationContext, CodeExecutionInput], CodeExecutionResult],
    invocation: InvocationContext,
    code: CodeExecutionInput,
) -> CodeExecutionResult:
    """Runs the code if it is allowed. The kit calls this in a thread, and cannot pause it for a person."""
    member = run.member(Context(invocation))
    guard = complete(guard_of(member, BLOCKING))
    decision = complete(guard.decide(CODE_TOOL, {"code": code.code}, None, member.history()))
    if not decision:
        return CodeExecutionResult(stderr=decision.feedback)
    started = time.monotonic()
    try:
        result = run_code(invocation, code)
    except Exception as error:
        complete(guard.finish(decision, explain(error, is_read=False).json(), False, started))
        raise
    # The kit tells a failure by stderr alone, and then gives the model nothing else.
    if result.exit_code and not result.stderr:
        result.stderr = f"{result.stdout}\nThe code exited with status {result.exit_code}."
    checked = complete(guard.finish(decision, result.stderr or result.stdout, not result.stderr, started))
    if checked is None:
        return result
    if result.stderr or checked == WITHHELD:
        return CodeExecutionResult(stderr=checked, output_files=result.output_files)
    return CodeExecutionResult(stdout=checked, output_files=result.output_files)
