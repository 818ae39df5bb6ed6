"""The calls of an agent that runs inside a tool."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pytest
from langchain.agents import create_agent
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from hosts.for_langchain import HOSTS, AsyncLangChain, LangChain, Vendor
from interlock import Client, UnguardedToolError
from interlock.langchain import InterlockMiddleware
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
