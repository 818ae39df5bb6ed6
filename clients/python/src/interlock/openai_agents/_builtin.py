"""Guarded shell, patch and custom tools."""

import copy
import dataclasses
import inspect
from collections.abc import Awaitable, Callable
from typing import Any

from agents import (
    ApplyPatchOperation,
    ApplyPatchResult,
    ApplyPatchTool,
    CustomTool,
    LocalShellCommandRequest,
    LocalShellTool,
    RunContextWrapper,
    ShellActionRequest,
    ShellCallOutcome,
    ShellCommandOutput,
    ShellCommandRequest,
    ShellResult,
    ShellTool,
    ToolApprovalItem,
)
from agents.run_internal.tool_execution import (
    format_shell_error,
    normalize_apply_patch_result,
    normalize_shell_output,
    normalize_shell_output_entries,
    serialize_shell_output,
)
from agents.tool_context import ToolContext
from agents.util._approvals import evaluate_needs_approval_setting

from interlock._json import as_text
from interlock.openai_agents._call import Call, Outcome
from interlock.openai_agents._items import as_dict, parsed
from interlock.openai_agents._results import as_failure, says_it_failed, text_of


async def resolved(value: Any) -> Any:
    """Takes what a callback returned, which the SDK lets be a coroutine function or a plain one."""
    return await value if inspect.isawaitable(value) else value


def guard_shell(call: Call, tool: ShellTool) -> ShellTool:
    own_executor: Any = tool.executor

    def arguments(action: ShellActionRequest) -> str:
        return _arguments(dataclasses.asdict(action))

    async def execute(request: ShellCommandRequest) -> ShellResult | str:
        async def action(_: bool) -> Outcome:
            try:
                result = await resolved(own_executor(request))
            except Exception as error:
                result = _shell_failure(format_shell_error(error))
            commands = result.output if isinstance(result, ShellResult) else [ShellCommandOutput(str(result))]
            commands = [normalize_shell_output(command) for command in commands]
            ok = all(command.status == "completed" and not command.exit_code for command in commands)
            entries = normalize_shell_output_entries([serialize_shell_output(command) for command in commands])
            return Outcome(result, as_text("the result", entries), ok)

        request = dataclasses.replace(request, data=copy.deepcopy(request.data))
        outcome = await call.execute(arguments(request.data.action), action)
        if not outcome.is_replaced:
            return outcome.value if isinstance(outcome.value, ShellResult) else str(outcome.value)
        if isinstance(redacted := parsed(outcome.text), list):
            return ShellResult([normalize_shell_output(entry) for entry in redacted])
        return _shell_failure(outcome.text)

    guarded = copy.copy(tool)
    guarded.executor = execute
    guarded.needs_approval, guarded.on_approval = _approval(call, arguments, tool.needs_approval, tool.on_approval)
    return guarded


def guard_local_shell(call: Call, tool: LocalShellTool) -> LocalShellTool:
    async def execute(request: LocalShellCommandRequest) -> str:
        async def action(_: bool) -> Outcome:
            return _returned(await resolved(tool.executor(request)))

        request = dataclasses.replace(request, data=copy.deepcopy(request.data))
        return (await call.execute(_arguments(as_dict(request.data)["action"]), action)).text

    guarded = copy.copy(tool)
    guarded.executor = execute
    return guarded


def guard_patch(call: Call, tool: ApplyPatchTool) -> ApplyPatchTool:
    guarded = copy.copy(tool)
    guarded.editor = _Editor(call, tool.editor)
    guarded.needs_approval, guarded.on_approval = _approval(call, _operation, tool.needs_approval, tool.on_approval)
    return guarded


def guard_custom(call: Call, tool: CustomTool) -> CustomTool:
    def arguments(text: str) -> str:
        return _arguments({"input": text})

    async def invoke(context: ToolContext[Any], text: str) -> str:
        async def action(_: bool) -> Outcome:
            try:
                return _returned(await resolved(tool.on_invoke_tool(context, text)))
            except Exception as error:
                return Outcome(None, as_failure(format_shell_error(error)), False)

        return (await call.execute(arguments(text), action)).text

    # A subclass may answer the SDK's questions about approval in methods of its own.
    needs_approval, on_approval = _approval(call, arguments, tool.runtime_needs_approval(), tool.runtime_on_approval())
    guarded: Any = copy.copy(tool)
    guarded.on_invoke_tool = invoke
    guarded.runtime_needs_approval = lambda: needs_approval
    guarded.runtime_on_approval = lambda: on_approval
    return guarded  # type: ignore[no-any-return]


class _Editor:
    """Takes each operation of a patch for a call of its own."""

    def __init__(self, call: Call, own: object) -> None:
        self._call = call
        self._own = own

    async def _apply(self, operation: ApplyPatchOperation) -> ApplyPatchResult:
        async def action(_: bool) -> Outcome:
            try:
                returned = await resolved(getattr(self._own, operation.type)(operation))
            except Exception as error:
                return Outcome(None, format_shell_error(error), False)
            result = normalize_apply_patch_result(returned) or ApplyPatchResult()
            return Outcome(None, result.output or "", result.status != "failed")

        operation = copy.copy(operation)
        outcome = await self._call.execute(_operation(operation), action)
        return ApplyPatchResult("completed" if outcome.ok else "failed", outcome.text)

    create_file = update_file = delete_file = _apply


def _approval(
    call: Call, arguments: Callable[[Any], str], own_need: Any, own_answer: Any
) -> tuple[Callable[..., Awaitable[bool]], Callable[..., Awaitable[Any]]]:
    """Returns a tool's `needs_approval` and `on_approval`. The tool's own may refuse, but not answer for a person."""
    asks_itself = False

    async def needs_approval(context: RunContextWrapper[Any], proposed: object, call_id: str) -> bool:
        async def own() -> bool:
            nonlocal asks_itself
            asks_itself = await evaluate_needs_approval_setting(own_need, context, proposed, call_id)
            return asks_itself

        needed = await call.needs_approval(arguments(proposed), own)
        if call.is_paused:
            await own()
        return needed

    async def on_approval(context: RunContextWrapper[Any], item: ToolApprovalItem) -> Any:
        answer = await resolved(own_answer(context, item)) if asks_itself and own_answer else None
        return None if call.is_paused and answer and answer.get("approve") else answer

    return needs_approval, on_approval


def _arguments(fields: dict[str, Any]) -> str:
    return as_text("the arguments", {name: value for name, value in fields.items() if value is not None})


def _operation(operation: ApplyPatchOperation) -> str:
    return _arguments({name: getattr(operation, name) for name in ("type", "path", "diff", "move_to")})


def _returned(output: object) -> Outcome:
    text = text_of(output)
    return Outcome(output, text, not says_it_failed(text))


def _shell_failure(text: str) -> ShellResult:
    return ShellResult([ShellCommandOutput(stderr=text, outcome=ShellCallOutcome("exit", 1))])
