"""The runner."""

from collections.abc import Iterable
from typing import Any

from agents import Agent, Runner, RunResult, RunResultStreaming, RunState, TResponseInputItem

from interlock import AsyncClient, Client, SessionOptions
from interlock._guard import Settings, names_of, storable
from interlock.openai_agents._lifetime import prepare
from interlock.openai_agents._run import Run, calling
from interlock.openai_agents._saved import Saved, load

Input = str | list[TResponseInputItem] | RunState[Any, Any]


class InterlockRunner:
    """Takes the place of the SDK's Runner, and guards the tools and the text of the agents that it runs.

    The session is the run's `session` or `conversation_id`. A run's `options` may name another, the
    principal, the route and the scopes, and a run that is resumed keeps those. `approver` passes on the
    answers to interruptions. `unguarded` names the tools that cannot be guarded and may run all the same.
    A run that a guarded tool starts is a child of that tool's session, and needs no session of its own.
    """

    def __init__(
        self,
        client: Client | AsyncClient,
        agent: str,
        *,
        approver: Client | AsyncClient | None = None,
        check_output: bool = True,
        unguarded: Iterable[str] = (),
    ) -> None:
        self._settings = Settings(client, agent, approver, check_output, names_of(unguarded))

    async def run(
        self, starting_agent: Agent[Any], input: Input, *, options: SessionOptions | None = None, **run_options: Any
    ) -> RunResult:
        return await Runner.run(starting_agent, input, **self._prepare(starting_agent, input, options, run_options))

    def run_sync(
        self, starting_agent: Agent[Any], input: Input, *, options: SessionOptions | None = None, **run_options: Any
    ) -> RunResult:
        return Runner.run_sync(starting_agent, input, **self._prepare(starting_agent, input, options, run_options))

    def run_streamed(
        self, starting_agent: Agent[Any], input: Input, *, options: SessionOptions | None = None, **run_options: Any
    ) -> RunResultStreaming:
        return Runner.run_streamed(starting_agent, input, **self._prepare(starting_agent, input, options, run_options))

    def _prepare(
        self, agent: Agent[Any], input: Input, options: SessionOptions | None, given: dict[str, Any]
    ) -> dict[str, Any]:
        saved = load(input)
        if saved is None and isinstance(input, RunState) and options is None:
            raise ValueError(
                "This RunState does not say whom its run acted for. "
                "Pass options= with the session's id, principal, route, scopes and attributes."
            )
        caller, own = calling.get(), storable(options or {})
        if caller is None:
            saved = saved or Saved({})
            saved.options = _with_session({**saved.options, **own}, given)
        else:
            saved = caller.child(saved, own)
            saved.policy = self._settings.agent
        return prepare(Run(self._settings, saved, input, caller, is_shown=True), agent, given)


def _with_session(options: SessionOptions, given: dict[str, Any]) -> SessionOptions:
    session_id = options.get("id") or getattr(given.get("session"), "session_id", given.get("conversation_id"))
    if not session_id:
        raise ValueError('Interlock needs a session: pass session=, conversation_id= or options={"id": ...}')
    return {**options, "id": session_id}
