"""LangChain has each hook twice, blocking and async. The adapter writes each once."""

import contextlib
from collections.abc import Awaitable, Callable, Iterator
from contextvars import ContextVar
from typing import Any, TypeAlias, TypeVar

from interlock._io import BLOCKING, IO, complete

T = TypeVar("T")

Handler: TypeAlias = Callable[[Any], Awaitable[Any]]
Wrapper: TypeAlias = Callable[[Any, Handler], Awaitable[Any]]
"""A `wrap_model_call` or `wrap_tool_call`: it takes a request, and the handler to pass it on to."""


def awaitable(function: Callable[..., T]) -> Callable[..., Awaitable[T]]:
    async def call(*args: Any, **kwargs: Any) -> T:
        return function(*args, **kwargs)

    return call


def blocking(wrapper: Wrapper) -> Callable[[Any, Callable[[Any], Any]], Any]:
    return lambda request, handler: complete(wait(wrapper(request, awaitable(handler))))


def as_wrapper(hook: Callable[..., Any], io: IO) -> Wrapper:
    """Takes a middleware's blocking or async hook, as `io` says."""
    if io is not BLOCKING:
        return hook
    return awaitable(lambda request, handler: hook(request, lambda passed: complete(wait(handler(passed)))))


async def wait(result: Awaitable[T]) -> T:
    return await result


@contextlib.contextmanager
def using(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
