"""A sub-agent's answer, on its way to its parent's model."""

import json

from google.adk.events import Event

from interlock._run import WITHHELD
from interlock.adk._marks import Marks
from interlock.adk._results import for_model, for_rules, wrapped
from interlock.adk._run import Member, Run
from interlock.adk._task import guard_of


async def hand_back(child: Member, result: object) -> object:
    """Returns a tool's result as the parent's model may read it.

    A result that the agents did not write, such as an error, is no answer, and is read as that tool's.
    """
    if not child.run.is_known(result):
        return result
    text = result if isinstance(result, str) else for_rules(result)
    guard = await guard_of(child)
    checked = await guard.hand_back(text, child.history(), is_checked=not child.run.is_private)
    if checked == text:
        return result
    if checked == WITHHELD:
        return json.loads(WITHHELD)
    return checked if isinstance(result, str) else for_model(result, checked)


async def hand_back_tasks(run: Run, event: Event, marks: Marks) -> None:
    """The kit gives a parent the result of a task agent with no callback."""
    for result in event.get_function_responses():
        child = run.task_agent_of(result)
        if child and run.is_known(result.response):
            result.response = wrapped(await hand_back(child, result.response))
            marks.setdefault("answers", []).append(result.id or "")
