"""The check of all text that a run shows."""

import json
import uuid
from typing import Any

from agents import Agent, UserError
from agents.run_internal.error_handlers import format_final_output_text, validate_handler_final_output
from openai.types.responses import (
    ResponseOutputMessage,
    ResponseOutputRefusal,
    ResponseOutputText,
    ResponseReasoningItem,
)

from interlock._guard import UNCHECKED_ANSWER
from interlock._json import as_text
from interlock.openai_agents._items import Item, as_dict
from interlock.openai_agents._run import Run

# The items of a response that hold nothing but the model's own work, or the operator's tools.
_HOME_MADE = {"reasoning", "program", "program_output", "tool_search_output", "mcp_approval_request"} | {
    f"{kind}_call"
    for kind in ("function", "custom_tool", "shell", "local_shell", "apply_patch", "computer", "tool_search")
}


async def check_response(run: Run, output: list[Any], may_stream: bool | None = None) -> None:
    """Logs a model's response, and changes it in place to what may be shown."""
    run.log.begin_turn()
    is_committed = True
    for item in output:
        if isinstance(item, ResponseOutputMessage):
            cites = _log_sources(run, item)
            was_checked = run.checks_text and await _check_message(run, item)
            is_committed = was_checked or (is_committed and not cites)
        elif as_dict(item).get("type") not in _HOME_MADE:
            is_committed = False
        run.log.add(item)
    if not is_committed:
        # No report tells of what the vendor's own tools read, and a later run may not have these items.
        await run.guard._session.check_output("", history=run.history())

    thoughts = [i for i, item in enumerate(output) if isinstance(item, ResponseReasoningItem) and _thought(item)]
    if not (run.checks_text and thoughts):
        return
    if may_stream is None:
        may_stream = await run.guard.may_stream()
    if not may_stream:
        for i in thoughts:
            output[i] = await _checked_reasoning(run, output[i])


def with_reasoning_restored(run: Run, item: Any) -> Any:
    """Gives a model its reasoning back as it was signed."""
    if not isinstance(item, dict) or item.get("type") != "reasoning":
        return item
    name = (item.get("provider_data") or {}).get("interlock") or item.get("id")
    return run.saved.reasoning.get(name or "", item)


async def checked_output(run: Run, agent: Agent[Any], output: object) -> object:
    """Returns what may be shown of a final output that a function made, and not the model."""
    is_text = agent.output_type in (None, str) or isinstance(output, str)
    text = str(output) if is_text else _as_json(agent, output)
    if not run.checks_text or text in run.answers:
        return output
    shown = await run.guard.shown(text, run.history())
    if shown == text:
        return output
    if is_text:
        return shown
    try:
        return validate_handler_final_output(agent, json.loads(shown), data_redacted=True)
    except (UserError, ValueError):  # It was denied, or a placeholder does not fit the type.
        return shown


def _as_json(agent: Agent[Any], output: object) -> str:
    try:
        return as_text("the answer", output)
    except ValueError:
        return str(format_final_output_text(agent, output))


def _log_sources(run: Run, message: ResponseOutputMessage) -> bool:
    """An answer that is replaced loses its annotations, so the server learns here what the model read."""
    cited = [part for part in message.content if isinstance(part, ResponseOutputText) and part.annotations]
    if cited:
        run.log.add({"role": "assistant", "content": [{**as_dict(part), "text": ""} for part in cited]})
    return bool(cited)


async def _check_message(run: Run, message: ResponseOutputMessage) -> bool:
    """Returns whether the server has answered, and so has the history."""
    texts = [part for part in message.content if isinstance(part, ResponseOutputText)]
    refusals = [part for part in message.content if isinstance(part, ResponseOutputRefusal)]
    text = "".join(part.text or "" for part in texts)
    refusal = "".join(part.refusal or "" for part in refusals)
    history = run.history()
    shown = await run.guard.shown(text, history)
    shown_refusal = await run.guard.shown(refusal, history)
    if shown != text:
        texts = [ResponseOutputText(type="output_text", text=shown, annotations=[])]
    if shown_refusal != refusal:
        refusals = [ResponseOutputRefusal(type="refusal", refusal=shown_refusal)]
    message.content = [*texts, *refusals]
    return bool(text) and shown != UNCHECKED_ANSWER


def _thought(item: ResponseReasoningItem) -> str:
    blocks = (as_dict(item).get("provider_data") or {}).get("thinking_blocks") or ()
    texts = [part.text for part in [*(item.summary or ()), *(item.content or ())]]
    texts += [block.get("thinking") for block in blocks]
    return "\n\n".join(dict.fromkeys(filter(None, texts)))


async def _checked_reasoning(run: Run, item: ResponseReasoningItem) -> ResponseReasoningItem:
    """Leaves out all of the text if a guard objects, since a vendor refuses signed text that was changed."""
    text = _thought(item)
    if await run.guard.shown(text, run.history()) == text:
        return item
    original = as_dict(item)
    blank: Item = {"type": "reasoning", "id": item.id, "summary": []}
    if "provider_data" in original:  # It is not OpenAI's, so its ID is made up and its signature covers the text.
        name = uuid.uuid4().hex
        blank["provider_data"] = {"interlock": name}
    else:
        name = item.id
        blank |= {field: original[field] for field in ("encrypted_content", "status") if field in original}
    run.saved.reasoning[name] = original
    return ResponseReasoningItem(**blank)
