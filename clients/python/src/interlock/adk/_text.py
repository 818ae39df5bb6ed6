"""The text that a user sees."""

from collections import defaultdict
from dataclasses import dataclass, field

from google.adk.agents.context import Context
from google.adk.events import Event
from google.adk.models.llm_response import LlmResponse
from google.genai import types

from interlock.adk import _task
from interlock.adk._history import is_plumbing, result_message, spoken
from interlock.adk._marks import Marks
from interlock.adk._results import for_model, for_rules, parsed, wrapped, written
from interlock.adk._run import Run
from interlock.adk._thoughts import WITHHELD, Thoughts
from interlock.v1.history_pb2 import Message

_ANSWERS = ("set_model_response", "finish_task")  # Calls whose arguments are an agent's answer.
_QUESTION = "adk_request_input"


@dataclass
class _Turn:
    """An agent's latest turn."""

    words: list[str] = field(default_factory=list)  # What the model wrote, and what the guards left of that.
    shown: dict[str, str] = field(default_factory=dict)  # What may be shown of each text that has been checked.
    holds: bool | None = None


class Text:
    def __init__(self, run: Run, thoughts: Thoughts) -> None:
        self.output_keys: set[str] = set()
        self._run = run
        self._thoughts = thoughts
        self._turns: defaultdict[tuple[str, str | None], _Turn] = defaultdict(_Turn)

    def begin_turn(self, context: Context) -> None:
        """Forgets earlier verdicts, since the history has grown and the policy may have changed."""
        self._turns[context.agent_name, context.branch] = _Turn()

    def note_model_words(self, context: Context, response: LlmResponse) -> None:
        self._turn(context).words += _texts(response)

    async def check_response(self, context: Context, response: LlmResponse) -> None:
        """Checks a model's turn before the kit copies it into state and into a workflow's next node."""
        if not self._run.is_private:
            await self._check_content(context, response)
            await self._check_error(context, response)

    async def check_event(self, event: Event, marks: Marks) -> None:
        """Checks what has come by another way: from a callback, a node, a tool or another kind of agent."""
        context = self._run.author_of(event).context
        if marks.get("foreign") and await self._must_hold(context):
            await self._check_error(context, event)
            _drop_raw_reply(event)
        if event.partial:
            if await self._must_hold(context):
                event.content = event.output = event.grounding_metadata = event.logprobs_result = None
            return
        if event.author == "user" or not (self._is_by_model(context, event) or self._repeats_a_result(event)):
            marks["outside"] = True
        has_answer = not self._run.is_private and await self._check_shown(context, event)

        delta = event.actions.state_delta
        keys = self.output_keys & delta.keys()
        if (keys or has_answer) and await self._must_hold(context):
            for key in keys:
                delta[key] = await self._check_value(context, delta[key])
            if has_answer:
                event.output = await self._check_value(context, event.output)

    async def _check_shown(self, context: Context, event: Event) -> bool:
        """Checks an event's content. Returns whether its output is an answer too."""
        if event.actions.skip_summarization:
            await self._check_results(context, event)
        changed = await self._check_content(context, event)
        # Other nodes' outputs are the workflow's own data, as a tool's result is.
        is_answer = changed or any("/" not in path for path in event.node_info.output_for or ())
        return is_answer and event.output is not None

    def _turn(self, context: Context) -> _Turn:
        return self._turns[context.agent_name, context.branch]

    def _is_by_model(self, context: Context, response: LlmResponse) -> bool:
        """A planner or a code executor cuts a model's text into pieces, so a piece of it counts."""
        whole = "\n".join(self._turn(context).words)
        return all(text in whole for text in _texts(response))

    def _repeats_a_result(self, event: Event) -> bool:
        """The kit repeats as text an agent's result that is not summarised, and that of `set_model_response`."""
        if event.get_function_responses():
            return bool(event.actions.skip_summarization)
        for earlier in reversed(self._run.invocation.session.events):
            if earlier.content and (earlier.author, earlier.branch) == (event.author, event.branch):
                return earlier.actions.set_model_response is not None
        return False

    async def _check_content(self, context: Context, response: LlmResponse) -> bool:
        """Returns whether the guards changed anything."""
        if not (response.content and response.content.parts):
            return False
        parts = response.content.parts
        thought = "".join(part.text for part in parts if part.thought and part.text and part.text != WITHHELD)
        if thought and await self._must_hold(context) and await self._check(context, thought) != thought:
            parts = self._thoughts.withhold(parts)
        said = spoken(response.content)
        shown = await self._check(context, said)
        if shown != said:
            parts = _with_text(parts, shown)
        parts = [await self._check_call(context, part) for part in parts]
        if parts == response.content.parts:
            return False
        by_model = self._is_by_model(context, response)
        response.content = types.Content(role=response.content.role, parts=parts)
        if by_model:
            self.note_model_words(context, response)
        # These quote the text.
        response.logprobs_result = None
        if response.grounding_metadata:
            response.grounding_metadata = response.grounding_metadata.model_copy(update={"grounding_supports": None})
        return True

    async def _check_error(self, context: Context, response: LlmResponse) -> None:
        if response.error_message and await self._must_hold(context):
            response.error_message = await self._check(context, response.error_message)

    async def _check_call(self, context: Context, part: types.Part) -> types.Part:
        """Checks a call that only carries words for the user."""
        call = part.function_call
        if not (call and call.args) or is_plumbing(call):
            return part
        if call.name in _ANSWERS:
            shown = await self._check_value(context, call.args)
        elif call.name == _QUESTION and call.args.get("message"):
            shown = {**call.args, "message": await self._check_value(context, call.args["message"])}
        else:
            return part
        if not isinstance(shown, dict):
            return types.Part(text=written(shown))
        return part.model_copy(update={"function_call": call.model_copy(update={"args": shown})})

    async def _check_results(self, context: Context, event: Event) -> None:
        """Checks results that no model will put into words, and so are the answer."""
        for result in event.get_function_responses():
            if result.name == "finish_task" or result.id in event.actions.requested_tool_confirmations:
                continue
            text = for_rules(result.response)
            shown = await self._check(context, text, result_message(result.name or "", result.id or "", text))
            if shown != text:
                result.response = wrapped(for_model(result.response, shown))
                self._turn(context).shown[for_rules(result.response)] = for_rules(result.response)

    async def _check_value(self, context: Context, value: object) -> object:
        text = spoken(value) if isinstance(value, types.Content) else written(value)
        shown = await self._check(context, text)
        if shown == text:
            return value
        return shown if isinstance(value, str) else parsed(shown)

    async def _check(self, context: Context, text: str, *ending: Message) -> str:
        turn = self._turn(context)
        if text and text not in turn.shown:
            shown = await _task.shown(self._run.member(context), text, *ending)
            value = written(parsed(shown))  # The kit writes JSON anew on its way to state.
            turn.shown |= {value: value, shown: shown, text: shown}
        return turn.shown.get(text, "")

    async def _must_hold(self, context: Context) -> bool:
        turn = self._turn(context)
        if turn.holds is None:
            turn.holds = not await _task.may_stream(self._run.member(context))
        return turn.holds


def _drop_raw_reply(event: Event) -> None:
    """The kit copies all that a remote agent has sent into each event, and reads back only the task's state."""
    metadata = event.custom_metadata or {}
    if reply := metadata.get("a2a:response"):
        kept = {"id": reply.get("id")}
        if "status" in reply:
            kept["status"] = {key: value for key, value in reply["status"].items() if key == "state"}
        metadata["a2a:response"] = kept
    if "a2a:error" in metadata:
        metadata["a2a:error"] = event.error_message


def _texts(response: LlmResponse) -> list[str]:
    return [part.text for part in response.content.parts or () if part.text] if response.content else []


def _with_text(parts: list[types.Part], text: str) -> list[types.Part]:
    """Puts the text in the first part that had any. The others stay only for their signatures."""
    kept = []
    for part in parts:
        if part.thought or not part.text:
            kept.append(part)
        elif text or part.thought_signature:
            kept.append(part.model_copy(update={"text": text}))
            text = ""
    return kept
