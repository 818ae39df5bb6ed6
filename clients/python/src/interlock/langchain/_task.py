"""LangGraph's task, which runs one node, as its config shows it."""

from collections.abc import Mapping
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig

_NOTE = "__interlock_note__"


def setting(config: RunnableConfig | None, name: str) -> Any:
    return (config or {}).get("configurable", {}).get(name)


def task_id(config: RunnableConfig | None) -> object:
    return setting(config, "__pregel_task_id")


def is_sent(config: RunnableConfig) -> bool:
    """Whether a `Send` made the task, as it does for each call in `create_agent` and with `send_tool_calls`."""
    return bool(config.get("metadata", {}).get("langgraph_path", [None])[0] == "__pregel_push")


def loop_of(config: RunnableConfig | None) -> Any:
    """Returns the run of the graph that the task belongs to, or None outside a graph."""
    call = setting(config, "__pregel_call")
    return call and call.keywords["schedule_task"].__self__


def messages_in_state(config: RunnableConfig) -> dict[str, list[BaseMessage]]:
    """Returns each list of messages in the graph's state, by its key."""
    loop = loop_of(config)
    values = {key: channel.get() for key, channel in loop.channels.items() if channel.is_available()} if loop else {}
    return {k: v for k, v in values.items() if isinstance(v, list) and all(isinstance(m, BaseMessage) for m in v)}


def keep_note(config: RunnableConfig, name: str, value: object) -> None:
    """Saves JSON's types with a task that is about to pause.

    They stand among the answers to its interrupts, so take them out before it reaches one that it has not had.
    """
    take_note(config, name)
    setting(config, "__pregel_scratchpad").resume.append({_NOTE: name, "value": value})
    save_answers(config)


def take_note(config: RunnableConfig, name: str) -> Any:
    answers = setting(config, "__pregel_scratchpad").resume
    for at, answer in enumerate(answers):
        if isinstance(answer, Mapping) and answer.get(_NOTE) == name:
            del answers[at]
            save_answers(config)
            return answer["value"]
    return None


def save_answers(config: RunnableConfig) -> None:
    setting(config, "__pregel_send")([("__resume__", setting(config, "__pregel_scratchpad").resume)])
