"""What rules read of a result, and what a resumed run keeps."""

import asyncio
import datetime
import json
import sys
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

import pytest
from agents import (
    RunConfig,
    Runner,
    RunState,
    SQLiteSession,
    ToolGuardrailFunctionOutput,
    function_tool,
    tool_input_guardrail,
    tool_output_guardrail,
)
from agents.mcp import MCPServerStdio
from pydantic import BaseModel, Field

from hosts.openai_workshop import Workshop, call, last_read, shop_fixture  # noqa: F401
from interlock import Client, Principal


async def broken() -> str:
    raise RuntimeError("no")


async def endless() -> str:
    await asyncio.Event().wait()


async def cancelled() -> str:
    raise asyncio.CancelledError


class Problem(BaseModel):
    error: str


def verify(function: Any = lambda: "Verified.", **options: Any) -> Any:
    return function_tool(function, name_override="verify", **options)


def refuse(_: object) -> ToolGuardrailFunctionOutput:
    return ToolGuardrailFunctionOutput.reject_content("Not now.")


FAILURES = {
    "dict": verify(lambda: {"error": "no", "at": datetime.date(2030, 1, 1), "score": float("nan")}),
    "model": verify(lambda: Problem(error="no")),
    "success false": verify(lambda: {"success": False}),
    "failed status": verify(lambda: {"status": "failed", "message": "no"}),
    "text block": verify(lambda: {"type": "text", "text": '{"error": "no"}'}),
    "own words": verify(broken, failure_error_function=lambda *_: "Sorry."),
    "timeout": verify(endless, timeout=0.01),
    "timeout in own words": verify(endless, timeout=0.01, timeout_error_function=lambda *_: "Slow."),
    "cancelled": verify(cancelled),
    "reworded by a guardrail": verify(broken, tool_output_guardrails=[tool_output_guardrail(refuse)]),
    "refused by a guardrail": verify(tool_input_guardrails=[tool_input_guardrail(refuse)]),
}


@pytest.mark.parametrize("name", FAILURES)
def test_failure_is_not_ok_now_after_a_pause_or_in_a_later_run(shop: Workshop, tmp_path: Path, name: str) -> None:
    def stored() -> SQLiteSession:
        return SQLiteSession("s", tmp_path / "sessions.db")

    turns = [call("verify"), call("ship"), call("escalate"), call("ship"), "Done.", call("ship"), "Done."]
    agent = shop.agent(*turns, tools=[FAILURES[name], function_tool(lambda: "", name_override="escalate")])
    shop.resume(agent, shop.run(agent, session=stored()), False, session=stored())
    shop.run(agent, session=stored())
    assert (shop.ran, shop.outcomes()) == ([], ["not_executed" if name.startswith("refused") else "error"])


def test_success_is_ok_in_a_later_run(shop: Workshop) -> None:
    agent, session = shop.agent(call("verify"), "Done.", call("ship"), "Done.", tools=[verify()]), SQLiteSession("s")
    shop.run(agent, session=session)
    shop.run(agent, session=session)
    assert shop.ran == ["ship"]


@pytest.mark.parametrize("note", [None, "Not today."])
def test_call_that_a_person_refuses_for_the_tool_is_not_ok(shop: Workshop, note: str | None) -> None:
    agent = shop.agent(call("verify"), call("ship"), "Done.", tools=[verify(needs_approval=True)])
    shop.resume(agent, shop.run(agent), False, note)
    assert (shop.ran, (note or "not approved") in last_read(agent)) == ([], True)


def test_call_of_a_tool_that_the_agent_lacks_is_not_ok(shop: Workshop) -> None:
    shop.run(shop.agent(call("verify"), call("ship"), "Done."))
    assert shop.ran == []


class Order(BaseModel):
    state: str = "paid"
    payee: str = "Quill"
    token: str = Field("hunter2", repr=False)


@dataclass
class PlainOrder:
    state: str = "paid"
    payee: str = "Quill"
    token: str = field(default="hunter2", repr=False)


def uses_order() -> list[Any]:
    return [call("order"), call("ship", paid=True), call("pay", amount=1, to="Quill"), call("send"), "Done."]


@pytest.mark.parametrize(
    "value", [{"state": "paid", "payee": "Quill", "total": Decimal("1.10")}, Order(), PlainOrder()]
)
def test_rules_read_the_fields_of_data_and_the_program_keeps_the_object(shop: Workshop, value: object) -> None:
    agent = shop.agent(*uses_order(), tools=[function_tool(lambda: value, name_override="order")])
    result = shop.run(agent)
    assert (shop.ran, result.new_items[1].output) == (["ship", 1, "send"], value)
    assert "hunter2" not in last_read(agent)


MCP_SERVER = """
import json
from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, TextContent
server = MCPServer("shop")
@server.tool()
def verify() -> CallToolResult:
    return CallToolResult(content=[TextContent(type="text", text="No such customer.")], isError=True)
@server.tool()
def order() -> str:
    return json.dumps({"state": "paid", "payee": "Quill"})
@server.tool(structured_output=False)
def look() -> list:
    return [{"id": 1}, {"id": 2}]
server.run()
"""


@pytest.mark.parametrize("structured", [False, True])
def test_results_of_an_mcp_server(client: Client, admin: Client, session_id: str, structured: bool) -> None:
    shop = Workshop(client, admin, session_id, streamed=structured)
    shop.tools.pop()
    agent = shop.agent(call("verify"), call("ship"), call("look"), *uses_order())

    async def run() -> None:
        command = {"command": sys.executable, "args": ["-c", MCP_SERVER]}
        async with MCPServerStdio(
            command, client_session_timeout_seconds=120, use_structured_content=structured
        ) as mcp:
            agent.mcp_servers = [mcp]
            await shop.start(agent)

    asyncio.run(run())
    assert (shop.ran, shop.outcomes()) == (["ship", 1, "send"], ["error", *["ok"] * 5])
    assert "No such customer." in last_read(agent)
    assert json.loads(agent.model.calls[3].input[-1]["output"]) == [{"id": 1}, {"id": 2}]


WHO = {
    "principal": Principal("kim", ["clerk"], {"desk": 7}),
    "route": "till",
    "scopes": ["cashier"],
    "attributes": {"shop": "north"},
}


@pytest.mark.parametrize("given", ["nothing", "session", "id"])
def test_resumed_run_acts_for_the_same_caller(shop: Workshop, given: str) -> None:
    session = SQLiteSession("another name")
    again = {"nothing": {}, "session": {"session": session}, "id": {"options": {"id": shop.session_id}}}[given]
    payments = [call("pay", amount=amount, audited=True) for amount in (60, 70)]
    agent = shop.agent(*payments, call("send"), "Done.")
    result = shop.run(agent, options=WHO, session=again.get("session"))
    result = shop.resume(agent, shop.resume(agent, result, True, **again), True, **again)
    assert (shop.ran, shop.record().session.spending[0].amount) == ([60, 70], "130")
    assert "north" not in last_read(agent) + str(asyncio.run(session.get_items())) + str(result.new_items)


def test_state_in_memory_and_a_config_given_as_a_dict(shop: Workshop) -> None:
    agent = shop.agent(call("pay", amount=60, audited=True), "Done.")
    state = shop.run(agent, options=WHO, run_config={"workflow_name": "till"}).to_state()
    state.approve(state.get_interruptions()[0])
    shop.run(agent, state, run_config=RunConfig())
    assert shop.ran == [60]


def test_run_whose_conversation_the_vendor_keeps_resumes_with_its_history(shop: Workshop) -> None:
    agent = shop.agent(
        call("verify"), call("pay", amount=60, to="Zoë"), call("ship"), call("send"), "Done.", tools=[verify()]
    )
    shop.resume(agent, shop.run(agent, "Pay Zoë.", conversation_id="conv_1"), True)
    assert (shop.ran, len(agent.model.calls[-1].input)) == ([60, "ship", "send"], 1)


def test_stream_that_is_cancelled_after_its_turn_keeps_its_scopes(shop: Workshop) -> None:
    agent = shop.agent(call("pay", amount=1), call("send"), call("pay", amount=2, audited=True), "Done.")

    async def cancelled_run() -> Any:
        result = shop.runner().run_streamed(agent, "Go.", options={"id": shop.session_id, **WHO})
        async for event in result.stream_events():
            if getattr(event, "name", "") == "tool_called":
                result.cancel("after_turn")
        return result

    result = asyncio.run(cancelled_run())
    assert shop.ran == [1]
    shop.resume(agent, result, None)
    assert shop.ran == [1, 2]


def test_what_the_user_adds_at_a_pause_is_the_users(shop: Workshop) -> None:
    agent = shop.agent(call("pay", amount=60), call("pay", amount=1, to="Zoë"), call("send"), "Done.")
    state = shop.run(agent).to_state()
    state.approve(state.get_interruptions()[0])
    state.add_input("Pay Zoë too.")
    shop.run(agent, state)
    assert shop.ran == [60, 1, "send"]


def test_state_that_names_no_caller_is_refused_until_options_do(shop: Workshop) -> None:
    agent = shop.agent(call("verify"), call("pay", amount=1, to="Zoë"), "Done.", tools=[verify(needs_approval=True)])
    paused = asyncio.run(Runner.run(agent, "Pay Zoë."))
    with pytest.raises(ValueError, match="Pass options="):
        shop.resume(agent, paused, True, session=SQLiteSession(shop.session_id))
    shop.resume(agent, paused, True, options={"id": shop.session_id})
    assert (shop.ran, shop.outcomes()) == ([1], ["ok", "ok"])


def test_damaged_state_is_refused(shop: Workshop) -> None:
    agent = shop.agent(call("pay", amount=60))
    saved = shop.run(agent).to_state().to_json()
    saved["tool_use_tracker"]["interlock:run"] = ["[]"]
    with pytest.raises(ValueError, match="damaged"):
        shop.run(agent, asyncio.run(RunState.from_json(agent, saved)))


def test_approved_state_that_is_replayed_runs_its_call_once(shop: Workshop) -> None:
    agent = shop.agent(call("pay", amount=60), "Done.", "Done.", "Done.")
    paused = shop.run(agent)
    for _ in range(3):
        shop.resume(agent, paused, True, options={"id": shop.session_id})
    assert shop.ran == [60]
