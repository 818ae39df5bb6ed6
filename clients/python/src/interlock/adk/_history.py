"""A session's events as Interlock's messages. They hold all that was said, also after compaction."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from google.adk.agents.context import Context
from google.adk.agents.invocation_context import InvocationContext
from google.adk.events import Event
from google.adk.plugins.global_instruction_plugin import GlobalInstructionPlugin
from google.genai import types

from interlock._json import valid
from interlock.adk._marks import NodeCall, added_parts, marks_of
from interlock.adk._results import for_rules, readable, written
from interlock.adk._seats import Seat, seat_of
from interlock.v1 import history_pb2 as pb

CODE_TOOL = "execute_code"

_CONFIRMATION = "adk_request_confirmation"
_NODE_CONFIRMATION = "wf_tool_confirmation:"  # With the node's path, the ID of its request.
_PLUMBING = {_CONFIRMATION, "adk_request_credential"}


@dataclass
class Heard:
    """What a session's model has read in this run, beside the session's own events."""

    texts: dict[str, bool] = field(default_factory=dict)  # Each is in no event, and maps to whether it is outside text.
    events: set[str] = field(default_factory=set)  # By ID.

    def add_outside(self, texts: Iterable[str]) -> None:
        self.texts.update(dict.fromkeys(texts, True))


def history(context: Context, seat: Seat, heard: Heard, unguarded: frozenset[str], is_child: bool) -> list[pb.Message]:
    prompt = "\n\n".join(_instructions(context.get_invocation_context()))
    messages = [pb.Message(role=pb.ROLE_SYSTEM, text=valid(prompt))] if prompt else []
    # In a session with no parent, another agent's words must not stand as the user's.
    others = pb.ROLE_USER if is_child else pb.ROLE_ASSISTANT
    for text, is_outside in heard.texts.items():
        messages.append(_untrusted(text) if is_outside else pb.Message(role=others, text=valid(text)))
    # A model's request shows which outputs it reads. A tool node may have been given any.
    return messages + conversation(_events(context), seat, unguarded, context.node is not None, heard.events, others)


def conversation(
    events: Iterable[Event],
    seat: Seat,
    unguarded: frozenset[str],
    reads_outputs: bool,
    heard: Collection[str] = (),
    others: pb.Role.ValueType = pb.ROLE_ASSISTANT,
) -> list[pb.Message]:
    """Of other sessions' events it has only the words that were heard, since each result counts where it was got."""
    messages: list[pb.Message] = []
    awaited: set[str] = set()
    callers: dict[str | None, Seat] = {}
    for event in events:
        marks, own = marks_of(event), seat_of(event) == seat
        if marks.get("foreign"):
            messages += _foreign(event) if own else ()
            continue
        awaited |= event.long_running_tool_ids or set()
        callers |= {call.id: seat_of(event) for call in event.get_function_calls()}
        if own:
            messages += _convert(event, pb.ROLE_USER if event.author == "user" else pb.ROLE_ASSISTANT)
        elif event.id in heard and event.content and (text := spoken(event.content)):
            messages.append(pb.Message(role=others, text=valid(text)))
        for result in event.get_function_responses():
            if callers.get(result.id, ()) == seat if _is_sent(event) else own:
                messages += _result(event, result, awaited, unguarded)
        if call := marks.get("call"):
            messages += _node_call(event, call) if own else ()
        elif reads_outputs and event.output is not None and (marks.get("outside") or not event.content):
            messages.append(_untrusted(readable(event.output)))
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
        return readable(result.response or {})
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


def cites(event: Event) -> bool:
    return _lists_any(event.grounding_metadata) or _lists_any(event.citation_metadata)


def _is_sent(event: Event) -> bool:
    return event.author == "user" and not event.node_info.path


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
    if cites(event):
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
        untrusted = cites(event) or marks_of(event).get("outside", False)
        yield pb.Message(
            role=pb.ROLE_ASSISTANT if calls else role, text=valid(text), tool_calls=calls, untrusted=untrusted
        )


def _foreign(event: Event) -> Iterator[pb.Message]:
    """The calls and results that such an agent tells of are only its words, and satisfy no rule."""
    for part in (event.content.parts or ()) if event.content else ():
        yield _untrusted(text_of(part))
    if event.output is not None:
        yield _untrusted(readable(event.output))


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


def _result(
    event: Event, result: types.FunctionResponse, awaited: set[str], unguarded: frozenset[str]
) -> Iterator[pb.Message]:
    """`awaited` has the IDs of long-running calls, whose last result comes in a message to the runner."""
    # A call that paused has a stand-in result, and gets its real one later.
    if is_plumbing(result) or result.id in event.actions.requested_tool_confirmations:
        return
    text, sent, marks = for_rules(result.response), _is_sent(event), marks_of(event)
    if sent and result.id not in awaited:
        yield _untrusted(text)
        return
    failed = result.id in marks.get("failed", ()) or bool((result.response or {}).get("isError"))
    running = bool(result.will_continue) or (result.id in awaited and not sent and not failed)
    message = result_message(result.name or "", result.id or "", text, failed=failed, running=running)
    message.untrusted = result.name in unguarded and result.id not in marks.get("answers", ())
    yield message
    if result.parts:
        yield _untrusted("[file]")


def _node_call(event: Event, call: NodeCall) -> Iterator[pb.Message]:
    yield call_message(call["tool"], call["arguments"], call["id"])
    yield result_message(call["tool"], call["id"], for_rules(event.output), failed="failed" in marks_of(event))


def _code_result(result: types.CodeExecutionResult) -> pb.Message:
    text = (result.output or "").removeprefix("Code execution result:\n")
    return result_message(CODE_TOOL, "", text, failed=result.outcome != types.Outcome.OUTCOME_OK)


def is_plumbing(part: types.FunctionCall | types.FunctionResponse) -> bool:
    return part.name in _PLUMBING or (part.id or "").startswith(_NODE_CONFIRMATION)


def _untrusted(text: str) -> pb.Message:
    return pb.Message(role=pb.ROLE_USER, text=valid(text), untrusted=True)


def _lists_any(sources: types.GroundingMetadata | types.CitationMetadata | None) -> bool:
    return sources is not None and any(sources.model_dump(exclude_none=True).values())
