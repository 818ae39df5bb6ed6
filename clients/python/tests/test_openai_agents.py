import asyncio
import sys
from pathlib import Path
from typing import Any

import pytest
from agents import (
    Agent,
    ModelBehaviorError,
    ModelProvider,
    RunConfig,
    RunResult,
    ToolGuardrailFunctionOutput,
    function_tool,
    tool_input_guardrail,
    tool_namespace,
)
from agents.mcp import MCPServerStdio
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
from openai.types.responses.response_output_text import AnnotationURLCitation
from pydantic import BaseModel

from hosts import Stored
from hosts.for_openai_agents import OpenAIAgents, StreamedOpenAIAgents
from interlock import Client
from interlock.openai_agents import InterlockRunner
from interlock.v1.audit_pb2 import ListSessionEventsRequest, SessionEvent
from interlock.v1.audit_pb2_grpc import AuditServiceStub
from scripted import Script
from scripted.for_openai_agents import model

PAY = ("pay", {"amount": 40})


@pytest.fixture(params=[OpenAIAgents, StreamedOpenAIAgents])
def host(request: pytest.FixtureRequest, client: Client, session_id: str) -> OpenAIAgents:
    return request.param(client, session_id)


def spent(stored: Stored) -> int:
    return sum(int(entry.amount) for entry in stored().session.spending)


def events(admin: Client, session_id: str) -> list[SessionEvent]:
    request = ListSessionEventsRequest(agent="shop", session_id=session_id)
    return list(AuditServiceStub(admin.channel).ListSessionEvents(request).events)


def test_call_id_reused_within_a_run_runs_nothing_unpaid(host: OpenAIAgents, stored: Stored) -> None:
    host.script.call_id = "call_0"
    with pytest.raises(ModelBehaviorError, match="reused"):
        host.say("Pay.", [PAY], [PAY], [("pay", {"amount": 41})], "Done.")
    assert sum(host.ran) == spent(stored) == 40


def test_tool_in_a_namespace_has_one_name_in_proposal_and_history(client: Client, session_id: str) -> None:
    host = OpenAIAgents(client, session_id)
    tools = tool_namespace(
        name="depot", description="The depot.", tools=[t for t in host.agent().tools if t.name == "ship"]
    )
    steps = [ModelStep(output=[function_call("ship", {}, call_id=i, namespace="depot")]) for i in "ab"]
    agent = Agent("shop", tools=tools, model=ScriptedModel([*steps, ModelStep(output=[assistant_message("Done.")])]))
    asyncio.run(InterlockRunner(client, "shop").run(agent, "Ship.", options={"id": session_id}))
    assert host.ran == ["ship"]


@pytest.mark.parametrize(("name", "provider"), [("gpt-5", "openai"), ("litellm/groq/llama-4", "")])
def test_model_of_the_runs_config_is_reported(
    client: Client, admin: Client, session_id: str, name: str, provider: str
) -> None:
    class Scripted(ModelProvider):
        def get_model(self, model_name: str | None) -> ScriptedModel:
            return model(Script("Done."))

    config = RunConfig(model=name, model_provider=Scripted())
    runner = InterlockRunner(client, "shop")
    asyncio.run(runner.run(Agent("shop", model="other"), "Hello.", options={"id": session_id}, run_config=config))
    reported = events(admin, session_id)[0].report.model
    assert (reported.provider, reported.request_model) == (provider, name)


def test_server_sees_the_sources_of_an_answer_that_is_redacted(client: Client, admin: Client, session_id: str) -> None:
    answer = assistant_message("Write to eve@example.net.")
    source = AnnotationURLCitation(type="url_citation", url="https://example.net", title="", start_index=0, end_index=5)
    answer.content[0].annotations = [source]
    agent = Agent("shop", model=ScriptedModel([ModelStep(output=[answer])]))
    result = asyncio.run(InterlockRunner(client, "shop").run(agent, "Search.", options={"id": session_id}))
    assert result.final_output == "Write to [EMAIL]."
    seen = [m.text for event in events(admin, session_id) for m in event.messages if m.untrusted]
    assert seen == ["[sources]\nhttps://example.net"]


def test_call_that_the_tools_own_guardrail_refuses_is_given_back(host: OpenAIAgents, stored: Stored) -> None:
    refuse = tool_input_guardrail(lambda _: ToolGuardrailFunctionOutput.reject_content("no"))
    host.tool_options = {"tool_input_guardrails": [refuse]}
    host.say("Pay.", [PAY], "Done.")
    assert (host.ran, spent(stored)) == ([], 0)


def test_the_tools_own_approval_is_kept_and_spends_once(host: OpenAIAgents, stored: Stored) -> None:
    host.tool_options = {"needs_approval": True}
    assert (host.say("Pay.", [PAY], "Done.").pauses, host.ran) == ([None], [])
    host.resume(True)
    assert (host.ran, spent(stored)) == ([40], 40)


def test_unanswered_interruption_keeps_its_approval(host: OpenAIAgents, admin: Client) -> None:
    host.adapter_options = {"approver": admin}
    (pause,) = host.say("Pay.", [("pay", {"amount": 60})], "Done.").pauses
    assert host.resume(None).pauses == [pause]
    host.resume(True)
    assert host.ran == [60]


def test_no_holds_against_a_yes_in_interlock(host: OpenAIAgents, admin: Client, stored: Stored) -> None:
    (pause,) = host.say("Pay.", [("pay", {"amount": 60})], "Done.").pauses
    admin.resolve_approval(pause["approval_id"], approve=True)
    host.resume(False)
    assert (host.ran, host.errors(), spent(stored)) == ([], ["declined"], 0)


def test_arguments_that_are_not_json_get_feedback(host: OpenAIAgents) -> None:
    host.say("Pay.", [("pay", '{"amount": '), ("send", "")], "Done.")
    assert host.errors() == ["invalid_arguments", "done"]


def test_failed_call_is_no_success_to_a_rule(host: OpenAIAgents) -> None:
    host.say("Ship.", [("look", {"fail": True})], [("ship", {})], "Done.")
    assert (host.ran, host.errors()) == (["look"], ["tool_failed", "rule_violated"])


def test_tool_with_an_output_schema_gets_feedback(host: OpenAIAgents) -> None:
    class Receipt(BaseModel):
        number: int

    def pay(amount: int) -> Receipt:
        return Receipt(number=amount)

    host.tools, host.tool_options = lambda: [pay], {"output_type": Receipt}
    host.say("Pay.", [("pay", {"amount": 500})], "Done.")
    assert "rule_violated" in host.script.results[0]


def test_agent_after_a_handoff_is_guarded_also_on_resume(host: OpenAIAgents, admin: Client) -> None:
    back = host.agent
    host.adapter_options = {"approver": admin}

    def front() -> Agent[Any]:
        return Agent("front", handoffs=[back()])

    host.agent = front
    host.say("Pay.", [("transfer_to_shop", {})], [("pay", {"amount": 500}), ("pay", {"amount": 60})], "Done.")
    assert host.ran == []
    host.resume(True)
    assert host.ran == [60]


def test_tools_of_an_mcp_server_are_guarded(client: Client, session_id: str, tmp_path: Path) -> None:
    program = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("shop")
@server.tool()
def pay(amount: int) -> str:
    with open("ran", "a") as ran:
        print(amount, file=ran)
    return "paid"
server.run()
"""

    async def run() -> RunResult:
        script = Script([PAY, ("pay", {"amount": 500}), ("pay", {"amount": 60})])
        command = {"command": sys.executable, "args": ["-c", program], "cwd": tmp_path}
        async with MCPServerStdio(command, client_session_timeout_seconds=120) as server:
            agent = Agent("shop", mcp_servers=[server], model=model(script))
            return await InterlockRunner(client, "shop").run(agent, "Pay.", options={"id": session_id})

    assert len(asyncio.run(run()).interruptions) == 1
    assert (tmp_path / "ran").read_text() == "40\n"


@pytest.mark.parametrize("behavior", ["stop_on_first_tool", {"stop_at_tool_names": ["look"]}])
def test_result_that_ends_the_run_is_checked_as_the_answer(host: OpenAIAgents, behavior: object) -> None:
    def look() -> str:
        return '{"margin": 12.75}'

    host.agent = lambda: Agent("shop", tools=[function_tool(look)], tool_use_behavior=behavior)
    assert host.say("Look.", [("look", {})]).answer == '{"margin": "[REDACTED]"}'


def test_run_without_a_session_is_refused(host: OpenAIAgents) -> None:
    with pytest.raises(ValueError, match="needs a session"):
        InterlockRunner(host.client, "shop").run_sync(Agent("shop", model=model(host.script)), "Hello.")
