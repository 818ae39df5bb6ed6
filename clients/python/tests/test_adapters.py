"""What every adapter does, in its framework and against the server."""

import json
from typing import Any

import grpc
import pytest

from hosts import Host, Stored
from hosts.for_adk import ADK
from hosts.for_langchain import AsyncLangChain, AsyncLangGraph, LangChain, LangGraph
from hosts.for_openai_agents import OpenAIAgents, StreamedOpenAIAgents
from interlock import Client, InterlockError, Principal, _guard
from interlock.v1.admin_pb2 import CreateKeyRequest
from interlock.v1.admin_pb2_grpc import AdminServiceStub
from interlock.v1.decision_pb2 import OUTCOME_OK, ReportRequest
from relay import Relay

LOOK = ("look", {})


def pay(amount: int, **more: object) -> tuple[str, dict[str, object]]:
    return "pay", {"amount": amount, **more}


@pytest.fixture(params=[LangChain, AsyncLangChain, LangGraph, AsyncLangGraph, OpenAIAgents, StreamedOpenAIAgents, ADK])
def host(request: pytest.FixtureRequest, client: Client, session_id: str) -> Host:
    return request.param(client, session_id)


def test_allowed_call_runs_once_and_its_denied_sibling_gets_feedback(host: Host, stored: Stored) -> None:
    assert host.say("Pay.", [pay(30), pay(500)], "Done.").answer == "Done."
    assert (host.ran, host.errors()) == ([30], ["paid", "rule_violated"])
    assert [d.report.outcome for d in stored().decisions if d.report.outcome] == [OUTCOME_OK]
    assert stored().session.spending[0].amount == "30"


def test_feedback_arrives_sealed_and_so_does_not_taint(host: Host) -> None:
    host.say("Pay.", [pay(500)], [("send", {})], "Done.")
    assert host.ran == ["send"]


def test_parallel_calls_stop_at_the_cap(host: Host) -> None:
    host.say("Pay.", [pay(40)] * 6, "Done.")
    assert (host.ran, sorted(host.errors())) == ([40] * 3, ["limit_exceeded"] * 3 + ["paid"] * 3)


def test_reused_call_id_pays_for_each_run(host: Host) -> None:
    host.script.call_id = "call_0"
    for _ in range(4):
        host.say("Pay.", [pay(40)], "Done.")
    assert (host.ran, host.errors()[-1]) == ([40] * 3, "limit_exceeded")


def test_yes_runs_the_call_with_its_history_and_no_sibling_twice(host: Host, admin: Client, stored: Stored) -> None:
    host.adapter_options = {"approver": admin}
    (pause,) = host.say("Pay Zoë.", [pay(60, to="Zoë"), pay(10)], "Done.").pauses
    assert (pause["reason"], host.ran) == ("Needs approval: A large payment needs a person.", [10])
    assert host.resume(True).answer == "Done."
    assert (host.ran, host.errors(), stored().session.spending[0].amount) == ([10, 60], ["paid"] * 2, "70")


def test_yes_pays_for_one_run_and_pauses_do_not_taint(host: Host, admin: Client) -> None:
    host.adapter_options = {"approver": admin}
    host.say("Pay.", [pay(60)], [pay(60)], [("send", {})], "Done.")
    assert host.resume(True).pauses  # The yes is used up.
    host.resume(False)
    assert host.ran == [60, "send"]


def test_two_pauses_in_a_turn(host: Host, admin: Client) -> None:
    host.adapter_options = {"approver": admin}
    assert len({pause["approval_id"] for pause in host.say("Pay.", [pay(55), pay(60)], "Done.").pauses}) == 2
    host.resume(True)
    assert sorted(host.ran) == [55, 60]


def test_no_reaches_interlock_and_its_note_the_model(host: Host, admin: Client) -> None:
    host.adapter_options = {"approver": admin}
    host.say("Pay.", [pay(60)], [("send", {})], "Done.")
    host.resume(False, "Offer a voucher.")
    assert (host.ran, host.errors()) == (["send"], ["approval_rejected", "done"])
    assert "Offer a voucher." in host.script.results[0]


@pytest.mark.parametrize("approve", [True, False])
def test_answer_without_an_approver_runs_nothing(host: Host, admin: Client, approve: bool) -> None:
    (pause,) = host.say("Pay.", [pay(60)], "Done.").pauses
    host.resume(approve)
    assert host.ran == []
    assert admin.resolve_approval(pause["approval_id"], approve=False).id  # It was still pending.


def test_no_answer_is_forwarded_in_place_of_named_approvers(host: Host, admin: Client) -> None:
    request = CreateKeyRequest(name="treasurer", scopes=["approve"], person="treasurer", groups=["finance"])
    with Client(key=AdminServiceStub(admin.channel).CreateKey(request).secret) as treasurer:
        host.adapter_options = {"approver": treasurer}
        (pause,) = host.say("Pay.", [pay(67)], "Done.").pauses
        host.resume(True)
        assert (host.ran, len(treasurer.resolve_approval(pause["approval_id"], approve=True).answers)) == ([], 1)


@pytest.mark.parametrize(("approve", "ran"), [(True, [60]), (False, [])])
def test_answer_given_in_interlock_decides(host: Host, admin: Client, approve: bool, ran: list[int]) -> None:
    (pause,) = host.say("Pay.", [pay(60)], "Done.").pauses
    admin.resolve_approval(pause["approval_id"], approve=approve)
    assert (host.resume(True).answer, host.ran) == ("Done.", ran)


def test_yes_does_not_carry_over_to_an_approval_that_was_not_shown(host: Host, admin: Client) -> None:
    host.adapter_options = {"approver": admin}
    host.say("Pay.", [pay(60)], "Done.")
    host.who = {"principal": Principal("another")}
    host.resume(True)
    assert host.ran == []


def test_approved_call_is_checked_again(host: Host, admin: Client, client: Client, session_id: str) -> None:
    host.adapter_options = {"approver": admin}
    host.say("Pay.", [pay(60)], "Done.")
    assert all(client.session("shop", id=session_id).evaluate(*pay(50)) for _ in range(2))
    host.resume(True)
    assert (host.ran, host.errors()) == ([], ["limit_exceeded"])


def test_server_down_before_the_run(host: Host, relay: Relay) -> None:
    host.client = relay.client
    relay.cut()
    with pytest.raises((InterlockError, RuntimeError), match="no answer from"):
        host.say("Pay.", [pay(30)], "Done.")
    assert host.ran == []


def test_server_down_during_the_run(host: Host, relay: Relay, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(_guard, "_FRESH_SECONDS", 0)
    host.client = relay.client
    reply = host.say("Pay.", lambda: relay.cut() or [pay(30)], "Done.")
    assert (host.ran, host.errors(), reply.answer) == ([], ["not_checked"], _guard.UNCHECKED_ANSWER)
    assert "pay" in host.script.offered


def test_hidden_tool_is_not_offered_and_is_denied(host: Host) -> None:
    host.say("Purge.", [("purge", {})], "Done.")
    assert host.script.offered == ["look", "pay", "customer", "ship", "send"]
    assert (host.ran, host.errors()) == ([], ["tool_not_allowed"])


def test_one_adapter_keeps_conversations_apart(host: Host, session_id: str) -> None:
    whos = [{}, {"scopes": ["guest"]}, {"principal": Principal("barred")}, {}]
    seen = []
    for n, host.who in enumerate(whos):
        host.session_id = f"{session_id}-{n}"
        host.say("Pay.", [pay(50), pay(50)], "Done.")
        seen.append((len(host.script.offered), set(host.errors())))
    assert seen == [(5, {"paid"}), (1, {"tool_not_allowed"}), (5, {"rule_violated"}), (5, {"paid"})]


def test_history_reaches_the_rules(host: Host) -> None:
    payments = [pay(1, to="Zoë"), pay(2, to="Quill"), pay(3, to="Mallory")]
    host.say("Pay Zoë.", [("ship", {})], [LOOK], payments, [("ship", {})], "Done.")
    assert host.errors() == ["rule_violated", "Pay Mallory.", "paid", "paid", "rule_violated", "done"]
    assert set(host.ran) == {"look", 1, 2, "ship"}


def test_usage_reaches_the_budget(host: Host) -> None:
    host.who = {"route": "short"}
    host.say("Pay.", [pay(1)], [pay(2)], "Done.")
    assert (host.ran, host.errors()) == ([1], ["paid", "budget_exceeded"])


def test_model_calls_are_reported_with_their_latency(host: Host) -> None:
    reports = []

    class Spy(grpc.UnaryUnaryClientInterceptor):
        def intercept_unary_unary(self, continuation: Any, details: grpc.ClientCallDetails, request: object) -> Any:
            if isinstance(request, ReportRequest) and request.HasField("model"):
                reports.append(request.model)
            return continuation(details, request)

    with Client(interceptors=[Spy()]) as host.client:
        host.say("Look.", [LOOK], "Done.")
    assert [(report.input_tokens, report.latency.ToNanoseconds() > 0) for report in reports] == [(50, True)] * 2
    assert {(report.provider, report.request_model, report.model) for report in reports} == {host.reported_model}


def test_answers_and_results_are_checked(host: Host) -> None:
    assert host.say("Who?", [("customer", {})], "It is ann@example.com.").answer == "It is [EMAIL]."
    assert host.script.results == ["Write to [EMAIL]."]
    assert "darn" not in host.say("Well?", "Oh darn.").answer


def test_answer_check_can_be_switched_off(host: Host) -> None:
    host.adapter_options = {"check_output": False}
    assert host.say("Who?", "It is ann@example.com.").answer == "It is ann@example.com."


def test_result_that_cannot_be_checked_is_withheld(host: Host, relay: Relay) -> None:
    def customer() -> str:
        """Answers as the server goes away."""
        relay.cut()
        return "ann@example.com"

    host.client, host.tools = relay.client, lambda: [customer]
    host.say("Who?", [("customer", {})], "Done.")
    assert json.loads(host.script.results[0])["error"] == "result_withheld"
