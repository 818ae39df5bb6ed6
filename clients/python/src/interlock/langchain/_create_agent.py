"""Lets a guard see the whole list of middleware that it is in.

LangChain shows a middleware nothing of the others, and no one place in the list is safe: one before the guard can
answer a call or change an answer, and one after it can repeat or change a call.
"""

import inspect
import types
from collections.abc import Callable, Sequence
from typing import Any

from langchain.agents import create_agent


def arrange_with(arrange: Callable[[Sequence[Any]], Sequence[Any]], note_prompt: Callable[[Any], None]) -> None:
    """Has `create_agent` pass its middleware through `arrange`, and show `note_prompt` its system prompt.

    The function changes in place, since programs import it by name before they import Interlock.
    """
    function = inspect.unwrap(create_agent)
    original = types.FunctionType(function.__code__, function.__globals__, argdefs=function.__defaults__)
    original.__kwdefaults__, original.__annotations__ = function.__kwdefaults__, function.__annotations__

    def arranged(*args: Any, middleware: Sequence[Any] = (), **kwargs: Any) -> Any:
        note_prompt(kwargs.get("system_prompt"))
        return original(*args, middleware=arrange(middleware), **kwargs)

    function.__kwdefaults__ = {**function.__kwdefaults__, "_interlock": arranged}
    function.__code__ = _forward.__code__
    function.__wrapped__ = original  # Signatures and help stay LangChain's.


def _forward(*args: Any, _interlock: Callable[..., Any], **kwargs: Any) -> Any:
    # It runs with LangChain's globals, so it can name nothing of this module.
    return _interlock(*args, **kwargs)
