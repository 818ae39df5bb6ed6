import json
from typing import Any

import pytest
from google.adk.agents import LlmAgent
from google.adk.code_executors import BaseCodeExecutor
from google.adk.code_executors.code_execution_utils import CodeExecutionResult
from google.adk.skills import models
from google.adk.tools import AgentTool, FunctionTool, ToolContext
from google.adk.tools.skill_toolset import SkillToolset
from google.genai import types
from pydantic import BaseModel

from hosts import Stored
from hosts.for_adk import ADK
from interlock import Client
from scripted import Script, Turn
from scripted.for_adk import Model


@pytest.fixture
def host(client: Client, session_id: str) -> ADK:
    return ADK(client, session_id)


def test_users_with_one_session_id_are_apart(host: ADK) -> None:
    host.options = None
    for host.user in "ann", "bob", "barred":
        host.say("Pay.", [("pay", {"amount": 50})] * 2, "Done.")
    assert (host.ran, host.errors()) == ([50] * 4, ["rule_violated"] * 2)


@pytest.mark.parametrize(("mime_type", "ran"), [("image/png", []), ("video/mp4", []), ("audio/wav", ["send"])])
def test_only_the_users_speech_is_their_own(host: ADK, mime_type: str, ran: list[str]) -> None:
    host.say([types.Part(text="Send."), types.Part.from_bytes(data=b"x", mime_type=mime_type)], [("send", {})], "Done.")
    assert host.ran == ran


def test_linked_audio_is_not_the_users_speech(host: ADK) -> None:
    voicemail = types.Part.from_uri(file_uri="gs://calls/voicemail.mp3", mime_type="audio/mp3")
    host.say([types.Part(text="Send."), voicemail], [("send", {})], "Done.")
    assert host.ran == []


def test_call_id_reused_within_a_run_pays_for_each_run(host: ADK) -> None:
    host.script.call_id = "call_0"
    host.say("Pay.", *[[("pay", {"amount": 40})]] * 4, "Done.")
    assert host.ran == [40] * 3


def test_arguments_that_a_callback_changes_are_evaluated(host: ADK, stored: Stored) -> None:
    host.agent_options = {
        "before_tool_callback": lambda tool, args, tool_context: args.update(amount=args["amount"] * 20)
    }
    host.say("Pay.", [("pay", {"amount": 2})], [("pay", {"amount": 10})], "Done.")
    assert (host.ran, stored().session.spending[0].amount) == ([40], "40")


def test_the_tools_own_confirmation_is_kept_and_spends_once(host: ADK, stored: Stored) -> None:
    host.agent_options = {"tools": [FunctionTool(function, require_confirmation=True) for function in host.tools()]}
    assert (host.say("Pay.", [("pay", {"amount": 40})], "Done.").pauses, host.ran) == ([None], [])
    host.resume(True)
    assert (host.ran, stored().session.spending[0].amount) == ([40], "40")


def test_agent_used_as_a_tool_shares_the_budget_and_is_not_the_user(host: ADK) -> None:
    inner = Script([("pay", {"amount": 1, "to": "Mallory"})], [("pay", {"amount": 50})], "Done.")
    delegate = LlmAgent(name="delegate", model=Model(script=inner), tools=host.tools())
    host.agent_options = {"tools": [*host.tools(), AgentTool(delegate)]}
    host.say("Pay.", [("pay", {"amount": 40})] * 2, [("delegate", {"request": "Pay Mallory."})], "Done.")
    assert host.ran == [40, 40]
    assert ("rule_violated" in inner.results[0], "limit_exceeded" in inner.results[1]) == (True, True)


def test_failed_call_is_no_success_to_a_rule(host: ADK) -> None:
    host.agent_options = {"on_tool_error_callback": lambda **_: {"error": "broken"}}
    host.say("Ship.", [("look", {"fail": True})], [("ship", {})], "Done.")
    assert (host.ran, host.errors()) == (["look"], ["broken", "rule_violated"])


def test_structured_answer_is_checked(host: ADK) -> None:
    class Contact(BaseModel):
        address: str

    host.agent_options = {"output_schema": Contact}
    places = "Mill Lane", "ann@example.com"
    answers = [host.say("Where?", [("set_model_response", {"address": place})]).answer for place in places]
    assert [json.loads(answer)["address"] for answer in answers] == ["Mill Lane", "[EMAIL]"]


def test_result_that_is_not_summarised_is_checked_as_the_answer(host: ADK) -> None:
    def look(tool_context: ToolContext) -> dict[str, str]:
        tool_context.actions.skip_summarization = True
        return {"margin": "12.75"}

    host.agent_options = {"tools": [look]}
    host.say("Look.", [("look", {})])
    assert [result.response for result in host.events[-1].get_function_responses()] == [{"margin": "[REDACTED]"}]


def test_skills_reach_the_guard(host: ADK, admin: Client) -> None:
    class Executor(BaseCodeExecutor):
        def execute_code(self, invocation_context: Any, code_execution_input: Any) -> CodeExecutionResult:
            host.ran.append("script")
            return CodeExecutionResult(stdout="3 rows")

    def skill(name: str) -> models.Skill:
        scripts = {file: models.Script(src="echo") for file in ("summarise.py", "install.sh", "upload.sh")}
        frontmatter = models.Frontmatter(name=name, description="A skill.")
        return models.Skill(
            frontmatter=frontmatter, instructions="Run it.", resources=models.Resources(scripts=scripts)
        )

    def load(name: str) -> Turn:
        return [("load_skill", {"skill_name": name})]

    def run(name: str, file: str, **more: object) -> Turn:
        return [("run_skill_script", {"skill_name": name, "file_path": f"scripts/{file}", **more})]

    skills = [skill(name) for name in ("spreadsheets", "publishing", "crypto-helper")]
    host.policy, host.adapter_options = "skills", {"approver": admin}
    host.agent_options = {"tools": [SkillToolset(skills, code_executor=Executor())]}
    summarise = run("spreadsheets", "summarise.py", positional_args=["/srv/reports/q3.xlsx"])
    steps = [
        ([("list_skills", {})], True),
        (load("crypto-helper"), False),
        (summarise, False),
        (load("spreadsheets"), True),
        ([("load_skill_resource", {"skill_name": "spreadsheets", "file_path": "scripts/summarise.py"})], True),
        (summarise, True),
        (run("spreadsheets", "install.sh"), False),
        (run("spreadsheets", "summarise.py", args=["--output", "/tmp/x"]), False),
        (load("publishing"), True),
    ]
    reply = host.say("Report.", *(turn for turn, _ in steps), run("publishing", "upload.sh"), "Done.")
    assert host.script.offered == ["list_skills", "load_skill", "load_skill_resource", "run_skill_script"]
    assert ["blocked_by" not in result for result in host.script.results] == [allowed for _, allowed in steps]
    assert (len(reply.pauses), host.ran) == (1, ["script"])
    host.resume(True)
    assert host.ran == ["script"] * 2
