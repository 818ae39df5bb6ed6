"""A session's events as Interlock's messages. They hold all that was said, also after compaction."""

from collections.abc import Iterator

from google.adk.agents.context import Context
from google.adk.events import Event
from google.genai import types

from interlock._json import as_text, valid
from interlock.v1 import history_pb2 as pb

_CONFIRMATION = "adk_request_confirmation"
_STRUCTURED_ANSWER = "set_model_response"
_PLUMBING = {_CONFIRMATION, "adk_request_credential"}


def history(context: Context, system_prompt: str, delegated: bool) -> list[pb.Message]:
    """In a `delegated` session, what stands as the user's words was written by the agent that called this one."""
    messages = [pb.Message(role=pb.ROLE_SYSTEM, text=valid(system_prompt))] if system_prompt else []
    for event in _events(context):
        messages += _convert(event, pb.ROLE_USER if event.author == "user" and not delegated else pb.ROLE_ASSISTANT)
    return messages


def shown_approval(context: Context) -> str | None:
    """Returns the approval that the user has just answered for this call, from the session's own record of it."""
    events = context.session.events
    answers = next((event.get_function_responses() for event in reversed(events) if event.author == "user"), [])
    answered = {answer.id for answer in answers}
    for event in reversed(events):
        for call in event.get_function_calls():
            if event.author == "user" or call.name != _CONFIRMATION or call.id not in answered or not call.args:
                continue
            payload = call.args["toolConfirmation"].get("payload")
            if call.args["originalFunctionCall"]["id"] == context.function_call_id and isinstance(payload, dict):
                return payload.get("approval_id")
    return None


def spoken(content: types.Content) -> str:
    return "".join(part.text for part in content.parts or () if part.text and not part.thought)


def final_answer(content: types.Content) -> str:
    """Returns the answer in a model's turn, which is JSON if it comes as a call, or nothing if the run goes on."""
    calls = [part.function_call for part in content.parts or () if part.function_call]
    if structured := [as_text("the answer", call.args) for call in calls if call.name == _STRUCTURED_ANSWER]:
        return "\n".join(structured)
    return "" if calls else spoken(content)


def _events(context: Context) -> list[Event]:
    events: list[Event] = []
    for event in context.session.events:
        if rewound := event.actions.rewind_before_invocation_id:
            del events[next((i for i, e in enumerate(events) if e.invocation_id == rewound), len(events)) :]
        elif not (event.branch and context.branch) or f"{context.branch}.".startswith(f"{event.branch}."):
            events.append(event)
    return events


def _convert(event: Event, role: pb.Role.ValueType) -> Iterator[pb.Message]:
    cites = _lists_any(event.grounding_metadata) or _lists_any(event.citation_metadata)
    if cites:
        yield _attachment("[search result]")
    if not event.content:
        return
    parts = event.content.parts or []
    by_model = event.author != "user" and event.content.role == "model"
    if not all(_is_own(part, by_model, role == pb.ROLE_USER) for part in parts):
        yield _attachment("[document]")
    for result in event.get_function_responses():
        # A call that paused has a stand-in result, and gets its real one later.
        if result.name not in _PLUMBING and result.id not in event.actions.requested_tool_confirmations:
            yield from _result(result)
    calls = [
        pb.ToolCallProposal(tool=call.name or "", arguments=valid(as_text("a call", call.args)), call_id=call.id or "")
        for call in event.get_function_calls()
        if call.name not in _PLUMBING
    ]
    if (text := spoken(event.content)) or calls:
        yield pb.Message(role=pb.ROLE_ASSISTANT if calls else role, text=valid(text), tool_calls=calls, untrusted=cites)


def _is_own(part: types.Part, by_model: bool, by_user: bool) -> bool:
    """Is false of what the speaker passed on: a file, a screenshot, or what a vendor's own tool found."""
    if part.code_execution_result or part.tool_response:
        return False
    file = part.inline_data or part.file_data
    if not file:
        return True
    medium = (file.mime_type or "").partition("/")[0]
    if by_model:
        return medium in ("image", "audio", "video")
    return by_user and medium == "audio" and not part.file_data  # A link may be to anyone's recording.


def _result(result: types.FunctionResponse) -> Iterator[pb.Message]:
    text = valid(as_text("a result", result.model_dump(mode="json", include={"response"})["response"]))
    running = bool(result.will_continue)
    yield pb.Message(
        role=pb.ROLE_TOOL, text=text, call_id=result.id or "", tool=result.name or "", is_error=running, running=running
    )
    if result.parts:
        yield _attachment("[file]")


def _attachment(placeholder: str) -> pb.Message:
    return pb.Message(role=pb.ROLE_USER, text=placeholder, untrusted=True)


def _lists_any(sources: types.GroundingMetadata | types.CitationMetadata | None) -> bool:
    return sources is not None and any(sources.model_dump(exclude_none=True).values())
