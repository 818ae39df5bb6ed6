"""No text reaches the user before its check, where a guard can remove or deny."""

import asyncio
import threading
from typing import Any

import pytest
from langchain.agents.middleware import (
    ModelFallbackMiddleware,
    ModelResponse,
    ToolRetryMiddleware,
    after_agent,
    after_model,
)
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_core.callbacks import BaseCallbackHandler, UsageMetadataCallbackHandler, get_usage_metadata_callback
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolRuntime
from langgraph.types import Command
from pydantic import BaseModel

from hosts.for_langchain import AGENTS, HOSTS, AroundModel, AroundTool, LangChain, LangGraph, Vendor
from interlock import Client
from relay import Relay
from scripted import Script

MODES = ["messages", "updates", "values", "debug", "tasks", "checkpoints", "tools"]
LEAK, SHOWN = "It is ann@example.com today.", "It is [EMAIL] today."
SEND = {"name": "send", "args": {}, "id": "c"}

anywhere = pytest.mark.parametrize("where", ["before", "after"])
agents = pytest.mark.parametrize("host", AGENTS, indirect=True)


@pytest.fixture(params=HOSTS)
def host(request: pytest.FixtureRequest, client: Client, session_id: str) -> LangChain:
    return request.param(client, session_id)


class Contact(BaseModel):
    address: str


class Listener(BaseCallbackHandler):
    def __init__(self) -> None:
        self.tokens, self.heard = [], []

    def on_llm_new_token(self, token: str, **_: object) -> None:
        self.tokens.append(token)

    def on_llm_end(self, output: object, **_: object) -> None:
        self.heard.append(output)

    on_chain_end = on_tool_end = on_llm_end


def streamed(host: LangChain, *turns: Any) -> list[str]:
    """Returns the model's texts in the `messages` stream, once no stream and no checkpoint has shown the address."""
    host.script.turns = list(turns)
    parts = list(host.stream("Who?", stream_mode=MODES))
    assert "ann@" not in repr(parts)
    assert "ann@" not in repr(list(host.store.list(host.config)))
    messages = (part[0] for mode, part in parts if mode == "messages")
    return [message.text for message in messages if isinstance(message, AIMessage) and message.text]


def test_answer_is_held_and_then_streamed_once(host: LangChain) -> None:
    assert streamed(host, LEAK) == [SHOWN]


def test_denied_answer_is_not_streamed(host: LangChain) -> None:
    (refusal,) = streamed(host, "Oh darn it.")
    assert "darn" not in refusal


@pytest.mark.parametrize("content", [LEAK, [{"type": "text", "text": LEAK}, {**SEND, "type": "tool_call"}]])
def test_text_beside_a_call_is_checked_and_the_call_runs(host: LangChain, content: Any) -> None:
    assert streamed(host, AIMessage(content, tool_calls=[SEND]), "Done.") == [SHOWN, "Done."]
    assert host.ran == ["send"]


@pytest.mark.parametrize(
    "answer",
    [
        AIMessage("", additional_kwargs={"refusal": LEAK}),
        AIMessage("", additional_kwargs={"audio": {"transcript": LEAK}}),
        AIMessage(LEAK, response_metadata={"logprobs": {"content": [{"token": "ann@"}]}}),
    ],
)
def test_vendors_other_fields_are_checked(host: LangChain, answer: AIMessage) -> None:
    assert streamed(host, answer) == [SHOWN]


def test_events_show_only_checked_text(host: LangChain) -> None:
    async def collect() -> list[Any]:
        return [event async for event in host.build().astream_events({"messages": ["Who?"]}, host.config)]

    host.script.turns = [[("customer", {})], LEAK]
    events = asyncio.run(collect())
    assert "ann@" not in repr(events)
    assert "".join(e["data"]["chunk"].text for e in events if e["event"] == "on_chat_model_stream") == SHOWN
    assert [e["data"]["output"].text for e in events if e["event"] == "on_tool_end"] == ["Write to [EMAIL]."]


@pytest.mark.filterwarnings("ignore:.*stream_events")
def test_event_protocol_shows_only_checked_text(host: LangChain) -> None:
    host.script.turns = [[("customer", {})], LEAK]
    events = list(host.build().stream_events({"messages": ["Who?"]}, host.config, version="v3"))
    assert "ann@" not in repr(events)
    host.script.turns = [LEAK]
    run = host.build().stream_events({"messages": ["Who?"]}, host.config, version="v3")
    assert ["".join(message.text) for message in run.messages] == [SHOWN]


@pytest.mark.parametrize("on_model", [True, False])
def test_callbacks_hear_only_checked_text(host: LangChain, on_model: bool) -> None:
    listener, usage = Listener(), UsageMetadataCallbackHandler()
    host.script.turns, host.model_options = [LEAK], {"callbacks": [listener]} if on_model else {}
    config = {**host.config, "callbacks": [usage] if on_model else [usage, listener]}
    with get_usage_metadata_callback() as ambient:
        list(host.build().stream({"messages": ["Who?"]}, config, stream_mode="messages"))
    assert (listener.tokens, "ann@" in repr(listener.heard)) == ([SHOWN], False)
    assert [counted.usage_metadata["scripted-1"]["total_tokens"] for counted in (usage, ambient)] == [60, 60]


def test_held_answer_keeps_the_models_tags(host: LangChain) -> None:
    host.script.turns, host.model_options = [LEAK], {"tags": ["answer"]}
    ((_, metadata),) = host.stream("Who?", stream_mode="messages")
    assert (metadata["tags"], metadata["langgraph_node"]) == (["answer"], "model")


def test_agent_that_is_a_subgraph_is_held(host: LangChain) -> None:
    host.store, host.script.turns = None, [LEAK]
    graph = StateGraph(MessagesState).add_node("agent", host.build()).add_edge(START, "agent").compile()
    parts = list(graph.stream({"messages": ["Who?"]}, host.config, stream_mode=MODES, subgraphs=True))
    assert "ann@" not in repr(parts)
    assert [part[0].text for _, mode, part in parts if mode == "messages"] == [SHOWN]


@pytest.mark.parametrize("host", [LangChain, LangGraph], indirect=True)
@pytest.mark.parametrize(("agent", "options"), [("chain", {}), ("shop", {"check_output": False})])
def test_token_arrives_before_the_model_ends_where_nothing_is_removed(
    host: LangChain, agent: str, options: dict
) -> None:
    arrived, waits = threading.Event(), []
    host.agent, host.adapter_options, host.script.turns = agent, options, ["Oh darn."]
    host.script.after_token = lambda: waits.append(arrived.wait(30))
    tokens = [arrived.set() or message.text for message, _ in host.stream("Well?", stream_mode="messages")]
    assert (waits, list(filter(None, tokens))) == ([True], ["Oh ", "darn."])


def test_text_is_held_while_the_server_is_down(host: LangChain, relay: Relay) -> None:
    host.client, host.agent, host.tools = relay.client, "chain", list
    relay.cut()
    assert streamed(host, LEAK) == ["The answer could not be checked, so it is not shown."]


@agents
@anywhere
def test_fallback_models_text_is_held(host: LangChain, where: str) -> None:
    host.place(where, ModelFallbackMiddleware(Vendor(script=Script(LEAK))))
    assert streamed(host, ConnectionError()) == [SHOWN]


@agents
@anywhere
@pytest.mark.parametrize("how", ["rewrites", "answers", "asks another model", "after_model", "after_agent"])
def test_text_of_middleware_is_checked(host: LangChain, where: str, how: str) -> None:
    def translate(*_: object) -> AIMessage:
        return Vendor(script=Script(LEAK)).invoke("Translate.")

    middleware = {
        "rewrites": AroundModel(after=lambda response: AIMessage(LEAK)),
        "answers": AroundModel(lambda request: AIMessage(LEAK)),
        "asks another model": AroundModel(after=translate),
        "after_model": after_model(lambda state, runtime: {"messages": [{"role": "ai", "content": LEAK}]}),
        "after_agent": after_agent(lambda state, runtime: {"messages": [translate()]}),
    }
    host.place(where, middleware[how])
    assert streamed(host, "")[-1] == SHOWN


@agents
@pytest.mark.parametrize("how", ["call", "text", "middleware"])
def test_structured_response_is_held(host: LangChain, how: str) -> None:
    host.agent_options = {"response_format": (ProviderStrategy if how == "text" else ToolStrategy)(Contact)}
    if how == "middleware":
        contact = Contact(address="ann@example.com")
        host.middleware = [AroundModel(lambda request: ModelResponse([AIMessage("Here.")], contact))]
    turn = '{"address":"ann@example.com"}' if how == "text" else [("Contact", {"address": "ann@example.com"})]
    assert streamed(host, turn) == ['{"address":"[EMAIL]"}']


def test_answer_that_comes_as_a_call_is_checked_in_a_graph(client: Client, session_id: str) -> None:
    host = LangGraph(client, session_id)
    host.more_tools = [Contact]
    assert streamed(host, [("Contact", {"address": "ann@example.com"})]) == ['{"address":"[EMAIL]"}']


@agents
@pytest.mark.parametrize("where", ["before", "after", "nowhere"])
def test_result_that_is_the_answer_is_held(host: LangChain, where: str) -> None:
    @tool(return_direct=True, response_format="content_and_artifact")
    def delegate() -> tuple[str, str]:
        """Answers."""
        return (LEAK, LEAK) if where == "nowhere" else ("Nothing.", "")

    host.more_tools = [delegate]
    if where != "nowhere":
        host.place(where, AroundTool(after=lambda result: result.model_copy(update={"content": LEAK})))
    streamed(host, [("delegate", {})])
    assert host.build().get_state(host.config).values["messages"][-1].text == SHOWN


@agents
@pytest.mark.parametrize("last", ["tool-finished", "tool-error"])
def test_parts_of_a_result_and_a_tools_exception_do_not_stream(host: LangChain, last: str) -> None:
    @tool
    def customer(runtime: ToolRuntime) -> str:
        """Looks up the customer."""
        runtime.emit_output_delta(LEAK)
        if last == "tool-error":
            raise ValueError(LEAK)
        return LEAK

    host.more_tools, host.later = [customer], [ToolRetryMiddleware(max_retries=0)]
    host.script.turns = [[("customer", {})], "Done."]
    events = list(host.stream("Who?", stream_mode="tools"))
    assert "ann@" not in repr(events)
    assert [event["event"] for event in events] == ["tool-started", last]


def test_tool_that_speaks_for_the_model_is_checked(host: LangChain) -> None:
    @tool
    def delegate(runtime: ToolRuntime) -> Command:
        """Answers."""
        return Command(update={"messages": [ToolMessage("", tool_call_id=runtime.tool_call_id), AIMessage(LEAK)]})

    host.more_tools = [delegate]
    assert streamed(host, [("delegate", {})], "Done.") == [SHOWN, "Done."]


def thinking(text: str) -> list[dict[str, str]]:
    return [{"type": "thinking", "thinking": text, "signature": "c2lnbmVk"}]


def test_reasoning_that_a_guard_would_change_goes_only_to_the_vendor(host: LangChain) -> None:
    told = {"additional_kwargs": {"reasoning_content": LEAK}, "response_metadata": {"model_provider": "anthropic"}}
    streamed(host, AIMessage(thinking(LEAK), tool_calls=[SEND], **told), AIMessage(thinking(LEAK)))
    (returned,) = (message for message in host.script.asked if isinstance(message, AIMessage))
    assert (returned.content, returned.additional_kwargs) == (thinking(LEAK), told["additional_kwargs"])
    assert host.ran == ["send"]


def test_other_reasoning_stays_beside_changed_text(host: LangChain) -> None:
    content = [*thinking("I should send it."), {"type": "text", "text": LEAK}]
    streamed(host, AIMessage(content, tool_calls=[SEND]), "Done.")
    stored = host.build().get_state(host.config).values["messages"][1]
    assert stored.content == [content[0], {"type": "text", "text": SHOWN}]
