"""Interruptions: the approval behind one, and its answer."""

from typing import Any

from agents import Agent, RunContextWrapper, ToolApprovalItem

from interlock.openai_agents._items import as_dict
from interlock.openai_agents._results import as_failure
from interlock.openai_agents._run import Run


def approval(interruption: ToolApprovalItem) -> dict[str, str] | None:
    """Returns the `approval_id` and `reason` of an interruption, or None if it is not Interlock's.

    If the call only waits for an agent that its tool runs, `tool` and `arguments` are those of that agent's call.
    """
    data = as_dict(interruption.raw_item).get("provider_data") or {}
    return data.get("interlock")


def mark(run: Run, agent: Agent[Any], interruptions: list[ToolApprovalItem]) -> None:
    """Puts each approval on a copy of its call, which a saved RunState keeps and no model gets."""
    for item in interruptions:
        pause = run.saved.pauses.get(item.call_id or "")
        waiting = run.saved.waiting.get(item.call_id or "")
        if not pause or item.agent is not agent or (approval(item) and not waiting):  # A sub-agent marks its own.
            continue
        call: Any = item.raw_item
        is_childs = waiting and "answer" not in waiting
        shown = pause if is_childs else {"approval_id": pause["approval_id"], "reason": pause["reason"]}
        added = {"provider_data": {**(as_dict(call).get("provider_data") or {}), "interlock": shown}}
        item.raw_item = {**call, **added} if isinstance(call, dict) else call.model_copy(update=added)


async def pass_on_answers(run: Run, context: RunContextWrapper[Any]) -> None:
    """Tells Interlock what a person answered, and words each no so that rules read it as a failure."""
    if run.state is None:
        return
    for item in run.state.get_interruptions():
        if run.state._find_nested_approval_state(item):  # That is for the sub-agent's own run.
            continue
        name, call_id = item.name or "", item.call_id or ""
        answer = context.get_approval_status(name, call_id, existing_pending=item)
        if answer is None:
            continue
        note = context.get_rejection_message(name, call_id, existing_pending=item)
        pause, waiting = run.saved.pauses.get(call_id), run.saved.waiting.get(call_id)
        if waiting and "answer" not in waiting:  # The tool runs again, and its agent takes the answer.
            waiting |= {"answer": answer, "note": note}
            context.approve_tool(item)
            continue
        if pause:
            await run.guard.forward(pause["approval_id"], answer, note or "")
        if answer:
            continue
        run.saved.waiting.pop(call_id, None)
        if pause:
            decision = await run.guard.decide(pause["tool"], pause["arguments"], call_id, run.history())
            context.reject_tool(item, rejection_message=(await run.guard.decline(decision)).feedback)
        elif note is not None:
            context.reject_tool(item, rejection_message=as_failure(note, "declined"))
