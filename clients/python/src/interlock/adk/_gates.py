"""The checks on the very methods that run a tool or code, since any callback can call those."""

from google.adk.agents.context import Context
from google.adk.agents.invocation_context import InvocationContext
from google.adk.code_executors.code_execution_utils import CodeExecutionInput

from interlock.adk._calls import Calls
from interlock.adk._code import execute
from interlock.adk._results import Json


class _Gate:
    """Stands in for a method of one object. It keeps no state, and lets an app with no guard through."""

    method: str

    def __init__(self, owner: object) -> None:
        self.owner = owner
        current = getattr(owner, self.method)
        # A copy of an object has the gate of its original.
        self.inner = getattr(type(owner), self.method).__get__(owner) if isinstance(current, _Gate) else current

    @classmethod
    def install(cls, owner: object) -> None:
        current = getattr(owner, cls.method)
        if not (isinstance(current, _Gate) and current.owner is owner):
            vars(owner)[cls.method] = cls(owner)


class ToolGate(_Gate):
    method = "run_async"

    async def __call__(self, *, args: Json, tool_context: Context) -> object:
        calls = _calls_of(tool_context.get_invocation_context())
        if calls and calls.is_call_of(self.owner, tool_context):
            return await calls.run_once(self.inner, args, tool_context)
        return await self.inner(args=args, tool_context=tool_context)


class CodeGate(_Gate):
    method = "execute_code"

    def __call__(self, invocation_context: InvocationContext, code_execution_input: CodeExecutionInput) -> object:
        calls = _calls_of(invocation_context)
        # A tool that runs code, as a skill's script does, has had its own check.
        if calls and not calls.in_tool_of(invocation_context.agent):
            return execute(calls.run, self.inner, invocation_context, code_execution_input)
        return self.inner(invocation_context, code_execution_input)


def _calls_of(invocation: InvocationContext) -> Calls | None:
    calls = getattr(invocation.plugin_manager, "calls", None)
    return calls if isinstance(calls, Calls) else None
