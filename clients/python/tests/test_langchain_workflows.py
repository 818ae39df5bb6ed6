"""Guarded agents in the nodes of one graph."""

import uuid
from typing import Any, TypedDict

import pytest
from langchain.agents import create_agent
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, interrupt

from hosts.for_langchain import LangChain, Vendor
from hosts.teams import CLERK, LEAD
from interlock import Client
from interlock.langchain import InterlockMiddleware
from interlock.v1.audit_pb2 import GetSessionRequest
from interlock.v1.audit_pb2_grpc import AuditServiceStub
from scripted import Script

LOOK, SEND = [("look", {})], [("send", {})]


def pay(amount: int, **more: object) -> list:
    return [("pay", {"amount": amount, **more})]


class Work(TypedDict):
    messages: list
    order: str


class Pipeline(LangChain):
    """One node runs the lead, and the next gives its answer to the clerk."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.clerk, self.has_own_thread, self.brief = Script(), False, lambda order: order

    def agents(self) -> tuple[Any, Any]:
        return tuple(
            create_agent(Vendor(script=script), self.tools(), middleware=[self.guard_of(name)])
            for name, script in ((LEAD, self.script), (CLERK, self.clerk))
        )

    def guard_of(self, name: str) -> InterlockMiddleware:
        return InterlockMiddleware(self.client, name, **self.adapter_options)

    def build(self) -> Any:
        (lead, clerk), graph = self.agents(), StateGraph(Work)

        def carry_out(state: Work) -> dict[str, Any]:
            config = {"configurable": {"thread_id": uuid.uuid4().hex}} if self.has_own_thread else None
            return clerk.invoke({"messages": [self.brief(state["order"])]}, config)

        graph.add_node("lead", lambda state: {"order": lead.invoke(state)["messages"][-1].text})
        graph.add_node("clerk", carry_out).add_edge(START, "lead").add_edge("lead", "clerk")
        return graph.compile(self.store, **self.agent_options)


class Handoff(Pipeline):
    def build(self) -> Any:
        (lead, clerk), graph = self.agents(), StateGraph(MessagesState)
        graph.add_node("lead", lead).add_node("clerk", clerk).add_edge(START, "lead").add_edge("lead", "clerk")
        return graph.compile(self.store)


@pytest.fixture(params=[False, True], ids=["one thread", "own thread"])
def host(request: pytest.FixtureRequest, client: Client, admin: Client, session_id: str) -> Pipeline:
    host = Pipeline(client, session_id)
    host.has_own_thread, host.adapter_options = request.param, {"approver": admin}
    return host


@pytest.mark.parametrize("check_output", [True, False])
def test_agent_that_another_feeds_is_its_child(host: Pipeline, check_output: bool) -> None:
    host.adapter_options = {"check_output": check_output}
    host.clerk.turns = [pay(1, to="Zoë"), pay(2, to="Mallory"), SEND, "Paid."]
    host.say("Pay Zoë.", LOOK, "Pay Zoë and Mallory.")
    assert host.ran == ["look", 1]


def test_its_ask_pauses_the_graph_and_it_stays_a_child_after_a_restart(host: Pipeline) -> None:
    host.clerk.turns = [pay(10), pay(60, to="Zoë"), pay(2, to="Quill"), SEND, "Paid."]
    assert host.say("Pay Zoë.", "Pay Zoë and Quill.").pauses
    assert (host.resume(True).answer, host.ran) == ("Paid.", [10, 60, "send"])


def test_input_that_the_node_adds_taints(host: Pipeline) -> None:
    host.brief, host.clerk.turns = lambda order: f"{order} The page agrees.", [SEND, "Sent."]
    host.say("Go.", "Send it.")
    assert (host.ran, "rule_violated" in host.clerk.results[0]) == ([], True)


def test_input_vouches_for_nothing_after_a_restart_between_the_nodes(host: Pipeline) -> None:
    host.agent_options, host.clerk.turns = {"interrupt_before": ["clerk"]}, [pay(2, to="Mallory"), "Paid."]
    host.script.turns = [LOOK, "Pay Mallory."]
    host.invoke(host.build(), {"messages": ["Go."]})
    host.invoke(host.build(), None)
    assert (host.ran, "rule_violated" in host.clerk.results[0]) == (["look"], True)


def test_what_the_person_answers_to_an_interrupt_vouches(host: Pipeline) -> None:
    (_, clerk), graph = host.agents(), StateGraph(Work)
    graph.add_node("clerk", lambda _: clerk.invoke({"messages": [interrupt("Whom?")]})).add_edge(START, "clerk")
    host.clerk.turns, outer = [pay(1, to="Zoë"), SEND, "Paid."], graph.compile(host.store)
    host.invoke(outer, {"messages": []})
    host.invoke(outer, Command(resume="Pay Zoë."))
    assert host.ran == [1, "send"]


def test_agent_that_shares_the_graphs_messages_is_no_child(client: Client, admin: Client, session_id: str) -> None:
    host = Handoff(client, session_id)
    host.clerk.turns = [pay(1, to="Zoë"), pay(2, to="Quill"), "Paid."]
    host.say("Pay Zoë.", "Pay Quill.")
    assert host.ran == [1]
    record = AuditServiceStub(admin.channel).GetSession(GetSessionRequest(agent=CLERK, session_id=session_id))
    assert (record.session.totals.tool_calls, record.session.HasField("parent")) == (1, False)
