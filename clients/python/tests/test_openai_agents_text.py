"""No text is shown before its check."""

import asyncio
import itertools
import json
import random
from typing import Any

import httpx2
import pytest
from agents import (
    AgentHooks,
    ModelBehaviorError,
    ModelRefusalError,
    OpenAIChatCompletionsModel,
    OpenAIResponsesModel,
    RunHooks,
    SQLiteSession,
    ToolsToFinalOutputResult,
)
from agents.testing import ModelStep, assistant_message
from openai import AsyncOpenAI
from openai.types import responses as api
from pydantic import BaseModel

from hosts.openai_workshop import Workshop, as_seen, call, last_read, shop_fixture  # noqa: F401
from interlock import Client
from interlock._guard import UNCHECKED_ANSWER
from relay import Relay

SECRET = "ann@example.com"
TEXT = f"Write to {SECRET} today."
SHOWN = "Write to [EMAIL] today."


@pytest.fixture
def stream(client: Client, admin: Client, session_id: str) -> Workshop:
    return Workshop(client, admin, session_id, streamed=True)


def everything(shop: Workshop, result: Any, session: Any = None) -> str:
    stored = asyncio.run(session.get_items()) if session else []
    items = [item.raw_item for item in result.new_items]
    return str([shop.events, items, result.raw_responses, result.final_output, stored])


def deltas(shop: Workshop, kind: str = "response.output_text.delta") -> str:
    return "".join(json.loads(event)["delta"] for event in shop.events if f'"type":"{kind}"' in event)


def test_answer_and_text_beside_a_call_are_checked_for_every_reader(shop: Workshop) -> None:
    hooked = []

    class Watcher(RunHooks):
        async def on_llm_end(self, context: Any, agent: Any, response: Any) -> None:
            hooked.append(str(response))

    class AgentWatcher(AgentHooks):
        on_llm_end = Watcher.on_llm_end

    session = SQLiteSession("s")
    agent = shop.agent([TEXT, call("send")], ["Oh darn.", call("send")], TEXT, hooks=AgentWatcher())
    result = shop.run(agent, session=session, hooks=Watcher())
    seen = everything(shop, result, session) + str(hooked)
    assert (SECRET in seen, "darn" in seen, len(hooked), shop.ran) == (False, False, 6, ["send"] * 2)
    assert deltas(shop) == (f"{SHOWN}I cannot say.{SHOWN}" if shop.streamed else "")
    assert deltas(shop, "response.function_call_arguments.delta") == ("{}{}" if shop.streamed else "")


def test_text_that_cannot_be_checked_is_not_shown(shop: Workshop, relay: Relay) -> None:
    shop.client = relay.client
    result = shop.run(shop.agent(ModelStep(responder=lambda _: relay.cut() or [assistant_message("Hush.")])))
    assert (result.final_output, "Hush" in everything(shop, result)) == (UNCHECKED_ANSWER, False)


def test_refusal_is_checked(shop: Workshop) -> None:
    message = assistant_message("")
    message.content = [api.ResponseOutputRefusal(type="refusal", refusal=TEXT)]
    with pytest.raises(ModelRefusalError, match="EMAIL") as raised:
        shop.run(shop.agent(message))
    assert SECRET not in str([shop.events, raised.value])


class Note(BaseModel):
    text: str


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (SECRET, "[EMAIL]"),
        (r"ann\u0040example.com", "[EMAIL]"),
        (rf"To\n{SECRET}", "To\n[EMAIL]"),
        (r"Zo\u00eb", "Zoë"),
    ],
)
def test_structured_answer_is_checked(shop: Workshop, written: str, shown: str) -> None:
    result = shop.run(shop.agent(f'{{"text": "{written}"}}', output_type=Note))
    assert (result.final_output, "example.com" in everything(shop, result)) == (Note(text=shown), False)


@pytest.mark.parametrize("written", ["darn", r"Oh\ndarn", r"d\u0061rn"])
def test_structured_answer_that_is_denied_is_not_shown(shop: Workshop, written: str) -> None:
    with pytest.raises(ModelBehaviorError):
        shop.run(shop.agent(f'{{"text": "{written}"}}', output_type=Note))
    assert written.replace("\\", "\\\\") not in "".join(shop.events)


@pytest.mark.parametrize(("made", "shown"), [(TEXT, SHOWN), (Note(text=TEXT), Note(text=SHOWN))])
def test_answer_that_a_function_makes_is_checked(shop: Workshop, made: object, shown: object) -> None:
    def finish(*_: object) -> ToolsToFinalOutputResult:
        return ToolsToFinalOutputResult(True, made)

    assert shop.run(shop.agent(call("send"), tool_use_behavior=finish, output_type=type(made))).final_output == shown
    session = SQLiteSession("s")
    handlers = {"max_turns": lambda _: made}
    result = shop.run(
        shop.agent(call("send"), output_type=type(made)), max_turns=1, error_handlers=handlers, session=session
    )
    assert (result.final_output, SECRET in everything(shop, result, session)) == (shown, False)


def test_stream_of_a_sub_agent_is_checked(shop: Workshop) -> None:
    watched = []
    child = shop.agent([TEXT, call("send")], TEXT, name="child")
    delegate = child.as_tool("delegate", "", on_stream=lambda event: watched.append(as_seen(event["event"])))
    shop.run(shop.agent(call("delegate", input="Who?"), "Done.", tools=[delegate]))
    assert (SECRET in str(watched), SHOWN in str(watched)) == (False, True)


def reasoning(text: str, **more: object) -> api.ResponseReasoningItem:
    summary = [{"type": "summary_text", "text": text}]
    return api.ResponseReasoningItem(type="reasoning", id="rs_1", summary=summary, encrypted_content="sig", **more)


@pytest.mark.parametrize(
    "more", [{}, {"provider_data": {"thinking_blocks": [{"type": "thinking", "thinking": TEXT, "signature": "sig"}]}}]
)
def test_reasoning_that_a_guard_objects_to_goes_only_back_to_the_model(shop: Workshop, more: Any) -> None:
    session = SQLiteSession("s")
    agent = shop.agent([reasoning(TEXT, **more), call("pay", amount=60)], "Done.")
    paused = shop.run(agent, session=session)
    result = shop.resume(agent, paused, True, session=session)
    assert SECRET not in everything(shop, paused) + everything(shop, result, session)
    assert agent.model.calls[-1].input[1] == reasoning(TEXT, **more).model_dump(exclude_none=True)


def test_harmless_reasoning_is_shown(shop: Workshop) -> None:
    result = shop.run(shop.agent([reasoning("Let me see."), "Done."]))
    assert result.new_items[0].raw_item == reasoning("Let me see.")
    assert deltas(shop, "response.reasoning_summary_text.delta") == ("Let me see." if shop.streamed else "")


def response(status: str, *output: object) -> dict[str, object]:
    settings = {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    return {
        "id": "r",
        "object": "response",
        "created_at": 0,
        "model": "m",
        "status": status,
        "output": output,
        **settings,
    }


def over_http(kind: Any, *bodies: Any) -> Any:
    """Returns one of the SDK's real models, whose requests are answered by these events."""
    waiting = list(bodies)

    async def lines(events: Any) -> Any:
        for event in events:
            if callable(event):
                await event()
            else:
                yield f"data: {json.dumps(event)}\n\n".encode()

    def answer(_: object) -> httpx2.Response:
        return httpx2.Response(200, headers={"content-type": "text/event-stream"}, content=lines(waiting.pop(0)))

    http = httpx2.AsyncClient(transport=httpx2.MockTransport(answer))
    return kind("m", AsyncOpenAI(api_key="none", base_url="http://127.0.0.1/v1", http_client=http))


def chunk(**delta: object) -> dict[str, object]:
    choices = [{"index": 0, "delta": delta}]
    return {"id": "c", "object": "chat.completion.chunk", "created": 0, "model": "m", "choices": choices}


@pytest.mark.parametrize("seed", range(4))
def test_text_cut_anywhere_by_chat_completions_is_held(stream: Workshop, seed: int) -> None:
    cuts = [0, *sorted(random.Random(seed).sample(range(1, len(TEXT)), 5)), None]
    pieces = [TEXT[start:end] for start, end in itertools.pairwise(cuts)]
    send = {"index": 0, "id": "c1", "type": "function", "function": {"name": "send", "arguments": "{}"}}
    said = [*(chunk(reasoning_content=piece) for piece in pieces), *(chunk(content=piece) for piece in pieces)]
    agent = stream.agent()
    agent.model = over_http(OpenAIChatCompletionsModel, [*said, chunk(tool_calls=[send])], said)
    result = stream.run(agent)
    assert (deltas(stream), stream.ran, result.final_output) == (SHOWN * 2, ["send"], SHOWN)
    assert deltas(stream, "response.function_call_arguments.delta") == "{}"
    assert "@" not in everything(stream, result)


@pytest.mark.parametrize("ending", ["completed", "incomplete", "failed", None])
def test_responses_stream_shows_nothing_that_was_not_checked(stream: Workshop, ending: str | None) -> None:
    message = assistant_message(TEXT).model_dump()
    at = {"item_id": "m", "output_index": 0, "content_index": 0}
    events = [
        {"type": "response.created", "response": response("in_progress")},
        {"type": "response.output_text.delta", "delta": f"Only streamed: {SECRET}", **at},
        {"type": "response.audio.transcript.delta", "delta": TEXT},
        {"type": "response.of_a_new_kind", "text": TEXT},
        {"type": "response.output_item.done", "item": message, "output_index": 0},
    ]
    if ending:
        events.append({"type": f"response.{ending}", "response": response(ending, message)})
    agent = stream.agent()
    agent.model = over_http(OpenAIResponsesModel, events)
    if ending == "completed":
        assert stream.run(agent).final_output == deltas(stream) == SHOWN
    else:
        with pytest.raises(ModelBehaviorError):
            stream.run(agent)
    assert SECRET not in str(stream.events)


@pytest.mark.parametrize(("policy", "options"), [("open-workshop", {}), ("workshop", {"check_output": False})])
def test_token_arrives_before_the_model_ends_where_no_guard_can_stop_it(
    stream: Workshop, policy: str, options: Any
) -> None:
    stream.policy, stream.runner_options = policy, options

    async def run() -> str:
        has_arrived = asyncio.Event()
        agent = stream.agent()
        agent.model = over_http(
            OpenAIChatCompletionsModel, [chunk(content="Oh"), has_arrived.wait, chunk(content=" darn")]
        )
        result = stream.runner().run_streamed(agent, "Go.", options={"id": stream.session_id})
        async for event in result.stream_events():
            if '"delta":"Oh"' in as_seen(event):
                has_arrived.set()
        return result.final_output

    assert asyncio.run(asyncio.wait_for(run(), 60)) == "Oh darn"
