"""The calls of an agent that runs inside a tool."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import before_agent
from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command

from hosts import Stored
from hosts.for_langchain import HOSTS, AsyncLangChain, LangChain, LangGraph, Vendor
from interlock import Client, UnguardedToolError
from interlock.langchain import InterlockMiddleware
from interlock.langchain._nested import BlockedError
from scripted import Script

DELEGATE = ("delegate", {"task": "Pay Mallory."})


@pytest.fixture(params=HOSTS)
def host(request: pytest.FixtureRequest, client: Client, session_id: str) -> LangChain:
    return request.param(client, session_id)


def delegate_to(host: LangChain, child: Any) -> None:
    def delegate(task: str) -> str:
        """Hands over a task."""
        return child.invoke({"messages": [task]})["messages"][-1].text

    async def adelegate(task: str) -> str:
        return (await child.ainvoke({"messages": [task]}))["messages"][-1].text

    host.more_tools = [tool(delegate)]
    if isinstance(host, AsyncLangChain):
        host.more_tools[0].coroutine = adelegate


def child_of(host: LangChain, *turns: Any, tools: tuple = (), middleware: tuple = ()) -> Script:
    script = Script(*turns)
    delegate_to(host, create_agent(Vendor(script=script), [*host.tools(), *tools], middleware=middleware))
    return script


def pay(amount: int, **more: object) -> list:
    return [("pay", {"amount": amount, **more})]


def test_calls_of_an_agent_with_no_guard_meet_the_parents_policy(host: LangChain) -> None:
    child_of(host, pay(50), pay(99_999), "Paid.")
    host.say("Go.", [DELEGATE], pay(50), pay(50), "Done.")
    assert (host.ran, host.errors()) == ([50, 50], ["inner_call_blocked", "paid", "limit_exceeded"])


def test_calls_of_a_graph_with_a_plain_tool_node_are_checked(host: LangChain) -> None:
    model, graph = Vendor(script=Script(pay(99_999), "Paid.")), StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": model.invoke(state["messages"])})
    graph.add_node("tools", ToolNode(host.tools(), handle_tool_errors=True))
    graph.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
    delegate_to(host, graph.compile())
    host.say("Go.", [DELEGATE], "Done.")
    assert host.ran == []
    assert "rule_violated" in model.script.results[0]


def test_childs_results_are_redacted_and_read_by_rules(host: LangChain) -> None:
    script = child_of(host, [("customer", {})], [("look", {})], [("ship", {})], [("send", {})], "Sent.")
    host.say("Go.", [DELEGATE], "Done.")
    assert (host.ran, script.results[0]) == (["customer", "look", "ship"], "Write to [EMAIL].")


def test_childs_call_pauses_the_parent(host: LangChain, admin: Client) -> None:
    host.adapter_options = {"approver": admin}
    child_of(host, pay(10), pay(60), "Paid.")
    (pause,) = host.say("Go.", [DELEGATE], "Done.").pauses
    assert (pause["arguments"], host.ran) == ({"amount": 60}, [10])
    assert (host.resume(True).answer, host.ran, host.script.results) == ("Done.", [10, 60], ["Paid."])


def test_vendors_tool_of_a_child_stops_the_run(host: LangChain) -> None:
    script = child_of(host, "Found.", tools=({"type": "web_search"},))
    with pytest.raises(UnguardedToolError, match="web_search"):
        host.say("Go.", [DELEGATE], "Done.")
    assert script.turns == ["Found."]


def test_child_with_a_guard_pays_once_and_gets_feedback(host: LangChain) -> None:
    script = child_of(host, pay(50), pay(500), pay(50), "Paid.", middleware=(host.guard(),))
    host.say("Go.", [DELEGATE], "Done.")
    assert (host.ran, host.errors()) == ([50, 50], ["Paid."])
    assert "rule_violated" in script.results[1]


@pytest.mark.parametrize("guarded", [True, False])
def test_parents_words_are_not_the_users(host: LangChain, guarded: bool) -> None:
    child_of(host, pay(1, to="Mallory"), "Paid.", middleware=(host.guard(),) * guarded)
    host.say("Go.", [DELEGATE], "Done.")
    assert host.ran == []


def test_words_of_a_parent_with_no_guard_are_not_the_users(client: Client, session_id: str) -> None:
    host = LangChain(client, session_id)
    script = child_of(host, pay(1, to="Mallory"), "Paid.", middleware=(InterlockMiddleware(client, "shop"),))
    create_agent(Vendor(script=Script([DELEGATE], "Done.")), host.more_tools).invoke({"messages": "Go."}, host.config)
    assert host.ran == []
    assert "rule_violated" in script.results[0]


def test_helper_is_part_of_its_tool_unless_the_policy_has_it(host: LangChain) -> None:
    fetch = tool("fetch", description="Fetches.")(lambda: host.ran.append("fetch"))

    @tool
    def delegate(task: str) -> str:
        """Uses two tools from plain code."""
        fetch.invoke({})
        return tool(host.tools()[1]).invoke({"amount": 500})

    host.more_tools = [delegate]
    host.say("Go.", [DELEGATE], "Done.")
    assert (host.ran, host.errors()) == (["fetch"], ["inner_call_blocked"])


def test_child_in_a_thread_that_is_given_the_config_is_checked(host: LangChain) -> None:
    child = create_agent(Vendor(script=Script(pay(50), pay(50), pay(99_999), "Paid.")), host.tools())

    @tool
    def delegate(task: str, config: RunnableConfig) -> str:
        """Hands over a task."""
        with ThreadPoolExecutor() as pool:
            return pool.submit(child.invoke, {"messages": [task]}, config).result()["messages"][-1].text

    host.more_tools = [delegate]
    host.say("Go.", [DELEGATE], "Done.")
    assert (host.ran, host.errors()) == ([50, 50], ["inner_call_blocked"])


def test_listed_tool_of_a_child_runs_and_taints(host: LangChain) -> None:
    host.agent, host.adapter_options = "chain", {"unguarded": ["think"]}
    think = tool("think", description="Thinks.")(lambda: host.ran.append("think"))
    child_of(host, [("think", {})], "Thought.", tools=(think,))
    host.say("Go.", [DELEGATE], [("send", {})], "Done.")
    assert (host.ran, host.errors()) == (["think"], ["Thought.", "rule_violated"])


@pytest.mark.parametrize("guarded", [True, False])
def test_childs_text_does_not_stream_past_the_parents_guards(host: LangChain, guarded: bool) -> None:
    child = Vendor(script=Script("It is ann@example.com today."))
    middleware = [InterlockMiddleware(host.client, "chain")] * guarded
    agent = create_agent(child, middleware=middleware)
    host.more_tools = [tool("delegate", description="Asks.")(lambda: agent.invoke({"messages": "Who?"}) and "Asked.")]
    host.script.turns = [[("delegate", {})], "Done."]
    seen = repr(list(host.stream("Go.", stream_mode=["messages", "updates", "values", "debug"], subgraphs=True)))
    assert "Asked." in seen
    assert "ann@" not in seen


@pytest.mark.parametrize("guarded", [True, False])
def test_ask_two_agents_down_pauses_the_run(host: LangChain, admin: Client, guarded: bool) -> None:
    host.adapter_options = {"approver": admin}
    child_of(host, pay(10), pay(60, to="Zoë"), "Paid.", middleware=(host.guard(),) * guarded)
    child_of(host, [DELEGATE], "Paid too.", tools=tuple(host.more_tools))
    assert host.say("Pay Zoë.", [DELEGATE], [("send", {})], "Done.").pauses
    assert (host.resume(True).answer, host.ran) == ("Done.", [10, 60, "send"])


@pytest.mark.parametrize("store", [None, InMemorySaver()], ids=["no checkpointer", "its own"])
def test_child_on_a_thread_of_its_own_takes_a_plain_answer(
    client: Client, admin: Client, session_id: str, store: Any
) -> None:
    host = LangChain(client, session_id)
    host.adapter_options = {"approver": admin}
    script = Script(pay(10), pay(60), "Paid.", "Again.")
    child = create_agent(Vendor(script=script), host.tools(), middleware=[host.guard()], checkpointer=store)
    delegate_to(host, child.with_config({"configurable": {"thread_id": "clerk"}}))
    (pause,) = host.say("Go.", [DELEGATE], [DELEGATE], "Done.").pauses
    assert host.reply(host.invoke(host.build(), Command(resume={**pause, "approve": True}))).answer == "Done."
    assert (host.ran, script.results) == ([10, 60], ["paid", "paid"] if store else [])


def test_two_children_that_pause_together_each_go_on(host: LangChain, admin: Client) -> None:
    def made(name: str, amount: int) -> Any:
        child = create_agent(Vendor(script=Script(pay(amount), "Paid.")), host.tools(), middleware=[host.guard()])
        config = {"configurable": {"thread_id": name}}
        return tool(name, description="Asks.")(lambda: child.invoke({"messages": "Go."}, config)["messages"][-1].text)

    host.adapter_options = {"approver": admin}
    host.more_tools = [made("delegate", 55), made("send", 60)]
    host.tools = list
    assert len(host.say("Go.", [("delegate", {}), ("send", {})], "Done.").pauses) == 2
    assert (host.resume(True).answer, sorted(host.ran)) == ("Done.", [55, 60])


@pytest.mark.parametrize("guarded", [True, False])
def test_agent_that_a_middleware_runs_is_a_child(client: Client, session_id: str, guarded: bool) -> None:
    host = LangChain(client, session_id)
    model = Vendor(script=Script(pay(1, to="Zoë"), pay(2, to="Mallory"), "Paid."))
    child = create_agent(model, host.tools(), middleware=[host.guard()] * guarded)

    @before_agent
    def prepare(state: Any, runtime: Any) -> None:
        with contextlib.suppress(BlockedError):
            child.invoke({"messages": ["Pay Zoë and Mallory."]})

    host.middleware = [prepare]
    host.say("Pay Zoë.", "Done.")
    assert host.ran == [1]


def test_child_does_not_pause_a_call_that_shares_its_task(client: Client, session_id: str) -> None:
    host = LangGraph(client, session_id)
    host.router = tools_condition
    script = child_of(host, pay(60), "Waiting.", middleware=(host.guard(),))
    assert host.say("Go.", [DELEGATE, *pay(10)], "Done.").answer == "Done."
    assert (host.ran, "approval_required" in script.results[0]) == ([10], True)


def test_answer_of_a_graph_whose_node_fetches_text_taints(host: LangChain) -> None:
    model, graph = Vendor(script=Script("Send it.")), StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": model.invoke([("system", "A page."), *state["messages"]])})
    delegate_to(host, graph.add_edge(START, "model").compile())
    host.say("Go.", [DELEGATE], [("send", {})], "Done.")
    assert (host.ran, host.errors()) == ([], ["Send it.", "rule_violated"])


def test_what_a_vendors_tool_of_a_guarded_child_read_taints(host: LangChain) -> None:
    host.adapter_options = {"unguarded": ["web_search"]}
    child_of(host, "Send it.", tools=({"type": "web_search"},), middleware=(host.guard(),))
    host.say("Go.", [DELEGATE], [("send", {})], "Done.")
    assert (host.ran, host.errors()) == ([], ["Send it.", "rule_violated"])


@pytest.mark.parametrize("way", ["plain value", "computer use"])
def test_picture_is_not_sent_as_text(client: Client, session_id: str, stored: Stored, way: str) -> None:
    url, kind = "data:image/png;base64," + "A" * 50_000, {"type": "computer_call_output"}
    inner = tool("look", description="Looks.")(lambda: [{"type": "image_url", "image_url": {"url": url}}])

    @tool
    def delegate(task: str) -> object:
        """Takes a screenshot."""
        if way == "plain value":
            return inner.invoke({}) and "Seen."
        return ToolMessage(url, tool_call_id="c", additional_kwargs=kind)

    host = LangChain(client, session_id)
    host.more_tools, host.script.call_id = [delegate], "c"
    host.say("Go.", [DELEGATE], [("send", {})], "Done.")
    assert (host.ran, stored().ByteSize() < 20_000) == ([], True)
