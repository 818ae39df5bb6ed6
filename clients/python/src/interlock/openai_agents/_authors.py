"""Who wrote the text that a run's model reads in the user's and the system's role."""

from typing import Any

from agents import Agent, ItemHelpers
from agents.agent_tool_input import STRUCTURED_INPUT_PREAMBLE
from agents.run_internal.items import run_item_to_input_item

from interlock.openai_agents._history import key, untrusted
from interlock.openai_agents._items import as_dict, parsed, text_in
from interlock.openai_agents._kinds import memories_of
from interlock.openai_agents._run import Caller, Run


def begin(run: Run, given: list[Any]) -> None:
    """Takes in the run's input with the SDK session's items, before any filter has changed them."""
    if run.has_begun:
        return
    run.has_begun = True
    if run.state is None:
        _take(run, given)
        return
    if not run.log.items:  # The state is not that of a guarded run.
        made = (run_item_to_input_item(item) for item in run.state._generated_items)
        _take(run, [*ItemHelpers.input_to_new_input_list(run.state._original_input), *filter(None, made)])
    _attribute(run, run.state._pending_input)


def take_prompt(run: Run, agent: Agent[Any], prompt: str | None) -> None:
    own = agent.instructions if isinstance(agent.instructions, str) else ""
    # A tool may have put its arguments into the instructions of the agent that it runs.
    is_operators = run.caller is None or (run.caller.is_agent and prompt == own)
    role = "system" if is_operators else "assistant"
    if any(memory.read for memory in memories_of(agent)):
        run.log.prompt = [{"role": role, "content": own}, untrusted(prompt or "")]
    else:
        run.log.prompt = [{"role": role, "content": prompt or ""}]


def take_live_input(run: Run) -> None:
    """Takes in what the user has typed during the run."""
    if queue := run.setting("input_queue"):
        _attribute(run, [message for _, message in queue._in_flight])


def _take(run: Run, items: list[Any]) -> None:
    _attribute(run, items)
    run.log.catch_up(items)


def _attribute(run: Run, items: list[Any]) -> None:
    for item in map(as_dict, items):
        if "role" not in item or key(item) in run.injected:
            continue
        if run.caller is None:
            run.log.attribute(item, item["role"])
        elif run.parent and _is_from_call(text_in(item.get("content")), run.caller):
            run.log.attribute(item, "assistant")


def _is_from_call(text: str, caller: Caller) -> bool:
    """Whether the parent's model wrote a sub-agent's input. Any other input may hold what the tool has fetched."""
    if caller.is_agent and text.startswith(STRUCTURED_INPUT_PREAMBLE):
        return True
    arguments = parsed(caller.arguments)
    return isinstance(arguments, dict) and (text in arguments.values() or parsed(text) == arguments)
