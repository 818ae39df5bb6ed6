"""The tool wrapper as a decorator."""

import functools
import inspect
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, ParamSpec

from interlock._tool import Result, Tool

P = ParamSpec("P")


def decorate(
    run: Callable[[Tool, dict[str, Any]], Awaitable[Result]],
    name: str | None,
    timeout: float,
    attempts: int,
    fallback: Tool | None,
) -> Callable[[Callable[P, object]], Callable[P, Coroutine[Any, Any, Result]]]:
    if callable(name):
        raise TypeError("guard needs parentheses: @session.guard()")

    def decorator(function: Callable[P, object]) -> Callable[P, Coroutine[Any, Any, Result]]:
        tool = Tool(name or function.__name__, function, timeout=timeout, attempts=attempts, fallback=fallback)
        signature = inspect.signature(function)
        for parameter in signature.parameters.values():
            if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.VAR_POSITIONAL):
                raise TypeError(f"{tool.name} cannot be a tool, since {parameter.name} cannot be passed by name")

        @functools.wraps(function)
        async def guarded(*args: P.args, **kwargs: P.kwargs) -> Result:
            arguments = _by_name(signature.bind(*args, **kwargs))
            return await run(tool, arguments)

        return guarded

    return decorator


def _by_name(bound: inspect.BoundArguments) -> dict[str, Any]:
    """Includes the defaults, since they run too. One of None stands for an absent argument."""
    arguments: dict[str, Any] = {}
    for name, parameter in bound.signature.parameters.items():
        if parameter.kind == parameter.VAR_KEYWORD:
            arguments.update(bound.arguments.get(name, {}))
        elif name in bound.arguments or parameter.default is not None:
            arguments[name] = bound.arguments.get(name, parameter.default)
    return arguments
