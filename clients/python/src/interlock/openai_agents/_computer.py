"""Guarded computer actions. Their result can only be a screenshot, so feedback follows it as a message."""

import dataclasses
from collections.abc import Awaitable, Callable
from typing import Any

from agents import Agent, RunItem, ToolCallOutputItem
from agents.run_internal.run_steps import ToolRunComputerAction

from interlock._json import as_text
from interlock.openai_agents._call import Call, Outcome
from interlock.openai_agents._history import BLANK_SCREEN, Log, computer_arguments
from interlock.openai_agents._items import Item, as_dict

Perform = Callable[[ToolRunComputerAction], Awaitable[RunItem]]


async def use_computer(call: Call, planned: ToolRunComputerAction, agent: Agent[Any], perform: Perform) -> RunItem:
    planned = dataclasses.replace(planned, tool_call=planned.tool_call.model_copy(deep=True))
    screenshots = []

    async def action(_: bool) -> Outcome:
        screenshots.append(await perform(planned))
        return Outcome(None, "[image]", True)

    arguments = as_text("the arguments", computer_arguments(as_dict(planned.tool_call)))
    outcome = await call.execute(arguments, action)
    if outcome.ok:
        return screenshots[0]
    call.run.log.blanked[call.id] = outcome.text
    screen = {"type": "computer_screenshot", "image_url": BLANK_SCREEN}
    blank: Item = {"type": "computer_call_output", "call_id": call.id, "output": screen}
    return ToolCallOutputItem(agent=agent, output=outcome.text, raw_item=blank)


def explanations(log: Log) -> list[Item]:
    """Returns the feedback on the computer calls of the latest turn, for the next request alone."""
    latest = [item["call_id"] for item in log.items[log.turn :] if item.get("type") == "computer_call"]
    told = [log.blanked[call_id] for call_id in latest if call_id in log.blanked]
    return [{"role": "user", "content": f"The blank screenshot stands for this result: {text}"} for text in told]
