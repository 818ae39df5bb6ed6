"""The blocking client, whose methods are those of the asyncio one."""

import functools
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, TypeVar

from interlock._client import AsyncClient, BaseClient, view
from interlock._history import History
from interlock._io import BLOCKING, complete
from interlock._session import AsyncSession
from interlock._tool import Result, Tool

P = ParamSpec("P")
T = TypeVar("T")


def _blocking(method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]) -> Callable[Concatenate[Any, P], T]:
    @functools.wraps(method)
    def blocking(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return complete(method(self._logic, *args, **kwargs))

    return blocking


class Session:
    """One conversation of one agent, from `Client.session`. The server holds its budgets and approvals."""

    def __init__(self, logic: AsyncSession) -> None:
        self._logic = logic

    @property
    def id(self) -> str:
        return self._logic.id

    @property
    def agent(self) -> str:
        return self._logic.agent

    evaluate = _blocking(AsyncSession.evaluate)
    evaluate_batch = _blocking(AsyncSession.evaluate_batch)
    run = _blocking(AsyncSession.run)
    tools = _blocking(AsyncSession.tools)
    permitted = _blocking(AsyncSession.permitted)
    check_output = _blocking(AsyncSession.check_output)
    hand_back = _blocking(AsyncSession.hand_back)
    check_result = _blocking(AsyncSession.check_result)
    report_call = _blocking(AsyncSession.report_call)
    report_model = _blocking(AsyncSession.report_model)
    end = _blocking(AsyncSession.end)

    def guard(
        self,
        name: str | None = None,
        *,
        history: Callable[[], History] = tuple,
        wait: float = 0,
        timeout: float = Tool.timeout,
        attempts: int = Tool.attempts,
        fallback: Tool | None = None,
    ) -> Callable[[Callable[P, object]], Callable[P, Result]]:
        """Returns a decorator that sends each call of a function through `run`, as the tool of its name."""
        guard = self._logic.guard(
            name, history=history, wait=wait, timeout=timeout, attempts=attempts, fallback=fallback
        )

        def decorator(function: Callable[P, object]) -> Callable[P, Result]:
            guarded = guard(function)
            return functools.wraps(function)(lambda *args, **kwargs: complete(guarded(*args, **kwargs)))

        return decorator


def _opening(method: Callable[Concatenate[Any, P], AsyncSession]) -> Callable[Concatenate[Any, P], Session]:
    @functools.wraps(method)
    def session(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> Session:
        return Session(method(self._logic, *args, **kwargs))

    return session


class Client(BaseClient):
    """A connection to a server. Any number of threads may share it."""

    _io = BLOCKING

    @property
    def _logic(self) -> AsyncClient:
        return view(self, BLOCKING)

    session = _opening(AsyncClient.session)
    agents = _blocking(AsyncClient.agents)
    wait_for_approval = _blocking(AsyncClient.wait_for_approval)
    resolve_approval = _blocking(AsyncClient.resolve_approval)
