"""A session's events as Interlock's messages. They hold all that was said, also after compaction."""

from collections.abc import Iterable, Iterator

from google.adk.agents.context import Context
from google.adk.agents.invocation_context import InvocationContext
from google.adk.events import Event
from google.adk.plugins.global_instruction_plugin import GlobalInstructionPlugin
from google.genai import types

from interlock._json import valid
from interlock.adk._marks import added_parts, marks_of
from interlock.adk._results import for_rules, written
from interlock.v1 import history_pb2 as pb

CODE_TOOL = "execute_code"

_CONFIRMATION = "adk_request_confirmation"
_NODE_CONFIRMATION = "wf_tool_confirmation:"  # With the node's path, the ID of its request.
_PLUMBING = {_CONFIRMATION, "adk_request_credential"}


def history(context: Context, outside: Iterable[str], unguarded: frozenset[str], delegated: bool) -> list[pb.Message]:
    """In a `delegated` session, what stands as the user's words was written by the agent that called this one."""
    prompt = "\n\n".join(_instructions(context.get_invocation_context()))
    messages = [pb.Message(role=pb.ROLE_SYSTEM, text=valid(prompt))] if prompt else []
    messages += map(_untrusted, outside)
    awaited: set[str] = set()
    for event in _events(context):
        if marks_of(event).get("foreign"):
            messages += _foreign(event)
            continue
        awaited |= event.long_running_tool_ids or set()
        messages += _convert(event, pb.ROLE_USER if event.author == "user" and not delegated else pb.ROLE_ASSISTANT)
        messages += _results(event, awaited, unguarded)
        # A model's request shows which outputs it reads. A tool node may have been given any.
        messages += _output(event, is_read=context.node is not None)
    return messages


def shown_approval(context: Context) -> str | None:
    """Returns the approval that the user has just answered for this call, from the session's own record of it."""
    events = context.session.events
    answers = next((event.get_function_responses() for event in reversed(events) if event.author == "user"), [])
    answered = {answer.id for answer in answers}
    for event in reversed(events):
        if event.author == "user" or marks_of(event).get("foreign"):
            continue
        for call in event.get_function_calls():
            if call.id not in answered or not call.args:
                continue
            if context.node and call.id == _NODE_CONFIRMATION + context.node_path:
                payload = call.args["payload"].get("confirmation_payload")
            elif call.name == _CONFIRMATION and call.args["originalFunctionCall"]["id"] == context.function_call_id:
                payload = call.args["toolConfirmation"].get("payload")
            else:
                continue
            return payload.get("approval_id") if isinstance(payload, dict) else None
    return None


def call_message(tool: str, arguments: str, call_id: str) -> pb.Message:
    call = pb.ToolCallProposal(tool=tool, arguments=valid(arguments), call_id=call_id)
    return pb.Message(role=pb.ROLE_ASSISTANT, tool_calls=[call])


def result_message(tool: str, call_id: str, text: str, *, failed: bool = False, running: bool = False) -> pb.Message:
    return pb.Message(
        role=pb.ROLE_TOOL, tool=tool, call_id=call_id, text=valid(text), is_error=failed or running, running=running
    )


def spoken(content: types.Content) -> str:
    return "".join(part.text for part in content.parts or () if part.text and not part.thought)


def text_of(part: types.Part) -> str:
    if call := part.function_call:
        return written(call.args or {})
    if result := part.function_response:
        return written(result.response or {})
    return part.text or "[document]"


def texts_of(instruction: object) -> Iterator[str]:
    """Yields the texts of an instruction in any of the forms that the kit takes."""
    if isinstance(instruction, types.Content):
        instruction = instruction.parts
    if isinstance(instruction, list):
        for item in instruction:
            yield from texts_of(item)
    elif isinstance(instruction, types.Part):
        yield instruction.text or "[document]"
    elif instruction:
        yield str(instruction)


def fixed_plugins(invocation: InvocationContext) -> Iterator[GlobalInstructionPlugin]:
    for plugin in invocation.plugin_manager.plugins:
        if type(plugin) is GlobalInstructionPlugin and isinstance(plugin.global_instruction, str):
            yield plugin


def is_node_input(event: Event) -> bool:
    """A workflow gives an agent the output of the node before it as the user's."""
    return event.author == "user" and bool(event.node_info.path) and not event.get_function_responses()


def _instructions(invocation: InvocationContext) -> Iterator[str]:
    """Yields the operator's instructions as they were written, with nothing filled in."""
    agent = invocation.agent
    for instruction in (
        *(plugin.global_instruction for plugin in fixed_plugins(invocation)),
        getattr(getattr(agent, "root_agent", None), "global_instruction", ""),
        getattr(agent, "static_instruction", ""),
        getattr(agent, "instruction", ""),
    ):
        if not callable(instruction):
            yield from texts_of(instruction)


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
        yield _untrusted("[search result]")
    if not event.content or is_node_input(event):
        return
    added = added_parts(event) if event.author == "user" else set()
    parts = []
    for n, part in enumerate(event.content.parts or ()):
        if n in added and not part.function_response:
            yield _untrusted(text_of(part))
        else:
            parts.append(part)
    if len(parts) == 1 and parts[0].code_execution_result and event.author != "user":
        yield _code_result(parts[0].code_execution_result)
        return
    by_model = event.author != "user" and event.content.role == "model"
    if not all(_is_own(part, by_model, role == pb.ROLE_USER) for part in parts):
        yield _untrusted("[document]")
    calls = [
        pb.ToolCallProposal(tool=call.name or "", arguments=valid(written(call.args)), call_id=call.id or "")
        for call in event.get_function_calls()
        if not is_plumbing(call)
    ]
    if by_model and parts and (code := parts[-1].executable_code):
        calls.append(pb.ToolCallProposal(tool=CODE_TOOL, arguments=valid(written({"code": code.code}))))
    if (text := spoken(types.Content(parts=parts))) or calls:
        untrusted = cites or marks_of(event).get("outside", False)
        yield pb.Message(
            role=pb.ROLE_ASSISTANT if calls else role, text=valid(text), tool_calls=calls, untrusted=untrusted
        )


def _foreign(event: Event) -> Iterator[pb.Message]:
    """The calls and results that such an agent tells of are only its words, and satisfy no rule."""
    for part in (event.content.parts or ()) if event.content else ():
        yield _untrusted(text_of(part))
    if event.output is not None:
        yield _untrusted(written(event.output))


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


def _results(event: Event, awaited: set[str], unguarded: frozenset[str]) -> Iterator[pb.Message]:
    """`awaited` has the IDs of long-running calls, whose last result comes in a message to the runner."""
    for result in event.get_function_responses():
        # A call that paused has a stand-in result, and gets its real one later.
        if is_plumbing(result) or result.id in event.actions.requested_tool_confirmations:
            continue
        text, sent = for_rules(result.response), event.author == "user" and not event.node_info.path
        if sent and result.id not in awaited:
            yield _untrusted(text)
            continue
        failed = result.id in marks_of(event).get("failed", ()) or bool((result.response or {}).get("isError"))
        running = bool(result.will_continue) or (result.id in awaited and not sent and not failed)
        message = result_message(result.name or "", result.id or "", text, failed=failed, running=running)
        message.untrusted = result.name in unguarded
        yield message
        if result.parts:
            yield _untrusted("[file]")


def _output(event: Event, is_read: bool) -> Iterator[pb.Message]:
    marks = marks_of(event)
    if call := marks.get("call"):
        yield call_message(call["tool"], call["arguments"], call["id"])
        yield result_message(call["tool"], call["id"], for_rules(event.output), failed="failed" in marks)
    elif is_read and event.output is not None and not event.content:
        yield _untrusted(written(event.output))


def _code_result(result: types.CodeExecutionResult) -> pb.Message:
    text = (result.output or "").removeprefix("Code execution result:\n")
    return result_message(CODE_TOOL, "", text, failed=result.outcome != types.Outcome.OUTCOME_OK)


def is_plumbing(part: types.FunctionCall | types.FunctionResponse) -> bool:
    return part.name in _PLUMBING or (part.id or "").startswith(_NODE_CONFIRMATION)


def _untrusted(text: str) -> pb.Message:
    return pb.Message(role=pb.ROLE_USER, text=valid(text), untrusted=True)


def _lists_any(sources: types.GroundingMetadata | types.CitationMetadata | None) -> bool:
    return sources is not None and any(sources.model_dump(exclude_none=True).values())
