"""Who wrote the text that a run's model reads in the user's and the system's role."""

from typing import Any

from agents import Agent, ItemHelpers
from agents.agent_tool_input import STRUCTURED_INPUT_PREAMBLE
from agents.run_internal.items import run_item_to_input_item

from interlock.openai_agents._history import key, untrusted
from interlock.openai_agents._items import as_dict, text_in
from interlock.openai_agents._kinds import memories_of
from interlock.openai_agents._run import Caller, Run


async def begin(run: Run, agent: Agent[Any], given: list[Any]) -> None:
    """Takes in the run's input with the SDK session's items, before any filter has changed them."""
    if run.has_begun:
        return
    await run.join(agent)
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
    if any(memory.read for memory in memories_of(agent)):
        run.log.prompt = [{"role": "system", "content": own}, untrusted(prompt or "")]
    else:
        run.log.prompt = [{"role": "system", "content": prompt or ""}]
    if run.caller:
        # Only its own code can have told an agent that a tool runs what that tool has fetched.
        is_computed = callable(agent.instructions) and not run.caller.is_agent
        made = (prompt or "") if is_computed else run.caller.prompts.found_in(own)
        if made and not _is_parents(made, run.caller):
            run.log.prompt.append(untrusted(made))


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
        text = text_in(item.get("content"))
        if run.caller is None or _is_typed_input(text, run.caller) or _is_parents(text, run.caller):
            run.log.attribute(item)
        elif item["role"] == "assistant":  # The log takes that role for its own model's.
            run.log.items.append(untrusted(text))


def _is_parents(text: str, caller: Caller) -> bool:
    """Whether the parent's conversation holds a sub-agent's input. Any other may hold what the tool has fetched."""
    return caller.run.log.words().cover(text)


def _is_typed_input(text: str, caller: Caller) -> bool:
    """The SDK writes this from the call's arguments and their schema."""
    return caller.is_agent and text.startswith(STRUCTURED_INPUT_PREAMBLE)
