"""No text reaches the user or the session before its check."""

import asyncio
from typing import Any

import pytest
from google.adk.agents import RunConfig
from google.adk.agents.run_config import StreamingMode
from google.adk.events import Event, RequestInput
from google.adk.models import LlmResponse
from google.adk.planners import PlanReActPlanner
from google.adk.tools import AgentTool, FunctionTool
from google.adk.workflow import Workflow
from google.genai import types
from pydantic import BaseModel

from hosts.adk_kit import Kit, gives, kit_fixture, plugin, says  # noqa: F401
from interlock import Client
from relay import Relay

SECRET, REDACTED = "It is ann@example.com.", "It is [EMAIL]."
STREAM = RunConfig(streaming_mode=StreamingMode.SSE)


class Contact(BaseModel):
    address: str


async def streamed() -> Any:
    for piece in "It is ann@", "example.com.":
        yield says(piece, partial=True)
    yield says(SECRET)


def test_partial_events_are_held(kit: Kit) -> None:
    shown = []
    kit.before = [plugin(on_event_callback=lambda event, **_: shown.append(event.model_dump_json()))]
    kit.run(kit.agent(streamed), run_config=STREAM)
    assert (kit.texts(), "ann@" in kit.seen() + "".join(shown)) == ([REDACTED], False)


@pytest.mark.parametrize(("policy", "options"), [("adk-open", {}), ("adk", {"check_output": False})])
def test_text_streams_where_no_guard_can_remove_it(kit: Kit, policy: str, options: dict[str, bool]) -> None:
    arrived = asyncio.Event()

    async def waits_for_the_user() -> Any:
        yield says("Oh ", partial=True)
        await asyncio.wait_for(arrived.wait(), 30)
        yield says("Oh darn.")

    kit.policy, kit.guard_options = policy, options
    kit.run(kit.agent(waits_for_the_user), run_config=STREAM, watch=lambda event: event.content and arrived.set())
    assert kit.texts() == ["Oh ", "Oh darn."]


def test_text_is_held_while_the_server_is_down(kit: Kit, relay: Relay) -> None:
    async def cut() -> Any:
        relay.cut()
        async for response in streamed():
            yield response

    kit.policy, kit.client = "adk-open", relay.client
    kit.run(kit.agent(cut), run_config=STREAM)
    assert kit.texts() == ["The answer could not be checked, so it is not shown."]


@pytest.mark.parametrize("text", [SECRET, "Oh darn."])
def test_text_beside_a_call_is_checked_and_the_call_kept(kit: Kit, text: str) -> None:
    call = types.Part(function_call={"name": "send", "args": {}}, thought_signature=b"signed")
    agent = kit.agent([text[:8], text[8:], call], output_key="answer")
    kit.run(agent)
    assert (kit.ran, "ann@" in kit.seen(), "darn" in kit.seen()) == (["send"], False, False)
    assert agent.model.requests[-1].contents[1].parts[-1].thought_signature == b"signed"


def test_answer_is_checked_once(kit: Kit, admin: Client) -> None:
    kit.run(kit.agent(SECRET, output_key="answer"))
    assert kit.session().state["answer"] == REDACTED
    assert sum(decision.HasField("output") for decision in kit.record(admin).decisions) == 1


async def broken() -> Any:
    raise ConnectionError
    yield


HOOKS = {
    "before_agent_callback": lambda **_: types.ModelContent(SECRET),
    "after_agent_callback": lambda **_: types.ModelContent(SECRET),
    "before_model_callback": lambda **_: says(SECRET),
    "after_model_callback": lambda **_: says(SECRET),
    "on_model_error_callback": lambda **_: says(SECRET),
    "before_run_callback": lambda **_: types.ModelContent(SECRET),
    "on_event_callback": lambda **_: Event(content=types.ModelContent(SECRET)),
}
PLUGINS_ONLY = ("before_run_callback", "on_event_callback")


@pytest.mark.parametrize(
    ("hook", "place"),
    [(hook, place) for hook in HOOKS for place in ("before", "after", "agent")[: 2 if hook in PLUGINS_ONLY else 3]],
)
def test_text_that_a_callback_gives_is_checked(kit: Kit, hook: str, place: str) -> None:
    options = {hook: HOOKS[hook]} if place == "agent" else {}
    if place != "agent":
        setattr(kit, place, [plugin(**{hook: HOOKS[hook]})])
    kit.run(kit.agent(broken if "error" in hook else "Hello.", output_key="answer", **options))
    assert (REDACTED in kit.texts(), "ann@" in kit.seen()) == (True, False)


@pytest.mark.parametrize("by_callback", [False, True])
@pytest.mark.parametrize("as_call", [False, True])
def test_structured_answer_is_checked_in_state_too(kit: Kit, by_callback: bool, as_call: bool) -> None:
    turn = ("set_model_response", {"address": SECRET}) if as_call else Contact(address=SECRET).model_dump_json()
    options = {"before_model_callback": lambda **_: says(turn)} if by_callback else {}
    kit.run(kit.agent(turn, output_schema=Contact, output_key="contact", **options))
    assert (kit.session().state["contact"], "ann@" in kit.seen()) == ({"address": REDACTED}, False)


@pytest.mark.parametrize("place", ["tool", "callback", "agent"])
def test_result_that_is_the_answer_is_checked(kit: Kit, place: str) -> None:
    def look(tool_context: Any) -> str:
        tool_context.actions.skip_summarization = place == "tool"
        return SECRET

    def skip(tool_context: Any, **_: Any) -> None:
        tool_context.actions.skip_summarization = True

    inner = kit.agent(name="look", before_agent_callback=HOOKS["before_agent_callback"])
    tool = AgentTool(inner, skip_summarization=True) if place == "agent" else look
    options = {"after_tool_callback": skip} if place == "callback" else {}
    kit.run(kit.agent(("look", {"request": "Who?"}), tools=[tool], **options))
    assert (REDACTED in kit.seen(), "ann@" in kit.seen()) == (True, False)


def yields_partials() -> Any:
    yield Event(message=SECRET, partial=True)
    yield Event(message=SECRET)


def look() -> str:
    return SECRET


@pytest.mark.parametrize(
    "last",
    [look, gives({"to": [SECRET]}), gives(types.ModelContent(SECRET)), yields_partials, FunctionTool(look)],
    ids=["text", "object", "message", "partials", "tool"],
)
@pytest.mark.parametrize("nested", [False, True])
def test_workflows_output_is_checked(kit: Kit, last: Any, nested: bool) -> None:
    def first() -> None: ...

    flow = Workflow(name="flow", edges=[("START", first, last)])
    kit.run(Workflow(name="outer", edges=[("START", flow)]) if nested else flow)
    assert (REDACTED in kit.seen(), "ann@" in kit.seen()) == (True, False)


def test_question_to_the_user_is_checked(kit: Kit) -> None:
    kit.run(Workflow(name="flow", edges=[("START", gives(RequestInput(message=SECRET)))]))
    assert (REDACTED in kit.seen(), "ann@" in kit.seen()) == (True, False)


def test_tasks_result_is_checked(kit: Kit) -> None:
    kit.run(kit.agent(("finish_task", {"result": SECRET}), mode="task", output_key="answer"))
    assert (REDACTED in str(kit.session().state), "ann@" in kit.seen()) == (True, False)


def test_data_between_nodes_is_left_alone(kit: Kit) -> None:
    def write(node_input: str) -> None:
        kit.ran.append(node_input)

    kit.run(Workflow(name="flow", edges=[("START", look, write)]))
    assert kit.ran == [SECRET]


def test_what_quotes_the_answer_goes_with_it(kit: Kit) -> None:
    grounding = {"web_search_queries": ["who"], "grounding_supports": [{"segment": {"text": SECRET}}]}
    logprobs = {"chosen_candidates": [{"token": "ann@"}]}
    kit.run(kit.agent(says(SECRET, grounding_metadata=grounding, logprobs_result=logprobs)))
    assert (kit.texts(), "ann@" in kit.seen()) == ([REDACTED], False)
    kit.run(kit.agent(LlmResponse(error_code="MALFORMED_FUNCTION_CALL", error_message=SECRET)))
    assert kit.events[-1].error_message == REDACTED


def thought(text: str) -> types.Part:
    return types.Part(text=text, thought=True, thought_signature=b"signed")


@pytest.mark.parametrize("text", [SECRET, "Harmless."])
def test_thought_is_checked_and_goes_back_as_it_was_signed(kit: Kit, text: str) -> None:
    agent = kit.agent([thought(text), ("send", {})])
    kit.run(agent)
    assert (kit.ran, "ann@" in kit.seen(), text in kit.texts()) == (["send"], False, text != SECRET)
    assert agent.model.requests[-1].contents[1].parts[0] == thought(text)


def test_withheld_thought_is_left_out_in_another_process(kit: Kit) -> None:
    kit.run(kit.agent([thought(SECRET), "Hello."]))
    agent = kit.agent(("send", {}))
    kit.run(agent)
    assert (agent.model.requests[0].contents[1].parts, kit.ran) == ([types.Part(text="Hello.")], ["send"])


def test_plan_is_checked_and_does_not_taint(kit: Kit) -> None:
    agent = kit.agent(f"/*PLANNING*/{SECRET}/*FINAL_ANSWER*/Soon.", ("send", {}), planner=PlanReActPlanner())
    kit.run(agent)
    kit.run(agent)
    assert (kit.ran, "ann@" in kit.seen()) == (["send"], False)
