"""The start of a graph inside a tool or a node.

A callback cannot change a run's config, so `stream` and `astream`, through which every graph runs, are wrapped.
"""

import contextlib
import functools
from collections.abc import AsyncIterator, Iterator
from typing import Any

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langgraph._internal._config import ensure_config
from langgraph.errors import GraphInterrupt
from langgraph.pregel import Pregel

from interlock.langchain._delegation import ORIGIN
from interlock.langchain._nested import Watch
from interlock.langchain._task import loop_of, setting
from interlock.langchain._threads import Runs
from interlock.langchain._workflow import Node, workflow_of


def wrap_graphs() -> None:
    own: Any = Pregel.stream
    own_async: Any = Pregel.astream

    @functools.wraps(own)
    def stream(graph: Any, input: object, config: RunnableConfig | None = None, **options: Any) -> Iterator[Any]:
        with _started(graph, input, config) as arguments:
            yield from own(graph, *arguments, **options)

    @functools.wraps(own_async)
    async def astream(
        graph: Any, input: object, config: RunnableConfig | None = None, **options: Any
    ) -> AsyncIterator[Any]:
        with _started(graph, input, config) as arguments:
            async with contextlib.aclosing(own_async(graph, *arguments, **options)) as parts:
                async for part in parts:
                    yield part

    for name, method in ("stream", stream), ("astream", astream):
        setattr(Pregel, name, method)


@contextlib.contextmanager
def _started(graph: Any, given: object, config: RunnableConfig | None) -> Iterator[tuple[object, object]]:
    """Yields the input and the config to run with. If no guarded session is its parent, only its ORIGIN is new."""
    merged = ensure_config(graph.config, config)
    watch = Watch.around(merged)
    task = next((c for c in (merged, var_child_runnable_config.get(), watch and watch.task) if c and loop_of(c)), None)
    if task is None:
        yield given, config
        return
    runs, config = Runs.of(task), (config or {}).copy()
    key = runs.next_key()
    if watch:
        origin: object = watch.start(graph.get_name(), key, given, config, merged)
        has_parent = True
    else:
        workflow = workflow_of(task)
        origin = Node(key, task, workflow, workflow.speaker)
        has_parent = workflow.speaker is not None or runs.is_resumed
    settings: dict[str, Any] = {}
    if has_parent and task is not merged:
        given, settings = runs.attach(key, graph.checkpointer, given, setting(merged, "thread_id"))
    config["configurable"] = {**(config.get("configurable") or {}), **settings, ORIGIN: origin}
    try:
        yield given, config
        runs.pass_on(key)
    except GraphInterrupt:
        runs.pause()
        raise
