"""A resumed run acts for whom it started. Each resume builds all anew, as another process would."""

from typing import Any

import pytest
from langchain.agents.middleware import before_agent
from langchain_core.tools import tool
from langgraph.config import get_config
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, interrupt

from hosts.for_langchain import HOSTS, LangChain
from interlock import Client, Principal

LARGE, LOOK = [("pay", {"amount": 60})], [("look", {})]
SMALL = [("pay", {"amount": 1})]

READERS = {
    "nothing": lambda run: run.context or {},
    "an error": lambda run: {key: run.context[key] for key in run.context},
    "defaults": lambda run: {"principal": Principal("anonymous"), "scopes": [], **(run.context or {})},
    "no options": None,
}


@pytest.fixture(params=HOSTS)
def host(request: pytest.FixtureRequest, client: Client, session_id: str) -> LangChain:
    return request.param(client, session_id)


def pause_at_tools(host: LangChain, *turns: Any) -> None:
    host.agent_options = {"interrupt_before": ["tools"]}
    host.say("Go.", *turns)
    host.agent_options, host.who = {}, None


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize(
    ("who", "error"),
    [
        ({"scopes": ["guest"]}, "tool_not_allowed"),
        ({"principal": Principal("barred")}, "rule_violated"),
        ({"route": "short"}, "budget_exceeded"),
    ],
)
def test_resume_with_no_context_keeps_the_options(host: LangChain, reader: str, who: dict, error: str) -> None:
    host.who = who
    pause_at_tools(host, LOOK, SMALL, "Done.")
    host.adapter_options = {"options": READERS[reader]}
    host.invoke(host.build(), None)
    assert (host.ran, host.errors()[-1]) == (["look"], error)


def test_approval_holds_for_the_same_session_and_principal(host: LangChain, admin: Client, session_id: str) -> None:
    principal = Principal("ann", ["clerk"], {"level": 3})
    host.who = {"id": f"{session_id}-own", "principal": principal, "attributes": {"shop": "Leeds"}}
    host.adapter_options = {"approver": admin}
    host.say("Pay.", LARGE, LARGE, "Done.")
    host.who = None
    assert host.resume(True).pauses
    assert (host.resume(True).answer, host.ran) == ("Done.", [60, 60])


def test_resume_with_less_config_keeps_the_options(host: LangChain) -> None:
    host.adapter_options = {"options": lambda run: {"scopes": get_config()["configurable"].get("scopes", [])}}
    host.agent_options, host.script.turns = {"interrupt_before": ["tools"]}, [SMALL, "Done."]
    host.build().invoke({"messages": ["Go."]}, {"configurable": {"thread_id": host.session_id, "scopes": ["guest"]}})
    host.invoke(host.build(), None)
    assert (host.ran, host.errors(), host.script.offered) == ([], ["tool_not_allowed"], ["look"])


def test_resume_that_names_a_principal_keeps_the_scopes(host: LangChain) -> None:
    host.who = {"scopes": ["guest"]}
    pause_at_tools(host, SMALL, "Done.")
    host.who = {"principal": Principal("ann")}
    host.invoke(host.build(), None)
    assert (host.ran, host.errors()) == ([], ["tool_not_allowed"])


def test_new_run_does_not_inherit(host: LangChain) -> None:
    host.who = {"scopes": ["guest"]}
    host.say("Hello.", "Hello.")
    host.who = None
    host.say("Pay.", SMALL, "Done.")
    assert host.ran == [1]


@pytest.mark.parametrize("earlier_turn", [True, False])
def test_resume_before_any_model_call_needs_its_context(host: LangChain, earlier_turn: bool) -> None:
    if earlier_turn:
        host.say("Hello.", "Hello.")
    host.agent_options, host.who, host._built = {"interrupt_before": ["model"]}, {"scopes": ["guest"]}, None
    host.say("Pay.", SMALL, "Done.")
    host.agent_options = {}
    with pytest.raises(ValueError, match="resume it with the context"):
        host.build().invoke(None, host.config)
    host.invoke(host.build(), None)
    assert (host.ran, host.errors()) == ([], ["tool_not_allowed"])


def test_resume_of_a_hook_before_any_model_call_is_refused(client: Client, session_id: str) -> None:
    host = LangChain(client, session_id)
    host.middleware, host.who = [before_agent(lambda state, runtime: interrupt("Go?") and None)], {"scopes": ["guest"]}
    host.say("Pay.", SMALL, "Done.")
    with pytest.raises(ValueError, match="resume it with the context"):
        host.build().invoke(Command(resume=True), host.config)
    assert host.ran == []


@pytest.mark.parametrize("interrupted", ["agent", "outer graph"])
def test_agent_that_is_a_subgraph_never_drops_the_scopes(host: LangChain, interrupted: str) -> None:
    store, host.store, host.script.turns = host.store, None, [LOOK, SMALL, "Done."]
    graph = StateGraph(MessagesState)
    graph.add_node("ask", lambda state: interrupt("Go?") and None if interrupted == "outer graph" else None)
    host.more_tools = [tool("look", description="Asks.")(lambda: interrupt("Go?"))]
    graph.add_node("agent", host.build()).add_edge(START, "ask").add_edge("ask", "agent")
    outer = graph.compile(store)
    outer.invoke({"messages": ["Go."]}, host.config, context={"scopes": ["guest"]})
    host.who = None
    if interrupted == "agent":
        host.invoke(outer, Command(resume="Yes."))
        assert host.errors() == ["Yes.", "tool_not_allowed"]
    else:
        with pytest.raises(ValueError, match="resume it with the context"):
            host.invoke(outer, Command(resume="Yes."))
    assert host.ran == []
